"""Chains of a fixed, short length, for findings that need many fits and no verdict on each."""

from dataclasses import replace

import numpy as np

from mixbn.arrays import Bools
from mixbn.model.target import Target
from mixbn.preprocess.held_out import HeldOutObservations
from mixbn.preprocess.observations import Observations
from mixbn.samplers.auto import AutoSampler
from mixbn.settings import Settings


class _Starter(AutoSampler):
    """With no warm-up, its state has no scouts, which serve only the verdict."""

    def __init__(self, target: Target, settings: Settings, graph: Bools | None) -> None:
        super().__init__(target, settings)
        self.graph, self.warm_up_draws = graph, 0

    def starting_graph(self, rng: np.random.Generator) -> Bools:
        if self.graph is None:
            return super().starting_graph(rng)
        return np.asarray(self.graph & self.target.allowed)


class ShortChain:
    """Its warm-up heats and cools it, so it leaves the mode that it started in.

    The settings are those of `default_sampling`, which is too slow to call for every chain.
    """

    def __init__(
        self, target: Target, settings: Settings, seed: list[int], start: Bools | None = None
    ) -> None:
        self._rng, self._made = np.random.default_rng(seed), 0
        self._sampler = AutoSampler(target, settings)
        self._state = _Starter(target, settings, start).init(self._rng)

    def draw(self, count: int) -> Bools:
        """The next graphs after the warm-up."""
        warm_up = 0 if self._made else self._sampler.warm_up_draws
        graphs = np.empty((warm_up + count, *self._sampler.shape), np.bool_)
        self._sampler.advance(self._state, self._rng, self._made, graphs)
        self._made += len(graphs)
        return graphs[warm_up:]


def joined(one: Observations, other: Observations | HeldOutObservations) -> Observations:
    """With the moments of both sets of rows: enough to score, though `values` are `one`'s."""
    count = one.effective_count + other.effective_count
    share, gap = other.effective_count / count, other.mean - one.mean
    scatter = one.scatter + other.scatter + one.effective_count * share * np.outer(gap, gap)
    return replace(one, effective_count=count, mean=one.mean + share * gap, scatter=scatter)
