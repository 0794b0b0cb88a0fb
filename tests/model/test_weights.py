import numpy as np
import pytest
from scipy import stats

import mixbn
from mixbn.model.weights import _Coefficients, _quantile, edge_weights
from tests import naive
from tests.helpers import TEXTBOOK, diary_of, small_series


def test_weights_are_the_mixture_of_each_graph_s_posterior():
    table = small_series(3, rows=25)
    values = naive.design(table, lagged=True)
    families = [[0], [0, 1], [0, 1], [0, 1, 5], [1]]
    graphs = np.zeros((len(families), 3, 6), bool)
    mean = values.mean(axis=0)
    gram = 0.5 * np.eye(6) + 23 * np.cov(values.T) + 24 / 25 * np.outer(mean, mean)
    draws = []
    for graph, parents in zip(graphs, families, strict=True):
        graph[2, parents] = True
        if 0 in parents:
            # The precision of a family is Wishart, and holds its regression.
            scale = np.linalg.inv(gram[np.ix_([*parents, 2], [*parents, 2])])
            precision = stats.wishart(2 + 24 + len(parents) + 1, scale).rvs(50_000, len(draws))
            draws.append(-precision[:, 0, -1] / precision[:, -1, -1])
    statistics = mixbn.start(diary_of(table), **TEXTBOOK).stop().problem.statistics
    weights = edge_weights(statistics, graphs)
    expected = [np.mean(draws), *np.quantile(draws, [0.025, 0.975])]
    np.testing.assert_allclose(weights[:, 2, 0], expected, atol=0.005)
    assert np.isnan(weights[0, 0, 1])


@pytest.mark.parametrize("level", [0.025, 0.975])
def test_quantiles_of_mixtures_with_far_apart_peaks(level):
    rng, member = np.random.default_rng(0), np.repeat(np.arange(300), 3)
    location, scale = rng.normal(size=900), 10 ** rng.uniform(-3, 0, 900)
    freedom, share = rng.choice([4.0, 30, 3000], 900), rng.dirichlet([0.3] * 3, 300).ravel()
    found = _quantile(_Coefficients(member, share, location, scale, freedom), member, share, level)
    below, above = (
        np.bincount(member, share * stats.t.cdf(found[member] + gap, freedom, location, scale))
        for gap in (-1e-4, 1e-4)
    )
    assert np.all((below <= level) & (level <= above))
