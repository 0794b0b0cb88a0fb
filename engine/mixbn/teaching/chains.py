"""Chains: their burn-in, their approach to the exact answer, how they get stuck, and a race."""

import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from mixbn.arrays import Bools, Floats, Ints
from mixbn.diagnostics.mixing import mixing
from mixbn.diary.diary import read
from mixbn.simulation.simulate import simulate
from mixbn.teaching.bench import Arrows, Bench, running_means
from mixbn.teaching.stories import PATIENT, simulated, two_triangles

_MOST_LAG = 120
_NEARLY_INDEPENDENT = 0.1
_MODE_DRAWS = 400
_RUNNERS: dict[str, tuple[dict[str, Any], int]] = {
    "structure": ({"burn_in": 0, "thinning": 100}, 150),
    "order": ({"burn_in": 0, "thinning": 10}, 150),
    "auto": ({}, 300),
}
"""Each one's settings, and the draws between two looks at the clock: a few milliseconds' worth."""


class BurnIn(NamedTuple):
    """Its methods take the draws from `first` up to `end`."""

    arrows: Arrows
    steps: Ints
    """The step of each draw."""
    log_posteriors: Floats
    """[chain, draw]"""
    drawn: Bools
    """[chain, draw, arrow]"""

    def estimates(self, first: int, end: int | None = None) -> Floats:
        return np.asarray(self.drawn[:, first:end].mean(axis=(0, 1)))

    def mean_error(self, first: int, end: int | None = None) -> float:
        return float(abs(self.estimates(first, end) - self.arrows.exact).mean())

    def autocorrelation(self, first: int, end: int | None = None) -> Floats:
        """[chain, lag in draws] of the log posterior, around the mean of all chains."""
        kept = self.log_posteriors[:, first:end]
        sums = np.array([np.correlate(x, x, "full")[len(x) - 1 :] for x in kept - kept.mean()])
        return np.asarray(sums[:, :_MOST_LAG] / sums[:, :1].clip(1e-12))

    def thinning(self, first: int, end: int | None = None) -> int | None:
        """The steps after which draws are nearly independent, if that is seen to happen."""
        [lags] = np.nonzero(self.autocorrelation(first, end).mean(axis=0) < _NEARLY_INDEPENDENT)
        return int(lags[0] * self.steps[0]) if len(lags) else None


def burn_in(seed: int) -> BurnIn:
    """Chains from random graphs, so short that the climb is a good part of them."""
    bench, draws, thinning = Bench(simulated(PATIENT, 500, seed), seed), 500, 4
    graphs = bench.draw(bench.sampler("structure", thinning=thinning), draws)
    steps = thinning * np.arange(1, draws + 1)
    return BurnIn(bench.arrows(), steps, bench.log_posteriors(graphs), bench.by_arrow(graphs))


class Closing(NamedTuple):
    arrows: Arrows
    steps: Ints
    estimates: Floats
    """[moment, chain, arrow]: after so many steps, less a burn-in of a fifth."""


def closing(seed: int, steps: Sequence[int]) -> Closing:
    """Structure MCMC on a short series, whose posterior leaves many arrows in doubt."""
    bench, thinning = Bench(simulated(PATIENT, 40, seed), seed, prior="uniform"), 20
    ends = np.maximum(np.array(steps) // thinning, 1)
    graphs = bench.draw(bench.sampler("structure", thinning=thinning), ends.max())
    means = [running_means(chain, ends // 5, ends) for chain in bench.by_arrow(graphs)]
    return Closing(bench.arrows(), ends * thinning, np.stack(means, axis=1))


class Modes(NamedTuple):
    """Its methods take the draws up to `end`. All come after the warm-up."""

    items: tuple[str, ...]
    steps: Ints
    log_posteriors: Floats
    """[chain, draw]"""
    linked: Bools
    """[chain, draw, item, item]: an arrow in either direction."""

    def links(self, end: int | None = None) -> Floats:
        """[chain, item, item]: each chain's own probabilities."""
        return np.asarray(self.linked[:, :end].mean(axis=1))

    def gap(self, end: int | None = None) -> float:
        """The most that two chains differ on a link."""
        return float(np.ptp(self.links(end), axis=0).max())

    def r_hat(self, end: int | None = None) -> float:
        return float(mixing(self.log_posteriors[None, :, :end]).r_hat[0])


def modes(seed: int, tempered: bool) -> Modes:
    """With one parent an item, nine sets of links fit equally well, and no step joins two."""
    bench = Bench(two_triangles(80, seed), seed, mode="static", fan_in=1, prior="uniform")
    if tempered:
        sampler = bench.sampler("auto", tempering="always", thinning=3, burn_in=300)
    else:
        sampler = bench.sampler("structure", thinning=50, burn_in=5000)
    graphs = bench.draw(sampler, sampler.warm_up_draws + _MODE_DRAWS)[:, -_MODE_DRAWS:]
    steps = sampler.thinning * np.arange(1, _MODE_DRAWS + 1)
    return Modes(bench.items, steps, bench.log_posteriors(graphs), graphs | graphs.swapaxes(2, 3))


class Race(NamedTuple):
    """Three samplers on one posterior, each with one chain and the same processor time."""

    arrows: Arrows
    steps: dict[str, Ints]
    """By sampler, the steps made by each of the times."""
    estimates: dict[str, Floats]
    """[time, arrow], less a burn-in of a fifth. NaN until there are draws."""


def race(seed: int, times: Sequence[float], clock: Callable[[], float] = time.thread_time) -> Race:
    """The clock runs for tables and warm-up too. Other threads and compiling do not count."""
    table = simulate(network="raf", mode="static", rows=500, seed=seed).table
    bench = Bench(read(table, items=list(table)), seed, mode="static")
    runs = {name: _run(bench, name, times, clock) for name in _RUNNERS}
    steps, estimates = ({name: run[part] for name, run in runs.items()} for part in (0, 1))
    return Race(bench.arrows(), steps, estimates)


def _run(
    bench: Bench, name: str, times: Sequence[float], clock: Callable[[], float]
) -> tuple[Any, Any]:
    settings, stretch = _RUNNERS[name]
    # A false start, in which any compiling is done.
    [chain] = bench.steppers(bench.sampler(name, **settings), 1)
    chain.draw(1)

    started = clock()
    [chain] = bench.steppers(sampler := bench.sampler(name, **settings), 1)
    graphs = [chain.draw(sampler.warm_up_draws).graphs]
    marks = [(clock() - started, chain.made)]
    while marks[-1][0] < max(times):
        graphs.append(chain.draw(stretch).graphs)
        marks.append((clock() - started, chain.made))
    seconds, draws = np.array(marks).T
    ends = np.interp(times, seconds, draws, left=0).astype(np.int64)
    firsts = np.maximum(ends // 5, sampler.warm_up_draws)
    drawn = bench.by_arrow(np.concatenate(graphs))
    return ends * sampler.thinning, running_means(drawn, firsts, ends)
