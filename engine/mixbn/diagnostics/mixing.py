"""Split R-hat, effective sample size and Monte Carlo error, for thousands of series at once."""

from typing import NamedTuple

import numpy as np

from mixbn._numba.decorators import inner_kernel, kernel
from mixbn.arrays import Floats

FEWEST_POINTS = 4


class Mixing(NamedTuple):
    error: Floats
    """The standard error of the mean over all chains."""
    r_hat: Floats
    ess: Floats


def mixing(series: Floats) -> Mixing:
    """Diagnose [series, chain, point]. Too few points give NaN.

    A series that is the same constant in all chains has no error. One that is stuck at different
    values has an infinite R-hat, and about one effective draw for each chain.
    """
    count, chains, points = series.shape
    results = np.full((3, count), np.nan)
    if points >= FEWEST_POINTS:
        half = points // 2
        halves = series[:, :, points - 2 * half :].reshape(count, 2 * chains, half)
        _diagnose(np.array(halves, np.float64, order="C"), results)
    return Mixing(*results)


@kernel
def _diagnose(series: Floats, results: Floats) -> None:
    _, halves, points = series.shape
    for index, values in enumerate(series):
        between = _centre(values)
        spread = _autocovariance(values, 0)
        within = spread * points / (points - 1)
        variance = spread + between
        if variance < 1e-18:
            results[0, index], results[1, index], results[2, index] = 0.0, 1.0, halves * points
            continue
        # Geyer's initial monotone sequence, on correlations that count the gaps between chains.
        time, last_pair = -1.0, np.inf
        for lag in range(0, points - 1, 2):
            even = within if lag == 0 else _autocovariance(values, lag)
            pair = 2 - (2 * within - even - _autocovariance(values, lag + 1)) / variance
            if pair < 0:
                break
            last_pair = min(pair, last_pair)
            time += 2 * last_pair
        ess = halves * points / max(time, 1.0)
        results[0, index] = np.sqrt(variance / ess)
        results[1, index] = np.sqrt(variance / within)
        results[2, index] = ess


@inner_kernel
def _centre(values: Floats) -> float:
    """Subtract each row's mean, and return the variance of those means."""
    rows, points = values.shape
    origin = values[0, 0]
    total = squares = 0.0
    for row in range(rows):
        mean = 0.0
        for point in range(points):
            mean += values[row, point] - origin
        mean /= points
        for point in range(points):
            values[row, point] -= origin + mean
        total += mean
        squares += mean * mean
    return float(max(squares - total * total / rows, 0.0) / (rows - 1))


@inner_kernel
def _autocovariance(values: Floats, lag: int) -> float:
    rows, points = values.shape
    total = 0.0
    for row in range(rows):
        for point in range(points - lag):
            total += values[row, point] * values[row, point + lag]
    return float(total / (rows * points))
