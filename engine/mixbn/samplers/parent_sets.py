"""A table of each node's same-time parent sets, with its lagged parents summed out.

That turns a mixed network into a static one with modular weights. A family is a parent set with one
choice of lagged parents. Subsets of a node's candidates are numbered as binary counting meets them,
lagged candidates in the low digits. So a parent set's families lie side by side, and a family's
number is enough to tell its members. Covariates lie on no cycle, and so count as lagged here.
"""

import functools
import math
from typing import NamedTuple

import numpy as np

from mixbn._numba.cancellation import check_cancelled
from mixbn._numba.decorators import inlined_kernel, inner_kernel, kernel
from mixbn._numba.intrinsics import lowest_bit
from mixbn.arrays import Bits, Bools, Floats, Ints
from mixbn.errors import InputError
from mixbn.graph.bitsets import ONE, add_member, has_member, to_bits
from mixbn.model.bge import SufficientStatistics, list_parents, score_from
from mixbn.model.graph_prior import GraphPrior
from mixbn.model.posterior import GraphPosterior

MOST_FAMILIES = 125_000_000
"""1 GB of them."""
MOST_PARENT_SETS = 5_000_000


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


def _ordered_columns(prior: GraphPrior) -> Bools:
    columns = np.zeros(prior.allowed.shape[1], np.bool_)
    columns[: len(prior.allowed)] = prior.needs_order()
    return columns


def check_size(
    prior: GraphPrior, method: str, candidates: int | None = None, most: int = MOST_FAMILIES
) -> None:
    """Refuse a table that would be too big, and name the largest fan-in that would do."""
    same_time = prior.required | (prior.allowed & _ordered_columns(prior))

    def fits(fan_in: int) -> bool:
        limited = prior._replace(fan_in=fan_in)
        parent_sets = count_families(limited._replace(allowed=same_time), candidates)
        return count_families(limited, candidates) <= most and parent_sets <= MOST_PARENT_SETS

    fan_in = 0
    while fan_in < prior.fan_in and fits(fan_in + 1):
        fan_in += 1
    if fan_in < prior.fan_in:
        raise InputError(
            f"{method} scores every possible set of parents, and {len(prior.allowed)} items have "
            f"too many. Set the fan-in to {fan_in} or less, choose fewer "
            f"{'candidate parents' if candidates else 'items'}, or use the auto sampler.",
            option="fan_in",
        )


def count_families(prior: GraphPrior, candidates: int | None = None) -> int:
    sizes = (prior.allowed & ~prior.required).sum(axis=1).clip(max=candidates)
    rooms = prior.fan_in - prior.required.sum(axis=1)
    return sum(map(_count_subsets, sizes.tolist(), rooms.tolist()))


@functools.lru_cache(maxsize=4096)
def _count_subsets(candidates: int, room: int) -> int:
    return sum(math.comb(candidates, size) for size in range(min(room, candidates) + 1))


def make_parent_sets(posterior: GraphPosterior) -> ParentSets:
    prior = posterior.prior
    optional, ordered = prior.allowed & ~prior.required, _ordered_columns(prior)
    same_time, lagged = optional & ordered, optional & ~ordered
    sizes = optional.sum(axis=1)
    rooms = np.minimum(prior.fan_in - prior.required.sum(axis=1), sizes).tolist()
    bounds = np.cumsum([0, *map(_count_subsets, same_time.sum(axis=1).tolist(), rooms)])
    families = np.cumsum([0, *map(_count_subsets, sizes.tolist(), rooms)])
    counts = [
        [_count_subsets(size, room) for room in range(max(rooms) + 1)]
        for size in range(lagged.sum(axis=1).max() + 1)
    ]
    required = to_bits((prior.required & ordered)[:, : len(optional)])
    table = ParentSets(
        bounds=bounds,
        members=np.repeat(required, np.diff(bounds), axis=0),
        log_weights=np.empty(bounds[-1]),
        first_family=np.empty(bounds[-1], np.int64),
        room=np.empty(bounds[-1], np.int64),
        cumulative=np.empty(families[-1]),
        required=prior.required,
        lagged=np.argsort(~lagged, axis=1, kind="stable"),
        lagged_count=lagged.sum(axis=1, dtype=np.int64),
        subset_count=np.minimum(np.array(counts, np.float64), MOST_FAMILIES).astype(np.int64),
    )
    # Lagged candidates first, then same-time ones.
    candidates = np.argsort(2 * ~optional + same_time, axis=1, kind="stable")
    for node, (size, room) in enumerate(zip(sizes.tolist(), rooms, strict=True)):
        check_cancelled()
        _fill(posterior, table, node, candidates[node, :size], room, families[node : node + 2])
        _sort_by_weight(table, node)
    return table


def list_families(posterior: GraphPosterior, node: int) -> tuple[Bits, Floats]:
    """The members and the log weight of each of the node's families, heaviest first."""
    check_cancelled()
    prior = posterior.prior
    candidates = np.flatnonzero(prior.allowed[node] & ~prior.required[node])
    room = min(prior.fan_in - int(prior.required[node].sum()), len(candidates))
    scores = np.empty(_count_subsets(len(candidates), room))
    members = np.tile(to_bits(prior.required[node]), (len(scores), 1))
    _score_families(posterior, node, candidates, room, scores)
    _list_subsets(candidates, room, members)
    order = np.argsort(-scores, kind="stable")
    return members[order], scores[order] - scores.max()


def _fill(
    posterior: GraphPosterior,
    table: ParentSets,
    node: int,
    candidates: Ints,
    room: int,
    families: Ints,
) -> None:
    """The node's part of the table. `families` has the bounds of its part of `cumulative`."""
    _score_families(posterior, node, candidates, room, table.cumulative[families[0] : families[1]])
    same_time = candidates[table.lagged_count[node] :]
    _list_subsets(same_time, room, table.members[table.bounds[node] : table.bounds[node + 1]])
    _sum_out_lagged(table, node, len(same_time), room, families[0])


@kernel
def _score_families(
    posterior: GraphPosterior, node: int, candidates: Ints, room: int, scores: Floats
) -> None:
    """Each subset's score plus log prior, up to a constant for the node."""
    prior, statistics = posterior
    columns, size = prior.required.shape[1], len(candidates)
    kept, log_odds = np.full(columns + 2, node), np.zeros(size)
    for at, candidate in enumerate(candidates):
        kept[at], log_odds[at] = candidate, prior.log_odds[node, candidate]
    count = size + 1 + list_parents(prior.required, node, kept[size + 1 :])
    gram = np.empty((count, count))
    for row in range(count):
        for column in range(count):
            gram[row, column] = statistics.gram[kept[row], kept[column]]
    # Take out what the required parents explain.
    for pivot in range(count - 1, size, -1):
        for row in range(pivot):
            for column in range(pivot):
                gram[row, column] -= gram[row, pivot] * gram[pivot, column] / gram[pivot, pivot]
    _score_subsets(statistics, gram, log_odds, count - size - 1, room, scores)


@kernel
def _score_subsets(
    statistics: SufficientStatistics,
    gram: Floats,
    log_odds: Floats,
    required: int,
    room: int,
    scores: Floats,
) -> None:
    """Each subset adds a row to an earlier one's Cholesky factor. In `gram`, the child follows."""
    child = len(log_odds)
    factor = np.zeros((room + 1, child + 1))
    variances, covariances = np.zeros((room + 1, child + 1)), np.zeros((room + 1, child + 1))
    log_dets, log_priors = np.zeros(room + 1), np.zeros(room + 1)
    for column in range(child + 1):
        variances[0, column], covariances[0, column] = gram[column, column], gram[child, column]
    chosen, size = np.zeros(room + 1, np.int64), 0
    chosen[0] = child
    scores[0] = score_from(statistics, required, 0.0, gram[child, child])
    for subset in range(1, len(scores)):
        size = _next_subset(chosen, size, room)
        added, before = chosen[size], size - 1
        scale = 1 / math.sqrt(variances[before, added])
        loading = covariances[before, added] * scale
        variances[size, child] = variances[before, child] - loading * loading
        log_dets[size] = log_dets[before] + math.log(variances[before, added])
        log_priors[size] = log_priors[before] + log_odds[added]
        score = score_from(statistics, required + size, log_dets[size], variances[size, child])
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
def _list_subsets(candidates: Ints, room: int, members: Bits) -> None:
    chosen, size = np.zeros(room + 2, np.int64), 0
    chosen[0] = len(candidates)
    for subset in range(1, len(members)):
        size = _next_subset(chosen, size, room)
        for position in range(1, size + 1):
            add_member(members[subset], candidates[chosen[position]])


@kernel
def _sum_out_lagged(table: ParentSets, node: int, same_time: int, room: int, family: int) -> None:
    """Turn the scores of each parent set's families into cumulative chances."""
    chosen, size = np.zeros(room + 1, np.int64), 0
    chosen[0] = same_time
    for entry in range(table.bounds[node], table.bounds[node + 1]):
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
    own = slice(table.bounds[node], table.bounds[node + 1])
    order = (-table.log_weights[own]).argsort(kind="stable")
    for column in (table.members, table.log_weights, table.first_family, table.room):
        column[own] = column[own][order]
    table.log_weights[own] -= table.log_weights[own.start]


@inlined_kernel
def _families(table: ParentSets, node: int, entry: int) -> slice:
    first = table.first_family[entry]
    return slice(first, first + table.subset_count[table.lagged_count[node], table.room[entry]])


@inner_kernel
def draw_family(
    table: ParentSets, node: int, entry: int, rng: np.random.Generator, graph: Bools
) -> None:
    """Give the node this parent set, and lagged parents drawn to go with it."""
    for parent in range(graph.shape[1]):
        graph[node, parent] = table.required[node, parent]
    for word in range(table.members.shape[1]):
        members = table.members[entry, word]
        while members:
            graph[node, 64 * word + lowest_bit(members)] = True
            members &= members - ONE
    cumulative, point = table.cumulative[_families(table, node, entry)], rng.random()
    passed, room = 0, table.room[entry]
    for candidate in range(table.lagged_count[node] - 1, -1, -1):
        if not room:
            break
        without = table.subset_count[candidate, room]
        if cumulative[passed + without - 1] <= point:
            graph[node, table.lagged[node, candidate]] = True
            passed += without
            room -= 1


@kernel
def add_optional_arrows(table: ParentSets, chances: Floats, node: int, arrows: Floats) -> None:
    """Add to each arrow into the node its probability, given that of each parent set."""
    chosen = np.zeros(table.subset_count.shape[1], np.int64)
    for entry in range(table.bounds[node], table.bounds[node + 1]):
        for parent in range(len(arrows)):
            if has_member(table.members[entry], parent) and not table.required[node, parent]:
                arrows[node, parent] += chances[entry]
        cumulative = table.cumulative[_families(table, node, entry)]
        chosen[0], size = table.lagged_count[node], 0
        for family in range(1, len(cumulative)):
            size = _next_subset(chosen, size, table.room[entry])
            chance = chances[entry] * (cumulative[family] - cumulative[family - 1])
            if chance > 0:
                for position in range(1, size + 1):
                    arrows[node, table.lagged[node, chosen[position]]] += chance
