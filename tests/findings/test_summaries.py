import numpy as np
import pytest

import mixbn
from mixbn.findings.draws import joint_draws, summarised
from tests.findings import studies
from tests.findings.naive_draws import assert_summarises, naive_draws
from tests.findings.var_cohorts import partial_correlations
from tests.helpers import TEXTBOOK, diary_of


def test_strengths_match_a_naive_sum(sampled):
    draws = np.abs(naive_draws(sampled))
    table = mixbn.strengths(sampled)
    assert len(table) == 6
    for row in table.itertuples():
        item = sampled.items.index(row.item)
        terms = {
            "in": lambda other, item=item: draws[:, item, 3 + other],
            "out": lambda other, item=item: draws[:, other, 3 + item],
        }
        assert_summarises(row, sum(terms[row.measure](o) for o in range(3) if o != item))


def test_same_time_strength_sums_the_partial_correlations():
    values = np.random.default_rng(0).normal(size=(3000, 3)) @ [[1, 1, 0], [0, 1, -1], [0, 0, 1]]
    result = mixbn.fit(diary_of(studies.named(values)), mode="static", seed=1, **TEXTBOOK)
    expected = abs(partial_correlations(np.cov(values.T))).sum(axis=0)
    np.testing.assert_allclose(mixbn.strengths(result)["estimate"], expected, atol=0.01)


def test_intervals_keep_their_level_where_few_draws_fit_in_memory(small, monkeypatch):
    monkeypatch.setattr("mixbn.findings.draws._MOST_COEFFICIENTS", 100)
    count = len(joint_draws(small).coefficients)
    bands = summarised(np.random.default_rng(0).random((count, 2000)))
    assert np.mean(bands["high"] - bands["low"]) == pytest.approx(0.95, abs=0.005)
