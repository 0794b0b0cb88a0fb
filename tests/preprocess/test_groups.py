"""Groups: their labels, their preparation, and other people's rows in their units."""

import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import mixbn
from mixbn.preprocess.options import UNADJUSTED
from tests.diaries import ITEMS, assert_same, cohort, self_loops


def staged(people=6, days=20, labels=("mild", "severe"), **flaws):
    frame = cohort(1, people, days, **flaws)
    return frame.assign(stage=np.array(labels, dtype=object)[frame["id"] % len(labels)])


def grouped(frame, *, lagged=True, group="stage", **preparation):
    diary = mixbn.read(frame, group=group)
    return mixbn.prepare_groups(diary, mixbn.Preparation(**preparation), lagged=lagged)


def has_note(found, words):
    return sum(words in note for note in found.notes) == 1


def test_a_group_is_never_guessed_and_never_an_item():
    frame = staged(labels=(1.0, 2.0)).rename(columns={"stage": "level"})
    assert mixbn.read(frame).groups == ()
    diary = mixbn.read(frame, group="Level")
    assert (diary.roles.group, diary.roles.items, diary.groups) == ("level", (*ITEMS,), ("1", "2"))
    with pytest.raises(mixbn.InputError, match="cannot be the group and an item"):
        mixbn.read(frame, group="level", items=["sad", "level"])


def test_labels_as_people_type_them():
    diary = mixbn.read(staged(labels=("Week 10", " week 2", "Week  2 ", "1.0", "1")), group="stage")
    assert diary.groups == ("1", "Week 2", "Week 10")
    assert has_note(diary, "'week 2' joined another spelling")
    assert diary.people["group"].tolist() == ["Week 10", "Week 2", "Week 2", "1", "1", "Week 10"]


@pytest.mark.parametrize(
    ("labels", "cause"),
    [("one", "only the label 'one'"), (np.nan, "no labels"), (np.arange(300) / 7, "at most 200")],
)
def test_too_few_or_too_many_groups(labels, cause):
    with pytest.raises(mixbn.InputError, match=cause):
        mixbn.read(cohort(1, 10, 30).assign(stage=labels), group="stage")


def test_blank_labels_are_filled_or_left_out():
    frame = staged()
    frame.loc[(frame["id"] == 5) | ((frame["id"] == 0) & (frame["day"] > 0)), "stage"] = None
    diary = mixbn.read(frame, group="stage")
    assert has_note(diary, "blank on 19 rows")
    assert has_note(diary, "20 rows of '5'")
    found = mixbn.prepare(diary, lagged=True)
    assert (found.ledger[1].label, found.ledger[1].lost) == ("with no group label", 20)
    assert found.count == 5 * 19


@pytest.mark.parametrize("clock", [["day"], []])
def test_phases_that_come_back_are_not_paired_across(clock):
    frame = cohort(1, 1, 60).assign(stage=np.repeat(list("ABAB"), 15))
    frame.loc[frame["stage"] == "B", ITEMS] += 50
    found = grouped(frame[[*ITEMS, *clock, "stage"]], **UNADJUSTED)
    assert [each.count for each in found.groups.values()] == [28, 28]
    own = stats.zscore(frame.loc[frame["stage"] == "B", ITEMS].to_numpy(), ddof=1)
    np.testing.assert_allclose(found.groups["B"].values[:, :6], np.delete(own, [0, 15], axis=0))
    assert np.abs(found.pooled.mean).max() < 0.1
    adjusted = grouped(frame[[*ITEMS, *clock, "stage"]]).groups.values()
    assert [(each.count, each.other_rows) for each in adjusted] == [(28, 2), (28, 2)]


def test_ids_may_start_afresh_in_each_group():
    frame = staged()
    assert grouped(frame.assign(id=frame["id"] // 2)).pooled.count == 6 * 19


@pytest.mark.parametrize(
    "changes", [UNADJUSTED, {"robust": False, "own_scales": False, "trend": "none"}]
)
def test_each_group_is_prepared_as_it_would_be_alone(changes):
    """But for the search for a baseline, the weights and people's scales, which draw on all."""
    frame = staged(missing=0.1)
    frame.loc[frame["stage"] == "severe", ITEMS] *= 7
    diary, found = mixbn.read(frame, group="stage"), grouped(frame, **changes)
    prepare = partial(mixbn.prepare, preparation=mixbn.Preparation(**changes), lagged=True)
    for name, own in found.groups.items():
        alone = prepare(mixbn.read(frame[frame["stage"] == name]))
        assert_same(own, alone)
        assert_same(prepare(diary.of_group(name)), alone)
        assert own.effective_count == pytest.approx(alone.effective_count)
    assert_same(found.pooled, prepare(diary))
    assert found.groups["severe"].people == ("1", "3", "5")
    counts = np.bincount(found.pooled.person)
    assert counts.tolist() == diary.compliance["pairs"][list(found.pooled.people)].tolist()


def test_one_group_s_units_change_no_group():
    frame = staged(missing=0.1)
    before = grouped(frame)
    frame.loc[frame["stage"] == "severe", ITEMS] *= 7
    for name, own in grouped(frame).groups.items():
        assert_same(own, before.groups[name])


@pytest.mark.parametrize(
    ("trend", "note"),
    [("auto", "own straight-line drift"), ("line-if-found", "Drift found in 'sad'")],
)
def test_a_drift_in_one_group_is_removed_from_all(trend, note):
    frame = staged(people=8, days=60)
    frame["sad"] += (frame["stage"] == "mild") * frame["day"] / 10
    found = grouped(frame, trend=trend)
    assert {each.rows.adjustment.baseline.lines for each in found.groups.values()} == {"personal"}
    assert has_note(found, note)


def test_people_as_groups_share_no_bias_and_few_notes():
    found = grouped(cohort(1, 200, 14), group="id")
    assert len(found.groups) == 200
    assert len(found.notes) < 5
    assert abs(self_loops(sum(each.scatter for each in found.groups.values())).mean()) < 0.025
    assert abs(self_loops(found.pooled.scatter).mean()) < 0.025


def test_a_constant_item_and_a_small_group_are_named():
    frame = staged(labels=("a", "b", "c"))
    frame.loc[frame["stage"] == "b", "calm"] = frame["id"]
    frame = frame[(frame["stage"] != "c") | (frame["day"] < 5)]
    found = grouped(frame)
    a, b = found.groups.values()
    assert (a.items, a.constant, b.items, b.constant) == ((*ITEMS,), (), (*ITEMS,), ("calm",))
    assert not b.values[:, [1, 7]].any()
    assert not b.scatter[[1, 7]].any()
    assert has_note(found, "'calm' does not vary in group 'b'")
    assert has_note(found, "fewer than 10 lag pairs: 'c'")
    assert found.pooled.count == a.count + b.count == 76
    with pytest.raises(mixbn.InputError, match=r"Fewer than two groups.*'c'"):
        grouped(frame[frame["stage"] != "b"])


def test_people_with_one_row_each():
    frame = staged(people=60, days=1).drop(columns="day")
    found = grouped(frame, lagged=False, robust=False, effective_size=False)
    own = frame.loc[frame["stage"] == "mild", ITEMS]
    np.testing.assert_allclose(found.groups["mild"].scatter, 29 * own.corr())
    new = mixbn.prepare_like(found.groups["mild"], mixbn.read(frame, id="id").of_people(["1"]))
    np.testing.assert_allclose(new.mean, (frame.loc[1, ITEMS] - own.mean()) / own.std())


@pytest.mark.parametrize("transform", ["none", "log", "rank-normal"])
@pytest.mark.parametrize("flaws", [{}, {"drift": 3}, {"own_drift": 4}], ids=str)
def test_a_member_prepared_as_a_newcomer_gets_the_same_rows(transform, flaws):
    frame = staged(people=8, days=40, missing=0.1, **flaws)
    group = grouped(frame, **UNADJUSTED | {"trend": "line-if-found"}, transform=transform).groups[
        "mild"
    ]
    assert (group.rows.adjustment.baseline.lines == "none") == (not flaws)
    own_file = frame.loc[frame["id"] == 2, ["day", *ITEMS[::-1]]]
    for diary in (mixbn.read(frame, group="stage").of_people([2]), mixbn.read(own_file)):
        new = mixbn.prepare_like(group, diary)
        np.testing.assert_allclose(new.values, group.values[group.person == 1], atol=1e-9)
        assert new.effective_count < new.count - 1


@pytest.mark.parametrize("flaws", [{}, {"drift": 3}, {"own_drift": 4}], ids=str)
def test_by_default_a_member_prepared_as_a_newcomer_gets_nearly_the_same_rows(flaws):
    """A newcomer's weights and own terms are found from their rows alone."""
    frame = staged(people=8, days=40, missing=0.1, **flaws)
    diary, group = mixbn.read(frame, group="stage"), grouped(frame).groups["mild"]
    errors = []
    for at, person in enumerate(group.people):
        new, own = mixbn.prepare_like(group, diary.of_people([person])), group.person == at
        errors.append(np.std(new.values - group.values[own]))
        assert new.values.std() == pytest.approx(group.values[own].std(), rel=0.1)
    assert np.median(errors) < 0.15


@pytest.mark.parametrize("own_scales", [False, True])
def test_a_newcomer_is_scaled_by_the_group_or_mostly_by_their_own_spread(own_scales):
    frame = staged()
    frame.loc[frame["stage"] == "severe", ITEMS] *= 5
    person, groups = (
        mixbn.read(frame).of_people(["0"]),
        grouped(frame, own_scales=own_scales).groups,
    )
    mild, severe = (mixbn.prepare_like(each, person) for each in groups.values())
    np.testing.assert_allclose(mild.values[:, :6] * mild.scale, severe.values[:, :6] * severe.scale)
    assert mild.effective_count == severe.effective_count
    ratios = severe.scale / mild.scale
    assert (ratios < 2).all() if own_scales else (ratios > 3).all()
    with pytest.raises(mixbn.InputError, match="lacks 'sad'"):
        mixbn.prepare_like(grouped(frame).groups["mild"], mixbn.read(frame.drop(columns="sad")))


@pytest.mark.parametrize(
    "part",
    [
        lambda d: d,
        lambda d: d.of_group("mild"),
        lambda d: d.of_people(["0", "1"]),
        mixbn.Diary.without_groups,
    ],
)
def test_groups_and_parts_are_saved_and_changed(part):
    frame = staged(missing=0.1).assign(dose=lambda f: np.array(list("xyz"))[f["day"] % 3])
    options = {"covariates": ["dose:sad"], "regulators": ["calm"], "elapsed_time": True}
    diary = part(mixbn.read(frame, group="stage", **options))
    restored = mixbn.Diary.from_bytes(mixbn.Diary.from_bytes(diary.to_bytes()).to_bytes())
    assert (restored.roles, restored.groups) == (diary.roles, diary.groups)
    pd.testing.assert_frame_equal(restored.people, diary.people)
    assert len(restored.table) == len(diary.table) == diary.rows_read
    assert_same(mixbn.prepare(restored, lagged=True), mixbn.prepare(diary, lagged=True))
    for each in (diary, restored):
        fewer = each.with_options(items=["sad", "calm"])
        assert (fewer.groups, fewer.rows_read) == (diary.groups, diary.rows_read)
        assert fewer.roles.covariates == ("dose = y", "dose = z", "elapsed time")


def test_the_observations_of_a_part_can_be_pickled_with_the_diary_that_they_hold():
    found = mixbn.prepare(mixbn.read(cohort(0, 3, 20)).of_people(["1"]), lagged=True)
    assert_same(pickle.loads(pickle.dumps(found)), found)
