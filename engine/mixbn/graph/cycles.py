"""Cycles in a graph that is a list of arrows."""

import graphlib
from collections.abc import Hashable, Iterable


def has_cycle(arrows: Iterable[tuple[Hashable, Hashable]]) -> bool:
    sorter: graphlib.TopologicalSorter[Hashable] = graphlib.TopologicalSorter()
    for source, target in arrows:
        sorter.add(target, source)
    try:
        sorter.prepare()
    except graphlib.CycleError:
        return True
    return False
