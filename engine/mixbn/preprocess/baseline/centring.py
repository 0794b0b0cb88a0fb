"""The covariance that removing each person's own baseline takes away (Nickell's bias).

Fitting a pattern q (a constant, a slope, a step) to a person's rows also removes the part of their
fluctuations that looks like q. On short series that makes every item seem to predict its own
opposite. The expected loss of scatter is a weighted sum of the autocovariances, with weights that
depend only on which rows exist. The autocovariances follow from the corrected scatter under a
VAR(1), and the two are iterated until they agree.
"""

from functools import cached_property

import numpy as np
from scipy import sparse

from mixbn.arrays import Floats, Ints
from mixbn.diary.schedule import continues
from mixbn.diary.timeline import Timeline, blocks, side_by_side

LAGS = 40
"""Autocovariances further out than this are taken as zero."""
MOST_PERSISTENT = 0.97
_MOST_ROUNDS = 100
PAIRS_PER_ITEM = 3
"""With fewer, the items' dynamics cannot be estimated, and the correction is that for noise."""


class Centring:
    """The patterns fitted to each series of a timeline."""

    def __init__(self, timeline: Timeline, shapes: Floats) -> None:
        """`shapes` are [row, shape]: what each series is regressed on, the constant first."""
        self.timeline, self.starts = timeline, timeline.starts
        self.owner = np.cumsum(~continues(timeline.series)) - 1
        self.patterns: list[Floats] = []
        """The shapes, made orthonormal within each series. One that adds nothing there is 0."""
        for shape in shapes.T:
            floor = 1e-9 * self.sums(shape**2)
            for earlier in self.patterns:
                shape = shape - earlier * self.sums(earlier * shape)[self.owner]
            size = self.sums(shape**2)
            self.patterns.append(shape / np.sqrt(np.where(size > floor, size, np.inf))[self.owner])

    def sums(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self.starts, axis=0)

    def residuals(self, values: Floats) -> Floats:
        fitted: Floats = self._basis @ (self._basis.T @ values)
        return np.subtract(values, fitted, out=fitted)

    def residual_scatter(self, values: Floats) -> Floats:
        """Of the residuals' lag pairs, a block at a time."""
        pairs, weights = self.timeline.pairs, self._basis.T @ values
        scatter = np.zeros((2 * values.shape[1],) * 2)
        for block in blocks(len(pairs)):
            rows = slice(pairs[block][0] - 1, pairs[block][-1] + 1)
            residuals = values[rows] - self._basis[rows] @ weights
            paired = side_by_side(residuals, pairs[block] - rows.start)
            scatter += paired.T @ paired
        return scatter

    def coefficients(self, values: Floats) -> Floats:
        """[series, pattern, item]"""
        return np.asarray(self._basis.T @ values).reshape(len(self.starts), len(self.patterns), -1)

    def leverage(self, rows: Ints) -> float:
        """The degrees of freedom that the patterns take from these rows."""
        return float(sum(q[rows] @ q[rows] for q in self.patterns))

    def lag_weights(self, first: Floats, second: Floats) -> Floats:
        """For h = -LAGS ... LAGS, the sum of first(t) second(t - h) within series."""
        # Time is cut into lines of LAGS steps, and each line meets only itself and its neighbours.
        # Not np.correlate: its many threaded dot products crawl while chains keep the cores busy.
        lines = self._positions[-1] // LAGS + 1
        left, right = np.zeros((lines + 2, LAGS)), np.zeros((lines, LAGS))
        left.ravel()[self._positions + LAGS], right.ravel()[self._positions] = first, second
        products = np.vstack([left[shift : shift + lines].T @ right for shift in range(3)])
        place = np.arange(LAGS)
        return np.asarray(products[np.arange(2 * LAGS + 1)[:, None] + place, place].sum(axis=1))

    @cached_property
    def _basis(self) -> sparse.csr_array:
        """A column for each pattern of each series."""
        count = len(self.patterns)
        columns = (count * self.owner[:, None] + np.arange(count)).ravel()
        entries = np.column_stack(self.patterns).ravel()
        return sparse.csr_array((entries, columns, np.arange(0, len(columns) + 1, count)))

    @cached_property
    def _positions(self) -> Ints:
        step = self.timeline.step
        return np.cumsum(np.diff(step, prepend=step[0]).clip(max=LAGS + 1))

    @cached_property
    def _loss_weights(self) -> Floats:
        """For each block of the pairs' scatter, the weight of each autocovariance in its loss."""
        pairs = self.timeline.pairs
        sides = [pairs, pairs - 1]

        def half(rows: Ints, others: Ints, q: Floats) -> Floats:
            moved = np.zeros_like(q)
            moved[rows] = q[others]
            return self.lag_weights((moved + self.residuals(moved)) / 2, q)

        halves = np.array(
            [[sum(half(a, b, q) for q in self.patterns) for b in sides] for a in sides]
        )
        return np.asarray(halves + halves.transpose(1, 0, 2)[:, :, ::-1])

    def autocovariances(self, scatter: Floats) -> Floats:
        """Cov(x(t), x(t-h)) for h = 0, 1, ..., from the scatter of the residuals' lag pairs."""
        pairs, n = self.timeline.pairs, len(scatter) // 2
        spare = max(1, 2 * len(pairs) - self.leverage(np.r_[pairs, pairs - 1]))
        estimate: Floats = (scatter[:n, :n] + scatter[n:, n:])[None] / spare
        if len(pairs) < PAIRS_PER_ITEM * n:
            return estimate
        for _ in range(_MOST_ROUNDS):
            previous = estimate
            joint = (scatter + _weighted(self._loss_weights, estimate)) / len(pairs)
            estimate = _implied((joint[:n, :n] + joint[n:, n:]) / 2, joint[:n, n:])
            if np.abs(estimate[:2] - previous[:2]).max() < 1e-4 * estimate[0].max():
                break
        return estimate

    def corrected(self, scatter: Floats) -> Floats:
        """The scatter of the lag pairs, with its loss added back."""
        lost = _weighted(self._loss_weights, self.autocovariances(scatter))
        spread, axes = np.linalg.eigh(scatter + lost)
        return np.asarray((axes * spread.clip(0)) @ axes.T)


def _weighted(weights: Floats, autocovariances: Floats) -> Floats:
    every_lag = np.concatenate([autocovariances[:0:-1].transpose(0, 2, 1), autocovariances])
    reach = len(autocovariances) - 1
    parts = np.tensordot(weights[:, :, LAGS - reach : LAGS + reach + 1], every_lag, axes=1)
    return np.block([list(row) for row in parts])


def _implied(same_time: Floats, lagged: Floats) -> Floats:
    """The autocovariances of the nearest stationary VAR(1)."""
    spread, axes = np.linalg.eigh(same_time)
    scale = np.sqrt(spread.clip(max(1e-9 * spread[-1], 1e-300)))
    root, whiten = axes * scale, (axes / scale).T
    left, strength, right = np.linalg.svd(whiten @ lagged @ whiten.T)
    transition = root @ (left * strength.clip(max=MOST_PERSISTENT)) @ right @ whiten
    lags = [same_time, transition @ same_time]
    while len(lags) <= LAGS and np.abs(lags[-1]).max() > 1e-3 * same_time.max():
        lags.append(transition @ lags[-1])
    return np.array(lags)
