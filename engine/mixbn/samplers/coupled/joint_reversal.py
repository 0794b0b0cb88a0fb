"""The reversal of one edge in the hypernetwork and, at once, in the groups that follow it.

For each parent, the hypernetwork's choice is drawn with the groups' choices summed out, and then
each group's choice given it. A group that could reverse the edge sits out with a chance that falls
with its β, so that any subset of loosely coupled groups can move.
"""

import math
from typing import NamedTuple

import numpy as np

from mixbn._numba.decorators import inlined_kernel, inner_kernel
from mixbn.arrays import Bools, Floats, Ints
from mixbn.model.coupled_posterior import CoupledPosterior, group_prior, node_log_prior
from mixbn.model.coupling import COUPLINGS, SLACKS
from mixbn.samplers.coupled.hypernetwork import CoupledReplica, group_replica
from mixbn.samplers.moves import reallocation
from mixbn.samplers.moves.reallocation import (
    FIRST_PARENT,
    HEAD,
    KEEP_BOTH,
    TAIL,
    Allocation,
    Chances,
    allocation_at,
)
from mixbn.samplers.moves.reversal import apply_reversal, can_reverse, shuffle
from mixbn.samplers.moves.scored_graph import scored_at

_SITTING_OUT = 0.5
"""A group sits out with the chance exp(-β × this)."""
_SHARED_CHOICES = 4
"""The hypernetwork's choice has a bit for each end that keeps the parent: 1 tail, 2 head."""


class JointWorkspace(NamedTuple):
    """One chain's working space for `reverse_jointly`."""

    allocations: Allocation
    parents: Ints
    """The parents of either end in any group that takes part."""
    sizes: Ints
    """[group]: its allocation's members, or 0 if it takes no part."""
    positions: Ints
    """[group]: the member that its pass has come to."""
    weights: Floats
    """[group, choice], from its own data. The last row is for the hypernetwork's choices."""
    proposal: Bools
    """A stack of graphs, of which only the two ends' rows are filled in."""


def make_workspace(posterior: CoupledPosterior) -> JointWorkspace:
    groups, nodes, columns = posterior.free.shape
    return JointWorkspace(
        allocations=reallocation.make_allocation(posterior.statistics),
        parents=np.zeros(columns + 1, np.int64),
        sizes=np.zeros(groups, np.int64),
        positions=np.zeros(groups, np.int64),
        weights=np.zeros((groups + 1, _SHARED_CHOICES)),
        proposal=np.zeros((groups + 1, nodes, columns), np.bool_),
    )


@inner_kernel
def reverse_jointly(space: JointWorkspace, state: CoupledReplica, tail: int, head: int) -> bool:
    """Try to reverse tail -> head, which the hypernetwork has one way only. Scores must be fresh.

    As in `reverse_edge`, the Hastings ratio is P(replay) / P(proposal), here times that of the
    choice of groups. The way back takes the same groups, whose ends still have the same parents.
    """
    graphs, proposal, posterior = state.networks.dag.graph, space.proposal, state.posterior
    if posterior.prior.required[head, tail] or not posterior.prior.allowed[tail, head]:
        return False
    log_ratio = _choose_groups(space, state, tail, head)
    if log_ratio == -math.inf:
        return False
    count = _set_up(space, state, tail, head)
    forward = _allocate(space, state, tail, head, count, HEAD)
    if forward == -math.inf:
        return False
    for group, size in enumerate(space.sizes):
        if size:
            own = group_replica(state, group, state.fields[group])
            log_ratio += reallocation.proposal_gain(
                own, allocation_at(space.allocations, group), size
            )
    for end in (tail, head):
        log_ratio += node_log_prior(posterior, state.log_odds, proposal, state.levels, end)
        log_ratio -= node_log_prior(posterior, state.log_odds, graphs, state.levels, end)
    least_backward = math.log(state.rng.random()) + forward - log_ratio
    if not least_backward < 0:
        return False
    if not least_backward < _allocate(space, state, tail, head, count, TAIL):
        return False
    for group, size in enumerate(space.sizes):
        if size:
            apply_reversal(
                allocation_at(space.allocations, group), scored_at(state.networks, group), size
            )
    for end in (tail, head):
        for parent in range(graphs.shape[2]):
            graphs[-1, end, parent] = proposal[-1, end, parent]
    return True


@inner_kernel
def _choose_groups(space: JointWorkspace, state: CoupledReplica, tail: int, head: int) -> float:
    """Mark those that take part, and return that choice's log Hastings ratio: -inf if none does.

    Those that take part are as likely to on the way back, so only those that sit out count.
    """
    log_ratio, anyone = 0.0, False
    for group, level in enumerate(state.levels):
        prior = group_prior(state.posterior, group, state.fields[group])
        dag, log_chance = scored_at(state.networks, group).dag, -_SITTING_OUT * COUPLINGS[level]
        space.sizes[group] = 0
        if dag.graph[head, tail] and can_reverse(prior, dag, tail, head):
            if state.rng.random() < math.exp(log_chance):
                log_ratio -= log_chance
            else:
                space.sizes[group], anyone = FIRST_PARENT, True
        elif dag.graph[tail, head] and can_reverse(prior, dag, head, tail):
            # It has the new direction already, so on the way back it would have to sit out.
            log_ratio += log_chance
    return log_ratio if anyone else -math.inf


@inner_kernel
def _set_up(space: JointWorkspace, state: CoupledReplica, tail: int, head: int) -> int:
    """Begin the proposal, list all parents in one random order, and count them."""
    graphs, proposal, count = state.networks.dag.graph, space.proposal, 0
    for layer in range(len(graphs)):
        for end in (tail, head):
            for column in range(graphs.shape[2]):
                proposal[layer, end, column] = graphs[layer, end, column]
        if layer == len(space.sizes) or space.sizes[layer]:
            proposal[layer, head, tail], proposal[layer, tail, head] = False, True
    for column in range(graphs.shape[2]):
        wanted = False
        for group, size in enumerate(space.sizes):
            wanted |= (size > 0) & (graphs[group, tail, column] | graphs[group, head, column])
        space.parents[count] = column
        count += wanted & (column != tail)
    shuffle(space.parents[:count], state.rng)
    for group, size in enumerate(space.sizes):
        if size:
            allocation = allocation_at(space.allocations, group)
            for parent in space.parents[:count]:
                allocation.members[size] = parent
                size += graphs[group, tail, parent] | graphs[group, head, parent]
            space.sizes[group] = size
            reallocation.set_up(allocation, graphs[group], tail, head, size)
    return count


@inner_kernel
def _allocate(
    space: JointWorkspace, state: CoupledReplica, tail: int, head: int, count: int, source: int
) -> float:
    """Draw (from the head) or replay (from the tail) a pass, and return its log probability."""
    graphs, proposal, shared = state.networks.dag.graph, space.proposal, space.weights[-1]
    for group, size in enumerate(space.sizes):
        space.positions[group] = size - 1
        if size:
            reallocation.begin_pass(allocation_at(space.allocations, group), size, source)
    log_probability = 0.0
    for index in range(count - 1, -1, -1):
        parent = space.parents[index]
        if not _weigh_shared_choices(space, state, tail, head, parent):
            return -math.inf
        kept = graphs[-1, tail, parent] + 2 * graphs[-1, head, parent]
        if source == HEAD:
            point = state.rng.random()
            kept = reallocation.pick((shared[0], shared[1], 0.0), point)
            kept += point >= shared[0] + shared[1] + shared[2]
            proposal[-1, tail, parent], proposal[-1, head, parent] = kept & 1, kept >> 1
        probability = shared[kept]
        for group in range(len(space.sizes)):
            if not _is_next(space, group, parent):
                continue
            slacks = _slacks(state, group, tail, head, parent)
            weights = _given(space.weights[group], slacks, kept)
            total = weights[TAIL] + weights[HEAD] + weights[KEEP_BOTH]
            position = space.positions[group]
            allocation = allocation_at(space.allocations, group)
            if source == HEAD:
                choice = reallocation.pick(weights, state.rng.random() * total)
                allocation.choices[HEAD, position] = choice
                proposal[group, tail, parent] = choice != TAIL
                proposal[group, head, parent] = choice != HEAD
            probability *= weights[allocation.choices[source, position]] / total
            reallocation.make_choice(allocation, position, allocation.choices[source, position])
            space.positions[group] -= 1
        log_probability += math.log(probability)
    return log_probability


@inner_kernel
def _weigh_shared_choices(
    space: JointWorkspace, state: CoupledReplica, tail: int, head: int, parent: int
) -> bool:
    """Fill in the chances of the hypernetwork's choices, and say whether any is possible."""
    graphs, hyper, shared = state.networks.dag.graph, state.posterior.prior, space.weights[-1]
    for kept in range(_SHARED_CHOICES):
        shared[kept] = 1.0
    for bit, end in enumerate((tail, head)):
        keeping = math.exp(state.log_odds[end, parent]) * hyper.allowed[end, parent]
        for kept in range(_SHARED_CHOICES):
            shared[kept] *= keeping if kept >> bit & 1 else 1.0 - hyper.required[end, parent]
    for group in range(len(space.sizes)):
        slacks, own = _slacks(state, group, tail, head, parent), space.weights[group]
        if _is_next(space, group, parent):
            alone = group_replica(state, group, state.fields[group])
            allocation, position = allocation_at(space.allocations, group), space.positions[group]
            own[0], own[1], own[2] = reallocation.weigh_choices(alone, allocation, position)
            for kept in range(_SHARED_CHOICES):
                weights = _given(own, slacks, kept)
                shared[kept] *= weights[TAIL] + weights[HEAD] + weights[KEEP_BOTH]
        else:
            fixed = graphs[group, tail, parent] + 2 * graphs[group, head, parent]
            for kept in range(_SHARED_CHOICES):
                shared[kept] *= _agreement(slacks, fixed ^ kept)
        total = shared[0] + shared[1] + shared[2] + shared[3]
        if total == 0:
            return False
        for kept in range(_SHARED_CHOICES):
            shared[kept] /= total
    return True


@inlined_kernel
def _is_next(space: JointWorkspace, group: int, parent: int) -> bool:
    position = space.positions[group]
    return bool(position >= FIRST_PARENT and space.allocations.members[group, position] == parent)


@inlined_kernel
def _slacks(
    state: CoupledReplica, group: int, tail: int, head: int, parent: int
) -> tuple[float, float]:
    """The weight of a mismatch at each end."""
    slack, free = SLACKS[state.levels[group]], state.posterior.free[group]
    return slack if free[tail, parent] else 1.0, slack if free[head, parent] else 1.0


@inlined_kernel
def _agreement(slacks: tuple[float, float], mismatches: int) -> float:
    return (slacks[TAIL] if mismatches & 1 else 1.0) * (slacks[HEAD] if mismatches & 2 else 1.0)


@inlined_kernel
def _given(own: Floats, slacks: tuple[float, float], kept: int) -> Chances:
    """A group's weights, given the hypernetwork's choice."""
    return (
        own[TAIL] * _agreement(slacks, kept ^ 0b10),
        own[HEAD] * _agreement(slacks, kept ^ 0b01),
        own[KEEP_BOTH] * _agreement(slacks, kept ^ 0b11),
    )
