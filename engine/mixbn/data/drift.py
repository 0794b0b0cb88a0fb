"""Is there a drift, beyond the wandering that a series' own persistence gives it?"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from mixbn.data.cells import Flags, Floats
from mixbn.data.centring import LAGS, Centring
from mixbn.data.timeline import Timeline

FALSE_ALARMS = 0.005
"""The nominal chance that each of the two tests finds a drift in stationary data."""


@dataclass(frozen=True, eq=False)
class Drift:
    shared: Flags
    """The items that rise or fall in everyone together."""
    personal: Flags
    """The items whose slopes differ between people."""


def find_drift(timeline: Timeline, values: Floats) -> Drift:
    centring = Centring(timeline, slopes=True)
    n, slope = values.shape[1], centring.patterns[1]
    every = np.arange(len(values))
    spare = len(values) - centring.leverage(every)
    if spare < 3 or not slope.any():
        return Drift(np.zeros(n, dtype=bool), np.zeros(n, dtype=bool))
    variance, correlations = _persistence(centring, centring.residuals(values), spare)
    # What chance alone gives the slope of each series and item.
    chance = np.maximum(2 * centring.overlap(slope) @ correlations, 0.1) * variance
    slopes = centring.sums(slope[:, None] * values)
    reach = np.sqrt(centring.sums(centring.time**2))
    reach /= np.linalg.norm(reach)
    together = reach @ slopes
    # Persistent series tell their own variance poorly, which widens the tails.
    freedom = np.maximum(2, spare / (2 * np.sum(correlations**2, axis=0) - 1) / 2)
    shared = special.fdtrc(1, freedom, together**2 / (reach**2 @ chance))
    apart = (slopes - np.outer(reach, together))[reach > 0] ** 2
    expected = (chance * (1 - reach[:, None] ** 2))[reach > 0]
    personal = np.ones(n)
    if len(apart) > 1:
        # People differ in how much they vary, so their slopes count as fewer than they are.
        personal = special.fdtrc(len(apart) / 2, freedom, apart.sum(axis=0) / expected.sum(axis=0))
    return Drift(shared < FALSE_ALARMS / n, personal < FALSE_ALARMS / n)


def _persistence(centring: Centring, residuals: Floats, spare: float) -> tuple[Floats, Floats]:
    """Each item's variance, and its autocorrelation at each lag."""
    autocovariances = np.einsum("hii->hi", centring.autocovariances(residuals)).clip(1e-300)
    correlations = np.zeros((LAGS + 1, residuals.shape[1]))
    correlations[: len(autocovariances)] = autocovariances / autocovariances[0]
    if len(autocovariances) == 1 and len(pairs := centring.timeline.pairs):
        raw = np.mean(residuals[pairs] * residuals[pairs - 1], axis=0) / autocovariances[0]
        correlations[1] = raw + (1 + raw) * (len(residuals) / spare - 1)
    own = correlations[1].clip(0, 0.97) ** np.arange(LAGS + 1)[:, None]
    return autocovariances[0], np.maximum(correlations, own)
