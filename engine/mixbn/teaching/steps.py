"""Structure MCMC one step at a time, with all that each decision rests on."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from mixbn.arrays import Bools
from mixbn.samplers.structure import StructureSampler
from mixbn.teaching.bench import Bench
from mixbn.teaching.stories import FOUR_FEELINGS, simulated

ROWS = 30
STEPS = 300


class Step(NamedTuple):
    graph: Bools
    """[from, to], before the step."""
    proposed: Bools
    scores: tuple[float, float]
    """The log posteriors of the two graphs."""
    neighbours: tuple[int, int]
    """The moves that can be made from each."""
    draw: float
    accepted: bool
    """What the sampler did."""

    @property
    def move(self) -> tuple[str, int, int]:
        """Add, delete or reverse, and the arrow as it is before a deletion or a reversal."""
        gone, new = (np.argwhere(a & ~b).tolist() for a, b in (self[:2], self[1::-1]))
        [(source, target)] = gone or new
        return ("add" if not gone else "reverse" if new else "delete"), source, target

    @property
    def posterior_ratio(self) -> float:
        return math.exp(self.scores[1] - self.scores[0])

    @property
    def hastings_ratio(self) -> float:
        return self.neighbours[0] / self.neighbours[1]

    @property
    def chance(self) -> float:
        return min(self.posterior_ratio * self.hastings_ratio, 1.0)


class Walk(NamedTuple):
    items: tuple[str, ...]
    steps: tuple[Step, ...]


def walk(seed: int) -> Walk:
    """One chain's first steps from the empty graph."""
    bench = Bench(simulated(FOUR_FEELINGS, ROWS, seed), seed, mode="static")
    sampler = bench.sampler("structure", thinning=1, start="empty")
    assert isinstance(sampler, StructureSampler)
    [chain] = bench.steppers(sampler, 1)
    graphs, proposals = [chain.state["graph"]], []
    for _ in range(STEPS):
        proposals.append(sampler.foresee(chain.state, chain.rng))
        graphs.extend(chain.draw(1).graphs)
    pairs = np.array([graphs[:-1], [proposal.graph for proposal in proposals]]).swapaxes(0, 1)
    scores = bench.log_posteriors(pairs)
    moved = [not np.array_equal(*pair) for pair in itertools.pairwise(graphs)]
    steps = (
        Step(now.T, new.T, (before, after), proposal.neighbours, proposal.draw, accepted)
        for (now, new), (before, after), proposal, accepted in zip(
            pairs, scores.tolist(), proposals, moved, strict=True
        )
    )
    return Walk(bench.items, tuple(steps))
