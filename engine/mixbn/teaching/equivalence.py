"""A graph small enough to edit by hand, and the others that no data could tell from it."""

import itertools
from dataclasses import dataclass
from typing import Self

import numpy as np

from mixbn.graph.cpdag import cpdag
from mixbn.graph.cycles import has_cycle

Arrow = tuple[int, int]


@dataclass(frozen=True)
class Sketch:
    nodes: int
    arrows: frozenset[Arrow]
    """From and to. Node `nodes + i` is node i one prompt earlier."""

    def cycled(self, one: int, other: int) -> Self:
        """The pair's next state that makes no cycle: no arrow, one → other, other → one."""
        states = [set(), {(one, other)}] + [{(other, one)}] * (one < self.nodes)
        rest = self.arrows - {(one, other), (other, one)}
        present = states.index(set(self.arrows - rest))
        later = (type(self)(self.nodes, rest | state) for state in (states * 2)[present + 1 :])
        return next(sketch for sketch in later if not has_cycle(sketch.arrows))

    def pattern(self) -> frozenset[Arrow]:
        """The CPDAG, in which a link of unknown direction is there both ways."""
        graph = np.zeros((self.nodes, 2 * self.nodes), np.bool_)
        for source, target in self.arrows:
            graph[target, source] = True
        return frozenset((source, target) for target, source in np.argwhere(cpdag(graph)).tolist())

    def reversible(self) -> frozenset[Arrow]:
        pattern = self.pattern()
        return frozenset(arrow for arrow in self.arrows if arrow[::-1] in pattern)

    def equivalents(self) -> list[Self]:
        """All graphs with the same CPDAG, this one first."""
        free, pattern = sorted(self.reversible()), self.pattern()
        ways = itertools.product(*((arrow, arrow[::-1]) for arrow in free))
        turned = (type(self)(self.nodes, self.arrows.difference(free).union(way)) for way in ways)
        return [twin for twin in turned if not has_cycle(twin.arrows) and twin.pattern() == pattern]
