"""The re-split: reverse a same-time edge, and deal its two ends' other parents between them afresh.

Both ends start with all those parents. A pass visits the parents in turn and keeps each for both
ends or drops it from one, roughly in proportion to the posterior. One pass draws the proposal. A
second, in the old direction, replays the present graph for the Hastings ratio. The scores in that
ratio are exact, so the rough weights cost a few rejections and no accuracy.
"""

import math
from typing import NamedTuple

import numpy as np

from mixbn.compiling import Bools, Floats, Ints, inlined_kernel, inner_kernel
from mixbn.model.bge import score_from
from mixbn.model.target import Target
from mixbn.samplers.dag import is_only_path, toggle
from mixbn.samplers.families import Network
from mixbn.samplers.heat import heated
from mixbn.samplers.vectors import (
    LANES,
    padded_zeros,
    rough_exp,
    rough_log,
    subtract_multiple,
    vector_log,
)

# Positions of the edge's ends among the members; the parents follow them.
_TAIL, _HEAD, _FIRST_PARENT = 0, 1, 2
_KEEP_BOTH = 2
"""A choice is this, or the position of the end that drops the parent."""


class Dealer(NamedTuple):
    """One chain's working space for `resplit`."""

    members: Ints
    choices: Ints
    """[the end that the edge leaves, member]."""
    inverse: Floats
    """The inverse of the gram matrix on the members."""
    families: Floats
    """[end, member, member]: the same for each end's family, as a pass drops parents from it."""
    log_dets: Floats
    """Of the gram matrix on each end's family."""
    scores: Floats
    """The two ends' scores after a pass."""


def make_dealer(target: Target) -> Dealer:
    columns = len(target.gram)
    # The spare block keeps the rows from all falling in the same few cache sets.
    width = (-(-columns // LANES) | 1) * LANES
    return Dealer(
        members=np.zeros(columns + 1, np.int64),
        choices=np.zeros((2, columns), np.int64),
        inverse=padded_zeros(columns, width),
        families=padded_zeros(2, columns, width),
        log_dets=np.zeros(2),
        scores=np.zeros(2),
    )


@inlined_kernel
def resplit(
    target: Target,
    dealer: Dealer,
    network: Network,
    rng: np.random.Generator,
    tail: int,
    head: int,
    heat: float,
) -> bool:
    """Try to turn tail -> head around, and say whether it was. Both scores must be up to date."""
    dag = network.dag
    if target.required[head, tail] or not target.allowed[tail, head]:
        return False
    if not is_only_path(dag, tail, head):
        return False
    members, proposed, present = dealer.members, dealer.choices[_HEAD], dealer.choices[_TAIL]
    size = _list_members(dag.graph, members, rng, tail, head)
    log_det = _invert(target.gram, members, size, dealer.inverse)
    forward = _deal(target, dealer, rng, size, log_det, _HEAD, heat)
    if forward == 0:
        return False
    tail_score, head_score = dealer.scores[_TAIL], dealer.scores[_HEAD]
    score = tail_score + head_score - network.scores[tail] - network.scores[head]
    log_prior = target.log_odds[tail, head] - target.log_odds[head, tail]
    for position in range(_FIRST_PARENT, size):
        parent = members[position]
        of_tail, of_head = dag.graph[tail, parent], dag.graph[head, parent]
        present[position] = _KEEP_BOTH if of_tail & of_head else _HEAD if of_tail else _TAIL
        log_prior += (int(proposed[position] != _TAIL) - of_tail) * target.log_odds[tail, parent]
        log_prior += (int(proposed[position] != _HEAD) - of_head) * target.log_odds[head, parent]
    # Most proposals would fail even if the way back were certain, and then need no replay.
    needed = rng.random() * forward * math.exp(-heated(heat, score, log_prior))
    if not (needed < 1 and needed < _deal(target, dealer, rng, size, log_det, _TAIL, heat)):
        return False
    toggle(dag, head, tail)
    toggle(dag, tail, head)
    for end in (_TAIL, _HEAD):
        for position in range(_FIRST_PARENT, size):
            if (proposed[position] == end) != (present[position] == end):
                toggle(dag, members[end], members[position])
    network.scores[tail], network.scores[head] = tail_score, head_score
    network.stale[tail] = network.stale[head] = True
    return True


@inner_kernel
def _list_members(
    graph: Bools, members: Ints, rng: np.random.Generator, tail: int, head: int
) -> int:
    """List the two ends, then their other parents in a random order, and count them all."""
    members[_TAIL], members[_HEAD] = tail, head
    size = _FIRST_PARENT
    for column in range(graph.shape[1]):
        members[size] = column
        size += (graph[tail, column] | graph[head, column]) & (column != tail)
    for position in range(_FIRST_PARENT + 1, size):
        other = _FIRST_PARENT + int(rng.random() * (position - _FIRST_PARENT + 1))
        members[position], members[other] = members[other], members[position]
    return size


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
def _deal(
    target: Target,
    dealer: Dealer,
    rng: np.random.Generator,
    size: int,
    log_det: float,
    source: int,
    heat: float,
) -> float:
    """Make a pass with the edge leaving the `source` end, and return its choices' probability.

    From the head it draws the choices; from the tail it replays them.
    """
    members, choices, inverse, families = (
        dealer.members,
        dealer.choices[source],
        dealer.inverse,
        dealer.families,
    )
    sink, reciprocal = 1 - source, 1 / inverse[1 - source, 1 - source]
    for row in range(size):
        factor = inverse[row, sink] * reciprocal
        subtract_multiple(families[source, row], inverse[row], factor, inverse[sink], size)
        subtract_multiple(families[sink, row], inverse[row], 0.0, inverse[sink], size)
    log_dets = dealer.log_dets
    log_dets[source], log_dets[sink] = log_det - vector_log(reciprocal), log_det
    tail, head = members[_TAIL], members[_HEAD]
    tail_kept, head_kept = source, sink
    probability = 1.0
    for position in range(size - 1, _FIRST_PARENT - 1, -1):
        parent = members[position]
        undecided = position - _FIRST_PARENT + 1
        tail_takes = target.allowed[tail, parent] and tail_kept < target.fan_in
        head_takes = target.allowed[head, parent] and head_kept < target.fan_in
        keep = 0.0 if tail_takes and head_takes else -math.inf
        from_tail = from_head = -math.inf
        if head_takes and not target.required[tail, parent]:
            gain = _rough_gain(target, families[_TAIL], _TAIL, position, tail_kept + undecided)
            from_tail = -heated(heat, gain, target.log_odds[tail, parent])
        if tail_takes and not target.required[head, parent]:
            gain = _rough_gain(target, families[_HEAD], _HEAD, position, head_kept + undecided)
            from_head = -heated(heat, gain, target.log_odds[head, parent])
        largest = max(keep, from_tail, from_head)
        if largest == -math.inf:
            return 0.0
        weights = (
            rough_exp(from_tail - largest),
            rough_exp(from_head - largest),
            rough_exp(keep - largest),
        )
        total = weights[_TAIL] + weights[_HEAD] + weights[_KEEP_BOTH]
        if source == _HEAD:
            point = rng.random() * total
            choices[position] = int(point >= weights[_TAIL]) + int(
                point >= weights[_TAIL] + weights[_HEAD]
            )
        choice = choices[position]
        probability *= weights[choice] / total
        tail_kept += choice != _TAIL
        head_kept += choice != _HEAD
        if choice != _KEEP_BOTH:
            log_dets[choice] += vector_log(families[choice, position, position])
            _drop(families[choice], position)
    for end, parents in ((_TAIL, tail_kept), (_HEAD, head_kept)):
        residual = 1 / families[end, end, end]
        dealer.scores[end] = score_from(
            target, parents, log_dets[end] - vector_log(residual), residual
        )
    return probability


@inlined_kernel
def _rough_gain(target: Target, inverse: Floats, child: int, parent: int, parents: int) -> float:
    """About what one of its parents adds to a family's score, from the family's inverse."""
    product = inverse[parent, parent] * inverse[child, child]
    square = inverse[parent, child] ** 2
    # A Pade approximation to -log(1 - square / product).
    fit = (target.freedom + parents - 1) * square / (product - square / 2)
    size_gain = target.size_score[parents] - target.size_score[parents - 1]
    return float(size_gain + (rough_log(product) + fit) / 2)


@inlined_kernel
def _drop(inverse: Floats, last: int) -> None:
    """Take a member out of a family's inverse. Only the members before it are needed again."""
    reciprocal = 1 / inverse[last, last]
    for row in range(last):
        factor = inverse[last, row] * reciprocal
        subtract_multiple(inverse[row], inverse[row], factor, inverse[last], last)
