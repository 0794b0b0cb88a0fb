"""Weights and scales that keep a few prompts, or a few people, from making links."""

import numpy as np
from scipy import special

from mixbn.arrays import Floats, Ints
from mixbn.diary.schedule import continues
from mixbn.diary.timeline import Timeline

FARTHEST_ANSWER = 3.0
"""In standard deviations. An answer beyond it counts as this far (winsorising)."""
LOW_WEIGHT = 0.5
"""Below this, a prompt is reported as down-weighted."""
EFFICIENCY = 0.9
"""About the share of their evidence that Gaussian rows keep, once winsorised and weighted."""
_FULL_WEIGHT = 0.9
"""The share of Gaussian rows that keep all their weight."""
_REJECTED, _FAR_ANSWER, _MOST_ITEMS = 2.5, 1.5, 0.7
"""A row gets no weight if its squared distance is so many times that of full weight, and it lies
so many standard deviations out on such a share of the items."""
_ROUNDS = 3
_MOST_CORRELATED = 200
"""With more items, distances ignore their correlations."""
_PRIOR_DOF = 8


def own_scales(residuals: Floats, timeline: Timeline) -> Floats:
    """[series number, item]: a person's spread over the cohort's, which is 1, shrunk towards 1.

    It is that of their shocks. A series that happens to persist varies more, and scaling it down
    for that would weaken every self-loop.
    """
    starts, answered = timeline.starts, ~np.isnan(residuals)
    shocks, persistence = without_own_past(residuals, timeline.pairs)
    is_shock = np.zeros_like(answered)
    is_shock[timeline.pairs] = answered[timeline.pairs - 1]
    squares = np.where(answered, shocks, 0) ** 2 / (
        1 - is_shock * persistence.clip(-0.95, 0.95) ** 2
    )
    squares *= np.nansum(residuals**2, axis=0) / squares.sum(axis=0).clip(1e-300)
    squares = np.add.reduceat(squares, starts)
    dof = (np.add.reduceat(answered, starts, dtype=float) - 1).clip(0)
    # How much of the scale someone uses shows in all their items, so that is judged first.
    usual = (squares.sum(axis=1) + _PRIOR_DOF) / (dof.sum(axis=1) + _PRIOR_DOF)
    scales = np.ones((timeline.series.max() + 1, residuals.shape[1]))
    variances = (squares + _PRIOR_DOF * usual[:, None]) / (dof + _PRIOR_DOF)
    scales[timeline.series[starts]] = np.sqrt(variances)
    return scales


def without_own_past(residuals: Floats, pairs: Ints) -> tuple[Floats, Floats]:
    """What an AR(1) leaves of the rows that end these pairs, and each column's coefficient."""
    now = residuals[pairs]
    before = np.where(np.isnan(now), 0, np.nan_to_num(residuals[pairs - 1], copy=False))
    persistence = np.nansum(now * before, axis=0) / np.sum(before**2, axis=0).clip(1e-9)
    shocks = residuals.copy()
    shocks[pairs] -= persistence * before
    return shocks, persistence


def spread_of(values: Floats) -> Floats:
    """The root mean square of each column, with one degree of freedom gone."""
    answered = ~np.isnan(values)
    known = values if answered.all() else np.where(answered, values, 0)
    return np.asarray(np.sqrt(np.einsum("ri,ri->i", known, known) / (answered.sum(0) - 1).clip(1)))


def beyond_covariates(values: Floats, items: int) -> Floats:
    """What the covariates leave of the items. An answer that an event explains is not far."""
    answers, beside = values[:, :items], np.nan_to_num(values[:, items:])
    if not beside.size:
        return answers
    return np.asarray(answers - beside @ np.linalg.lstsq(beside, np.nan_to_num(answers))[0])


def winsorised(values: Floats, items: int) -> Floats:
    """The items, of which the covariates follow."""
    residuals = beyond_covariates(values, items)
    reach = FARTHEST_ANSWER * spread_of(residuals)
    return np.asarray(residuals.clip(-reach, reach) + (values[:, :items] - residuals))


def recentred(values: Floats, weights: Floats, owner: Ints) -> Floats:
    """On each owner's weighted mean. Pulling in a skewed item's far answers moves its mean."""
    starts, answered = np.flatnonzero(~continues(owner)), ~np.isnan(values)
    sums, sizes = (
        np.add.reduceat(part * weights[:, None], starts)
        for part in (np.nan_to_num(values), answered)
    )
    means = (sums / sizes.clip(1e-12))[np.cumsum(~continues(owner)) - 1]
    return np.asarray(values - means * (weights > 0)[:, None])


def restandardised(values: Floats, weights: Floats) -> Floats:
    """With a weighted variance of 1."""
    variance = weights @ np.nan_to_num(values) ** 2 / (weights @ ~np.isnan(values) - 1).clip(1)
    return np.asarray(values / np.sqrt(variance.clip(1e-12)))


def row_weights(residuals: Floats) -> Floats:
    """Huber's weights by Mahalanobis distance, and 0 for a row that is far out on most items."""
    values = np.nan_to_num(winsorised(residuals, residuals.shape[1]))
    answered = ~np.isnan(residuals) & (values != 0).any(axis=0)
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
    share = max(0.5, items / (rows + items))
    correlation = (scores.T * weights) @ scores / weights.sum()
    precision = np.linalg.inv((1 - share) * correlation + share * np.eye(items))
    return np.asarray(np.sum(scores * (scores @ precision), axis=1))
