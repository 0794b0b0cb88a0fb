"""Structure MCMC for coupled groups (Werhli and Husmeier, 2008).

A step proposes one edge move in each group, given the hypernetwork and its β. Those are redrawn
given the groups' graphs, at least once for each draw.
"""

from typing import NamedTuple

import numpy as np

from mixbn._numba.decorators import inner_kernel, kernel, view_kernel
from mixbn.arrays import Floats, Ints
from mixbn.graph.dag import copy_graph
from mixbn.model.coupled_posterior import CoupledPosterior
from mixbn.model.coupling import COUPLINGS
from mixbn.model.posterior import Draws
from mixbn.samplers.base import Sampler, State
from mixbn.samplers.coupled.hypernetwork import (
    CoupledReplica,
    draw_couplings,
    group_replica,
    make_replica,
    refresh_group,
    replica_at,
    scan_hypernetwork,
)
from mixbn.samplers.coupled.warm_up import highest_levels
from mixbn.samplers.structure import PossibleMoves, count_neighbours, make_moves, step
from mixbn.settings import Settings

_STEPS_BETWEEN_UPDATES = 50
"""So many edge moves cost about as much as redrawing β and the hypernetwork."""


class _AllMoves(NamedTuple):
    stacked: PossibleMoves
    """Its arrays have the group as their first axis, but `possible` lists one after the other."""
    bounds: Ints


class CoupledStructureSampler(Sampler[CoupledPosterior]):
    default_burn_in = 500_000
    default_thinning = 500

    def __init__(self, posterior: CoupledPosterior, settings: Settings) -> None:
        super().__init__(posterior, settings)
        each = [make_moves(prior) for prior in posterior.group_priors()]
        possible, *others = zip(*each, strict=True)
        stacked = PossibleMoves(np.concatenate(possible), *map(np.array, others))
        self._moves = _AllMoves(stacked, np.cumsum([0, *map(len, possible)]))

    def advance(self, state: State, rng: np.random.Generator, first: int, draws: Draws) -> None:
        coupled = make_replica(self.posterior, state["graph"], self.prior.log_odds)
        highest = highest_levels(first, len(draws.graphs), self.warm_up_draws)
        _draw(self._moves, coupled, rng, self.thinning, highest, draws)
        state["graph"] = coupled.networks.dag.graph


@kernel
def _draw(
    moves: _AllMoves,
    stacks: CoupledReplica,
    rng: np.random.Generator,
    thinning: int,
    highest: Ints,
    draws: Draws,
) -> None:
    state = replica_at(stacks, 0, rng, 1.0)
    stack, pull = state.networks.dag.graph, np.zeros(state.log_odds.shape)
    for draw in range(len(draws.graphs)):
        for left in range(thinning, 0, -_STEPS_BETWEEN_UPDATES):
            if state.scorers.alarm[0]:
                return
            draw_couplings(state)
            for group in range(len(state.levels)):
                state.levels[group] = min(state.levels[group], highest[draw])
                _walk(moves, state, group, min(left, _STEPS_BETWEEN_UPDATES), pull)
            for node in range(stack.shape[1]):
                scan_hypernetwork(state, node, False)
        for layer in range(len(stack)):
            copy_graph(stack[layer], draws.graphs[draw, layer])
        for group, level in enumerate(state.levels):
            draws.couplings[draw, group] = COUPLINGS[level]


@inner_kernel
def _walk(
    all_moves: _AllMoves, state: CoupledReplica, group: int, steps: int, pull: Floats
) -> None:
    shared, coupling = state.networks.dag.graph[-1], COUPLINGS[state.levels[group]]
    for child in range(pull.shape[0]):
        refresh_group(state, group, child)
        for parent in range(pull.shape[1]):
            pull[child, parent] = coupling if shared[child, parent] else -coupling
    own, moves = group_replica(state, group, pull), _moves_at(all_moves, group)
    neighbours = count_neighbours(moves, own.network.dag, own.prior.fan_in)
    for _ in range(steps if neighbours else 0):
        neighbours = step(own, moves, neighbours)


@view_kernel
def _moves_at(moves: _AllMoves, group: int) -> PossibleMoves:
    possible, allowed, required, parents, children = moves.stacked
    own = possible[moves.bounds[group] : moves.bounds[group + 1]]
    return PossibleMoves(own, allowed[group], required[group], parents[group], children[group])
