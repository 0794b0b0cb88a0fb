"""The columns of the edge table that go beyond the scores."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import mixbn
from mixbn.model.evidence import (
    FALSE_LINKS,
    FALSE_SHARE,
    GRADES,
    LEAST_PRESENT,
    evidence,
    grade,
    least_present,
    prior_links,
)
from mixbn.model.weights import _Coefficients, _quantile, edge_weights
from tests import naive
from tests.helpers import TEXTBOOK, diary_of, small_series


def target_of(table, **settings):
    return mixbn.start(diary_of(table), **TEXTBOOK, **settings).stop().problem.target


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
    weights = edge_weights(target_of(table), graphs)
    expected = [np.mean(draws), *np.quantile(draws, [0.025, 0.975])]
    np.testing.assert_allclose([part[2, 0] for part in weights], expected, atol=0.005)
    assert np.isnan(weights.mean[0, 1])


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


@pytest.mark.parametrize("settings", [{}, {"prior": "uniform"}, {"fan_in": 2}])
def test_prior_link_probabilities_match_enumeration(settings):
    chances = naive.prior_chances(4, prior=settings.get("prior", "sparse"))
    _, arrows = naive.posterior(None, chances, settings.get("fan_in"), score=lambda *_: 0.0)
    arrows[:4] += arrows[:4].T.copy()
    found = prior_links(target_of(small_series(4), **settings))
    np.testing.assert_allclose(found, arrows.T, atol=0.005)


@pytest.mark.parametrize(
    ("parent", "probability", "word"),
    [
        (11, LEAST_PRESENT, "present"),
        (11, LEAST_PRESENT - 0.01, "undecided"),
        (11, 0.10, "undecided"),
        (11, 0.08, "absent"),
        (12, LEAST_PRESENT, "present"),
        (12, LEAST_PRESENT - 0.01, "undecided"),
        (12, 0.012, "undecided"),
        (12, 0.010, "absent"),
    ],
)
def test_present_goes_by_probability_and_absent_by_a_bayes_factor_of_ten(parent, probability, word):
    """With 11 items, a self-loop has prior odds of 1, and another lagged edge 1 to 9."""
    links = np.zeros((11, 22))
    links[0, parent] = probability
    assert evidence(target_of(small_series(11)), links, 1.0)[0, parent] == word


def within_bounds(probabilities):
    return np.sum(1 - probabilities) <= max(FALSE_LINKS, FALSE_SHARE * len(probabilities))


def test_as_many_links_are_present_as_the_bound_on_false_ones_allows():
    rng, cut_short = np.random.default_rng(0), 0
    for _ in range(200):
        links = rng.beta(rng.uniform(0.5, 9), 1, rng.integers(80)).round(3) * (1 - 1e-7)
        shown = links >= least_present(links)
        assert within_bounds(links[shown])
        assert (links[shown] >= LEAST_PRESENT).all()
        if (runner_up := links[~shown].max(initial=0)) >= LEAST_PRESENT:
            cut_short += 1
            assert not within_bounds(links[links >= runner_up])
    assert 20 < cut_short < 180


def test_equally_probable_links_stand_or_fall_together():
    few = int(FALSE_LINKS / (1 - LEAST_PRESENT) - 1e-9)
    assert least_present(np.full(few, LEAST_PRESENT)) == LEAST_PRESENT
    assert LEAST_PRESENT < least_present(np.r_[1, np.full(few + 2, LEAST_PRESENT)]) <= 1


def test_a_same_time_link_counts_once_towards_the_bound():
    few, links = int(FALSE_LINKS / (1 - LEAST_PRESENT) - 1e-9), np.zeros((11, 22))
    links[0, 1 : few + 1] = links[1 : few + 1, 0] = LEAST_PRESENT
    target = target_of(small_series(11))
    np.testing.assert_array_equal(evidence(target, links, 1.0) == "present", links > 0)
    links[0, 12:14] = LEAST_PRESENT
    assert "present" not in evidence(target, links, 1.0)


def test_a_link_that_rests_on_few_of_the_rows_needs_more_to_be_absent():
    links, shares = np.array([[0.08], [0.001], [0.95]]), np.array([1, 0.5, 0])
    assert np.take(GRADES, grade(links, np.array(0.5), 0.9, shares)).tolist() == [
        ["absent", "undecided", "undecided"],
        ["absent", "absent", "undecided"],
        ["present"] * 3,
    ]


def test_noise_with_more_items_than_rows_has_no_present_links():
    for seed in range(5):
        noise = pd.DataFrame(np.random.default_rng(seed).normal(size=(12, 16))).add_prefix("x")
        assert "present" not in set(mixbn.fit(diary_of(noise), seed=1).edges["evidence"])


def test_the_table_lists_each_allowed_edge_the_right_way_round():
    table = small_series(3, rows=2000, strength=0.6)
    result = mixbn.fit(diary_of(table), self_loops=False, seed=1)
    assert list(result.edges) == [
        *("group", "from", "to", "lag", "score", "p_link", "p_dag", "mc_error", "evidence"),
        *("weight", "weight_low", "weight_high"),
    ]
    assert len(result.edges) == 12
    edge = result.edges.set_index(["from", "to", "lag"]).loc["x2", "x1", 1]
    assert (edge["evidence"], edge["score"]) == ("present", 1)
    assert edge["weight_low"] < -0.6 * table["x2"].std() / table["x1"].std() < edge["weight_high"]
    assert result.matrix("weight", lag=1).loc["x2", "x1"] == edge["weight"]
    links = result.matrix("p_link").fillna(0)
    np.testing.assert_allclose(links, links.T)
