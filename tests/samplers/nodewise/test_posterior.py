"""The exact method against brute force, and the chains against both."""

import numpy as np
import pytest

import mixbn
from mixbn.model.evidence import least_present
from mixbn.samplers.nodewise import enumeration
from tests.helpers import TEXTBOOK, diary_of
from tests.samplers.nodewise import brute, cases
from tests.samplers.nodewise.cases import genes

KNOWN = [("g0", "g1", 1, 1.0), ("g3", "g1", 1, 1.0), ("g2", "g2", 1, 0.0), ("g4", "g0", 1, 1.0)]
CASES = {
    "paper": {"score": "nig", "prior": "poisson", "fan_in": 3},
    "defaults": {},
    "nig, no loops": {"score": "nig", "prior": "uniform", "self_loops": False},
    "bge, poisson": {"prior": "poisson", "self_loops": False},
    "one parent": {"score": "nig", "fan_in": 1},
    "known": {"fan_in": 2, "knowledge": [*KNOWN, ("g1", "g3", 1, 0.9)]},
    "known, paper": {"score": "nig", "prior": "poisson", "fan_in": 3, "knowledge": KNOWN},
}


def fit(table, reading=None, **settings):
    return cases.fit(table, reading, **TEXTBOOK | settings)


def beside(result, expected):
    edges = result.edges.set_index(["from", "to"])
    assert set(edges.index) == set(expected.index)
    return edges, expected.loc[edges.index]


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
def test_both_methods_give_the_enumerated_posterior(case):
    table = genes(5, seed=1)
    edges, expected = beside(fit(table, **CASES[case]), brute.posterior(table, **CASES[case]))
    np.testing.assert_allclose(edges["score"], expected["score"], atol=1e-7)
    np.testing.assert_allclose(edges["weight"], expected["weight"], atol=1e-5)
    assert (edges["mc_error"] == 0).all()
    possible = expected["score"] > 0
    ends = zip(expected["below"], edges["weight_low"], edges["weight_high"], possible, strict=True)
    held = [below(high) - below(low) for below, low, high, wanted in ends if wanted]
    np.testing.assert_allclose(held, 0.95, atol=0.012)

    sampled = fit(table, **CASES[case], sampler="structure", tolerance=0.008)
    assert not sampled.exact
    drawn = beside(sampled, expected)[0]
    np.testing.assert_array_less(abs(drawn["score"] - edges["score"]), 5 * drawn["mc_error"] + 1e-4)
    likely = edges["score"] > 0.1
    for column in ("weight", "weight_low"):
        np.testing.assert_allclose(drawn[column][likely], edges[column][likely], atol=0.02)


def test_with_the_adjustments_it_is_near_the_posterior_of_the_whole_network():
    """It has one effective size, no use for an unpaired row, and no correction for centring."""
    table = genes(5, rows=150, seed=2, strength=0.4)
    whole = mixbn.fit(diary_of(table), mode="dynamic", sampler="exact", trend="none", seed=0)
    np.testing.assert_allclose(cases.fit(table).matrix(lag=1), whole.matrix(lag=1), atol=0.1)


@pytest.mark.parametrize("case", ["paper", "defaults", "known", "known, paper"])
def test_evidence_weighs_the_posterior_against_the_true_prior(case):
    table = genes(5, rows=150, seed=2, strength=0.4)
    result = fit(table, **CASES[case])
    edges, expected = beside(result, brute.posterior(table, **CASES[case]))
    priors = result.problem.priors
    found = priors.arrows(np.arange(5)).T[-np.inf < priors.log_odds.T]
    np.testing.assert_allclose(found, expected["prior"], atol=1e-7)
    free = expected[expected["prior"].between(1e-9, 1 - 1e-9)]
    score, prior = free["score"].clip(upper=1 - 1e-12), free["prior"]
    factor = score / (1 - score) * (1 - prior) / prior
    words = edges.loc[free.index, "evidence"]
    assert list(words == "present") == list(score >= least_present(expected["score"].to_numpy()))
    assert list(words == "absent") == list((factor <= 0.1) & (score < 0.5))
    assert "present" in set(words)


@pytest.mark.parametrize("score", ["nig", "bge"])
@pytest.mark.parametrize("rows", [5, 25])
def test_collinear_regulators_and_more_parents_than_rows(score, rows):
    table = genes(4, rows).assign(twin=lambda t: 2 * t["g0"], both=lambda t: t["g1"] - t["g2"])
    settings = {"score": score, "prior": "uniform"}
    edges, expected = beside(fit(table, **settings), brute.posterior(table, **settings))
    np.testing.assert_allclose(edges["score"], expected["score"], atol=1e-6)
    assert np.isfinite(edges[["weight_low", "weight_high"]]).all(axis=None)
    drawn = fit(table, **settings, sampler="structure", tolerance=0.02).edges
    np.testing.assert_allclose(drawn["score"], edges["score"], atol=0.02)


@pytest.mark.parametrize("score", ["nig", "bge"])
def test_scores_that_span_thousands_of_nats(score):
    table = genes(5, rows=3000, seed=3)
    table["g4"] = (table["g2"] - table["g3"]).shift(fill_value=0) + table["g4"] / 10
    settings = {"score": score, "fan_in": 3}
    edges, expected = beside(fit(table, **settings), brute.posterior(table, **settings))
    np.testing.assert_allclose(edges["score"], expected["score"], atol=1e-6)
    drawn = fit(table, **settings, sampler="structure").edges
    np.testing.assert_allclose(drawn["score"], edges["score"], atol=0.05)


def test_regulators_and_covariates():
    table = genes(6, regulators=3).assign(age=np.arange(20.0) ** 1.5, light=np.sin(np.arange(20)))
    reading = {"regulators": ["g0", "g1", "g2"], "covariates": ["age", "light:g4"]}
    roles = {"regulators": reading["regulators"], "covariates": {"age": None, "light": "g4"}}
    for case in ("paper", "defaults"):
        result = fit(table, reading, **CASES[case])
        edges, expected = beside(result, brute.posterior(table, **CASES[case], **roles))
        np.testing.assert_allclose(edges["score"], expected["score"], atol=1e-7)
    assert set(result.edges.query("lag == 0")["from"]) == {"age", "light"}
    assert result.matrix().shape == (3, 6)
    assert list(result.matrix(lag=0).loc["light"].dropna().index) == ["g4"]


def test_weights_from_a_sample_of_the_light_sets_are_those_of_all(monkeypatch):
    table = genes(50, shared=1.0)
    sampled = fit(table, **CASES["paper"]).edges
    monkeypatch.setattr(enumeration, "WEIGHED_SETS", 10**9)
    whole = fit(table, **CASES["paper"]).edges
    assert (sampled["score"] == whole["score"]).all()
    gaps = abs(sampled["weight"] - whole["weight"])[whole["score"] > 0.05]
    assert 0 < gaps.max() < 0.01


def test_chains_find_two_parents_that_predict_only_together():
    table = genes(60, rows=40, strength=0)
    rng = np.random.default_rng(1)
    hidden = rng.normal(size=40)
    table["g1"] = table["g0"] + hidden / 20
    table["g2"] = np.roll(hidden, 1) + rng.normal(size=40) / 3
    settings = {"score": "nig", "prior": "poisson", "fan_in": 2}
    exact, sampled = (fit(table, **settings, sampler=name) for name in ("exact", "structure"))
    assert exact.matrix().loc["g0", "g2"] > 0.99
    np.testing.assert_allclose(sampled.edges["score"], exact.edges["score"], atol=0.05)


@pytest.mark.slow
def test_converged_means_within_the_tolerance_in_19_runs_of_20():
    misses = 0
    for seed in range(24):
        table = genes(12, rows=(12, 20, 80)[seed % 3], seed=seed, shared=3.0 * (seed % 2))
        settings = CASES["paper" if seed % 4 < 2 else "defaults"] | {"seed": seed}
        sampled = fit(table, **settings, sampler="structure")
        assert sampled.converged
        misses += abs(sampled.edges["score"] - fit(table, **settings).edges["score"]).max() > 0.05
    assert misses <= 1
