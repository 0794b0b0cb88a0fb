"""Order MCMC for coupled groups (section 2.6.2 of Korre's thesis).

A step flips two nodes in each group's order, moves each β, and redraws the hypernetwork's edges
into one node. All three have the groups' parent sets summed out.
"""

import math
from typing import NamedTuple

import numpy as np

from mixbn._numba.cancellation import current_alarm
from mixbn._numba.decorators import inlined_kernel, inner_kernel, kernel
from mixbn._numba.vectors import vector_log
from mixbn.arrays import Bits, Bools, Floats, Ints
from mixbn.graph.bitsets import has_member, to_bits
from mixbn.graph.dag import copy_graph
from mixbn.model.bge import statistics_at
from mixbn.model.coupled_posterior import CoupledPosterior, count_held
from mixbn.model.coupling import COUPLINGS, EDGE_LOG_PARTITIONS, SLACKS
from mixbn.model.posterior import Draws, GraphPosterior
from mixbn.model.validation import Layout, check_edges, check_layout, check_order, require
from mixbn.samplers.base import Sampler, State
from mixbn.samplers.coupled.family_sums import (
    Families,
    add_up,
    log_penalised,
    make_families,
    sum_by_mismatches,
)
from mixbn.samplers.coupled.warm_up import highest_levels
from mixbn.samplers.order import best_candidates, notes_on_order, random_order
from mixbn.samplers.parent_sets import check_size
from mixbn.settings import Settings

MOST_FAMILIES = 20_000_000
"""In all groups together. Every step reads a good part of them."""
_STRIDES = (len(COUPLINGS), len(COUPLINGS) // 32)
"""How far β may move: its posterior is flat for groups that agree, and narrow otherwise."""


class _Model(NamedTuple):
    posterior: CoupledPosterior
    table: Families
    ordered: Bools
    """[node]: whether it can be a parent only of those that follow it."""
    candidates: Bits
    """[node, word]"""
    free_count: Ints
    """[group, node]"""


class _Orders(NamedTuple):
    """The state, and what follows from it. One group more than there are holds a proposal."""

    orders: Ints
    levels: Ints
    hyper: Bools
    """A stack of one."""
    shared: Bits
    """[group, node, word]: the family that would have no mismatch."""
    blocked: Bits
    """[group, node, word]: the nodes that do not come before it."""
    sums: Floats
    """[group, node, mismatches]"""
    log_units: Floats
    """[group, node]"""
    scratch: Floats
    alarm: Bools


class CoupledOrderSampler(Sampler[CoupledPosterior]):
    default_burn_in = 2000
    default_thinning = 10

    def __init__(self, posterior: CoupledPosterior, settings: Settings) -> None:
        super().__init__(posterior, settings)
        groups = len(posterior.allowed)
        method = f"Order MCMC for {groups} coupled groups"
        check_size(self.prior, method, settings.candidates, MOST_FAMILIES // groups)
        self.notes = notes_on_order(self.prior, settings.candidates)

    def prepare(self) -> None:
        posterior, no_odds = self.posterior, np.zeros_like(self.prior.log_odds)
        groups = [
            GraphPosterior(
                prior._replace(log_odds=no_odds), statistics_at(posterior.statistics, at)
            )
            for at, prior in enumerate(posterior.group_priors())
        ]
        # The same for all groups: different lists would force mismatches, and so lower β.
        kept = best_candidates(self.prior, self.settings.candidates, groups)
        table = make_families([own.with_prior(allowed=own.prior.allowed & kept) for own in groups])
        free_count = posterior.free.sum(axis=2, dtype=np.int64)
        self._model = _Model(posterior, table, self.prior.needs_order(), to_bits(kept), free_count)

    def init(self, rng: np.random.Generator) -> State:
        groups = len(self.posterior.allowed)
        return {
            "orders": np.tile(random_order(self.prior, rng), (groups, 1)),
            "levels": np.zeros(groups, np.int64),
            "hypernetwork": self.prior.required[None].copy(),
        }

    def advance(self, state: State, rng: np.random.Generator, first: int, draws: Draws) -> None:
        layers, nodes, columns = self.shape
        shared = to_bits(state["hypernetwork"] & self.posterior.allowed)
        walk = _Orders(
            orders=state["orders"],
            levels=state["levels"],
            hyper=state["hypernetwork"],
            shared=shared,
            blocked=np.zeros((layers, *shared.shape[1:]), np.uint64),
            sums=np.zeros((layers, nodes, columns + 1)),
            log_units=np.zeros((layers, nodes)),
            scratch=np.zeros((3, columns + 1)),
            alarm=current_alarm(),
        )
        highest = highest_levels(first, len(draws.graphs), self.warm_up_draws)
        _draw(self._model, walk, rng, self.thinning, highest, draws)

    def check_state(self, state: State) -> None:
        groups, nodes, columns = self.posterior.allowed.shape
        layout: Layout = {
            "orders": (np.int64, (groups, nodes)),
            "levels": (np.int64, (groups,)),
            "hypernetwork": (np.bool_, (1, nodes, columns)),
        }
        check_layout(state, layout)
        require((state["levels"] >= 0) & (state["levels"] < len(COUPLINGS)), "coupling")
        check_edges(self.prior, state["hypernetwork"])
        for order in state["orders"]:
            check_order(self.prior, order)


@kernel
def _draw(
    model: _Model,
    walk: _Orders,
    rng: np.random.Generator,
    thinning: int,
    highest: Ints,
    draws: Draws,
) -> None:
    groups, nodes = walk.orders.shape
    for group in range(groups):
        _block_later(model, walk.orders[group], walk.blocked[group])
        for node in range(nodes):
            _sum(model, walk, group, node, group)
    for draw in range(len(draws.graphs)):
        for _ in range(thinning):
            if walk.alarm[0]:
                return
            for group in range(groups):
                _flip(model, walk, rng, group)
                _move_coupling(model, walk, rng, group, highest[draw])
            _scan_hypernetwork(model, walk, rng, int(rng.random() * nodes))
        for group in range(groups):
            _draw_graph(model, walk, rng, group, draws.graphs[draw, group])
            draws.couplings[draw, group] = COUPLINGS[walk.levels[group]]
        copy_graph(walk.hyper[0], draws.graphs[draw, groups])


@inner_kernel
def _block_later(model: _Model, order: Ints, blocked: Bits) -> None:
    """Of each node's candidates, so that a flip which concerns none of them changes nothing."""
    for word in range(blocked.shape[1]):
        later = np.uint64(0)
        for node in order[::-1]:
            blocked[node, word] = later & model.candidates[node, word]
            if model.ordered[node] and node >> 6 == word:
                later |= np.uint64(1) << np.uint64(node & 63)


@inlined_kernel
def _sum(model: _Model, walk: _Orders, group: int, node: int, into: int) -> None:
    part, shared = group * len(model.ordered) + node, walk.shared[group, node]
    walk.log_units[into, node] = sum_by_mismatches(
        model.table, part, walk.blocked[into, node], shared, walk.sums[into, node]
    )


@inlined_kernel
def _log_weight(model: _Model, walk: _Orders, group: int, node: int, level: int) -> float:
    relative = log_penalised(walk.sums[group, node], model.posterior.prior.fan_in, level)
    return float(walk.log_units[group, node] + relative)


@inlined_kernel
def _log_partition(model: _Model, group: int, node: int, held: int, level: int) -> float:
    posterior = model.posterior
    if not len(posterior.log_partitions):
        return float(model.free_count[group, node] * EDGE_LOG_PARTITIONS[level])
    held = min(max(held, 0), model.free_count[group, node])
    return float(posterior.log_partitions[posterior.kinds[group, node], held, level])


@inner_kernel
def _flip(model: _Model, walk: _Orders, rng: np.random.Generator, group: int) -> None:
    order, level, spare = walk.orders[group], walk.levels[group], len(walk.levels)
    one, other = int(rng.random() * len(order)), int(rng.random() * len(order))
    order[one], order[other] = order[other], order[one]
    _block_later(model, order, walk.blocked[spare])
    log_ratio = 0.0
    for node in order:
        if _is_affected(walk, group, node):
            _sum(model, walk, group, node, spare)
            log_ratio += _log_weight(model, walk, spare, node, level)
            log_ratio -= _log_weight(model, walk, group, node, level)
    if not rng.random() < math.exp(log_ratio):
        order[one], order[other] = order[other], order[one]
        return
    for node in order:
        if _is_affected(walk, group, node):
            walk.log_units[group, node] = walk.log_units[spare, node]
            for count in range(walk.sums.shape[2]):
                walk.sums[group, node, count] = walk.sums[spare, node, count]
    _block_later(model, order, walk.blocked[group])


@inlined_kernel
def _is_affected(walk: _Orders, group: int, node: int) -> bool:
    differs = False
    for word in range(walk.blocked.shape[2]):
        differs |= walk.blocked[group, node, word] != walk.blocked[-1, node, word]
    return differs


@inner_kernel
def _move_coupling(
    model: _Model, walk: _Orders, rng: np.random.Generator, group: int, highest: int
) -> None:
    present = _log_posterior(model, walk, group, walk.levels[group])
    for stride in _STRIDES:
        level = walk.levels[group] - stride + int(rng.random() * (2 * stride + 1))
        if 0 <= level <= highest:
            proposed = _log_posterior(model, walk, group, level)
            if rng.random() < math.exp(proposed - present):
                walk.levels[group], present = level, proposed


@inner_kernel
def _log_posterior(model: _Model, walk: _Orders, group: int, level: int) -> float:
    total = 0.0
    for node in range(len(model.ordered)):
        held = count_held(model.posterior, walk.hyper, group, node)
        total += _log_weight(model, walk, group, node, level)
        total -= _log_partition(model, group, node, held, level)
    return total


@inner_kernel
def _scan_hypernetwork(model: _Model, walk: _Orders, rng: np.random.Generator, child: int) -> None:
    """A Gibbs pass over its edges into the child."""
    prior, edges, log_odds = model.posterior.prior, walk.hyper[0, child], walk.scratch[2]
    changed = False
    _fill_odds_of_change(model, walk, child, log_odds)
    for parent in range(len(edges)):
        if not prior.allowed[child, parent] or prior.required[child, parent]:
            continue
        if rng.random() * (1 + math.exp(-log_odds[parent])) < 1:
            edges[parent], changed = not edges[parent], True
            for group in range(len(walk.levels)):
                bit = np.uint64(model.posterior.free[group, child, parent]) << np.uint64(
                    parent & 63
                )
                walk.shared[group, child, parent >> 6] ^= bit
            _fill_odds_of_change(model, walk, child, log_odds)
    for group in range(len(walk.levels) if changed else 0):
        _sum(model, walk, group, child, group)


@inner_kernel
def _fill_odds_of_change(model: _Model, walk: _Orders, child: int, log_odds: Floats) -> None:
    posterior, edges, apart = model.posterior, walk.hyper[0, child], walk.scratch[0]
    for parent in range(len(edges)):
        log_odds[parent] = posterior.prior.log_odds[child, parent] * (-1 if edges[parent] else 1)
    for group, level in enumerate(walk.levels):
        total, _ = _add_up(model, walk, group, child, math.inf)
        held, slack = count_held(posterior, walk.hyper, group, child), SLACKS[level]
        present = _log_partition(model, group, child, held, level)
        dropping = present - _log_partition(model, group, child, held - 1, level)
        adding = present - _log_partition(model, group, child, held + 1, level)
        free = posterior.free[group, child]
        for parent in range(len(edges)):
            # A change mends the families that were mismatched there, and spoils the others.
            share = min(apart[parent] / total, 1.0)
            gain = vector_log(share / slack + (1 - share) * slack)
            gain += dropping if edges[parent] else adding
            log_odds[parent] += gain if free[parent] else 0.0


@inlined_kernel
def _add_up(model: _Model, walk: _Orders, group: int, node: int, goal: float) -> tuple[float, int]:
    part, coupling = group * len(model.ordered) + node, COUPLINGS[walk.levels[group]]
    blocked, shared = walk.blocked[group, node], walk.shared[group, node]
    return add_up(model.table, part, blocked, shared, coupling, goal, walk.scratch)


@inner_kernel
def _draw_graph(
    model: _Model, walk: _Orders, rng: np.random.Generator, group: int, graph: Bools
) -> None:
    for node in range(len(graph)):
        total, _ = _add_up(model, walk, group, node, math.inf)
        _, family = _add_up(model, walk, group, node, rng.random() * total)
        for parent in range(graph.shape[1]):
            graph[node, parent] = has_member(model.table.members[family], parent)
