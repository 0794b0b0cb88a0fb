"""The re-split: reverse a same-time edge, and deal its two ends' other parents between them afresh.

Both ends start with all those parents. A pass visits the parents in turn and keeps each for both
ends or drops it from one, in proportion to the posterior. One pass draws the proposal; a second, in
the old direction, replays the present graph. The acceptance ratio is the ratio of the products of
their normalising totals, since BGe scores the two starting graphs alike.
"""

import math
from typing import NamedTuple

import numpy as np

from mixbn.compiling import Bools, Floats, Ints, inlined_kernel, inner_kernel
from mixbn.model.target import Target
from mixbn.samplers.dag import Dag, is_only_path, toggle
from mixbn.samplers.vectors import LANES, padded_zeros, subtract_multiple

# Positions of the edge's ends among the members; the parents follow them.
_TAIL, _HEAD, _FIRST_PARENT = 0, 1, 2
_KEEP_BOTH = 2
"""A choice is this, or the position of the end that drops the parent."""


class Dealer(NamedTuple):
    """One chain's working space for `resplit`."""

    members: Ints
    choices: Ints
    inverse: Floats
    """The inverse of the gram matrix on the members."""
    families: Floats
    """[end, member, member]: the same for each end's family, as a pass drops parents from it."""


def make_dealer(target: Target) -> Dealer:
    columns = len(target.gram)
    # The spare block keeps the rows from all falling in the same few cache sets.
    width = (-(-columns // LANES) | 1) * LANES
    return Dealer(
        members=np.zeros(columns + 1, np.int64),
        choices=np.zeros(columns, np.int64),
        inverse=padded_zeros(columns, width),
        families=padded_zeros(2, columns, width),
    )


@inner_kernel
def resplit(
    target: Target,
    dealer: Dealer,
    dag: Dag,
    rng: np.random.Generator,
    tail: int,
    head: int,
    heat: float,
) -> bool:
    """Try to turn tail -> head around, and say whether it was."""
    if target.required[head, tail] or not target.allowed[tail, head]:
        return False
    if not is_only_path(dag, tail, head):
        return False
    members, choices = dealer.members, dealer.choices
    size = _list_members(dag.graph, members, rng, tail, head)
    _invert(target.gram, members, size, dealer.inverse)
    for position in range(_FIRST_PARENT, size):
        of_tail, of_head = dag.graph[tail, members[position]], dag.graph[head, members[position]]
        choices[position] = _KEEP_BOTH if of_tail and of_head else _HEAD if of_tail else _TAIL
    log_ratio = target.log_odds[tail, head] - target.log_odds[head, tail]
    log_ratio -= _deal(target, dealer, rng, size, _TAIL, heat)
    log_ratio += _deal(target, dealer, rng, size, _HEAD, heat)
    if not rng.random() < math.exp(log_ratio):
        return False
    toggle(dag, head, tail)
    toggle(dag, tail, head)
    for position in range(_FIRST_PARENT, size):
        for end in (_TAIL, _HEAD):
            if dag.graph[members[end], members[position]] != (choices[position] != end):
                toggle(dag, members[end], members[position])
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
def _invert(gram: Floats, members: Ints, size: int, inverse: Floats) -> None:
    """Gauss-Jordan elimination in place, on the members' rows and columns of the gram matrix."""
    for row in range(size):
        for column in range(size):
            inverse[row, column] = gram[members[row], members[column]]
        for column in range(size, (size + LANES - 1) & -LANES):
            inverse[row, column] = 0.0
    for step in range(size):
        pivot_row = inverse[step]
        pivot = pivot_row[step]
        reciprocal = 1 / pivot
        # With this entry, the row operations also leave the inverse's column in the pivot's.
        pivot_row[step] = pivot + 1
        for row in range(size):
            if row != step:
                factor = inverse[row, step] * reciprocal
                subtract_multiple(inverse[row], inverse[row], factor, pivot_row, size)
        subtract_multiple(pivot_row, pivot_row, 1 - reciprocal, pivot_row, size)
        pivot_row[step] = reciprocal


@inner_kernel
def _deal(
    target: Target, dealer: Dealer, rng: np.random.Generator, size: int, source: int, heat: float
) -> float:
    """The log product of one pass's totals, with the edge leaving the `source` end.

    From the tail it replays the choices; from the head it draws them.
    """
    members, choices, inverse, families = dealer
    sink = 1 - source
    for row in range(size):
        factor = inverse[row, sink] / inverse[sink, sink]
        subtract_multiple(families[source, row], inverse[row], factor, inverse[sink], size)
        subtract_multiple(families[sink, row], inverse[row], 0.0, inverse[sink], size)
    tail, head = members[_TAIL], members[_HEAD]
    tail_kept, head_kept = source, sink
    log_total, total = 0.0, 1.0
    for position in range(size - 1, _FIRST_PARENT - 1, -1):
        parent = members[position]
        undecided = position - _FIRST_PARENT + 1
        tail_takes = target.allowed[tail, parent] and tail_kept < target.fan_in
        head_takes = target.allowed[head, parent] and head_kept < target.fan_in
        keep = 0.0 if tail_takes and head_takes else -math.inf
        from_tail = from_head = -math.inf
        if head_takes and not target.required[tail, parent]:
            gain = _gain(target, families[_TAIL], _TAIL, position, tail_kept + undecided)
            from_tail = -heat * gain - target.log_odds[tail, parent]
        if tail_takes and not target.required[head, parent]:
            gain = _gain(target, families[_HEAD], _HEAD, position, head_kept + undecided)
            from_head = -heat * gain - target.log_odds[head, parent]
        largest = max(keep, from_tail, from_head)
        if largest == -math.inf:
            return -math.inf
        tail_weight = _weight(from_tail - largest)
        head_weight = _weight(from_head - largest)
        weights = tail_weight + head_weight + _weight(keep - largest)
        log_total += largest
        total *= weights
        if source == _HEAD:
            point = rng.random() * weights
            choices[position] = int(point >= tail_weight) + int(point >= tail_weight + head_weight)
        choice = choices[position]
        tail_kept += choice != _TAIL
        head_kept += choice != _HEAD
        if choice != _KEEP_BOTH:
            _drop(families[choice], position)
    return log_total + math.log(total)


@inlined_kernel
def _weight(log_weight: float) -> float:
    """A weight beside the largest, which is 1. Below exp(-40) it would be lost in their sum."""
    return 1.0 if log_weight == 0 else 0.0 if log_weight < -40 else math.exp(log_weight)


@inlined_kernel
def _gain(target: Target, inverse: Floats, child: int, parent: int, parents: int) -> float:
    """What one of its parents adds to a family's score, from the family's inverse."""
    product = inverse[parent, parent] * inverse[child, child]
    unexplained = 1 - inverse[parent, child] ** 2 / product
    fit = (target.freedom + parents - 1) * math.log(unexplained)
    size_gain = target.size_score[parents] - target.size_score[parents - 1]
    return float(size_gain + (math.log(product) - fit) / 2)


@inlined_kernel
def _drop(inverse: Floats, last: int) -> None:
    """Take a member out of a family's inverse. Only the members before it are needed again."""
    reciprocal = 1 / inverse[last, last]
    for row in range(last):
        factor = inverse[last, row] * reciprocal
        subtract_multiple(inverse[row], inverse[row], factor, inverse[last], last)
