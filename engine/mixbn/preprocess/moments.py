"""The mean and scatter that the score needs, from rows with weights and gaps."""

from typing import NamedTuple

import numpy as np

from mixbn.arrays import Floats
from mixbn.preprocess import incomplete
from mixbn.preprocess.rows import Rows

_STANDS_OUT = 3**2
"""In squared standard errors."""


class Moments(NamedTuple):
    """The fields are those of Observations."""

    mean: Floats
    scatter: Floats
    covariance: Floats
    restored: Floats


def moments(rows: Rows, sizes: tuple[float, ...] = ()) -> Moments:
    """`sizes` stand in for the usual ones of the rows."""
    sizes = sizes or tuple(kind.usual for kind in rows.sizes)
    timeline, weights = rows.timeline, rows.weights(rows.whole)
    whole, unpaired = rows.stacked(rows.whole), timeline.values[rows.unpaired]
    mean, lone = incomplete.mean(whole, weights), timeline.weight[rows.unpaired]
    if len(unpaired):
        now = np.vstack([whole[:, : unpaired.shape[1]], unpaired])
        mean[: unpaired.shape[1]] = incomplete.mean(now, np.r_[weights, lone])
        unpaired -= mean[: unpaired.shape[1]]
    whole -= mean
    covariance = incomplete.covariance(whole, unpaired, (weights, lone))
    restored, varies = np.zeros_like(covariance), np.resize(rows.varies, len(mean))
    # Without lags the loss hardly touches correlations, and estimating it would add noise.
    if rows.lagged and varies.any() and rows.centring:
        varying, pairs = np.ix_(varies, varies), len(timeline.pairs)
        restored[varying] = rows.centring.corrected(pairs * covariance[varying]) / pairs
        restored[varying] -= covariance[varying]
    covariance += restored
    scatter = sizes[-1] * covariance
    if rows.lagged and not np.isclose(sizes[0], sizes[1]):
        nodes, extra = len(rows.varies), sizes[0] - sizes[1]
        fitted_to = sizes[1] if extra > 0 else np.inf
        scatter[:nodes, :nodes] += extra * _shocks(covariance, fitted_to)
    return Moments(mean, scatter * np.outer(varies, varies), covariance, restored)


def _shocks(covariance: Floats, pairs: float) -> Floats:
    """The covariance of X(t) given X(t-1), without what a fit to so many pairs explains by chance.

    Adding it to a scatter tells more about same-time links, and leaves the lagged ones as they are.
    """
    nodes = len(covariance) // 2
    before = covariance[nodes:, nodes:]
    slopes = np.diag(covariance.diagonal(nodes) / before.diagonal().clip(1e-9))
    left = np.hstack([np.eye(nodes), -slopes]) @ covariance
    # An item's own past is real, and so is its best other predictor if that stands out.
    others, spread = left[:, nodes:] / before.diagonal().clip(1e-9), left.diagonal().clip(1e-9)
    gains = others * left[:, nodes:] / spread[:, None]
    slopes += others * ((gains == gains.max(axis=1, keepdims=True)) & (gains > _STANDS_OUT / pairs))
    rest = np.hstack([np.eye(nodes), -slopes])
    root, cross = _root(rest @ covariance @ rest.T), rest @ covariance[:, nodes:]
    whitened = np.linalg.pinv(root, 1e-6) @ cross @ np.linalg.pinv(_root(before), 1e-6).T
    axes, canonical, _ = np.linalg.svd(whitened)
    # Chance gives squared canonical correlations up to this.
    chance, explained = min(4 * nodes / pairs, 1 - 1e-9), canonical.clip(max=1) ** 2
    explained = np.sqrt(explained * (explained - chance).clip(0) / (1 - chance))
    factor = root @ axes * np.sqrt((1 - explained).clip(0))
    return np.asarray(factor @ factor.T)


def _root(covariance: Floats) -> Floats:
    spread, axes = np.linalg.eigh(covariance)
    return np.asarray(axes * np.sqrt(spread.clip(0)))
