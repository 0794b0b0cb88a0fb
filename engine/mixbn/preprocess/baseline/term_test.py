"""Whether a term belongs in the baseline.

It is tested in a regression of each series on its own previous answer, so that persistence is not
taken for a baseline.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from mixbn.arrays import Floats, Ints
from mixbn.preprocess.baseline.change_points import cumulative
from mixbn.preprocess.baseline.regression import LeastSquares
from mixbn.preprocess.baseline.terms import Kind, Term

FALSE_ALARMS = 0.01
"""For each term. A needless one costs only its degrees of freedom."""
_MOST_PERSISTENT = 0.95


@dataclass(frozen=True, eq=False)
class TermTest:
    left: Floats
    """What the terms so far leave of the tested series, and then of their previous values."""
    starts: Ints
    clipped: Floats
    """The variance that winsorising took from each. It counts as noise, or two rare answers in a
    row would pass for an episode."""

    @property
    def width(self) -> int:
        return int(self.left.shape[1]) // 2

    @cached_property
    def products(self) -> Floats:
        """[3, series, column]"""
        now, before = np.split(self.left, 2, axis=1)
        pairs = (now, now), (now, before), (before, before)
        products = np.array([np.add.reduceat(one * other, self.starts) for one, other in pairs])
        products[0] += np.outer(np.diff(self.starts, append=len(now)), self.clipped)
        return products

    def gain(self, term: Term, fit: LeastSquares) -> float:
        """The largest likelihood-ratio statistic, less what chance would give."""
        owners = len(self.starts) if term.scope == "series" else 1
        dof = max(fit.columns - owners, 1)
        spare = len(self.left) - 2 * len(self.starts) - dof
        if spare < 2 * dof:
            return -math.inf
        sums = fit.design.T @ self.left
        explained = _products(sums, fit.solve(sums)).sum(axis=1)
        ratio, persistence = _log_ratio(self.products.sum(axis=1), explained)
        # Over many people a trifle is significant, so a term must also pay its way (Akaike).
        penalty = max(special.chdtri(dof, FALSE_ALARMS / self.width), 2 * dof)
        if term.kind not in (Kind.TIME_OF_DAY, Kind.FIRST_PROMPT, Kind.STUDY_DAY, Kind.DATE):
            penalty *= _wandering(persistence, fit.columns / len(self.left))
        return float(np.max(spare * ratio - penalty))

    def gains_of_steps(self, partitions: list[Ints]) -> Floats:
        """[partition, series], as in `gain`."""
        sums, gains = cumulative(self.left), []
        for bounds in partitions:
            lengths, changes = np.diff(bounds), bounds.shape[1] - 2
            means = np.diff(sums[bounds], axis=1) / np.sqrt(lengths.clip(1))[..., None]
            ratio, persistence = _log_ratio(self.products, _products(means, means).sum(axis=2))
            rows = lengths.sum(axis=1, keepdims=True)
            penalty = 2 * math.log(self.width) + changes * (3 + 2 * np.log(rows.clip(9) / changes))
            penalty = penalty * _wandering(persistence, (2 * changes + 1) / rows)
            gain = np.max((rows - changes - 2) * ratio - penalty, axis=1)
            gains.append(np.where(lengths.all(axis=1), gain, -np.inf))
        return np.array(gains)


def _wandering(persistence: Floats, spent: Floats | float) -> Floats:
    """Series that persist beside their baseline wander far enough to fake more of one.

    The typical series tells, as a baseline that is still missing raises only the few that it is in.
    `spent` is the share of the rows that the term took, which hid some of the persistence.
    """
    typical = np.median(persistence, axis=-1, keepdims=True)
    typical = (typical + (1 + typical) * spent).clip(0, _MOST_PERSISTENT)
    return np.asarray(1 + typical**2 / (1 - typical))


def _products(one: Floats, other: Floats) -> Floats:
    """Of now with now, now with before, and before with before."""
    (now, before), (other_now, other_before) = np.split(one, 2, -1), np.split(other, 2, -1)
    return np.array([now * other_now, now * other_before, before * other_before])


def _log_ratio(products: Floats, explained: Floats) -> tuple[Floats, Floats]:
    """Of the residual sums of squares without and with a term, and the persistence with it."""

    def regression(now: Floats, cross: Floats, before: Floats) -> tuple[Floats, Floats]:
        slope = cross / before.clip(1e-6)
        return np.maximum(now - slope * cross, 1e-6), slope

    with_term, slope = regression(*(products - explained))
    return np.log(regression(*products)[0] / with_term), slope
