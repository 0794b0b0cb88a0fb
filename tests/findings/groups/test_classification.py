import numpy as np
import pandas as pd
import pytest
from scipy.special import logsumexp

import mixbn
from mixbn.findings.groups import folds
from mixbn.run.executors import Cluster
from tests import naive
from tests.findings.cohorts import at_random, diary, people, stacked, two_groups
from tests.helpers import TEXTBOOK

ITEMS = ["x0", "x1", "x2"]


def log_evidence(values, mode):
    """Of all graphs together, up to the prior's constant."""
    chances, lags = naive.prior_chances(3, mode), range(3, values.shape[1])

    def node(child, dag):
        fixed = tuple(parent for parent, other in dag if other == child)
        terms = [
            naive.bge(values, child, fixed + chosen)
            + sum(np.log(chances[p, child] / (1 - chances[p, child])) for p in fixed + chosen)
            for chosen in naive.subsets(lags)
        ]
        return logsumexp(terms)

    graphs = [()] if mode == "dynamic" else naive.dags(3)
    return logsumexp([sum(node(child, dag) for child in range(3)) for dag in graphs])


def enumerated(group, person, mode):
    """The log density of the person's raw answers, with all series centred together."""
    mean, spread = group[ITEMS].mean(), group[ITEMS].std()

    def design(table):
        series = [((own[ITEMS] - mean) / spread).to_numpy() for _, own in table.groupby("id")]
        return np.vstack([x if mode == "static" else np.hstack([x[1:], x[:-1]]) for x in series])

    known, new = design(group), design(person)
    ratio = log_evidence(np.vstack([known, new]), mode) - log_evidence(known, mode)
    return ratio - len(new) * np.log(spread).sum()


@pytest.mark.parametrize("mode", mixbn.MODES)
def test_predictive_probabilities_match_enumeration(mode):
    table = two_groups(1, (4, 4), shift=0.5, items=3, rows=12)
    table.loc[table["group"] == "b", "x2"] *= 3
    options = {**TEXTBOOK, "centre": "together", "seed": 1, "mode": mode}
    person, rest = table[table["id"] == "p000"], table[~table["id"].isin(["p000", "p004"])]
    exact = [enumerated(group, person, mode) for _, group in rest.groupby("group")]
    new = mixbn.classify_new(diary(rest), person.drop(columns="group"), **options)
    np.testing.assert_allclose(new.log_predictive.iloc[0], exact, atol=0.05)
    left_out = mixbn.classify(diary(table), **options)
    np.testing.assert_allclose(left_out.log_predictive.iloc[0], exact, atol=0.15)


@pytest.fixture(scope="module")
def distinct():
    return two_groups(0, (5, 5), shift=-0.9, spread=0.05, items=3)


@pytest.mark.slow
def test_groups_that_differ_are_told_apart_whatever_the_threads(distinct):
    shares = []
    found = mixbn.classify(diary(distinct), seed=1, progress=shares.append)
    assert list(found.table) == ["id", "mode", "group", "predicted", "log_p_a", "log_p_b"]
    assert found.confusion("mixed").to_numpy().tolist() == [[5, 0], [0, 5]]
    total = found.error_rates.query("mode == 'static' and group == ''").iloc[0]
    assert (total["errors"], total["high"]) == (0, pytest.approx(1 - 0.025**0.1))
    np.testing.assert_allclose(found.probabilities.sum(axis=1), 1)
    assert found.converged
    assert (shares == sorted(shares), shares[-1]) == (True, 1)
    again = mixbn.classify(diary(distinct), seed=1, threads=1)
    pd.testing.assert_frame_equal(again.table, found.table)


def test_a_cluster_gives_the_same_answer(distinct):
    distributed = pytest.importorskip("distributed")
    data, options = diary(distinct), {"modes": ["mixed"], "seed": 1}
    local = {"n_workers": 1, "processes": False, "dashboard_address": None, "host": "127.0.0.1"}
    with distributed.LocalCluster(protocol="tcp", **local) as cluster:
        Cluster(cluster.scheduler_address).check()
        there = mixbn.classify(data, scheduler=cluster.scheduler_address, **options)
    pd.testing.assert_frame_equal(there.table, mixbn.classify(data, **options).table)


def test_those_left_out_reach_no_fit(distinct):
    changed = distinct.copy()
    changed.loc[changed["id"] == "p005", "x1"] *= 40
    options = {"modes": ["dynamic"], "transform": "rank-normal", "seed": 1}
    one, other = (mixbn.classify(diary(t), **options).log_predictive for t in (distinct, changed))
    np.testing.assert_allclose(one.iloc[0], other.iloc[0], atol=0.15)
    assert abs(one.iloc[1] - other.iloc[1]).max() > 2


@pytest.mark.slow
def test_labels_that_mean_nothing_are_guessed_at_chance():
    tables = (at_random(people(seed, 6, 8, spread=0.02), "id", 2, seed) for seed in range(20))
    found = [mixbn.classify(diary(own), mode="static", trend="none", seed=0) for own in tables]
    right = pd.concat([own.table for own in found]).eval("group == predicted")
    assert right.mean() == pytest.approx(0.5, abs=0.14)


def test_awkward_people_groups_and_items(distinct):
    alone = people(5, 1, items=3, first=20)
    twice = people(6, 1, items=3).eval("day = day + 60")
    unpaired = people(7, 1, items=3, first=30).iloc[::2]
    table = pd.concat([distinct, stacked(c=alone, b=twice, a=unpaired)], ignore_index=True)
    noise = np.random.default_rng(0).normal(size=(2, len(table)))
    table = table.assign(x3=noise[0] * (table["group"] != "a"), dose=noise[1])
    options = {"modes": ["static", "mixed"], "knowledge": [("x0", "x0", 1, "required")], "seed": 0}
    found = mixbn.classify(diary(table, covariates=["dose"]), **options)
    predicted = found.table.set_index(["mode", "id", "group"])["predicted"]
    assert predicted[predicted == ""].index.tolist() == [
        ("static", "p020", "c"),
        ("mixed", "p020", "c"),
        ("mixed", "p030", "a"),
    ]
    assert predicted["mixed"]["p000"].index.tolist() == ["a", "b"]
    assert predicted["mixed", "p006", "b"] == "b"
    assert np.isfinite(found.log_predictive[predicted.to_numpy() != ""]).all(axis=None)
    for fact in ("constant in some: 'x3'", "'p020', 'p030'", "several groups"):
        assert fact in " ".join(found.notes)


def test_every_fold_takes_as_many_from_each_group(monkeypatch):
    groups = mixbn.prepare_groups(diary(two_groups(0, (3, 7))), lagged=True).groups
    made = folds.make_folds(groups)
    assert sorted(who for fold in made for who in fold.tested) == [f"p{n:03}" for n in range(10)]
    assert {(len(fold.absent), sum(who < "p003" for who in fold.absent)) for fold in made} == {
        (2, 1)
    }
    monkeypatch.setattr(folds, "MOST_FOLDS", 3)
    assert [len(fold.absent) for fold in folds.make_folds(groups)] == [4, 4, 4]


def test_newcomers_may_name_their_columns_otherwise(distinct):
    new = stacked(a=people(8, 1, 3, spread=0), b=people(9, 1, 3, spread=0, shift=-0.9, first=50))
    new = new.drop(columns="group").rename(columns={"id": "patient"})
    found = mixbn.classify_new(diary(distinct, id="id"), new, modes=["mixed"], seed=0)
    assert found.table[["id", "predicted"]].to_numpy().tolist() == [["p000", "a"], ["p050", "b"]]
    assert "also has 'p000'" in " ".join(found.notes)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda t: mixbn.classify(diary(t, group=None)), "no groups"),
        (lambda t: mixbn.classify(t), "Read the cohort"),
        (lambda t: mixbn.classify(diary(t, group="id")), "Nobody can be left out"),
        (lambda t: mixbn.classify(diary(t), modes=[]), "at least one"),
        (lambda t: mixbn.classify(diary(t), modes=["both"]), "must be one of"),
        (lambda t: mixbn.classify(diary(t), score="nig"), "bge score"),
        (lambda t: mixbn.classify_new(diary(t), t.drop(columns="x1")), "x1"),
        (lambda t: mixbn.classify_new(diary(t), t.head(1)), "too few complete rows"),
    ],
)
def test_bad_input(distinct, call, message):
    with pytest.raises(mixbn.InputError, match=message):
        call(distinct)
