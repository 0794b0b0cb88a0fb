"""A swap between neighbouring replicas, one cluster of nodes at a time.

Swapping whole graphs would ask every node to suit the other temperature at once. But the score is a
sum over nodes, and any cycle lies within one strongly connected component of the two graphs' union.
So the parent sets of each component can be swapped alone. The union stays as it is, which makes the
move its own reverse.
"""

import numpy as np

from mixbn._numba.decorators import inlined_kernel, inner_kernel
from mixbn.arrays import Bools, Floats, Ints
from mixbn.graph.dag import Dag, is_marked, mark_descendants, toggle
from mixbn.samplers.moves.scored_graph import ScoredGraph
from mixbn.samplers.tempering.reference import TemperingPath, tempered_log_prior
from mixbn.samplers.tempering.swap_statistics import is_swapped


@inner_kernel
def swap_clusters(
    path: TemperingPath,
    union: Dag,
    cold: ScoredGraph,
    hot: ScoredGraph,
    cooling: float,
    rng: np.random.Generator,
    rejections: Floats,
) -> None:
    """Offer a swap of every cluster. Both networks must be fresh."""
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
        lead = 0.0
        for node in cluster:
            lead += hot.scores[node] + tempered_log_prior(path, hot.dag.graph, node)
            lead -= cold.scores[node] + tempered_log_prior(path, cold.dag.graph, node)
        # Large clusters count most in spacing the replicas, since they carry the modes.
        if is_swapped(cooling * lead, size**2, rng, rejections):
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
def _swap_family(one: ScoredGraph, other: ScoredGraph, node: int) -> None:
    for parent in range(one.dag.graph.shape[1]):
        if one.dag.graph[node, parent] != other.dag.graph[node, parent]:
            toggle(one.dag, node, parent)
            toggle(other.dag, node, parent)
    gains, other_gains = one.gains[node], other.gains[node]
    for parent in range(len(gains)):
        gains[parent], other_gains[parent] = other_gains[parent], gains[parent]
    one.scores[node], other.scores[node] = other.scores[node], one.scores[node]
