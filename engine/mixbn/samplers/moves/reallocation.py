"""Parent reallocation in an edge reversal: which of an edge's two ends keeps each other parent.

Both ends start with all those parents. A pass visits them from last to first, and keeps each for
both ends or drops it from one, roughly in proportion to the posterior.
"""

import math
from typing import NamedTuple

import numpy as np

from mixbn._numba.decorators import inlined_kernel, inner_kernel, view_kernel
from mixbn._numba.intrinsics import LANES
from mixbn._numba.vectors import padded_zeros, rough_exp, rough_log, subtract_multiple, vector_log
from mixbn.arrays import Bools, Floats, Ints
from mixbn.model.bge import SufficientStatistics, score_from, statistics_at
from mixbn.samplers.moves.scored_graph import Replica

# Positions of the edge's ends among the members; the parents follow them.
TAIL, HEAD, FIRST_PARENT = 0, 1, 2
KEEP_BOTH = 2
"""A choice is this, or the position of the end that drops the parent."""
_MEMBERS = 2

Chances = tuple[float, float, float]


class Allocation(NamedTuple):
    """Working space for one graph's reallocations."""

    statistics: SufficientStatistics
    members: Ints
    choices: Ints
    """[the end that the edge leaves, member]: at TAIL the present ones, at HEAD the proposal's."""
    inverse: Floats
    """The inverse of the gram matrix on the members."""
    families: Floats
    """[end, member, member]: the same for each end's family, as a pass drops parents from it."""
    log_dets: Floats
    """Of the gram matrix on each end's family, and on all members."""
    kept: Ints
    """[end]: the parents that it has been allocated so far."""
    scores: Floats
    """[end]: its score in the proposal."""


def make_allocation(statistics: SufficientStatistics) -> Allocation:
    *stacked, _, columns = statistics.gram.shape
    # The spare block keeps the rows from all falling in the same few cache sets.
    width = (-(-columns // LANES) | 1) * LANES
    return Allocation(
        statistics=statistics,
        members=np.zeros((*stacked, columns + 1), np.int64),
        choices=np.zeros((*stacked, 2, columns), np.int64),
        inverse=padded_zeros(*stacked, columns, width),
        families=padded_zeros(*stacked, 2, columns, width),
        log_dets=np.zeros((*stacked, 3)),
        kept=np.zeros((*stacked, 2), np.int64),
        scores=np.zeros((*stacked, 2)),
    )


@view_kernel
def allocation_at(allocations: Allocation, at: int) -> Allocation:
    statistics, members, choices, inverse, families, log_dets, kept, scores = allocations
    own = statistics_at(statistics, at)
    return Allocation(
        own, members[at], choices[at], inverse[at], families[at], log_dets[at], kept[at], scores[at]
    )


@inlined_kernel
def set_up(allocation: Allocation, graph: Bools, tail: int, head: int, size: int) -> None:
    """Get ready for passes over the parents that the members list."""
    members, present = allocation.members, allocation.choices[TAIL]
    members[TAIL], members[HEAD] = tail, head
    for position in range(FIRST_PARENT, size):
        of_tail, of_head = graph[tail, members[position]], graph[head, members[position]]
        present[position] = KEEP_BOTH if of_tail & of_head else HEAD if of_tail else TAIL
    allocation.log_dets[_MEMBERS] = _invert(
        allocation.statistics.gram, members, size, allocation.inverse
    )


@inlined_kernel
def begin_pass(allocation: Allocation, size: int, source: int) -> None:
    """Give both ends every parent, with the edge leaving the `source` end."""
    inverse, families, log_dets = allocation.inverse, allocation.families, allocation.log_dets
    sink, reciprocal = 1 - source, 1 / inverse[1 - source, 1 - source]
    for row in range(size):
        factor = inverse[row, sink] * reciprocal
        subtract_multiple(families[source, row], inverse[row], factor, inverse[sink], size)
        subtract_multiple(families[sink, row], inverse[row], 0.0, inverse[sink], size)
    log_dets[source] = log_dets[_MEMBERS] - vector_log(reciprocal)
    log_dets[sink] = log_dets[_MEMBERS]
    allocation.kept[source], allocation.kept[sink] = 0, 1


@inlined_kernel
def weigh_choices(replica: Replica, allocation: Allocation, position: int) -> Chances:
    """For the next parent of a pass. The largest is 1, unless no choice is possible.

    They are for dropping it from the tail, dropping it from the head, and keeping it for both.
    """
    prior, _, _, _, inverse_temperature = replica
    members, kept = allocation.members, allocation.kept
    tail, head, parent = members[TAIL], members[HEAD], members[position]
    tail_takes = prior.allowed[tail, parent] and kept[TAIL] < prior.fan_in
    head_takes = prior.allowed[head, parent] and kept[HEAD] < prior.fan_in
    keep = 0.0 if tail_takes and head_takes else -math.inf
    from_tail = from_head = -math.inf
    if head_takes and not prior.required[tail, parent]:
        gain = _rough_gain(allocation, TAIL, position)
        from_tail = -inverse_temperature * gain - prior.log_odds[tail, parent]
    if tail_takes and not prior.required[head, parent]:
        gain = _rough_gain(allocation, HEAD, position)
        from_head = -inverse_temperature * gain - prior.log_odds[head, parent]
    largest = max(keep, from_tail, from_head)
    if largest == -math.inf:
        return 0.0, 0.0, 0.0
    return rough_exp(from_tail - largest), rough_exp(from_head - largest), rough_exp(keep - largest)


@inlined_kernel
def pick(weights: Chances, point: float) -> int:
    """The choice in which a point between 0 and the weights' total falls."""
    return int(point >= weights[TAIL]) + int(point >= weights[TAIL] + weights[HEAD])


@inlined_kernel
def make_choice(allocation: Allocation, position: int, choice: int) -> None:
    allocation.kept[TAIL] += choice != TAIL
    allocation.kept[HEAD] += choice != HEAD
    if choice != KEEP_BOTH:
        allocation.log_dets[choice] += vector_log(allocation.families[choice, position, position])
        _drop(allocation.families[choice], position)


@inlined_kernel
def proposal_gain(replica: Replica, allocation: Allocation, size: int) -> float:
    """The log posterior ratio of the two families that a pass has left to the present ones."""
    prior, _, network, _, inverse_temperature = replica
    members, choices = allocation.members, allocation.choices
    gain = prior.log_odds[members[TAIL], members[HEAD]]
    gain -= prior.log_odds[members[HEAD], members[TAIL]]
    for end in (TAIL, HEAD):
        residual = 1 / allocation.families[end, end, end]
        log_det = allocation.log_dets[end] - vector_log(residual)
        allocation.scores[end] = score_from(
            allocation.statistics, allocation.kept[end], log_det, residual
        )
        gain += inverse_temperature * (allocation.scores[end] - network.scores[members[end]])
        for position in range(FIRST_PARENT, size):
            added = int(choices[TAIL, position] == end) - int(choices[HEAD, position] == end)
            gain += added * prior.log_odds[members[end], members[position]]
    return float(gain)


@inner_kernel
def _invert(gram: Floats, members: Ints, size: int, inverse: Floats) -> float:
    """Invert the gram matrix on the members by Gauss-Jordan, and return its log determinant."""
    log_det = 0.0
    for row in range(size):
        for column in range(size):
            inverse[row, column] = gram[members[row], members[column]]
        for column in range(size, (size + LANES - 1) & -LANES):
            inverse[row, column] = 0.0
    for step in range(size):
        pivot_row = inverse[step]
        pivot = pivot_row[step]
        reciprocal = 1 / pivot
        log_det += vector_log(pivot)
        # With this entry, the row operations also leave the inverse's column in the pivot's.
        pivot_row[step] = pivot + 1
        for row in range(size):
            if row != step:
                factor = inverse[row, step] * reciprocal
                subtract_multiple(inverse[row], inverse[row], factor, pivot_row, size)
        subtract_multiple(pivot_row, pivot_row, 1 - reciprocal, pivot_row, size)
        pivot_row[step] = reciprocal
    return log_det


@inlined_kernel
def _rough_gain(allocation: Allocation, child: int, parent: int) -> float:
    """About what one of its parents adds to a family's score, from the family's inverse.

    `child` and `parent` are positions among the members. The squared partial correlation of the
    two is square / product.
    """
    statistics, inverse = allocation.statistics, allocation.families[child]
    parents = allocation.kept[child] + parent - FIRST_PARENT + 1
    product = inverse[parent, parent] * inverse[child, child]
    square = inverse[parent, child] ** 2
    # A Pade approximation to -log(1 - square / product).
    fit = (statistics.degrees_of_freedom + parents - 1) * square / (product - square / 2)
    size_gain = statistics.size_score[parents] - statistics.size_score[parents - 1]
    return float(size_gain + (rough_log(product) + fit) / 2)


@inlined_kernel
def _drop(inverse: Floats, last: int) -> None:
    """Take a member out of a family's inverse. Only the members before it are needed again."""
    reciprocal = 1 / inverse[last, last]
    for row in range(last):
        factor = inverse[last, row] * reciprocal
        subtract_multiple(inverse[row], inverse[row], factor, inverse[last], last)
