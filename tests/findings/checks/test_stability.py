import numpy as np
import pytest

import mixbn
from tests.findings import studies, var_cohorts
from tests.helpers import diary_of


def test_a_link_that_two_people_make_survives_less_often_than_one_that_all_have():
    table = var_cohorts.cohort(var_cohorts.persisting(4, correlation=0), 0, people=20, prompts=120)
    table["item1"] += 0.5 * table["item0"]
    table["item3"] += 3 * table["item2"] * (table["id"] <= 2)
    data = mixbn.read(table, items=list(table.filter(like="item")))
    result = mixbn.fit(data, seed=1, mode="static", effective_size=False)
    shares = []
    check = mixbn.stability(result, shares.append, resamples=40)
    clear = check.links.query("evidence == 'present' and network == 'contemporaneous'")
    survives = dict(zip(clear[["from", "to"]].max(axis=1), clear["survives"], strict=True))
    # Both are left out of 12% of the resamples, and one of them alone may not show it.
    assert 0.4 < survives["item3"] < 0.95 < survives["item1"]
    assert set(check.links["network"]) == {"contemporaneous", "between"}
    assert "40 resamples of the people" in check.detail
    assert (shares[0], shares[-1]) == (0, 1)


def test_the_order_of_strengths_survives_only_where_there_is_one():
    values = np.random.default_rng(0).normal(size=(600, 5))
    values[:, 1:] += values[:, :1] * [1, 0.6, 0.35, 0.15]
    alike = np.random.default_rng(1).normal(size=(600, 1)) + np.random.default_rng(2).normal(
        size=(600, 5)
    )
    fits = (
        mixbn.fit(diary_of(studies.named(own)), mode="static", seed=1) for own in (values, alike)
    )
    star, ring = (mixbn.stability(fit, resamples=30).strengths.iloc[0] for fit in fits)
    assert (star["strongest"], star["strongest_survives"]) == ("x0", 1)
    assert star["low"] > 0.8 > ring["low"]
    assert ring["strongest_survives"] < 0.9


def test_one_persons_days_are_resampled_and_the_same_each_time(patient):
    one, other = (mixbn.stability(patient, resamples=10) for _ in range(2))
    assert "resamples of the days" in one.detail
    assert one.links.equals(other.links)
    assert one.strengths["measure"].tolist() == ["in", "out", "same time"]
    with pytest.raises(mixbn.InputError, match="'resamples' must be"):
        mixbn.stability(patient, resamples=3)
