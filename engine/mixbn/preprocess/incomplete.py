"""The covariance of rows with gaps, by the EM algorithm for a Gaussian.

No answer is filled in from its neighbours in time. A gap counts through its expectation and its
variance under the covariance being estimated, so it adds no link that the answers do not show.
"""

from collections.abc import Iterator

import numpy as np

from mixbn.arrays import Bools, Floats, Ints

_MOST_ROUNDS = 60
_PRECISION = 1e-3
_BLOCK_ENTRIES = 2**21


def mean(rows: Floats, weights: Floats) -> Floats:
    if not (gaps := np.isnan(rows)).any():
        return np.asarray(weights @ rows / max(weights.sum(), 1e-12))
    return np.asarray(weights @ np.where(gaps, 0, rows) / (weights @ ~gaps).clip(1e-12))


def covariance(whole: Floats, first_half: Floats, weights: tuple[Floats, Floats]) -> Floats:
    """Of centred rows with NaN for gaps. Those of `first_half` lack all the later columns."""
    parts = [
        IncompleteRows(rows, own) for rows, own in zip((whole, first_half), weights, strict=True)
    ]
    width, half = whole.shape[1], first_half.shape[1]
    total = max(sum(part.weight for part in parts), 1e-12)
    if not (parts[0].batches or len(first_half)):
        return np.asarray(parts[0].known / total)
    estimate = np.eye(width)
    for _ in range(_MOST_ROUNDS):
        model = regularised(estimate, parts[0].weight)
        scatter = parts[0].expected_scatter(model)
        if len(first_half):
            slopes = np.linalg.solve(model[:half, :half], model[:half])
            scatter += slopes.T @ parts[1].expected_scatter(model[:half, :half]) @ slopes
            scatter += parts[1].weight * (model - model[:, :half] @ slopes)
        before, estimate = estimate, scatter / total
        if np.abs(estimate - before).max() < _PRECISION / np.sqrt(max(total / 100, 1)):
            break
    return np.asarray((estimate + estimate.T) / 2)


def regularised(estimate: Floats, rows: float) -> Floats:
    """With many columns for its rows, the likeliest covariance would explain any gap exactly."""
    share = (len(estimate) / (rows + len(estimate))) ** 2
    variances = estimate.diagonal().clip(1e-9)
    # Items that explain each other almost wholly would be blurred by a ridge of the usual size.
    loose = 1 / np.linalg.inv((1 - share) * estimate + share * np.diag(variances)).diagonal()
    return np.asarray((1 - share) * estimate + share * np.diag(loose))


class IncompleteRows:
    """Centred rows, with NaN for gaps."""

    def __init__(self, rows: Floats, weights: Floats) -> None:
        gaps = np.isnan(rows)
        values = rows * np.sqrt(weights)[:, None]
        values[gaps] = 0
        complete = values[~gaps.any(axis=1)] if gaps.any() else values
        self.weight, self.known = float(weights.sum()), complete.T @ complete
        self.batches = [(values[at], missing, weights[at]) for at, missing in gaps_by_count(gaps)]

    def expected_scatter(self, model: Floats) -> Floats:
        """If they come from a Gaussian with this covariance."""
        scatter: Floats = self.known.copy()
        precision = np.linalg.inv(model) if self.batches else model
        for values, gaps, weights in self.batches:
            cells = gaps[:, :, None] * len(model) + gaps[:, None, :]
            uncertain = np.linalg.inv(precision.take(cells))
            pull = np.take_along_axis(values @ precision, gaps, axis=1)
            filled = values.copy()
            np.put_along_axis(filled, gaps, -(uncertain @ pull[..., None])[..., 0], axis=1)
            spread = np.bincount(cells.ravel(), (uncertain.T * weights).T.ravel(), model.size)
            scatter += filled.T @ filled + spread.reshape(model.shape)
        return scatter


def gaps_by_count(gaps: Bools) -> Iterator[tuple[Ints, Ints]]:
    """Batches of rows with equally many gaps, and [row, gap]: the columns of those."""
    counts = gaps.sum(axis=1)
    for count in np.unique(counts[counts > 0]):
        rows = np.flatnonzero(counts == count)
        for at in np.array_split(rows, min(len(rows), -(-len(rows) * count**2 // _BLOCK_ENTRIES))):
            yield at, gaps[at].nonzero()[1].reshape(len(at), count)
