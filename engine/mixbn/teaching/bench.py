"""Runs the real samplers by hand, so that a lesson can keep every draw and not only counts."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mixbn.arrays import Bools, Floats, Ints
from mixbn.diary.diary import Diary
from mixbn.problems.single import NetworkProblem
from mixbn.samplers.base import AnySampler, Stepper
from mixbn.samplers.factory import make_sampler
from mixbn.settings import PRESETS, Settings

CHAINS = 4


class Arrows(NamedTuple):
    """Every allowed arrow. Arrays over arrows follow the rows of `pairs`."""

    items: tuple[str, ...]
    pairs: pd.DataFrame
    """From, to and lag."""
    exact: Floats
    """Each one's exact posterior probability."""

    def error(self, estimates: Floats) -> Floats:
        """The largest distance from the exact answer, along the last axis."""
        return np.asarray(abs(estimates - self.exact).max(axis=-1))


class Bench:
    """One posterior, for any of the samplers to work on."""

    def __init__(self, data: Diary, seed: int, **settings: Any) -> None:
        textbook = Settings(**PRESETS["textbook"] | settings, seed=seed)
        self._problem = NetworkProblem.build(data, textbook)
        self.items = self._problem.observations.items

    def sampler(self, name: str, **settings: Any) -> AnySampler:
        chosen = self._problem.settings.replace(sampler=name, **settings)
        sampler = make_sampler(self._problem.posterior, chosen)
        sampler.prepare()
        return sampler

    def steppers(self, sampler: AnySampler, count: int = CHAINS) -> list[Stepper]:
        seeds = np.random.SeedSequence(self._problem.settings.seed).spawn(count)
        return [Stepper(sampler, np.random.default_rng(seed)) for seed in seeds]

    def draw(self, sampler: AnySampler, draws: int) -> Bools:
        """[chain, draw, child, parent], from the very first draw."""
        return np.array([chain.draw(draws).graphs for chain in self.steppers(sampler)])

    def arrows(self) -> Arrows:
        exact = self.sampler("exact").exact_arrows
        assert exact is not None
        return Arrows(self.items, self._problem.pairs, self.by_arrow(exact))

    def by_arrow(self, cells: Any) -> Any:
        """From [..., child, parent] to [..., arrow]."""
        return cells[..., *self._problem.cells]

    def log_posteriors(self, graphs: Bools) -> Floats:
        """For [..., child, parent]."""
        stack = np.ascontiguousarray(graphs.reshape(-1, *graphs.shape[-2:]))
        totals = self._problem.posterior.node_log_posteriors(stack).sum(axis=1)
        return np.asarray(totals.reshape(graphs.shape[:-2]))


def running_means(draws: Bools, firsts: Ints, ends: Ints) -> Floats:
    """[stretch, arrow]: the mean of [draw, arrow] from each first to its end. NaN if empty."""
    totals = np.pad(draws, ((1, 0), (0, 0))).cumsum(axis=0, dtype=np.int32)
    lengths = np.where(ends > firsts, ends - firsts, np.nan)
    return np.asarray((totals[ends] - totals[np.minimum(firsts, ends)]) / lengths[:, None])
