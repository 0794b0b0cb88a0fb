"""Covariates, regulators and the Poisson prior against enumeration."""

import math

import numpy as np
import pytest
from scipy import integrate, stats

import mixbn
from mixbn.model.evidence import prior_links
from tests import naive
from tests.helpers import TEXTBOOK, assert_matches, by_edge, diary_of, small_series

FIXED = {**TEXTBOOK, "tolerance": 0.012, "seed": 1}
SAMPLERS = pytest.mark.parametrize("sampler", ["auto", "structure", "exact"])


@pytest.mark.slow
@SAMPLERS
@pytest.mark.parametrize("mode", mixbn.MODES)
def test_a_covariate_predicts_at_its_own_time_and_is_never_predicted(mode, sampler):
    table = small_series(4)[["x0", "x2", "x3", "x1"]]
    data = mixbn.read(table, items=["x0", "x2", "x3"], covariates=["x1"])
    result = mixbn.fit(data, mode=mode, prior="uniform", sampler=sampler, **FIXED)
    chances = naive.prior_chances(4, mode, prior="uniform")
    chances[3], chances[7:], chances[:, 3] = 0.5, 0, 0
    assert_matches(result, *naive.posterior(naive.design(table, mode != "static"), chances))


@SAMPLERS
def test_only_regulators_are_lagged_parents(sampler):
    table = small_series(3)
    data = mixbn.read(table, items=list(table), regulators=["x2"])
    result = mixbn.fit(data, prior="uniform", sampler=sampler, **FIXED)
    chances = naive.prior_chances(3, prior="uniform")
    chances[3:5] = 0
    assert_matches(result, *naive.posterior(naive.design(table, lagged=True), chances))


@pytest.mark.slow
@SAMPLERS
@pytest.mark.parametrize(("mode", "fan_in"), [("static", None), ("mixed", 2), ("mixed", None)])
def test_the_poisson_prior(mode, fan_in, sampler):
    table, candidates = small_series(3), 2 if mode == "static" else 5
    sizes = np.arange((fan_in or candidates) + 1)

    def given(rate):
        chances = stats.poisson.pmf(sizes, rate)
        return chances / chances.sum() * stats.expon.pdf(rate, scale=2)

    by_size = integrate.quad_vec(given, 0, 100)[0] / [math.comb(candidates, s) for s in sizes]

    def score(values, child, parents):
        return naive.bge(values, child, parents) + np.log(by_size[min(len(parents), sizes[-1])])

    def posterior(score):
        chances = naive.prior_chances(3, mode, prior="uniform")
        return naive.posterior(naive.design(table, mode != "static"), chances, fan_in, score=score)

    options = {"mode": mode, "prior": "poisson", "fan_in": fan_in, "sampler": sampler}
    result = mixbn.fit(diary_of(table), **options, **FIXED)
    assert_matches(result, *posterior(score))

    _, before = posterior(lambda _, __, parents: np.log(by_size[min(len(parents), sizes[-1])]))
    before[:3] += before[:3].T
    found = prior_links(result.problem.prior)[result.problem.cells]
    np.testing.assert_allclose(found, by_edge(result, before), atol=0.01)
