"""A slow and obvious twin of the draws that findings summarise."""

import numpy as np
from scipy import stats

from tests.helpers import prior_of


def naive_draws(result, repeats=4):
    """[draw, child, parent], one family at a time from the textbook's Student's t."""
    rng, seen, prior = np.random.default_rng(7), result.observations, prior_of(result)
    rows, mean, weight = seen.effective_count, seen.mean, prior["mean_weight"]
    scale = prior["scale"] * np.eye(len(mean)) + seen.scatter
    scale += weight * rows / (weight + rows) * np.outer(mean, mean)
    graphs = np.repeat(result.graphs, repeats, axis=0)
    draws = np.zeros(graphs.shape)
    for child in range(graphs.shape[1]):
        for family in np.unique(graphs[:, child], axis=0):
            if family.any():
                which = np.flatnonzero((graphs[:, child] == family).all(axis=1))
                inverse = np.linalg.inv(scale[np.ix_(family, family)])
                centre = inverse @ scale[child, family]
                freedom = prior["freedom"] + rows + family.sum() + 1
                residual = scale[child, child] - scale[child, family] @ centre
                law = stats.multivariate_t(centre, inverse * residual / freedom, freedom, seed=rng)
                drawn = law.rvs(len(which)).reshape(len(which), -1)
                draws[which[:, None], child, family.nonzero()[0]] = drawn
    return draws


def assert_summarises(row, draws):
    expected = np.quantile(draws, [0.5, 0.025, 0.975])
    np.testing.assert_allclose([row.estimate, row.low, row.high], expected, atol=0.06)
