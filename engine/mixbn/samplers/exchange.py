"""The exchange between two rungs of a tempering ladder, one cluster of nodes at a time.

Swapping whole graphs would ask every node to suit the other heat at once. But the score is a sum
over nodes, and any cycle lies within one strongly connected component of the two graphs' union. So
the parent sets of each component can be swapped alone. The union stays as it is, which makes the
move its own reverse.
"""

import math

import numpy as np

from mixbn.compiling import Bools, Floats, Ints, inlined_kernel, inner_kernel
from mixbn.model.target import Target
from mixbn.samplers.dag import Dag, is_marked, mark_descendants, toggle
from mixbn.samplers.families import Network
from mixbn.samplers.heat import heated


@inner_kernel
def exchange(
    target: Target,
    union: Dag,
    cold: Network,
    hot: Network,
    heats: Floats,
    rng: np.random.Generator,
    rejections: Floats,
) -> None:
    """Offer a swap of every cluster. Both networks must be fresh, and `heats` holds their heats.

    `rejections` gathers the weighted chances of rejection, and the weights: large clusters count
    most, since they carry the modes.
    """
    nodes, words = union.children.shape
    # The union has no use for parent counts, so they label its components.
    cluster_of = union.parent_count
    for node in range(nodes):
        cluster_of[node] = -1
        for word in range(words):
            union.children[node, word] = (
                cold.dag.children[node, word] | hot.dag.children[node, word]
            )
    for first in range(nodes):
        if cluster_of[first] >= 0:
            continue
        size = _find_cluster(union, cold.dag.graph, hot.dag.graph, first, cluster_of)
        cluster = union.stack[:size]
        score = log_prior = 0.0
        for node in cluster:
            score += hot.scores[node] - cold.scores[node]
            log_prior += _prior_gap(target, cold.dag.graph, hot.dag.graph, node)
        log_ratio = heated(heats[0], score, log_prior) - heated(heats[1], score, log_prior)
        chance = math.exp(min(log_ratio, 0.0))
        rejections[0] += size**2 * (1 - chance)
        rejections[1] += size**2
        if rng.random() < chance:
            for node in cluster:
                _swap_family(cold, hot, node)


@inlined_kernel
def _find_cluster(union: Dag, one: Bools, other: Bools, first: int, cluster_of: Ints) -> int:
    """List in the union's stack the first node, and its descendants that lead back to it."""
    mark_descendants(union, first)
    cluster = union.stack
    cluster[0], cluster_of[first] = first, first
    size, visited = 1, 0 if is_marked(union, first) else 1
    while visited < size:
        child = cluster[visited]
        visited += 1
        for parent in range(first + 1, len(one)):
            linked = one[child, parent] | other[child, parent]
            if linked & (cluster_of[parent] < 0) & is_marked(union, parent):
                cluster[size], cluster_of[parent] = parent, first
                size += 1
    return size


@inlined_kernel
def _prior_gap(target: Target, cold: Bools, hot: Bools, node: int) -> float:
    gap = 0.0
    for parent in range(cold.shape[1]):
        if cold[node, parent] != hot[node, parent]:
            gap += target.log_odds[node, parent] * (1 if hot[node, parent] else -1)
    return gap


@inlined_kernel
def _swap_family(one: Network, other: Network, node: int) -> None:
    for parent in range(one.dag.graph.shape[1]):
        if one.dag.graph[node, parent] != other.dag.graph[node, parent]:
            toggle(one.dag, node, parent)
            toggle(other.dag, node, parent)
    gains, other_gains = one.gains[node], other.gains[node]
    for parent in range(len(gains)):
        gains[parent], other_gains[parent] = other_gains[parent], gains[parent]
    one.scores[node], other.scores[node] = other.scores[node], one.scores[node]
