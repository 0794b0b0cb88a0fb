"""Gibbs moves on what coupled groups share: the hypernetwork, and each group's β."""

from typing import Any, NamedTuple

import numpy as np

from mixbn._numba.decorators import inlined_kernel, inner_kernel, view_kernel
from mixbn._numba.vectors import vector_exp, vector_log
from mixbn.arrays import Bools, Floats, Ints
from mixbn.graph.dag import is_marked, mark_descendants, toggle
from mixbn.model.coupled_posterior import (
    CoupledPosterior,
    count_held,
    count_mismatches,
    group_prior,
)
from mixbn.model.coupling import COUPLINGS, EDGE_LOG_PARTITIONS, SLACKS
from mixbn.samplers.moves.scored_graph import (
    Replica,
    ScoredGraph,
    Scorer,
    make_scored,
    make_scorer,
    refresh,
    scored_at,
    scorer_at,
)

CERTAIN = 100.0
"""Log odds that no β can outweigh."""


class CoupledReplica(NamedTuple):
    """One state of the whole model, with all that a move on it needs."""

    posterior: CoupledPosterior
    rng: np.random.Generator
    inverse_temperature: float
    networks: ScoredGraph
    """A stack. Of the hypernetwork, its last layer, only the graph is kept up."""
    scorers: Scorer
    levels: Ints
    """[group]: its β, as a place in COUPLINGS."""
    log_odds: Floats
    """The hypernetwork's prior, which may be tempered."""
    weights: Floats
    """Room for a number for each level, or for each parent."""
    fields: Floats
    """[group, child, parent]: log odds that stand in for a loosened coupling, in joint moves."""


def make_replica(posterior: CoupledPosterior, graphs: Bools, log_odds: Floats) -> CoupledReplica:
    """As yet without its generator, which `replica_at` adds within a kernel."""
    no_rng: Any = None
    groups, _, columns = posterior.free.shape
    networks, scorers = make_scored(graphs), make_scorer(posterior.statistics)
    levels, weights = np.zeros(groups, np.int64), np.zeros(max(len(COUPLINGS), columns))
    fields = np.zeros(posterior.free.shape)
    return CoupledReplica(
        posterior, no_rng, 1.0, networks, scorers, levels, log_odds, weights, fields
    )


@view_kernel
def replica_at(
    stacks: CoupledReplica, place: int, rng: np.random.Generator, inverse_temperature: float
) -> CoupledReplica:
    """One of several stacks of graphs, which share all else."""
    posterior, _, _, networks, scorers, levels, odds, weights, fields = stacks
    own = scored_at(networks, slice(place * (len(levels) + 1), (place + 1) * (len(levels) + 1)))
    return CoupledReplica(
        posterior, rng, inverse_temperature, own, scorers, levels, odds, weights, fields
    )


@inlined_kernel
def passed_on(log_odds: float, slack: float) -> float:
    """The log odds that an edge gets across one coupling, from these on the other side.

    That side is summed out, with a mismatch weighing `slack`, which is exp(-β).
    """
    odds = vector_exp(min(max(log_odds, -CERTAIN), CERTAIN))
    return vector_log((slack + odds) / (1 + slack * odds))


@inner_kernel
def draw_couplings(state: CoupledReplica) -> None:
    """Draw each β afresh, so a chain need not remember them.

    Given the graphs, a level's weight is exp(-β × mismatches) / Z.
    """
    posterior, graphs = state.posterior, state.networks.dag.graph
    levels, weights = state.levels, state.weights
    count, limited = len(COUPLINGS), len(posterior.log_partitions) > 0
    for group in range(len(levels)):
        mismatches = free = 0
        for node in range(graphs.shape[1]):
            mismatches += count_mismatches(posterior, graphs, group, node)
            for parent in range(0 if limited else graphs.shape[2]):
                free += posterior.free[group, node, parent]
        for level in range(count):
            weights[level] = -mismatches * COUPLINGS[level] - free * EDGE_LOG_PARTITIONS[level]
        for node in range(graphs.shape[1] if limited else 0):
            held = count_held(posterior, graphs, group, node)
            log_partitions = posterior.log_partitions[posterior.kinds[group, node], held]
            for level in range(count):
                weights[level] -= log_partitions[level]
        levels[group] = draw_index(weights[:count], state.rng)


@inner_kernel
def draw_index(log_weights: Floats, rng: np.random.Generator) -> int:
    """Draw in proportion to the weights, which are overwritten."""
    largest, total = -np.inf, 0.0
    for log_weight in log_weights:
        largest = max(largest, log_weight)
    for index in range(len(log_weights)):
        log_weights[index] = vector_exp(log_weights[index] - largest)
    for weight in log_weights:
        total += weight
    left = rng.random() * total
    for index, weight in enumerate(log_weights):
        left -= weight
        if left < 0:
            return index
    return len(log_weights) - 1


@inner_kernel
def scan_hypernetwork(state: CoupledReplica, child: int, groups_follow: bool) -> None:
    """Redraw each of the hypernetwork's edges into the child.

    If the groups follow, their copies of the edge are summed out, and redrawn when it changes.
    Only so can an edge come or go while strong couplings hold all groups to it. Copies may stay
    as they are when the edge does, since they are a draw given that edge already.
    """
    posterior, rng = state.posterior, state.rng
    graphs, hyper, stay = state.networks.dag.graph, posterior.prior, state.weights
    for group in range(len(state.levels) if groups_follow else 0):
        mark_descendants(scored_at(state.networks, group).dag, child)
    _chances_to_stay(state, child, groups_follow)
    threshold, survival = rng.random(), 1.0
    for parent in range(graphs.shape[2]):
        if hyper.allowed[child, parent] and not hyper.required[child, parent]:
            survival *= stay[parent]
        if survival > threshold:
            continue
        threshold, survival = rng.random(), 1.0
        graphs[-1, child, parent] = not graphs[-1, child, parent]
        if groups_follow:
            _follow(state, child, parent)
        if groups_follow or len(posterior.log_partitions):
            _chances_to_stay(state, child, groups_follow)


@inner_kernel
def _chances_to_stay(state: CoupledReplica, child: int, groups_follow: bool) -> None:
    """Leave in the replica's weights, for each parent, the chance that a Gibbs draw keeps it so."""
    posterior, graphs, log_odds = state.posterior, state.networks.dag.graph, state.weights
    shared = graphs[-1, child]
    for parent in range(len(shared)):
        log_odds[parent] = state.log_odds[child, parent]
    for group, level in enumerate(state.levels):
        own, free = graphs[group, child], posterior.free[group, child]
        pull = state.scorers.spare_row
        if groups_follow:
            _fill_own_odds(state, group, child)
            for parent in range(len(shared)):
                pull[parent] = passed_on(pull[parent], SLACKS[level])
        else:
            for parent in range(len(shared)):
                pull[parent] = COUPLINGS[level] if own[parent] else -COUPLINGS[level]
        if_held, if_not = _partition_steps(posterior, graphs, group, child, level)
        for parent in range(len(shared)):
            step = if_held if shared[parent] else if_not
            log_odds[parent] += pull[parent] - step if free[parent] else 0.0
    for parent in range(len(shared)):
        against = -log_odds[parent] if shared[parent] else log_odds[parent]
        log_odds[parent] = 1 / (1 + vector_exp(against))


@inlined_kernel
def _partition_steps(
    posterior: CoupledPosterior, graphs: Bools, group: int, child: int, level: int
) -> tuple[float, float]:
    """What an edge adds to log Z, if the hypernetwork has it now and if not."""
    if not len(posterior.log_partitions):
        return 0.0, 0.0
    table = posterior.log_partitions[posterior.kinds[group, child]]
    held = count_held(posterior, graphs, group, child)
    fewer, more = max(held - 1, 0), min(held + 1, len(table) - 1)
    return table[held, level] - table[fewer, level], table[more, level] - table[held, level]


@inlined_kernel
def _fill_own_odds(state: CoupledReplica, group: int, child: int) -> None:
    """Leave in the spare row what the group's own data say of each edge into the child."""
    network, row = scored_at(state.networks, group), state.scorers.spare_row
    refresh_group(state, group, child)
    dag, gains, fields = network.dag, network.gains[child], state.fields[group, child]
    full = dag.parent_count[child] >= state.posterior.prior.fan_in
    for parent in range(dag.graph.shape[1]):
        blocked = (full | is_marked(dag, parent)) & ~dag.graph[child, parent]
        row[parent] = (
            -CERTAIN if blocked else state.inverse_temperature * gains[parent] + fields[parent]
        )


@inner_kernel
def _follow(state: CoupledReplica, child: int, parent: int) -> None:
    """Redraw each group's copy of an edge, given the hypernetwork's and its own data."""
    sign = 1.0 if state.networks.dag.graph[-1, child, parent] else -1.0
    for group, level in enumerate(state.levels):
        if not state.posterior.free[group, child, parent]:
            continue
        _fill_own_odds(state, group, child)
        own, network = state.scorers.spare_row[parent], scored_at(state.networks, group)
        chance = 1 / (1 + vector_exp(-own - sign * COUPLINGS[level])) if own > -CERTAIN else 0.0
        if (state.rng.random() < chance) != network.dag.graph[child, parent]:
            toggle(network.dag, child, parent)
            network.stale[child] = True


@view_kernel
def group_replica(state: CoupledReplica, group: int, log_odds: Floats) -> Replica:
    """The group alone, with these log odds for its edges."""
    prior, scorer = group_prior(state.posterior, group, log_odds), scorer_at(state.scorers, group)
    network = scored_at(state.networks, group)
    return Replica(prior, scorer, network, state.rng, state.inverse_temperature)


@inlined_kernel
def refresh_group(state: CoupledReplica, group: int, child: int) -> None:
    refresh(scorer_at(state.scorers, group), scored_at(state.networks, group), child)
