import numpy as np
import pandas as pd
import pytest
from scipy import optimize, sparse, stats

import mixbn
from mixbn.preprocess import incomplete
from mixbn.preprocess.baseline.regression import LeastSquares
from tests.findings.hard_diaries import ITEMS, diary

CHAIN = 0.7 ** np.abs(np.subtract.outer(range(4), range(4)))


def test_the_covariance_is_the_likeliest_for_the_answers_given():
    rng = np.random.default_rng(0)
    rows = rng.multivariate_normal(np.zeros(4), CHAIN, 900)
    rows[rows[:, 0] > 0.3, 1] = np.nan  # Missing at random, but not completely.
    rows[rng.random(900) < 0.3, 3] = np.nan
    rows[600:, 2:] = np.nan
    patterns = pd.DataFrame(np.isnan(rows)).groupby([*range(4)]).indices

    def covariance(entries):
        root = np.zeros((4, 4))
        root[np.tril_indices(4)] = entries
        return root @ root.T

    def deviance(entries):
        kept = ((at, np.flatnonzero(~np.array(gaps))) for gaps, at in patterns.items())
        return -sum(
            stats.multivariate_normal(cov=covariance(entries)[np.ix_(own, own)])
            .logpdf(rows[np.ix_(at, own)])
            .sum()
            for at, own in kept
        )

    best = optimize.minimize(deviance, np.linalg.cholesky(CHAIN)[np.tril_indices(4)])
    found = incomplete.covariance(rows[:600], rows[600:, :2], (np.ones(600), np.ones(300)))
    np.testing.assert_allclose(found, covariance(best.x), atol=0.004)


def test_a_random_subset_of_items_fits_and_invents_no_dynamics():
    rng = np.random.default_rng(0)
    values = rng.multivariate_normal(np.zeros(4), CHAIN, 3000)
    values[np.arange(3000), rng.integers(4, size=3000)] = np.nan
    moment = np.arange(3000)
    table = pd.DataFrame(values, columns=[*"abcd"])
    data = mixbn.read(table.assign(id=moment // 100, day=moment // 5 % 20, beep=moment % 5))
    result = mixbn.fit(data, seed=0)
    links = mixbn.links(result).query("evidence == 'present'")
    assert result.observations.count == 0
    assert result.observations.other_rows > 2990
    assert sorted("".join(sorted(ends)) for ends in links[["from", "to"]].to_numpy()) == [
        "ab",
        "bc",
        "cd",
    ]
    assert set(links["kind"]) == {"same time"}
    assert len(mixbn.edge_data(result, "a", "b", 0)) == pytest.approx(1200, rel=0.1)


def test_a_link_of_an_item_that_is_seldom_asked_is_never_absent():
    data = mixbn.read(diary("a branched item", people=80, days=14), items=ITEMS)
    edges = mixbn.fit(data, seed=0).edges.query("lag == 0")
    branched = edges["from"].isin(["g", "h"]) | edges["to"].isin(["g", "h"])
    assert set(edges.loc[branched, "evidence"]) == {"undecided"}
    assert np.mean(edges.loc[~branched, "evidence"] == "absent") > 0.3


def test_each_column_is_regressed_on_the_rows_that_it_has():
    rng = np.random.default_rng(0)
    design, values = rng.normal(size=(60, 5)), rng.normal(size=(60, 3))
    values[rng.random(values.shape) < [0, 0.3, 0.7]] = np.nan
    found = LeastSquares(sparse.csr_array(design)).coefficients(values)
    for column, own in zip(values.T, found.T, strict=True):
        has = ~np.isnan(column)
        np.testing.assert_allclose(own, np.linalg.lstsq(design[has], column[has])[0], atol=1e-4)
