"""A graph under edit, with the bit sets that make its cycle checks quick."""

from typing import NamedTuple

import numpy as np

from mixbn._numba.decorators import inlined_kernel, inner_kernel, kernel
from mixbn._numba.intrinsics import lowest_bit
from mixbn.arrays import Bits, Bools, Ints
from mixbn.graph.bitsets import ONE, has_member, to_bits


class Dag(NamedTuple):
    graph: Bools
    parent_count: Ints
    children: Bits
    """[node, word]: same-time children, 64 to a word."""
    reached: Bits
    """The answer of the last `mark_descendants`."""
    stack: Ints


def make_dag(graph: Bools) -> Dag:
    """For a stack of graphs, each of the arrays is a stack too."""
    *stacked, nodes, _ = graph.shape
    children = to_bits(graph[..., :nodes].swapaxes(-1, -2))
    return Dag(
        graph=graph.copy(),
        parent_count=graph.sum(axis=-1, dtype=np.int64),
        children=children,
        reached=np.zeros((*stacked, children.shape[-1]), np.uint64),
        stack=np.zeros((*stacked, nodes + 1), np.int64),
    )


@kernel
def add_where_valid(dag: Dag, edges: Ints, fan_in: int) -> None:
    for index in range(len(edges)):
        child, parent = edges[index, 0], edges[index, 1]
        mark_descendants(dag, child)
        if dag.parent_count[child] < fan_in and not is_marked(dag, parent):
            toggle(dag, child, parent)


@inlined_kernel
def toggle(dag: Dag, child: int, parent: int) -> None:
    """Add the edge if it is absent, and remove it if it is present."""
    dag.graph[child, parent] = not dag.graph[child, parent]
    dag.parent_count[child] += 1 if dag.graph[child, parent] else -1
    if parent < len(dag.graph):
        dag.children[parent, child >> 6] ^= ONE << np.uint64(child & 63)


@inner_kernel
def mark_descendants(dag: Dag, root: int) -> None:
    words = len(dag.reached)
    for word in range(words):
        dag.reached[word] = 0
    dag.stack[0] = root
    height = 1
    while height:
        height -= 1
        node = dag.stack[height]
        for word in range(words):
            fresh = dag.children[node, word] & ~dag.reached[word]
            dag.reached[word] |= fresh
            while fresh:
                dag.stack[height] = 64 * word + lowest_bit(fresh)
                height += 1
                fresh &= fresh - ONE


@inlined_kernel
def is_marked(dag: Dag, column: int) -> bool:
    """Whether the last `mark_descendants` reached this column. It never reaches a lagged one."""
    return column < len(dag.graph) and has_member(dag.reached, column)


@inlined_kernel
def is_only_path(dag: Dag, parent: int, child: int) -> bool:
    """Whether this same-time edge is the only way from parent to child, and so can be reversed."""
    # Most other paths have two steps, which is far quicker to see.
    for word in range(len(dag.reached)):
        middles = dag.children[parent, word]
        while middles:
            if dag.graph[child, 64 * word + lowest_bit(middles)]:
                return False
            middles &= middles - ONE
    toggle(dag, child, parent)
    mark_descendants(dag, parent)
    toggle(dag, child, parent)
    return not is_marked(dag, child)


@inner_kernel
def copy_graph(graph: Bools, into: Bools) -> None:
    # Slice assignment would take seconds longer to compile.
    for child in range(graph.shape[0]):
        for parent in range(graph.shape[1]):
            into[child, parent] = graph[child, parent]
