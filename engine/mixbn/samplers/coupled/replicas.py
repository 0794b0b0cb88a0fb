"""The default sampler's step for coupled groups: moves of all groups at once, and of each alone."""

from typing import NamedTuple

import numpy as np

from mixbn._numba.cancellation import check_cancelled
from mixbn._numba.decorators import inner_kernel, kernel
from mixbn.arrays import Bools, Floats, Ints
from mixbn.graph.dag import copy_graph
from mixbn.model.coupled_posterior import CoupledPosterior, node_log_prior
from mixbn.model.coupling import COUPLINGS, SLACKS
from mixbn.model.posterior import Draws
from mixbn.samplers.coupled.hypernetwork import (
    CoupledReplica,
    draw_couplings,
    group_replica,
    make_replica,
    passed_on,
    refresh_group,
    replica_at,
    scan_hypernetwork,
)
from mixbn.samplers.coupled.joint_reversal import JointWorkspace, make_workspace, reverse_jointly
from mixbn.samplers.moves.reallocation import allocation_at
from mixbn.samplers.moves.scored_graph import (
    ScoredGraph,
)
from mixbn.samplers.moves.sweep import sweep
from mixbn.samplers.tempering.reference import fill_tempered_odds, tempered_log_prior
from mixbn.samplers.tempering.replicas import Plan
from mixbn.samplers.tempering.swap_statistics import (
    count_turnover,
    count_useful,
    is_swapped,
)

_LOOSE_COUPLING = 6.0
"""A group that is held more strongly can seldom reverse an edge alone, so it tries less often."""


class Loosening(NamedTuple):
    """How a ladder weakens the coupling on its hot replicas, and what it puts in its place."""

    levels: Ints
    """[replica, group]: the β of a fixed group, and 0 for others. The first's is still drawn."""
    fixed: Bools
    """[group]. Any other group draws its β on every replica, and takes it along in a swap."""
    shares: Floats
    """[replica, group]: how much of the group's reference it gets."""
    references: Floats
    """[group, child, parent]"""
    joint_chances: Floats
    """[replica]: the chance of a joint reversal for each edge."""


class _CoupledWorkspace(NamedTuple):
    joint: JointWorkspace
    pull: Floats
    """The groups' on the hypernetwork, as log odds."""
    group_odds: Floats
    no_odds: Floats
    places: Ints
    """[replica]: which stack of graphs it holds. Swaps change these, and not the graphs."""


def sweep_coupled(
    posterior: CoupledPosterior,
    graphs: Bools,
    plan: Plan,
    loosening: Loosening,
    rng: np.random.Generator,
    draws: Draws,
) -> None:
    """Advance each replica's stack in place, and fill `draws` with the first."""
    replicas, _, *shape = graphs.shape
    odds, pull, group_odds, no_odds = np.zeros((4, *shape))
    places = np.arange(replicas, dtype=np.int64)
    space = _CoupledWorkspace(make_workspace(posterior), pull, group_odds, no_odds, places)
    stacks = make_replica(posterior, graphs.reshape(-1, *shape), odds)
    levels = np.zeros(draws.couplings.shape, np.int64)
    _draw(stacks, space, plan, loosening, rng, draws.graphs, levels)
    check_cancelled()
    graphs[:] = stacks.networks.dag.graph.reshape(graphs.shape)[places]
    draws.couplings[:] = COUPLINGS[levels]


@kernel
def _draw(
    stacks: CoupledReplica,
    space: _CoupledWorkspace,
    plan: Plan,
    loosening: Loosening,
    rng: np.random.Generator,
    draws: Bools,
    drawn_levels: Ints,
) -> None:
    """On each replica: draw β, reverse edges jointly, sweep each group, redraw the hypernetwork.

    Then neighbouring replicas offer to swap their whole stacks.
    """
    posterior, _, _, networks, scorers, levels, odds, _, fields = stacks
    layers, places, swaps = draws.shape[1], space.places, plan.swaps
    rejections = swaps.rejections
    for step in range(len(draws) * plan.thinning):
        draw = step // plan.thinning
        for at, inverse_temperature in enumerate(plan.inverse_temperatures[draw]):
            state = replica_at(stacks, places[at], rng, inverse_temperature)
            fill_tempered_odds(plan.path, inverse_temperature, odds)
            draw_couplings(state)
            for group, fixed in enumerate(loosening.fixed):
                if not at:
                    drawn_levels[draw, group] = levels[group]
                    loosening.levels[0, group] = fixed * levels[group]
                elif fixed:
                    levels[group] = loosening.levels[at, group]
            if len(rejections):
                _fill_fields(loosening, at, fields)
            _reverse_edges_jointly(space.joint, state, loosening.joint_chances[at])
            reversing, scanning = plan.move_chances[at, 0], plan.move_chances[at, 1]
            _sweep_each_group(space, state, reversing, scanning)
            if scorers.alarm[0]:
                return
            for node in range(draws.shape[2]):
                for groups_follow in range(1 + (rng.random() < scanning)):
                    scan_hypernetwork(state, node, bool(groups_follow))
            if len(rejections):
                _count_useful(state.networks, space.pull, swaps.useful)
        for parity in range(2):
            for lower in range(parity, len(rejections), 2):
                log_ratio = 0.0
                for side in range(2):
                    stack = replica_at(stacks, places[lower + side], rng, 1.0).networks
                    colder = _colder_log_ratio(
                        posterior, space, plan, loosening, stack, draw, lower
                    )
                    log_ratio += colder if side else -colder
                if is_swapped(log_ratio, 1, rng, rejections[lower]):
                    places[lower], places[lower + 1] = places[lower + 1], places[lower]
        if len(rejections):
            count_turnover(networks.dag.graph, swaps)
        for layer in range(layers):
            copy_graph(networks.dag.graph[places[0] * layers + layer], draws[draw, layer])


@inner_kernel
def _fill_fields(loosening: Loosening, replica: int, fields: Floats) -> None:
    for group, share in enumerate(loosening.shares[replica]):
        for child in range(fields.shape[1]):
            row, reference = fields[group, child], loosening.references[group, child]
            for parent in range(len(row)):
                row[parent] = share * reference[parent]


@inner_kernel
def _reverse_edges_jointly(joint: JointWorkspace, state: CoupledReplica, chance: float) -> None:
    """Offer each one-way edge a joint reversal. A reversed edge is still one-way."""
    shared = state.networks.dag.graph[-1]
    for group in range(len(state.levels)):
        for node in range(len(shared)):
            refresh_group(state, group, node)
    for one in range(len(shared)):
        for other in range(one):
            if shared[one, other] != shared[other, one] and state.rng.random() < chance:
                if state.scorers.alarm[0]:
                    return
                tail, head = (other, one) if shared[one, other] else (one, other)
                reverse_jointly(joint, state, tail, head)


@inner_kernel
def _sweep_each_group(
    space: _CoupledWorkspace, state: CoupledReplica, reversing: float, scanning: float
) -> None:
    """Give each group the sweep of a single network, with the coupling as its edges' prior odds.

    Unless a fan-in limit binds, the hypernetwork is summed out and must be redrawn next. `pull` is
    then its log odds given the other groups. Under a limit it stays, and the odds are ±β.
    """
    pull, log_odds, shared = space.pull, space.group_odds, state.networks.dag.graph[-1]
    summed_out = not len(state.posterior.log_partitions)
    for child in range(pull.shape[0]):
        for parent in range(pull.shape[1]):
            pull[child, parent] = state.log_odds[child, parent]
    for group in range(len(state.levels)):
        _add_pull(state, group, 1.0, pull)
    for group, level in enumerate(state.levels):
        _add_pull(state, group, -1.0, pull)
        for child in range(pull.shape[0]):
            row, others, fields = log_odds[child], pull[child], state.fields[group, child]
            if summed_out:
                for parent in range(len(row)):
                    row[parent] = fields[parent] + passed_on(others[parent], SLACKS[level])
            else:
                for parent in range(len(row)):
                    sign = 1.0 if shared[child, parent] else -1.0
                    row[parent] = fields[parent] + sign * COUPLINGS[level]
        own, allocations = group_replica(state, group, log_odds), space.joint.allocations
        alone = reversing * min(_LOOSE_COUPLING / COUPLINGS[level], 1.0) ** 3
        sweep(own, allocation_at(allocations, group), alone, scanning)
        _add_pull(state, group, 1.0, pull)


@inner_kernel
def _add_pull(state: CoupledReplica, group: int, sign: float, pull: Floats) -> None:
    """Add or take away what one group says of the hypernetwork's log odds."""
    coupling = sign * COUPLINGS[state.levels[group]]
    for child in range(pull.shape[0]):
        own, free = state.networks.dag.graph[group, child], state.posterior.free[group, child]
        for parent in range(pull.shape[1]):
            pull[child, parent] += (coupling if own[parent] else -coupling) * free[parent]


@inner_kernel
def _colder_log_ratio(
    posterior: CoupledPosterior,
    space: _CoupledWorkspace,
    plan: Plan,
    loosening: Loosening,
    stack: ScoredGraph,
    draw: int,
    replica: int,
) -> float:
    """The stack's log density on this replica, less that on the next hotter one."""
    graphs, levels, shares = stack.dag.graph, loosening.levels, loosening.shares
    tempered = total = 0.0
    for node in range(graphs.shape[1]):
        tempered += tempered_log_prior(plan.path, graphs[-1], node)
        total += node_log_prior(posterior, space.no_odds, graphs, levels[replica], node)
        total -= node_log_prior(posterior, space.no_odds, graphs, levels[replica + 1], node)
        for group in range(len(graphs) - 1):
            tempered += stack.scores[group, node]
            own, reference = graphs[group, node], loosening.references[group, node]
            field = 0.0
            for parent in range(len(own)):
                if own[parent]:
                    field += reference[parent]
            total += (shares[replica, group] - shares[replica + 1, group]) * field
    ladder = plan.inverse_temperatures[draw]
    return float(total + (ladder[replica] - ladder[replica + 1]) * tempered)


@inner_kernel
def _count_useful(stack: ScoredGraph, summed: Floats, useful: Ints) -> None:
    """An edge of the hypernetwork earns what it adds in the groups that have it."""
    graphs, nodes = stack.dag.graph, len(summed)
    for layer in range(len(graphs)):
        gains = stack.gains[layer] if layer < len(graphs) - 1 else summed
        count_useful(graphs[layer], gains, useful[layer * nodes : (layer + 1) * nodes])
        for child in range(nodes):
            for parent in range(summed.shape[1]):
                own = gains[child, parent] if graphs[layer, child, parent] else 0.0
                summed[child, parent] = own + (summed[child, parent] if layer else 0.0)
