"""Four chains: their burn-in, their approach to the exact answer, and how they get stuck."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mixbn.arrays import Bools, Floats, Ints
from mixbn.diagnostics.mixing import mixing
from mixbn.teaching.bench import Arrows, Bench, running_means
from mixbn.teaching.stories import PATIENT, simulated, two_triangles

_MOST_LAG = 120
_NEARLY_INDEPENDENT = 0.1
_MODE_DRAWS = 400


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
