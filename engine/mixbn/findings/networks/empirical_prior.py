"""How common and how large lagged links are, learnt from all of them together (empirical Bayes).

The score expects large weights, so it counts a small one as none. In a cohort nearly all are small.
"""

import numpy as np
from scipy import special

from mixbn.arrays import Bools, Floats
from mixbn.model.building import bge_prior
from mixbn.model.evidence import normal_log_bayes_factor
from mixbn.problems.single import NetworkProblem

_PRIOR_LINKS = 8
"""The settings' share of links is worth so many links that were seen."""
_MOST_COMMON, _MOST_PARENTS = 0.5, 5
"""The share of links may rise to the first, or with many items to so many an item."""
_WIDTHS, _SHARES = 8, 8


def empirical_prior(problem: NetworkProblem, learnt: Bools) -> tuple[Floats, Floats]:
    """[child, parent]: the log odds to sample with, and each link's prior probability.

    The odds also hold the ratio of the two priors' densities at the link's estimate. That makes the
    score's wide prior on weights act as the learnt one: exactly so for uncorrelated predictors.
    """
    log_odds = problem.prior.log_odds.copy()
    if not learnt.any():
        return log_odds, special.expit(log_odds)
    weights, errors, wide = _full_regressions(problem, learnt)
    usual = np.median(log_odds[learnt])
    widest = np.median(wide)
    # Weights that spread by less than their standard error could not be told from none.
    widths = np.geomspace(min(np.median(errors), widest), widest, _WIDTHS)
    chance, most = special.expit(usual), min(_MOST_COMMON, _MOST_PARENTS / learnt.sum(axis=1).max())
    # Never rarer than the settings say: in a short diary, few links show even if many exist.
    shares = np.geomspace(chance, max(chance, most), _SHARES)[:, None, None]
    # Densities are over that of no link. The axes are [share, width, link].
    linked = np.log(shares) + normal_log_bayes_factor(weights, errors, widths[:, None])
    each = np.logaddexp(linked, np.log1p(-shares))
    belief = _PRIOR_LINKS * (chance * np.log(shares) + (1 - chance) * np.log1p(-shares))
    from_others = belief + each.sum(axis=2, keepdims=True) - each
    odds = special.logsumexp(from_others + linked, axis=(0, 1))
    odds -= special.logsumexp(from_others + np.log1p(-shares), axis=(0, 1))
    prior = log_odds.copy()
    prior[learnt] += special.logit(np.sum(special.softmax(from_others, (0, 1)) * shares, (0, 1)))
    prior[learnt] -= usual
    # In the BGe score, one more parent also changes the prior of the residual variance.
    half = (problem.settings.bge_freedom + 2) / 2
    scored = normal_log_bayes_factor(weights, errors, wide)
    scored -= np.log(np.sqrt(2) * wide * special.poch(half, 0.5))
    log_odds[learnt] += odds - scored - usual
    return log_odds, special.expit(prior)


def _full_regressions(problem: NetworkProblem, learnt: Bools) -> tuple[Floats, Floats, Floats]:
    """Of each learnt link, given every predictor: its estimate and standard error with the score's
    prior taken out again, and that prior's standard deviation."""
    statistics, seen = problem.statistics, problem.observations
    scale = bge_prior(problem.settings, seen.unexplained).scale / statistics.degrees_of_freedom
    predictors = np.flatnonzero(problem.prior.allowed.any(axis=0))
    inverse = np.linalg.inv(statistics.gram[np.ix_(predictors, predictors)])
    cross = statistics.gram[: len(learnt), predictors]
    means = cross @ inverse
    noise = statistics.gram.diagonal()[: len(learnt)] - np.sum(cross * means, axis=1)
    noise = np.broadcast_to(noise.clip(0)[:, None] / statistics.degrees_of_freedom, means.shape)
    from_data = (1 - scale * inverse.diagonal()).clip(1e-3)
    weights, errors = means / from_data, np.sqrt(noise * inverse.diagonal() / from_data)
    chosen = learnt[:, predictors]
    return weights[chosen], errors[chosen], np.sqrt(noise / scale)[chosen]
