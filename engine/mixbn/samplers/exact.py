"""The exact posterior: arrows by dynamic programming, and independent draws for the rest."""

import numpy as np

from mixbn._numba.cancellation import check_cancelled
from mixbn.arrays import Floats
from mixbn.errors import InputError
from mixbn.graph.edge_index import at_lag
from mixbn.model.posterior import Draws, GraphPosterior
from mixbn.model.validation import check_layout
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
    make_parent_sets,
)
from mixbn.settings import Settings

_TOTAL_DRAWS = 2**16
"""Over all chains. The standard error of a share of so many is at most 0.002."""


class TableSampler(Sampler[GraphPosterior]):
    default_burn_in = 0
    default_thinning = 1

    def prepare(self) -> None:
        table = make_parent_sets(self.posterior)
        layers = make_layers(table, self.prior.needs_order())
        self.exact_arrows = self._work_out_arrows(table, layers)
        # Kept only now, so that a cancelled build holds no memory.
        self._table, self._layers = table, layers

    def _work_out_arrows(self, table: ParentSets, layers: Layers) -> Floats | None:
        return None

    def init(self, rng: np.random.Generator) -> State:
        return {}

    def advance(self, state: State, rng: np.random.Generator, first: int, draws: Draws) -> None:
        draw_dags(self._table, self._layers, rng, draws.graphs)

    def check_state(self, state: State) -> None:
        check_layout(state, {})


class ExactSampler(TableSampler):
    def __init__(self, posterior: GraphPosterior, settings: Settings) -> None:
        super().__init__(posterior, settings)
        nodes = int(self.prior.needs_order().sum())
        if nodes > MOST_NODES:
            raise InputError(
                f"The exact posterior of same-time links takes three times as long for each "
                f"further item. It can do {MOST_NODES}, and there are {nodes}. Choose fewer items, "
                "a dynamic network, or the auto sampler.",
                option="sampler",
            )
        check_size(self.prior, "The exact method")
        if at_lag(self.prior.allowed, 0).any():
            self.fewest_draws = -(-_TOTAL_DRAWS // settings.chains)

    def _work_out_arrows(self, table: ParentSets, layers: Layers) -> Floats:
        arrows, chances = self.prior.required.astype(np.float64), parent_set_chances(table, layers)
        for node in range(len(arrows)):
            check_cancelled()
            add_optional_arrows(table, chances, node, arrows)
        return np.minimum(arrows, 1.0)
