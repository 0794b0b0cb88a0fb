"""Remove each person's own mean or line, and put back the covariance that this takes away.

Fitting a pattern q (a constant, a slope) to a person's rows also removes the part of their
fluctuations that looks like q. On short series that makes every item seem to predict its own
opposite. The missing scatter is, to first order, q(t) q(s) Var(q'x), summed over the rows or
pairs used. Var(q'x) follows from the autocovariances, which follow from the corrected scatter
under a VAR(1); the two are iterated until they agree.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mixbn.data.cells import Floats, Integers
from mixbn.data.schedule import continues
from mixbn.data.timeline import Timeline

LAGS = 40
"""Autocovariances further out than this are taken as zero."""
_MOST_PERSISTENT = 0.97
_PAIRS_PER_ITEM = 3
"""With fewer, the items' dynamics cannot be estimated, and the correction is that for noise."""


@dataclass(frozen=True, eq=False)
class Centring:
    """The patterns fitted to each series of a timeline with no missing answers."""

    timeline: Timeline
    slopes: bool

    @cached_property
    def starts(self) -> Integers:
        return np.flatnonzero(~continues(self.timeline.series))

    @cached_property
    def owner(self) -> Integers:
        return np.cumsum(~continues(self.timeline.series)) - 1

    @cached_property
    def time(self) -> Floats:
        """The clock, centred within each series."""
        clock = self.timeline.clock - self.timeline.clock[self.starts][self.owner]
        return clock - (self.sums(clock) / np.bincount(self.owner))[self.owner]

    @cached_property
    def patterns(self) -> list[Floats]:
        """Orthonormal within each series."""
        shapes = [np.ones(len(self.owner)), self.time][: 1 + self.slopes]
        return [q / np.sqrt(np.maximum(self.sums(q * q), 1e-300))[self.owner] for q in shapes]

    def sums(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self.starts, axis=0)

    def residuals(self, values: Floats) -> Floats:
        for q in self.patterns:
            fitted = self.sums(q[:, None] * values)[self.owner]
            fitted *= q[:, None]
            values = np.subtract(values, fitted, out=fitted)
        return values

    def leverage(self, rows: Integers) -> float:
        """The degrees of freedom that the patterns take from these rows."""
        return float(sum(q[rows] @ q[rows] for q in self.patterns))

    def overlap(self, q: Floats) -> Floats:
        """For each series and lag h, the weight of that autocovariance in Var(q'x)."""
        step, count = self.timeline.step, len(self.starts)
        weights = np.zeros((count, LAGS + 1))
        weights[:, 0] = self.sums(q * q) / 2  # Each lag counts with its transpose.
        for offset in range(1, min(LAGS, int(np.bincount(self.owner).max()) - 1) + 1):
            lag = step[offset:] - step[:-offset]
            cell = self.owner[offset:] * (LAGS + 1) + np.minimum(lag, LAGS)
            products = q[offset:] * q[:-offset] * (lag <= LAGS)
            weights += np.bincount(cell, products, weights.size).reshape(weights.shape)
        return weights

    @cached_property
    def _overlaps(self) -> list[Floats]:
        return [self.overlap(q) for q in self.patterns]

    def lost_scatter(self, blocks: list[Integers], autocovariances: Floats) -> Floats:
        """What the patterns took from the scatter of these blocks of rows, side by side."""
        count, lags = len(self.starts), len(autocovariances)

        def block(rows: Integers, others: Integers) -> Floats:
            weights = sum(
                np.bincount(self.owner[rows], q[rows] * q[others], count) @ overlap[:, :lags]
                for q, overlap in zip(self.patterns, self._overlaps, strict=True)
            )
            half = np.tensordot(weights, autocovariances, axes=1)
            return half + half.T

        lost = np.block([[block(rows, others) for others in blocks] for rows in blocks])
        spread, axes = np.linalg.eigh(lost)
        return (axes * spread.clip(0)) @ axes.T  # type: ignore[no-any-return]

    def autocovariances(self, residuals: Floats) -> Floats:
        """Cov(x(t), x(t-h)) for h = 0, 1, ..., as they were before the patterns were removed."""
        pairs, n = self.timeline.pairs, residuals.shape[1]
        every = np.arange(len(residuals))
        estimate = (residuals.T @ residuals / max(1, len(every) - self.leverage(every)))[None]
        if len(pairs) < _PAIRS_PER_ITEM * n:
            return estimate
        paired = np.hstack([residuals[pairs], residuals[pairs - 1]])
        scatter = paired.T @ paired
        for _ in range(30):
            joint = (scatter + self.lost_scatter([pairs, pairs - 1], estimate)) / len(pairs)
            previous, estimate = (
                estimate,
                _implied((joint[:n, :n] + joint[n:, n:]) / 2, joint[:n, n:]),
            )
            if np.abs(estimate[:2] - previous[:2]).max() < 1e-3 * estimate[0].max():
                break
        return estimate


def _implied(same_time: Floats, lagged: Floats) -> Floats:
    """The autocovariances of the nearest stationary VAR(1)."""
    spread, axes = np.linalg.eigh(same_time)
    scale = np.sqrt(spread.clip(max(1e-9 * spread[-1], 1e-300)))
    root, whiten = axes * scale, (axes / scale).T
    left, strength, right = np.linalg.svd(whiten @ lagged @ whiten.T)
    transition = root @ (left * strength.clip(max=_MOST_PERSISTENT)) @ right @ whiten
    lags = [same_time, transition @ same_time]
    while len(lags) <= LAGS and np.abs(lags[-1]).max() > 1e-3 * same_time.max():
        lags.append(transition @ lags[-1])
    return np.array(lags)
