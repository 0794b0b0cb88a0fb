"""A table of each node's same-time parent sets, with its lagged parents summed out.

That turns a mixed network into a static one with modular weights. A family is a parent set with one
choice of lagged parents. Subsets of a node's candidates are numbered as binary counting meets them,
lagged candidates in the low digits. So a parent set's families lie side by side, and a family's
number is enough to tell its members.
"""

import math
from typing import NamedTuple

import numpy as np

from mixbn.compiling import Bits, Bools, Floats, Ints, inlined_kernel, inner_kernel, kernel
from mixbn.errors import InputError
from mixbn.model.bge import score_from
from mixbn.model.target import Target
from mixbn.samplers.dag import make_dag

MOST_FAMILIES = 125_000_000
"""1 GB of them."""
MOST_PARENT_SETS = 5_000_000
_ONE = np.uint64(1)


class ParentSets(NamedTuple):
    bounds: Ints
    """A node's sets run from its bound to the next node's, heaviest first."""
    members: Bits
    """[set, word]"""
    log_weights: Floats
    """Score plus log prior, summed over the set's families. Each node's best is 0."""
    first_family: Ints
    room: Ints
    """How many optional lagged parents the fan-in leaves room for."""
    cumulative: Floats
    """[family]: the chance, given its parent set, of this family or an earlier one."""
    required: Bools
    lagged: Ints
    """[node, candidate]: the columns of its optional lagged parents."""
    lagged_count: Ints
    subset_count: Ints
    """[candidates, room]: the number of subsets that fit."""


def check_size(target: Target, method: str, candidates: int | None = None) -> None:
    """Refuse a table that would be too big, and name the largest fan-in that would do."""
    fan_in = 0
    while fan_in < target.fan_in and _fits(target, fan_in + 1, candidates):
        fan_in += 1
    if fan_in < target.fan_in:
        raise InputError(
            f"{method} scores every possible set of parents, and {len(target.allowed)} items have "
            f"too many. Set the fan-in to {fan_in} or less, choose fewer "
            f"{'candidate parents' if candidates else 'items'}, or use the auto sampler.",
            option="fan_in",
        )


def _fits(target: Target, fan_in: int, candidates: int | None) -> bool:
    optional = target.allowed & ~target.required
    rooms = (fan_in - target.required.sum(axis=1)).tolist()

    def count(choices: Bools) -> int:
        sizes = choices.sum(axis=1).clip(max=candidates).tolist()
        return sum(map(_count_subsets, sizes, rooms))

    same_time = optional[:, : len(optional)]
    return count(optional) <= MOST_FAMILIES and count(same_time) <= MOST_PARENT_SETS


def _count_subsets(candidates: int, room: int) -> int:
    return sum(math.comb(candidates, size) for size in range(min(room, candidates) + 1))


def make_parent_sets(target: Target) -> ParentSets:
    nodes = len(target.allowed)
    optional = target.allowed & ~target.required
    sizes = optional.sum(axis=1)
    rooms = np.minimum(target.fan_in - target.required.sum(axis=1), sizes).tolist()
    bounds = np.cumsum([0, *map(_count_subsets, optional[:, :nodes].sum(axis=1).tolist(), rooms)])
    families = np.cumsum([0, *map(_count_subsets, sizes.tolist(), rooms)])
    lagged = optional & (np.arange(optional.shape[1]) >= nodes)
    counts = [
        [_count_subsets(size, room) for room in range(max(rooms) + 1)]
        for size in range(lagged.sum(axis=1).max() + 1)
    ]
    table = ParentSets(
        bounds=bounds,
        members=np.repeat(make_dag(target.required[:, :nodes].T).children, np.diff(bounds), axis=0),
        log_weights=np.empty(bounds[-1]),
        first_family=np.empty(bounds[-1], np.int64),
        room=np.empty(bounds[-1], np.int64),
        cumulative=np.empty(families[-1]),
        required=target.required,
        lagged=np.argsort(~lagged, axis=1, kind="stable"),
        lagged_count=lagged.sum(axis=1, dtype=np.int64),
        subset_count=np.minimum(np.array(counts, np.float64), MOST_FAMILIES).astype(np.int64),
    )
    for node, room in enumerate(rooms):
        same_time = np.flatnonzero(optional[node, :nodes])
        candidates = np.concatenate([np.flatnonzero(lagged[node]), same_time])
        scores = table.cumulative[families[node] : families[node + 1]]
        _score_families(target, node, candidates, room, scores)
        _sum_out_lagged(table, node, same_time, room, families[node])
        _sort_by_weight(table, node)
    return table


def _score_families(target: Target, node: int, candidates: Ints, room: int, scores: Floats) -> None:
    """Each subset's score plus log prior, up to a constant for the node."""
    required, kept = np.flatnonzero(target.required[node]), np.append(candidates, node)
    cross = target.gram[np.ix_(required, kept)]
    explained = cross.T @ np.linalg.solve(target.gram[np.ix_(required, required)], cross)
    gram = np.ascontiguousarray(target.gram[np.ix_(kept, kept)] - explained)
    _score_subsets(target, gram, target.log_odds[node, candidates], len(required), room, scores)


@kernel
def _score_subsets(
    target: Target, gram: Floats, log_odds: Floats, required: int, room: int, scores: Floats
) -> None:
    """Each subset adds a row to an earlier one's Cholesky factor. The child is last in `gram`."""
    child = len(gram) - 1
    factor = np.zeros((room + 1, child + 1))
    variances, covariances = np.zeros((room + 1, child + 1)), np.zeros((room + 1, child + 1))
    log_dets, log_priors = np.zeros(room + 1), np.zeros(room + 1)
    for column in range(child + 1):
        variances[0, column], covariances[0, column] = gram[column, column], gram[child, column]
    chosen, size = np.zeros(room + 1, np.int64), 0
    chosen[0] = child
    scores[0] = score_from(target, required, 0.0, gram[child, child])
    for subset in range(1, len(scores)):
        size = _next_subset(chosen, size, room)
        added, before = chosen[size], size - 1
        scale = 1 / math.sqrt(variances[before, added])
        loading = covariances[before, added] * scale
        variances[size, child] = variances[before, child] - loading * loading
        log_dets[size] = log_dets[before] + math.log(variances[before, added])
        log_priors[size] = log_priors[before] + log_odds[added]
        score = score_from(target, required + size, log_dets[size], variances[size, child])
        scores[subset] = score + log_priors[size]
        for column in range(added if size < room else 0):
            entry = gram[added, column]
            for row in range(1, size):
                entry -= factor[row, added] * factor[row, column]
            factor[size, column] = entry = entry * scale
            variances[size, column] = variances[before, column] - entry * entry
            covariances[size, column] = covariances[before, column] - entry * loading


@inlined_kernel
def _next_subset(chosen: Ints, size: int, room: int) -> int:
    """Count on by one and return the new size. Members descend from chosen[0], their bound."""
    if size < room and chosen[size] > 0:
        chosen[size + 1] = 0
        return size + 1
    while size > 1 and chosen[size] + 1 == chosen[size - 1]:
        size -= 1
    chosen[size] += 1
    return size


@kernel
def _sum_out_lagged(table: ParentSets, node: int, same_time: Ints, room: int, family: int) -> None:
    """List the node's parent sets, and turn their families' scores into cumulative chances."""
    chosen, size = np.zeros(room + 1, np.int64), 0
    chosen[0] = len(same_time)
    for entry in range(table.bounds[node], table.bounds[node + 1]):
        for position in range(1, size + 1):
            add_member(table.members[entry], same_time[chosen[position]])
        table.first_family[entry], table.room[entry] = family, room - size
        scores = table.cumulative[_families(table, node, entry)]
        table.log_weights[entry] = _accumulate(scores)
        family += len(scores)
        size = _next_subset(chosen, size, room)


@inner_kernel
def _accumulate(scores: Floats) -> float:
    """Replace log weights by their cumulative shares, and return the log of their total."""
    largest, total = -math.inf, 0.0
    for score in scores:
        largest = max(largest, score)
    for index in range(len(scores)):
        total += math.exp(scores[index] - largest)
        scores[index] = total
    for index in range(len(scores)):
        scores[index] /= total
    return largest + math.log(total)


def _sort_by_weight(table: ParentSets, node: int) -> None:
    own = slice(*table.bounds[node : node + 2])
    table.log_weights[own] -= table.log_weights[own].max()
    order = np.argsort(-table.log_weights[own], kind="stable")
    for column in (table.members, table.log_weights, table.first_family, table.room):
        column[own] = column[own][order]


@inlined_kernel
def _families(table: ParentSets, node: int, entry: int) -> slice:
    first = table.first_family[entry]
    return slice(first, first + table.subset_count[table.lagged_count[node], table.room[entry]])


@inlined_kernel
def add_member(members: Bits, node: int) -> None:
    members[node >> 6] |= _ONE << np.uint64(node & 63)


@inlined_kernel
def _is_member(table: ParentSets, entry: int, node: int) -> bool:
    return bool((table.members[entry, node >> 6] >> np.uint64(node & 63)) & _ONE)


@inner_kernel
def draw_family(
    table: ParentSets, node: int, entry: int, rng: np.random.Generator, graph: Bools
) -> None:
    """Give the node this parent set, and lagged parents drawn to go with it."""
    for parent in range(graph.shape[1]):
        same_time = parent < len(graph) and _is_member(table, entry, parent)
        graph[node, parent] = same_time or table.required[node, parent]
    cumulative, point = table.cumulative[_families(table, node, entry)], rng.random()
    passed, room = 0, table.room[entry]
    for candidate in range(table.lagged_count[node] - 1, -1, -1):
        without = table.subset_count[candidate, room]
        if room and cumulative[passed + without - 1] <= point:
            graph[node, table.lagged[node, candidate]] = True
            passed += without
            room -= 1


@kernel
def add_optional_arrows(table: ParentSets, chances: Floats, arrows: Floats) -> None:
    """Add to each arrow its probability, given that of each parent set."""
    chosen = np.zeros(table.subset_count.shape[1], np.int64)
    for node in range(len(arrows)):
        for entry in range(table.bounds[node], table.bounds[node + 1]):
            for parent in range(len(arrows)):
                if _is_member(table, entry, parent) and not table.required[node, parent]:
                    arrows[node, parent] += chances[entry]
            cumulative = table.cumulative[_families(table, node, entry)]
            chosen[0], size = table.lagged_count[node], 0
            for family in range(1, len(cumulative)):
                size = _next_subset(chosen, size, table.room[entry])
                chance = chances[entry] * (cumulative[family] - cumulative[family - 1])
                if chance > 0:
                    for position in range(1, size + 1):
                        arrows[node, table.lagged[node, chosen[position]]] += chance
