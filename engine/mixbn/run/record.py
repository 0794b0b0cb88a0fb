"""What is kept of a chain's draws. Its size is bounded however long the chain runs."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from mixbn.compiling import Bools, Floats, Ints, kernel
from mixbn.model.bge import family_log_posteriors
from mixbn.model.cpdag import fill_cpdag
from mixbn.model.target import Target

MOST_BATCHES = 32
MOST_TRACE_POINTS = 1024
MOST_GRAPHS = 256
TRACES = ("log_posterior", "edges")
Counts = NDArray[np.uint32]


def stride(draws: int, capacity: int) -> int:
    """The least power of two that fits so many draws into so many slots."""
    return 1 << max(-(-draws // capacity) - 1, 0).bit_length()


@dataclass(frozen=True, eq=False)
class Record:
    """Never changed once made, so a reader on another thread needs no lock."""

    draws: int
    scores: Ints
    """[child, parent]: the draws whose CPDAG has this edge."""
    arrows: Ints
    """The draws whose DAG has it."""
    batches: tuple[Counts, ...]
    """`scores`, split into consecutive batches of equal length. The last may be unfinished."""
    trace: Floats
    """[point, quantity of TRACES], evenly thinned."""
    graphs: NDArray[np.uint8]
    """Evenly thinned graphs, with their parents packed into bits."""

    @classmethod
    def empty(cls, target: Target) -> Self:
        zeros = np.zeros(target.allowed.shape, np.int64)
        no_graphs = np.packbits(np.zeros((0, *zeros.shape), np.bool_), axis=2)
        return cls(0, zeros, zeros, (), np.zeros((0, len(TRACES))), no_graphs)

    @property
    def batch_length(self) -> int:
        return stride(self.draws, MOST_BATCHES)

    def full_batches(self) -> tuple[Counts, ...]:
        return self.batches[: self.draws // self.batch_length]

    def unpacked_graphs(self) -> Bools:
        return np.unpackbits(self.graphs, axis=2, count=self.scores.shape[1]).view(np.bool_)

    def trace_draws(self) -> Ints:
        """The draw that each point of the trace comes from."""
        return np.arange(0, self.draws, stride(self.draws, MOST_TRACE_POINTS))

    def extended(self, target: Target, graphs: Bools) -> "Record":
        draws = self.draws + len(graphs)
        length = stride(draws, MOST_BATCHES)
        begun = self.draws % length
        fresh = np.zeros((-(-(begun + len(graphs)) // length), *self.scores.shape), np.uint32)
        arrows = self.arrows.copy()
        _count_edges(graphs, target.one_way(), begun, length, fresh, arrows)
        scores = self.scores + fresh.sum(axis=0, dtype=np.int64)
        batches = self._merged_batches(length)
        if begun:
            fresh[0] += batches.pop()

        kept_trace, traced = self._thinning(draws, MOST_TRACE_POINTS)
        sample = np.ascontiguousarray(graphs[traced])
        log_posteriors = family_log_posteriors(target, sample).sum(axis=1)
        points = np.column_stack([log_posteriors, np.count_nonzero(sample, (1, 2))])
        kept_graphs, sampled = self._thinning(draws, MOST_GRAPHS)
        return Record(
            draws=draws,
            scores=scores,
            arrows=arrows,
            batches=(*batches, *(batch.copy() for batch in fresh)),
            trace=np.concatenate([self.trace[kept_trace], points]),
            graphs=np.concatenate([self.graphs[kept_graphs], np.packbits(graphs[sampled], axis=2)]),
        )

    def _merged_batches(self, length: int) -> list[Counts]:
        factor = length // self.batch_length
        starts = range(0, len(self.batches), factor)
        return [sum(self.batches[at + 1 : at + factor], self.batches[at]) for at in starts]

    def _thinning(self, draws: int, capacity: int) -> tuple[slice, slice]:
        """Which of the kept draws stay, and which of the new ones join them."""
        step = stride(draws, capacity)
        kept = slice(None, None, step // stride(self.draws, capacity))
        return kept, slice(-self.draws % step, None, step)


@kernel
def _count_edges(
    graphs: Bools, one_way: Bools, begun: int, length: int, batches: Counts, arrows: Ints
) -> None:
    nodes, columns = arrows.shape
    pattern = np.empty((nodes, columns), np.bool_)
    scratch = np.empty((2, nodes), np.int64)
    for draw, graph in enumerate(graphs):
        fill_cpdag(graph, one_way, pattern, scratch)
        batch = batches[(begun + draw) // length]
        for child in range(nodes):
            for parent in range(columns):
                batch[child, parent] += pattern[child, parent]
                arrows[child, parent] += graph[child, parent]
