"""The CPDAG of a mixed network: which of its arrows every equivalent network shares.

A graph is a boolean array [child, parent]. Its first columns are the nodes themselves; the rest are
lagged copies, whose arrows time has already directed.
"""

import numpy as np

from mixbn._numba.decorators import inner_kernel, kernel
from mixbn.arrays import Bools, Ints


def cpdag(graph: Bools, one_way: Bools | None = None) -> Bools:
    """The graph with each reversible arrow set both ways.

    `one_way[child, parent]` marks the same-time arrows that prior knowledge forbids reversing.
    """
    nodes = len(graph)
    if one_way is None:
        one_way = np.zeros((nodes, nodes), np.bool_)
    pattern = np.empty(graph.shape, np.bool_)
    fill_cpdag(np.ascontiguousarray(graph), one_way, pattern, np.empty((2, nodes), np.int64))
    return pattern


@kernel
def fill_cpdag(graph: Bools, one_way: Bools, pattern: Bools, scratch: Ints) -> None:
    nodes, columns = graph.shape
    order, last_parent = scratch[0], scratch[1]
    if not _sort_topologically(graph, order, last_parent):
        raise ValueError("A graph with a cycle has no CPDAG.")
    for child in range(nodes):
        for parent in range(columns):
            pattern[child, parent] = graph[child, parent]
    for child in order:
        last = last_parent[child]
        if last < 0 or _all_compelled(graph, pattern, child, last):
            continue
        for parent in range(nodes):
            if graph[child, parent] and not _directed(pattern, parent, last):
                pattern[parent, child] = True
    _apply_knowledge(graph, one_way, pattern)


@kernel
def are_acyclic(graphs: Bools) -> bool:
    scratch = np.empty((2, graphs.shape[1]), np.int64)
    acyclic = True
    for index in range(len(graphs)):
        acyclic &= _sort_topologically(graphs[index], scratch[0], scratch[1])
    return acyclic


@inner_kernel
def _sort_topologically(graph: Bools, order: Ints, last_parent: Ints) -> bool:
    """Fill in the order, parents first, and each node's last same-time parent in it (or -1).

    Returns False if a cycle is in the way.
    """
    nodes = len(graph)
    # A node's slot counts its unplaced parents until the last of them is placed.
    waiting = last_parent
    placed = 0
    for child in range(nodes):
        parents = 0
        for parent in range(nodes):
            parents += graph[child, parent]
        waiting[child] = parents
        if parents == 0:
            last_parent[child] = -1
            order[placed] = child
            placed += 1
    for position in range(nodes):
        if position == placed:
            return False
        parent = order[position]
        for child in range(nodes):
            if graph[child, parent]:
                waiting[child] -= 1
                if waiting[child] == 0:
                    last_parent[child] = parent
                    order[placed] = child
                    placed += 1
    return True


@inner_kernel
def _all_compelled(graph: Bools, pattern: Bools, child: int, last: int) -> bool:
    """Chickering's test against the child's last parent, with lagged parents counted in."""
    nodes, columns = graph.shape
    for other in range(columns):
        if graph[child, other] == graph[last, other] or other == last:
            continue
        if graph[child, other] or other >= nodes or _directed(pattern, other, last):
            return True
    return False


@inner_kernel
def _apply_knowledge(graph: Bools, one_way: Bools, pattern: Bools) -> None:
    nodes = len(graph)
    changed = False
    for child in range(nodes):
        for parent in range(nodes):
            changed |= one_way[child, parent] & graph[child, parent] & pattern[parent, child]
    while changed:
        changed = False
        for child in range(nodes):
            for parent in range(nodes):
                if not (graph[child, parent] and pattern[parent, child]):
                    continue
                if one_way[child, parent] or _meek_directs(pattern, parent, child):
                    pattern[parent, child] = False
                    changed = True


@inner_kernel
def _meek_directs(pattern: Bools, tail: int, head: int) -> bool:
    """Whether one of Meek's four rules turns tail - head into tail -> head."""
    nodes = len(pattern)
    for first in range(nodes):
        if _directed(pattern, first, tail) and not _linked(pattern, first, head):
            return True
        if not (_directed(pattern, first, head) and _linked(pattern, first, tail)):
            continue
        if _directed(pattern, tail, first):
            return True
        for second in range(nodes):
            if second in (first, head) or not (pattern[tail, second] and pattern[second, tail]):
                continue
            apart = pattern[first, tail] and not _linked(pattern, first, second)
            if apart and _directed(pattern, second, head):
                return True
            if _directed(pattern, second, first) and not _linked(pattern, second, head):
                return True
    return False


@inner_kernel
def _directed(pattern: Bools, tail: int, head: int) -> bool:
    return bool(pattern[head, tail] and not pattern[tail, head])


@inner_kernel
def _linked(pattern: Bools, one: int, other: int) -> bool:
    return bool(pattern[one, other] or pattern[other, one])
