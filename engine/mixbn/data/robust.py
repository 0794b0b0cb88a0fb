"""Weights and scales that keep a few prompts, or a few people, from making links."""

import numpy as np
import pandas as pd
from scipy import special

from mixbn.data.cells import Flags, Floats, Integers
from mixbn.data.schedule import continues
from mixbn.data.timeline import Timeline

FARTHEST_ANSWER = 3.0
"""In standard deviations. An answer beyond it counts as this far (winsorising)."""
LOW_WEIGHT = 0.5
"""Below this, a prompt is reported as down-weighted."""
_FULL_WEIGHT = 0.9
"""The share of Gaussian rows that keep all their weight."""
_REJECTED, _FAR_ANSWER, _MOST_ITEMS = 2.5, 1.5, 0.7
"""A row gets no weight if its squared distance is so many times that of full weight, and it lies
so many standard deviations out on such a share of the items."""
_ROUNDS = 3
_MOST_CORRELATED = 200
"""With more items, distances ignore their correlations."""
_SCALE_FREEDOM = 8
_FEWEST_ALIKE = 5
_ALIKE_BY_CHANCE = 0.01


def straight_lined(answers: Floats, series: Integers) -> Flags:
    """Rows with one answer to every item, where the person's other rows make that implausible.

    All zeros are usual on a symptom scale, and so they stay.
    """
    answered, same = ~np.isnan(answers), np.fmax.reduce(answers, axis=1)
    alike = (np.fmin.reduce(answers, axis=1) == same) & (answered.sum(axis=1) >= _FEWEST_ALIKE)
    found = np.zeros(len(answers), dtype=bool)
    suspects = pd.DataFrame({"series": series, "answer": same})[alike]
    for (number, answer), rows in suspects.groupby(["series", "answer"]).groups.items():
        own = slice(*np.searchsorted(series, [number, number + 1]))
        others = answers[own][~alike[own]]
        shares = (np.sum(others == answer, axis=0) + 1) / (np.sum(~np.isnan(others), axis=0) + 2)
        is_end = answer in (np.nanmin(answers[own]), np.nanmax(answers[own]))
        # Related symptoms reach their floor together far more often than their shares imply.
        if len(others) and np.median(shares) < (0.2 if is_end else 0.4):
            chance = np.exp(answered[rows] @ np.log(shares))
            found[rows] = chance * (own.stop - own.start) < _ALIKE_BY_CHANCE
    return found


def own_scales(residuals: Floats, timeline: Timeline) -> Floats:
    """[series number, item]: a person's spread over the cohort's, which is 1, shrunk towards 1."""
    starts, answered = np.flatnonzero(~continues(timeline.series)), ~np.isnan(residuals)
    squares = np.add.reduceat(np.where(answered, residuals, 0) ** 2, starts)
    freedom = (np.add.reduceat(answered, starts, dtype=float) - 1).clip(0)
    # How much of the scale someone uses shows in all their items, so that is judged first.
    usual = (squares.sum(axis=1) + _SCALE_FREEDOM) / (freedom.sum(axis=1) + _SCALE_FREEDOM)
    scales = np.ones((timeline.series.max() + 1, residuals.shape[1]))
    variances = (squares + _SCALE_FREEDOM * usual[:, None]) / (freedom + _SCALE_FREEDOM)
    scales[timeline.series[starts]] = np.sqrt(variances)
    return scales


def spread_of(values: Floats) -> Floats:
    """The root mean square of each column, with one degree of freedom gone."""
    answered = ~np.isnan(values)
    known = values if answered.all() else np.where(answered, values, 0)
    return np.asarray(np.sqrt(np.einsum("ri,ri->i", known, known) / (answered.sum(0) - 1).clip(1)))


def winsorised(residuals: Floats) -> Floats:
    reach = FARTHEST_ANSWER * spread_of(residuals)
    return residuals.clip(-reach, reach)


def restandardised(residuals: Floats, weights: Floats) -> Floats:
    """Winsorised, and with a weighted variance of 1."""
    values = winsorised(residuals)
    variance = weights @ np.nan_to_num(values) ** 2 / (weights @ ~np.isnan(values) - 1).clip(1)
    return np.asarray(values / np.sqrt(variance.clip(1e-12)))


def row_weights(residuals: Floats) -> Floats:
    """Huber's weights by Mahalanobis distance, and 0 for a row that is far out on most items."""
    answered, values = ~np.isnan(residuals), np.nan_to_num(winsorised(residuals))
    answered &= (values != 0).any(axis=0)
    counts = answered.sum(axis=1)
    reach = special.chdtri(np.arange(values.shape[1] + 1).clip(1), 1 - _FULL_WEIGHT)[counts]
    weights = np.ones(len(values))
    for _ in range(_ROUNDS):
        variance = weights @ values**2 / (weights @ answered).clip(1e-9)
        scores = values / np.sqrt(variance.clip(1e-12))
        distances = _distances(scores, weights)
        excess = distances * (weights @ counts) / max(weights @ distances, 1e-12) / reach
        weights = 1 / excess.clip(1)
    # A few symptoms that flare up together are what a diary is kept for.
    throughout = np.sum(np.abs(scores) > _FAR_ANSWER, axis=1) >= np.maximum(_MOST_ITEMS * counts, 4)
    return np.where((excess > _REJECTED) & throughout, 0.0, weights)


def _distances(scores: Floats, weights: Floats) -> Floats:
    rows, items = scores.shape
    if items > _MOST_CORRELATED:
        return np.asarray(np.sum(scores**2, axis=1))
    # Shrunk at least halfway, as a missing answer breaks a close correlation and would look far.
    correlation, share = (
        (scores.T * weights) @ scores / weights.sum(),
        max(0.5, items / (rows + items)),
    )
    precision = np.linalg.inv((1 - share) * correlation + share * np.eye(items))
    return np.asarray(np.sum(scores * (scores @ precision), axis=1))
