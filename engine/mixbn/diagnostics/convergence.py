"""The verdict: is every edge score within the tolerance of its true value?"""

import math
from dataclasses import dataclass

from mixbn._numba.decorators import kernel
from mixbn.arrays import Floats

MOST_R_HAT = 1.05
STUCK_GAP = 0.5
"""Chains this far apart on an edge are stuck, however many other chains agree."""
RISK = 0.01
"""The promise is 0.05. The rest is for errors that are underestimated, and for looking often."""
MOST_BATCHES = 32
"""Errors are estimated from the means of between half so many and so many batches of draws."""


@dataclass(frozen=True, eq=False)
class Verdict:
    converged: bool
    tolerance: float
    precision: float
    """Every score is this close to its true value, in at least 19 runs of 20."""
    needed_draws: float
    """An estimate of the counted draws that will bring the precision within the tolerance."""
    errors: Floats
    """[child, parent]: the Monte Carlo standard error of each score."""
    gap: float
    """The largest difference between two chains in any score."""
    modes_in_doubt: bool
    """The sampler knows of good networks that the chains do not travel to and from."""
    stuck: bool
    """The chains differ in a way that does not fade as they run."""
    r_hat: dict[str, float]
    """By trace. For coupled groups, the worst of any group."""
    ess: dict[str, float]


@kernel
def joint_precision(errors: Floats, risk: float) -> float:
    """The distance that any of these normal errors exceeds with at most this total probability."""
    low, high = 0.0, 1.0
    for _ in range(16):
        middle = (low + high) / 2
        exceeding = 0.0
        for error in errors:
            if middle < 7 * error:
                exceeding += math.erfc(middle / (error * math.sqrt(2)))
        low, high = (middle, high) if exceeding > risk else (low, middle)
    return high
