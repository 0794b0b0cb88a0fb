"""What is kept of a chain's draws. Its size is bounded however long the chain runs."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from mixbn._numba.decorators import kernel
from mixbn.arrays import Bools, Floats, Ints
from mixbn.diagnostics.convergence import MOST_BATCHES
from mixbn.graph.cpdag import fill_cpdag
from mixbn.model.posterior import TRACES, Draws
from mixbn.model.validation import Layout, check_layout, require
from mixbn.samplers.base import AnySampler

MOST_TRACE_POINTS = 1024
MOST_GRAPHS = 256
Counts = NDArray[np.uint32]


def stride(draws: int, capacity: int) -> int:
    """The least power of two that fits so many draws into so many slots."""
    return 1 << max(-(-draws // capacity) - 1, 0).bit_length()


@dataclass(frozen=True, eq=False)
class Accumulator:
    """Never changed once made, so a reader on another thread needs no lock.

    For coupled groups, every array has the layer as one more axis, before the child or quantity.
    """

    draws: int
    cpdag_counts: Ints
    """[child, parent]: the draws whose CPDAG has this edge."""
    dag_counts: Ints
    """The draws whose DAG has it."""
    batches: tuple[Counts, ...]
    """`cpdag_counts`, in consecutive batches of equal length. The last may be unfinished."""
    trace: Floats
    """[point, quantity of TRACES], evenly thinned."""
    graphs: NDArray[np.uint8]
    """Evenly thinned graphs, with their parents packed into bits."""

    @classmethod
    def empty(cls, sampler: AnySampler) -> Self:
        zeros = np.zeros(sampler.shape, np.int64)
        no_trace = np.zeros((0, *zeros.shape[:-2], len(sampler.posterior.trace_names)))
        no_graphs = np.packbits(np.zeros((0, *zeros.shape), np.bool_), axis=-1)
        return cls(0, zeros, zeros, (), no_trace, no_graphs)

    @classmethod
    def restored(cls, sampler: AnySampler, arrays: dict[str, Any]) -> Self:
        """From a file's arrays. Raises ValueError unless the sampler could have left them."""
        empty, draws, batches = cls.empty(sampler), int(arrays["draws"]), arrays["batches"]

        def kept(capacity: int, shape: tuple[int, ...]) -> tuple[int, ...]:
            return -(-draws // stride(draws, capacity)), *shape

        layout: Layout = {
            "draws": (np.int64, ()),
            "cpdag_counts": (np.int64, sampler.shape),
            "dag_counts": (np.int64, sampler.shape),
            "batches": (np.uint32, kept(MOST_BATCHES, sampler.shape)),
            "trace": (np.float64, kept(MOST_TRACE_POINTS, empty.trace.shape[1:])),
            "graphs": (np.uint8, kept(MOST_GRAPHS, empty.graphs.shape[1:])),
        }
        if not len(batches):
            layout["batches"] = np.float64, (0,)
        check_layout(arrays, layout)
        accumulator = replace(cls(**arrays), draws=draws, batches=tuple(batches))
        for counts in (accumulator.cpdag_counts, accumulator.dag_counts):
            require((counts >= 0) & (counts <= draws), "counts")
        sampler.posterior.check_draws(accumulator.unpacked_graphs())
        return accumulator

    def of_layer(self, layer: int) -> "Accumulator":
        """One group's part of the accumulator of coupled groups."""
        return Accumulator(
            self.draws,
            self.cpdag_counts[layer],
            self.dag_counts[layer],
            tuple(batch[layer] for batch in self.batches),
            self.trace[:, layer, : len(TRACES)],
            self.graphs[:, layer],
        )

    @property
    def batch_length(self) -> int:
        return stride(self.draws, MOST_BATCHES)

    def full_batches(self) -> tuple[Counts, ...]:
        return self.batches[: self.draws // self.batch_length]

    def unpacked_graphs(self, every: int = 1) -> Bools:
        columns = self.cpdag_counts.shape[-1]
        return np.unpackbits(self.graphs[::every], axis=-1, count=columns).view(np.bool_)

    def trace_draws(self) -> Ints:
        """The draw that each point of the trace comes from."""
        return np.arange(0, self.draws, stride(self.draws, MOST_TRACE_POINTS))

    def extended(self, sampler: AnySampler, new: Draws) -> "Accumulator":
        graphs, draws = new.graphs, self.draws + len(new.graphs)
        length = stride(draws, MOST_BATCHES)
        begun = self.draws % length
        fresh = np.zeros((-(-(begun + len(graphs)) // length), *self.cpdag_counts.shape), np.uint32)
        dag_counts = self.dag_counts.copy()
        stack = (-1, *dag_counts.shape[-2:])
        _count_edges(
            graphs.reshape(len(graphs), *stack),
            sampler.one_way,
            begun,
            length,
            fresh.reshape(len(fresh), *stack),
            dag_counts.reshape(stack),
        )
        cpdag_counts = self.cpdag_counts + fresh.sum(axis=0, dtype=np.int64)
        batches = self._merged_batches(length)
        if begun:
            fresh[0] += batches.pop()

        kept_trace, traced = self._thinning(draws, MOST_TRACE_POINTS)
        points = sampler.posterior.trace(new.take(traced))
        kept_graphs, sampled = self._thinning(draws, MOST_GRAPHS)
        return Accumulator(
            draws=draws,
            cpdag_counts=cpdag_counts,
            dag_counts=dag_counts,
            batches=(*batches, *(batch.copy() for batch in fresh)),
            trace=np.concatenate([self.trace[kept_trace], points]),
            graphs=np.concatenate(
                [self.graphs[kept_graphs], np.packbits(graphs[sampled], axis=-1)]
            ),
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
    graphs: Bools, one_way: Bools, begun: int, length: int, batches: Counts, dag_counts: Ints
) -> None:
    layers, nodes, columns = dag_counts.shape
    pattern = np.empty((nodes, columns), np.bool_)
    scratch = np.empty((2, nodes), np.int64)
    for layer in range(layers):
        for draw in range(len(graphs)):
            graph, batch = graphs[draw, layer], batches[(begun + draw) // length, layer]
            # A hypernetwork may have cycles, so it has no CPDAG and is counted as it is.
            scored = pattern if layer < len(one_way) else graph
            if layer < len(one_way):
                fill_cpdag(graph, one_way[layer], pattern, scratch)
            for child in range(nodes):
                for parent in range(columns):
                    batch[child, parent] += scored[child, parent]
                    dag_counts[layer, child, parent] += graph[child, parent]
