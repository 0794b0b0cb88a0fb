import numpy as np
import pandas as pd
import pytest
from scipy import stats

import mixbn
from mixbn.findings.groups import differences as finding
from mixbn.findings.groups import resampling
from mixbn.findings.groups.influence import influence_of, unit_scatters
from mixbn.findings.links import keyed
from mixbn.preprocess.options import UNADJUSTED
from tests.findings import var_cohorts
from tests.findings.cohorts import brief_fit, diary, people, stacked, two_groups


def compared(table, **settings):
    return mixbn.differences(brief_fit(diary(table), **settings), "a", "b")


def claims_any(found):
    return any(table["differs"].any() for table in (found.table, found.between, found.connectivity))


def claims(found):
    return keyed(found.table).query("differs").index.tolist()


@pytest.mark.parametrize(("changes", "error"), [(UNADJUSTED, 1e-6), ({}, 1e-4)])
def test_weights_are_least_squares_and_influences_are_their_derivatives(
    changes, error, monkeypatch
):
    """Weighted rows have a variance of 1 about 0, which is only nearly their mean."""
    monkeypatch.setattr("mixbn.findings.groups.influence._RIDGE", 0)
    table = two_groups(0, (30, 2))
    preparation = mixbn.Preparation(**changes)
    seen = mixbn.prepare_groups(diary(table), preparation, lagged=False).groups["a"]
    weights = seen.rows.timeline.weight

    def fitted(rows):
        """With x2 and x3 as the predictors: x1's partial correlation with x0, and its weights."""
        values = (seen.rows.timeline.values - seen.mean) * np.sqrt(weights * rows)[:, None]
        values /= np.linalg.norm(values, axis=0)
        slopes = np.linalg.lstsq(values[:, 2:], values[:, :2])[0]
        left = values[:, :2] - values[:, 2:] @ slopes
        return np.r_[left.prod(axis=1).sum() / np.linalg.norm(left, axis=0).prod(), slopes[:, 1]]

    (scatters,) = unit_scatters([seen], [seen.person])
    weight, influence, leverage = (
        part[..., 1, [0, 2, 3]] for part in influence_of(scatters, 2, np.r_[2, 3])
    )
    np.testing.assert_allclose(weight, fitted(np.ones(seen.count)), atol=error)
    slope = (fitted(1 + 1e-6 * (seen.person == 7)) - fitted(np.ones(seen.count))) / 1e-6
    np.testing.assert_allclose(influence[7] / leverage.sum(axis=0), slope, atol=error)


@pytest.mark.slow
@pytest.mark.parametrize("effective_size", [False, True])
def test_people_split_at_random_seldom_differ(effective_size):
    options = {"mode": "static", "effective_size": effective_size}
    found = [compared(two_groups(seed, spread=0.3), **options) for seed in range(30)]
    assert sum(map(claims_any, found)) <= 4
    assert all(own.table["p_adjusted"].notna().all() for own in found)


def test_a_smaller_group_does_not_seem_less_connected():
    truth = var_cohorts.random_truth(0, density=0.8)
    small, large = (var_cohorts.cohort(truth, n, people=n, prompts=36) for n in (10, 100))
    data = diary(stacked(a=small, b=large.eval("id = id + 10")), items=truth.items)
    table = mixbn.differences(brief_fit(data), "a", "b").connectivity[:2]
    assert table["difference"].max() > 0.8
    assert table.eval("low < 0 < high").all()


def test_a_link_is_not_said_to_differ_where_both_networks_lack_it():
    beliefs = [("x0", "x1", 0, 1e-300), ("x1", "x0", 0, 1e-300)]
    table = two_groups(0, shift=-0.6, spread=0.05, items=2)
    found = compared(table, mode="static", knowledge=beliefs).table.iloc[0]
    assert found["p_adjusted"] < 0.01
    assert (found["weight_first"], found["weight_second"], found["differs"]) == (0, 0, False)


def test_correlated_shocks_that_differ_make_no_temporal_difference():
    one = var_cohorts.cohort(var_cohorts.persisting(3, 0.1), 0, 30)
    other = var_cohorts.cohort(var_cohorts.persisting(3, 0.6), 1, 30)
    table = stacked(a=one, b=other.eval("id = id + 30"))
    found = mixbn.differences(brief_fit(diary(table, items=["item0", "item1", "item2"])), "a", "b")
    assert found.table.query("differs")["network"].tolist() == ["contemporaneous"] * 3
    assert found.connectivity.query("differs")["network"].tolist() == ["contemporaneous"]


def test_a_difference_is_found_where_no_row_is_complete():
    table = two_groups(0, shift=-0.7, spread=0.1)
    omitted = np.eye(4, dtype=bool)[np.random.default_rng(0).integers(4, size=len(table))]
    table.iloc[:, :4] = table.iloc[:, :4].mask(omitted)
    assert claims(compared(table))[:1] == [("x0", "x1", 0)]


def test_a_real_difference_is_found_and_worded():
    found = compared(two_groups(0, shift=-0.7, spread=0.1))
    assert claims(found)[0] == ("x0", "x1", 0)
    top = found.table.iloc[0]
    assert top["resampled_low"] < top["difference"] < top["resampled_high"] < 0
    assert top["difference"] == pytest.approx(top["weight_second"] - top["weight_first"])
    assert "in 'b', but it is the reverse in 'a'" in found.sentences[1]
    assert "dealing the 20 people" in found.method


def test_pairing_finds_what_the_spread_between_people_hides():
    before = people(1, 14, items=2, rows=200, spread=0.5, who=0)
    after = people(2, 14, items=2, rows=200, spread=0.5, who=0, shift=0.25)
    paired = compared(stacked(a=before, b=after.eval("day = day + 200")))
    assert ("x0", "x1", 0) in claims(paired)
    assert "swapping the two series" in paired.method
    assert not claims(compared(stacked(a=before, b=after.assign(id="q" + after["id"]))))


def test_phases_of_one_person_are_compared_by_blocks_of_days():
    later = people(2, 1, rows=200, who=0, shift=-0.8).eval("day = day + 200")
    found = compared(stacked(a=people(1, 1, rows=200, who=0), b=later))
    assert ("x0", "x1", 0) in claims(found)
    assert "blocks of days" in found.method


@pytest.mark.parametrize("sizes", [(3, 3), (1, 20)])
def test_too_few_people_give_no_claim(sizes):
    found = compared(two_groups(0, sizes, shift=-2))
    assert not found.can_claim
    assert found.table["p_adjusted"].isna().all()
    assert "nothing can be claimed" in found.sentences[0]


def test_joint_draws_say_whether_a_link_differs():
    result = brief_fit(diary(two_groups(0, (2, 2), rows=20)), mode="dynamic")
    apart = mixbn.differences(result, "a", "b").table
    np.testing.assert_allclose(
        apart["p_differs"], apart.eval("p_first * (1 - p_second) + p_second * (1 - p_first)")
    )
    coupled = brief_fit(result.data, mode="dynamic", pooling="coupled", iterations=1000)
    table = mixbn.differences(coupled, "a", "b").table
    unpaired = table.eval("p_first * (1 - p_second) + p_second * (1 - p_first)")
    assert table["p_differs"].sum() < unpaired.sum() / 2


def test_the_same_people_measured_twice_are_taken_for_that():
    before, after = (people(seed, 12, items=2, rows=20, who=0) for seed in (1, 2))
    result = brief_fit(diary(stacked(a=before, b=after.eval("day = day + 20"))))
    assert "the same people measured again" in " ".join(result.notes)
    assert "different" not in " ".join(result.notes).lower()
    assert "from 12 people" in mixbn.methods(result)


def test_a_constant_item_and_a_covariate():
    table = two_groups(0)
    table["dose"] = np.random.default_rng(0).normal(size=len(table))
    table["x2"] += table["dose"] * (table["group"] == "b")
    table.loc[table["group"] == "a", "x3"] = 1
    result = brief_fit(diary(table, covariates=["dose"]), mode="dynamic")
    found = mixbn.differences(result, "a", "b").table
    assert found.iloc[0][["from", "to", "lag", "differs"]].tolist() == ["dose", "x2", 0, True]
    untested = (found[["from", "to"]] == "x3").any(axis=1)
    assert found["p_adjusted"].isna().equals(untested)
    assert len(found) == len(mixbn.links(result.groups["b"]))


def test_all_pairs_are_those_of_the_largest_groups(monkeypatch):
    sizes = {"a": 5, "b": 2, "c": 6, "d": 4}
    groups = {name: people(n, n, first=10 * n) for name, n in sizes.items()}
    result = brief_fit(diary(stacked(**groups)))
    monkeypatch.setattr(finding, "MOST_PAIRED_GROUPS", 3)
    table = mixbn.all_differences(result).set_index(["first", "second"])
    assert table.index.unique().tolist() == [("a", "c"), ("a", "d"), ("c", "d")]
    own = table.loc["a", "d"].drop(columns="differs_overall").reset_index(drop=True)
    pd.testing.assert_frame_equal(own, mixbn.differences(result, "a", "d").table)
    for pair, message in ((("a", "a"), "two different"), (("a", "z"), "no group 'z'")):
        with pytest.raises(mixbn.InputError, match=message):
            mixbn.differences(result, *pair)
    with pytest.raises(mixbn.InputError, match="a network for each group"):
        mixbn.differences(result.groups["a"], "a", "b")


@pytest.mark.slow
def test_long_series_against_very_short_ones_keep_to_the_error_rate():
    tested, claimed = np.tri(6, 12, -1, bool) | (np.arange(12) >= 6), 0
    for seed in range(100):
        short = people(2 * seed + 1, 40, items=6, rows=8, first=10)
        data = diary(stacked(a=people(2 * seed, 10, items=6), b=short))
        seen = mixbn.prepare_groups(data, mixbn.Preparation(trend="none"), lagged=True)
        groups = tuple(seen.groups.values())
        rows = [group.rows for group in groups]
        units = resampling.units_of(*rows)
        each = unit_scatters(groups, units.of_rows)
        parts = [influence_of(own, 6, np.r_[6:12]).of(tested) for own in (*each, np.vstack(each))]
        found = pd.DataFrame(resampling.resample(rows, units, parts), columns=resampling.COLUMNS)
        claimed += found.p_adjusted.min() <= resampling.ERROR_RATE
    assert claimed <= stats.binom.ppf(0.95, 100, resampling.ERROR_RATE)
