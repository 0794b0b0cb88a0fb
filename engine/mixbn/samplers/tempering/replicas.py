"""The default sampler's step: a sweep of each of a chain's graphs, then swaps between them."""

from typing import NamedTuple, Protocol

import numpy as np

from mixbn._numba.cancellation import check_cancelled
from mixbn._numba.decorators import kernel
from mixbn.arrays import Bools, Floats
from mixbn.graph.dag import Dag, copy_graph, make_dag
from mixbn.model.graph_prior import GraphPrior
from mixbn.model.posterior import Draws, GraphPosterior
from mixbn.samplers.base import State
from mixbn.samplers.moves.reallocation import Allocation, make_allocation
from mixbn.samplers.moves.scored_graph import (
    Replica,
    ScoredGraph,
    Scorer,
    make_scored,
    make_scorer,
    scored_at,
)
from mixbn.samplers.moves.sweep import sweep
from mixbn.samplers.tempering import ladder
from mixbn.samplers.tempering.reference import TemperingPath, fill_tempered_odds, plain_reference
from mixbn.samplers.tempering.swap import swap_clusters
from mixbn.samplers.tempering.swap_statistics import SwapStatistics, count_turnover, count_useful

_FIRST_INVERSE_TEMPERATURE = 0.25
_FIRST_ROWS = 10
"""The hottest pilot starts as if it had seen so few rows, unless that would fill a large graph."""
_CHEAP_FAN_IN = 32


class Plan(NamedTuple):
    """The draws to make."""

    inverse_temperatures: Floats
    """[draw, replica]"""
    move_chances: Floats
    """[replica, move]: the chance of a reversal for each edge, and of a scan for each node."""
    path: TemperingPath
    thinning: int
    swaps: SwapStatistics


class _Workspace(NamedTuple):
    scorer: Scorer
    allocation: Allocation
    union: Dag


class ReplicaMoves(Protocol):
    """What the default sampler needs of a model, to temper it."""

    def sweep(self, state: State, plan: Plan, rng: np.random.Generator, draws: Draws) -> None:
        """Advance each replica's graph in place, and fill `draws` with the first."""

    def pilot_inverse_temperatures(self, pilots: int) -> Floats:
        """Where the annealing of each pilot chain starts."""

    def new_ladder(self, graphs: Bools, level: int) -> State: ...

    def tuning(self, graph: Bools) -> State:
        """What a ladder keeps for these moves alone, given its coldest graph."""

    def check_tuning(self, state: State) -> None:
        """Raise ValueError if that part of a saved state is impossible."""


class NetworkMoves:
    def __init__(self, posterior: GraphPosterior) -> None:
        self._prior, self._statistics = posterior

    def sweep(self, state: State, plan: Plan, rng: np.random.Generator, draws: Draws) -> None:
        graphs, statistics = state["graphs"], self._statistics
        prior = self._prior._replace(log_odds=self._prior.log_odds.copy())
        space = _Workspace(
            make_scorer(statistics), make_allocation(statistics), make_dag(graphs[0])
        )
        networks = make_scored(graphs)
        _draw(prior, space, networks, plan, rng, draws.graphs)
        check_cancelled()
        graphs[:] = networks.dag.graph

    def pilot_inverse_temperatures(self, pilots: int) -> Floats:
        hottest = _FIRST_INVERSE_TEMPERATURE
        if self._prior.fan_in <= _CHEAP_FAN_IN:
            hottest = min(_FIRST_ROWS / self._statistics.degrees_of_freedom, hottest)
        return np.geomspace(_FIRST_INVERSE_TEMPERATURE, hottest, pilots)

    def new_ladder(self, graphs: Bools, level: int) -> State:
        hottest = ladder.first_hottest(self._statistics.degrees_of_freedom)
        return ladder.new_ladder(graphs, level, hottest, plain_reference(self._prior.log_odds))

    def tuning(self, graph: Bools) -> State:
        return {}

    def check_tuning(self, state: State) -> None:
        pass


@kernel
def _draw(
    prior: GraphPrior,
    space: _Workspace,
    networks: ScoredGraph,
    plan: Plan,
    rng: np.random.Generator,
    draws: Bools,
) -> None:
    """The prior's log odds are overwritten with each replica's."""
    scorer, allocation, union = space
    swaps, rejections = plan.swaps, plan.swaps.rejections
    for step in range(len(draws) * plan.thinning):
        draw = step // plan.thinning
        inverse_temperatures = plan.inverse_temperatures[draw]
        for at, inverse_temperature in enumerate(inverse_temperatures):
            network = scored_at(networks, at)
            fill_tempered_odds(plan.path, inverse_temperature, prior.log_odds)
            replica = Replica(prior, scorer, network, rng, inverse_temperature)
            sweep(replica, allocation, plan.move_chances[at, 0], plan.move_chances[at, 1])
            if scorer.alarm[0]:
                return
            count_useful(network.dag.graph, network.gains, swaps.useful)
        # Even pairs, then odd: a cluster that is climbing or falling keeps its direction.
        for parity in range(2):
            for lower in range(parity, len(rejections), 2):
                cold, hot = scored_at(networks, lower), scored_at(networks, lower + 1)
                gap = inverse_temperatures[lower] - inverse_temperatures[lower + 1]
                swap_clusters(plan.path, union, cold, hot, gap, rng, rejections[lower])
        if len(rejections):
            count_turnover(networks.dag.graph, swaps)
        copy_graph(networks.dag.graph[0], draws[draw])
