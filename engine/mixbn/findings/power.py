"""The chance that a link is found, from simulated studies of one family each.

Two standardised items persist from prompt to prompt, and x feeds y at the same time or at the next
prompt. A study's scatter matrix is drawn directly, so the cost does not grow with the data.
"""

from typing import NamedTuple

import numpy as np

from mixbn.analysis.evidence import STRONG_BAYES_FACTOR
from mixbn.compiling import Floats
from mixbn.model.bge import BgePrior

WEIGHTS = np.r_[np.arange(1, 20) / 200, np.arange(10, 30) / 100, np.arange(15, 48) / 50]
_STUDIES = 600
_LEAST_NOISE = 0.05


class Design(NamedTuple):
    size: float
    """Observations, after gaps and centring."""
    persistence: float
    """Each item's self-loop, or 0 in a network without any."""
    chance: float
    """The link's prior probability."""
    prior: BgePrior
    least: float = 0.5
    """The probability that a present link must exceed."""


def power(design: Design) -> Floats:
    """For each of WEIGHTS, the share of studies that call the link present. NaN if impossible."""
    own = design.persistence
    overlap = own * WEIGHTS / (1 - own**2)
    noise = 1 - own**2 - WEIGHTS**2 - 2 * own * WEIGHTS * overlap
    possible = noise >= _LEAST_NOISE
    # Rows: y's own past, x and y, each as a sum of three independent parts.
    root = np.zeros((np.count_nonzero(possible), 1, 3, 3))
    weight, overlap = WEIGHTS[possible, None], overlap[possible, None]
    root[..., 0, 0], root[..., 1, 0], root[..., 1, 1] = 1, overlap, np.sqrt(1 - overlap**2)
    root[..., 2, :] = own * root[..., 0, :] + weight[..., None] * root[..., 1, :]
    root[..., 2, 2] = np.sqrt(noise[possible, None])
    factor = root @ _wishart_factors(design.size)
    odds = design.least / (1 - design.least) * (1 - design.chance) / design.chance
    needed = max(STRONG_BAYES_FACTOR, odds)
    shares = np.full(len(WEIGHTS), np.nan)
    scatter = factor @ factor.swapaxes(-1, -2)
    shares[possible] = (_log_bayes_factors(scatter, design) >= np.log(needed)).mean(axis=1)
    return shares


def _wishart_factors(count: float) -> Floats:
    """Bartlett's factors of the scatter of three independent items. Every size shares its luck."""
    rng = np.random.default_rng(0)
    factors = np.tril(rng.standard_normal((_STUDIES, 3, 3)), -1)
    freedom = np.maximum(count - 1 - np.arange(3), 0.1)
    factors[:, range(3), range(3)] = np.sqrt(rng.chisquare(freedom, (_STUDIES, 3)))
    return factors


def _log_bayes_factors(scatter: Floats, design: Design) -> Floats:
    """The BGe score of y with x as a parent, less that without."""
    prior, count, others = design.prior, design.size, int(design.persistence != 0)
    gram = (scatter + prior.scale * np.eye(3)) / (prior.freedom + count)
    if others:
        gram = gram - gram[..., :, :1] * gram[..., :1, :] / gram[..., :1, :1]
    source, before = gram[..., 1, 1], gram[..., 2, 2]
    after = before - gram[..., 1, 2] ** 2 / source
    freedom = prior.freedom + count + others + 1
    fit = freedom * np.log(before) - (freedom + 1) * np.log(after) - np.log(source)
    return np.asarray(
        prior.size_score(others + 1, count) - prior.size_score(others, count) + fit / 2
    )
