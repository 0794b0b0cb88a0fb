"""The exact posterior: arrows by dynamic programming, and independent draws for the rest."""

import numpy as np

from mixbn.compiling import Bools, kernel
from mixbn.errors import InputError
from mixbn.model.settings import Settings
from mixbn.model.target import Target
from mixbn.samplers.base import Sampler, State
from mixbn.samplers.layers import MOST_NODES, draw_dags, make_layers, parent_set_chances
from mixbn.samplers.parent_sets import (
    ParentSets,
    add_optional_arrows,
    check_size,
    draw_family,
    make_parent_sets,
)

_TOTAL_DRAWS = 2**16
"""Over all chains. The standard error of a share of so many is at most 0.002."""


class ExactSampler(Sampler):
    default_burn_in = 0
    default_thinning = 1

    def __init__(self, target: Target, settings: Settings) -> None:
        super().__init__(target, settings)
        nodes = len(target.allowed)
        self._has_same_time = bool(target.allowed[:, :nodes].any())
        if self._has_same_time and nodes > MOST_NODES:
            raise InputError(
                f"The exact posterior of same-time links takes four times as long for each further "
                f"item. It can do {MOST_NODES}, and there are {nodes}. Choose fewer items, a "
                "dynamic network, or the auto sampler.",
                option="sampler",
            )
        check_size(target, "The exact method")
        if self._has_same_time:
            self.fewest_draws = -(-_TOTAL_DRAWS // settings.chains)

    def prepare(self) -> None:
        self._table = table = make_parent_sets(self.target)
        chances = np.ones(len(table.log_weights))
        if self._has_same_time:
            self._layers = make_layers(table)
            chances = parent_set_chances(table, self._layers)
        arrows = self.target.required.astype(np.float64)
        add_optional_arrows(table, chances, arrows)
        self.exact_arrows = np.minimum(arrows, 1.0)

    def init(self, rng: np.random.Generator) -> State:
        return {}

    def advance(self, state: State, rng: np.random.Generator, first: int, graphs: Bools) -> None:
        if self._has_same_time:
            draw_dags(self._table, self._layers, rng, graphs)
        else:
            _draw_node_by_node(self._table, rng, graphs)


@kernel
def _draw_node_by_node(table: ParentSets, rng: np.random.Generator, graphs: Bools) -> None:
    for draw in range(len(graphs)):
        for node in range(graphs.shape[1]):
            draw_family(table, node, table.bounds[node], rng, graphs[draw])
