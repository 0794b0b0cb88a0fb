"""Is there a drift, beyond the wandering that a series' own persistence gives it?"""

import numpy as np
from scipy import special

from mixbn.arrays import Bools, Floats
from mixbn.diary.timeline import Timeline
from mixbn.preprocess.baseline.centring import LAGS, MOST_PERSISTENT, PAIRS_PER_ITEM, Centring
from mixbn.preprocess.baseline.terms import Spans

FALSE_ALARMS = 0.01
"""The nominal chance that each of the two tests finds a drift in stationary data."""
_LONG = 80
"""From this many rows, the error in the estimated persistence is allowed for. With fewer, rounding
noisy autocorrelations up already leaves a margin, and a wider one would miss real drifts."""


def find_drift(timeline: Timeline, values: Floats) -> tuple[Bools, Bools]:
    """The items that rise or fall in everyone together, and those whose slopes differ."""
    time = timeline.clock - Spans(timeline).middle[timeline.series]
    centring = Centring(timeline, np.column_stack([np.ones(len(time)), time]))
    n, slope = values.shape[1], centring.patterns[1]
    spare = len(values) - centring.leverage(np.arange(len(values)))
    if spare < 3 or not slope.any():
        return np.zeros(n, dtype=bool), np.zeros(n, dtype=bool)
    variance, correlations = _persistence(centring, values, spare)
    slopes = centring.coefficients(values)[:, 1]
    reach = np.sqrt(centring.sums(time**2))
    people = np.count_nonzero(reach)
    reach /= np.linalg.norm(reach)

    def by_chance(share: Floats) -> Floats:
        """The expected sum over series of `share` times the squared slope, without a drift."""
        weights = centring.lag_weights(share[centring.owner] * slope, slope)[LAGS:]
        return np.asarray(variance * (2 * weights @ correlations - weights[0]).clip(1e-12))

    # Persistent series tell their own variance poorly, which widens the tails.
    dof = np.maximum(2, spare / (2 * np.sum(correlations**2, axis=0) - 1) / 2)
    if spare >= _LONG:
        # These are the degrees of freedom and the first-order bias of the estimated wandering.
        memory = 2 * np.sum(correlations, axis=0) - 1
        dof = np.maximum(2, spare / (1 + 2 * memory))
        fitted = n if len(timeline.pairs) >= PAIRS_PER_ITEM * n else 1
        variance = variance * (1 + (fitted + 2 * (memory - 1)) / (len(timeline.pairs) or spare))
    together = (reach @ slopes) ** 2
    shared = special.fdtrc(1, dof, together / by_chance(reach**2))
    personal = np.ones(n)
    if people > 1:
        apart = np.sum(slopes**2, axis=0) - together
        # People differ in how much they vary, so their slopes count as fewer than they are.
        personal = special.fdtrc(people / 2, dof, apart / by_chance(1 - reach**2))
    return shared < FALSE_ALARMS / n, personal < FALSE_ALARMS / n


def _persistence(centring: Centring, values: Floats, spare: float) -> tuple[Floats, Floats]:
    """Each item's variance, and its autocorrelation at each lag."""
    pairs, n = centring.timeline.pairs, values.shape[1]
    correlations = np.zeros((LAGS + 1, n))
    if len(pairs) >= PAIRS_PER_ITEM * n:
        scatter = centring.residual_scatter(values)
        autocovariances = np.einsum("hii->hi", centring.autocovariances(scatter))
        variance = autocovariances[0].clip(1e-200)
        correlations[: len(autocovariances)] = autocovariances / variance
    else:  # Each item by itself, with the first-order correction for the fitted lines.
        residuals = centring.residuals(values)
        variance = (np.sum(residuals**2, axis=0) / spare).clip(1e-200)
        raw = (
            np.sum(residuals[pairs] * residuals[pairs - 1], axis=0) / max(1, len(pairs)) / variance
        )
        correlations[1] = raw + (1 + raw) * (len(residuals) / spare - 1)
    own = correlations[1].clip(0, MOST_PERSISTENT) ** np.arange(LAGS + 1)[:, None]
    return variance, np.maximum(correlations.clip(max=1), own)
