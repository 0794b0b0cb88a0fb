"""The exact posterior: arrows by dynamic programming, and independent draws for the rest."""

import numpy as np

from mixbn._numba.cancellation import check_cancelled
from mixbn.arrays import Bools, Floats
from mixbn.errors import InputError
from mixbn.model.target import Target
from mixbn.samplers.base import Sampler, State
from mixbn.samplers.dynamic_programming import (
    MOST_NODES,
    Layers,
    draw_dags,
    make_layers,
    parent_set_chances,
)
from mixbn.samplers.parent_sets import (
    ParentSets,
    add_optional_arrows,
    check_size,
    count_families,
    make_parent_sets,
    needs_order,
)
from mixbn.samplers.validation import check_layout
from mixbn.settings import Settings

_TOTAL_DRAWS = 2**16
"""Over all chains. The standard error of a share of so many is at most 0.002."""
_FIRST_CHECK_DRAWS = 2**12
"""Over all chains. Fewer would cost more in verdicts than they save in draws."""
_FAMILY_COST = 8
_CHEAP_COST = 1_000_000
"""In terms of the sum over layers: about the time of a Markov chain's warm-up."""
_INDEPENDENT = (
    "With so few items and parents, every network was drawn afresh from the exact posterior. "
    "Such draws need no warm-up and cannot get stuck."
)


class _TableSampler(Sampler):
    default_burn_in = 0
    default_thinning = 1

    def prepare(self) -> None:
        table = make_parent_sets(self.target)
        layers = make_layers(table, needs_order(self.target))
        self.exact_arrows = self._work_out_arrows(table, layers)
        # Kept only now, so that a cancelled build holds no memory.
        self._table, self._layers = table, layers

    def _work_out_arrows(self, table: ParentSets, layers: Layers) -> Floats | None:
        return None

    def init(self, rng: np.random.Generator) -> State:
        return {}

    def advance(self, state: State, rng: np.random.Generator, first: int, graphs: Bools) -> None:
        draw_dags(self._table, self._layers, rng, graphs)

    def check_state(self, state: State) -> None:
        check_layout(state, {})


class ExactSampler(_TableSampler):
    def __init__(self, target: Target, settings: Settings) -> None:
        super().__init__(target, settings)
        nodes = int(needs_order(target).sum())
        if nodes > MOST_NODES:
            raise InputError(
                f"The exact posterior of same-time links takes three times as long for each "
                f"further item. It can do {MOST_NODES}, and there are {nodes}. Choose fewer items, "
                "a dynamic network, or the auto sampler.",
                option="sampler",
            )
        check_size(target, "The exact method")
        if target.allowed[:, : len(target.allowed)].any():
            self.fewest_draws = -(-_TOTAL_DRAWS // settings.chains)

    def _work_out_arrows(self, table: ParentSets, layers: Layers) -> Floats:
        arrows, chances = self.target.required.astype(np.float64), parent_set_chances(table, layers)
        for node in range(len(arrows)):
            check_cancelled()
            add_optional_arrows(table, chances, node, arrows)
        return np.minimum(arrows, 1.0)


class IndependentSampler(_TableSampler):
    """What "auto" does where a fan-in makes chains stick, and makes the tables small."""

    notes: tuple[str, ...] = (_INDEPENDENT,)

    def __init__(self, target: Target, settings: Settings) -> None:
        super().__init__(target, settings)
        self.fewest_draws = max(_FIRST_CHECK_DRAWS // settings.chains, self.fewest_draws)


def is_cheap(target: Target) -> bool:
    """Whether independent draws are quickly set up."""
    terms = 3 ** int(needs_order(target).sum())
    return bool(terms + _FAMILY_COST * count_families(target) <= _CHEAP_COST)
