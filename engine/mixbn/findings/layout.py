"""Where items go: their order in a heatmap, and their places in a drawing."""

from itertools import combinations, permutations

import numpy as np

from mixbn.arrays import Floats
from mixbn.findings.networks.within import within
from mixbn.results.grouped import GroupedResult
from mixbn.results.single import Result

_MOST_ON_A_RING = 10
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
_PULL_OF_NO_LINK = 0.02
_FAINTNESS = 3
"""A link counts with this power of its probability, as an unlikely one is not drawn."""
_COST_OF_LENGTH = 0.1
"""Of a link across the ring, beside 1 for a crossing."""


def clustered(result: Result | GroupedResult) -> list[str]:
    """The items, ordered so that linked ones are neighbours."""
    from scipy.cluster import hierarchy

    distances = 1 - _affinity(result)[np.triu_indices(len(result.items), 1)]
    tree = hierarchy.linkage(distances, "average", optimal_ordering=True)
    return [result.items[leaf] for leaf in hierarchy.leaves_list(tree)]


def layout(result: Result | GroupedResult) -> dict[str, tuple[float, float]]:
    """Each item's (x, y), within the unit circle unless the presentation places it elsewhere.

    Of a grouped result, it is one layout for all groups.
    """
    kept, count = result.presentation.positions, len(result.items)
    if len(kept) == count:
        return {item: kept[item] for item in result.items}
    if count <= _MOST_ON_A_RING:
        # On a ring, no straight link passes through a third item.
        order = [result.items.index(item) for item in clustered(result)]
        turns = np.argsort(_untangled(order, _affinity(result) ** _FAINTNESS)) / count
        points = -np.exp(-2j * np.pi * turns)
    else:
        points = _evenly_spread(_springs(_affinity(result)))
    return {
        item: kept.get(item, (round(point.real, 4), round(point.imag, 4)))
        for item, point in zip(result.items, points.tolist(), strict=True)
    }


def _affinity(result: Result | GroupedResult) -> Floats:
    """[item, item]: the largest probability of any link between two items, in any group."""
    estimates, nodes = map(within, result.each_network), len(result.items)
    chances = np.hstack([np.nan_to_num(own.probability) * own.listed for own in estimates])
    square = chances.reshape(nodes, -1, nodes).max(axis=1)
    np.fill_diagonal(square, 0)
    return np.asarray(np.maximum(square, square.T))


def _untangled(order: list[int], pull: Floats) -> list[int]:
    """Move one item at a time around the ring, while that makes fewer links cross."""
    places = np.arange(len(order))
    first, second, third, fourth = np.array([*combinations(places, 4)], int).reshape(-1, 4).T
    lengths = abs(np.sin(np.pi * (places[:, None] - places) / len(order)))

    def tangle(ring: list[int]) -> float:
        links = pull[np.ix_(ring, ring)]
        crossings = links[first, third] @ links[second, fourth]
        return round(float(crossings + _COST_OF_LENGTH * np.triu(links * lengths).sum()), 6)

    def moved(start: int, end: int) -> list[int]:
        others = order[:start] + order[start + 1 :]
        return [*others[:end], order[start], *others[end:]]

    while True:
        best = min((moved(*move) for move in permutations(range(len(order)), 2)), key=tangle)
        if tangle(best) >= tangle(order):
            return order
        order = best


def _springs(pull: Floats) -> Floats:
    import networkx

    graph = networkx.from_numpy_array(pull**2 + _PULL_OF_NO_LINK * (1 - np.eye(len(pull))))
    return np.array(list(networkx.spring_layout(graph, iterations=150, seed=0).values()))


def _evenly_spread(points: Floats) -> np.typing.NDArray[np.complex128]:
    """Springs bunch linked items, so each moves to its own seed of a sunflower."""
    from scipy.optimize import linear_sum_assignment

    order = np.arange(len(points))
    seeds = np.sqrt((order + 0.5) / len(points)) * np.exp(1j * _GOLDEN_ANGLE * order)
    distances = np.abs((points @ [1, 1j])[:, None] - seeds)
    return np.asarray(seeds[linear_sum_assignment(distances**2)[1]])
