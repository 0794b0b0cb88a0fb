import numpy as np
import pandas as pd
import pytest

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
from tests import naive
from tests.helpers import TEXTBOOK, diary_of, small_series


def prior_of(table, **settings):
    return mixbn.start(diary_of(table), **TEXTBOOK, **settings).stop().problem.prior


@pytest.mark.parametrize("settings", [{}, {"prior": "uniform"}, {"fan_in": 2}])
def test_prior_link_probabilities_match_enumeration(settings):
    chances = naive.prior_chances(4, prior=settings.get("prior", "sparse"))
    _, arrows = naive.posterior(None, chances, settings.get("fan_in"), score=lambda *_: 0.0)
    arrows[:4] += arrows[:4].T.copy()
    found = prior_links(prior_of(small_series(4), **settings))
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
    assert evidence(prior_of(small_series(11)), links, 1.0)[0, parent] == word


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
    prior = prior_of(small_series(11))
    np.testing.assert_array_equal(evidence(prior, links, 1.0) == "present", links > 0)
    links[0, 12:14] = LEAST_PRESENT
    assert "present" not in evidence(prior, links, 1.0)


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
