"""Structure MCMC for coupled groups (Werhli and Husmeier, 2008).

A step proposes one edge move in each group, given the hypernetwork and its β. Those are redrawn
given the groups' graphs, at least once for each draw.
"""

from typing import NamedTuple

import numpy as np

from mixbn._numba.cancellation import check_cancelled
from mixbn._numba.decorators import inner_kernel, kernel, view_kernel
from mixbn.arrays import Bools, Floats, Ints
from mixbn.graph.dag import copy_graph
from mixbn.model.coupling import STRENGTHS, Coupling, group_target
from mixbn.samplers.base import State
from mixbn.samplers.coupled.base import CoupledSampler
from mixbn.samplers.coupled.hypernetwork import (
    Cohort,
    draw_strengths,
    make_weights,
    refresh_group,
    scan_hypernetwork,
)
from mixbn.samplers.coupled.warm_up import highest_levels
from mixbn.samplers.moves.scored_graph import make_network, make_scorer, network_at, scorer_at
from mixbn.samplers.structure import Moves, count_neighbours, make_moves, step
from mixbn.settings import Settings

_STEPS_BETWEEN_UPDATES = 50
"""So many edge moves cost about as much as redrawing β and the hypernetwork."""


class _AllMoves(NamedTuple):
    stacked: Moves
    """Its arrays have the group as their first axis, but `possible` lists one after the other."""
    bounds: Ints


class CoupledStructureSampler(CoupledSampler):
    default_burn_in = 500_000
    default_thinning = 500

    def __init__(self, coupling: Coupling, settings: Settings) -> None:
        super().__init__(coupling, settings)
        each = [make_moves(self.target._replace(allowed=own)) for own in coupling.allowed]
        possible, *others = zip(*each, strict=True)
        stacked = Moves(np.concatenate(possible), *map(np.array, others))
        self._moves = _AllMoves(stacked, np.cumsum([0, *map(len, possible)]))

    def advance(self, state: State, rng: np.random.Generator, first: int, graphs: Bools) -> Floats:
        coupling, prior = self.coupling, self.target.log_odds
        networks, levels = make_network(state["graph"]), np.zeros(len(coupling.free), np.int64)
        cohort = Cohort(networks, make_scorer(coupling), levels, prior, make_weights(coupling))
        strengths = np.zeros((len(graphs), len(levels)))
        highest = highest_levels(first, len(graphs), self.warm_up_draws)
        _draw(coupling, self._moves, cohort, rng, self.thinning, highest, graphs, strengths)
        check_cancelled()
        state["graph"] = networks.dag.graph
        return strengths


@kernel
def _draw(
    coupling: Coupling,
    moves: _AllMoves,
    cohort: Cohort,
    rng: np.random.Generator,
    thinning: int,
    highest: Ints,
    graphs: Bools,
    strengths: Floats,
) -> None:
    stack, pull = cohort.networks.dag.graph, np.zeros(cohort.log_odds.shape)
    for draw in range(len(graphs)):
        for left in range(thinning, 0, -_STEPS_BETWEEN_UPDATES):
            if cohort.scorers.alarm[0]:
                return
            draw_strengths(coupling, stack, rng, cohort.levels, cohort.weights)
            for group in range(len(cohort.levels)):
                cohort.levels[group] = min(cohort.levels[group], highest[draw])
                _walk(coupling, moves, cohort, rng, group, min(left, _STEPS_BETWEEN_UPDATES), pull)
            for node in range(stack.shape[1]):
                scan_hypernetwork(coupling, cohort, rng, node, 1.0, False)
        for layer in range(len(stack)):
            copy_graph(stack[layer], graphs[draw, layer])
        for group, level in enumerate(cohort.levels):
            strengths[draw, group] = STRENGTHS[level]


@inner_kernel
def _walk(
    coupling: Coupling,
    all_moves: _AllMoves,
    cohort: Cohort,
    rng: np.random.Generator,
    group: int,
    steps: int,
    pull: Floats,
) -> None:
    shared, strength = cohort.networks.dag.graph[-1], STRENGTHS[cohort.levels[group]]
    for child in range(pull.shape[0]):
        refresh_group(coupling, cohort, group, child)
        for parent in range(pull.shape[1]):
            pull[child, parent] = strength if shared[child, parent] else -strength
    target, moves = group_target(coupling, group, pull), _moves_at(all_moves, group)
    scorer, network = scorer_at(cohort.scorers, group), network_at(cohort.networks, group)
    neighbours = count_neighbours(moves, network.dag, target.fan_in)
    for _ in range(steps if neighbours else 0):
        neighbours = step(target, moves, scorer, network, rng, neighbours)


@view_kernel
def _moves_at(moves: _AllMoves, group: int) -> Moves:
    possible, allowed, required, parents, children = moves.stacked
    own = possible[moves.bounds[group] : moves.bounds[group + 1]]
    return Moves(own, allowed[group], required[group], parents[group], children[group])
