"""What a tempering ladder counts as it runs, to tune itself and to check that it works."""

import math
from typing import NamedTuple

import numpy as np

from mixbn._numba.decorators import inlined_kernel, inner_kernel
from mixbn.arrays import Bools, Floats, Ints

USEFUL_GAIN = 2.0


class SwapStatistics(NamedTuple):
    """Without swaps, all are empty. Layers of coupled groups lie one below the other."""

    rejections: Floats
    """For each two neighbouring replicas: the weighted chances of rejection, and the weights."""
    turnover: Ints
    """[arrow or link, child, parent]: how often the number of replicas that have it has changed."""
    useful: Ints
    """[child, parent]: the graphs in which the edge added at least USEFUL_GAIN to the score."""
    holders: Ints
    """[before and after a step, child, parent]: how many replicas have each edge."""


NO_SWAPS = SwapStatistics(
    np.zeros((0, 2)), *(np.zeros((0,) * axes, np.int64) for axes in (3, 2, 3))
)


@inlined_kernel
def is_swapped(
    log_ratio: float, weight: float, rng: np.random.Generator, rejections: Floats
) -> bool:
    chance = math.exp(min(log_ratio, 0.0))
    rejections[0] += weight * (1 - chance)
    rejections[1] += weight
    return rng.random() < chance


@inner_kernel
def count_useful(graph: Bools, gains: Floats, useful: Ints) -> None:
    for child in range(useful.shape[0]):
        for parent in range(useful.shape[1]):
            useful[child, parent] += graph[child, parent] & (gains[child, parent] > USEFUL_GAIN)


@inner_kernel
def count_turnover(graphs: Bools, swaps: SwapStatistics) -> None:
    """Swaps only move edges between replicas, so this sees the other moves alone.

    `graphs` holds every layer of the first replica, then those of the next.
    """
    before, after, turnover = swaps.holders[0], swaps.holders[1], swaps.turnover
    _, nodes, columns = graphs.shape
    layers = len(after) // nodes
    for row in range(len(after)):
        layer, child = divmod(row, nodes)
        for parent in range(columns):
            before[row, parent], after[row, parent] = after[row, parent], 0
        for graph in range(layer, len(graphs), layers):
            for parent in range(columns):
                after[row, parent] += graphs[graph, child, parent]
    for row in range(len(after)):
        child = row % nodes
        for parent in range(columns):
            change = after[row, parent] - before[row, parent]
            turnover[0, row, parent] += change != 0
            if parent < nodes:
                change += after[row - child + parent, child] - before[row - child + parent, child]
            turnover[1, row, parent] += change != 0
