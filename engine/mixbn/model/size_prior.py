"""The truncated Poisson prior on the number of parents."""

import functools
import math

import numpy as np
from scipy import special

from mixbn.arrays import Floats

_NEGLIGIBLE = 40.0
"""In nats: where the integral over Λ is cut off."""


def log_set_priors(candidates: int, fan_in: int | None, shape: float, rate: float) -> Floats:
    """[size]: the log prior of one parent set, for sizes from 0 to the fan-in or the candidates.

    Sets of one size are equally likely, and all the sets together sum to 1.
    """
    most = candidates if fan_in is None else min(fan_in, candidates)
    return _log_size_chances(most, shape, rate) - log_choose(candidates, most)


def usual_log_odds(set_priors: Floats, candidates: int) -> float:
    """The log odds that `log_set_priors` alone give an edge, which a belief has to make up for."""
    sizes = np.arange(len(set_priors))
    expected = np.exp(set_priors + log_choose(candidates, len(sizes) - 1)) @ sizes
    return float(special.logit(expected / max(candidates, 1)))


def log_choose(count: int, most: int) -> Floats:
    """[size]: the log number of subsets, for sizes from 0 to `most`."""
    sizes = np.arange(most + 1)
    return np.asarray(-special.betaln(sizes + 1, count - sizes + 1) - math.log(count + 1))


@functools.lru_cache(maxsize=64)
def _log_size_chances(most: int, shape: float, rate: float) -> Floats:
    """P(s) ∝ Λ^s / s! on 0 to `most`, normalised for each Λ and averaged over its gamma prior."""
    # With Λ = softplus(x)², the peaks of all sizes are about equally wide, so one step suits all.
    furthest = math.sqrt(2 * (most + shape + _NEGLIGIBLE) / rate)
    step = 0.2 / math.sqrt(1 + max(rate, shape))
    grid = np.arange(-_NEGLIGIBLE / (2 * min(shape, 1)) - math.log1p(rate), furthest, step)
    root = np.logaddexp(0, grid)
    log_weights = (2 * shape - 1) * np.log(root) - rate * root**2 + special.log_expit(grid)
    sizes = np.arange(most + 1)[:, None]
    given = special.log_softmax(2 * sizes * np.log(root) - special.gammaln(sizes + 1), axis=0)
    return np.asarray(special.logsumexp(given + special.log_softmax(log_weights), axis=1))
