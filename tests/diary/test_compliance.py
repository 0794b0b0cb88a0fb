"""Leaving out the people who answered too few prompts."""

import numpy as np
import pytest

import mixbn
from mixbn_dashboard.cli import main
from mixbn_dashboard.privacy import Names
from tests.diaries import assert_same, esm, pairs

ITEMS = ["sad", "müde", "calm"]
FULL = esm(people=("ann", "bob", "cy", "di", "ed")).astype(dict.fromkeys(ITEMS, float))
FULL["arm"] = np.where(FULL["id"] < "c", "a", "b")
# Of 24 prompts, cy answered 6 and left; di left 13 blank; ed answered 12, one of them in part.
DIARY = FULL[(FULL["id"] != "cy") | (FULL["day"] <= 2)].copy()
DIARY.loc[72:84, ITEMS] = DIARY.loc[96:107, ITEMS] = DIARY.loc[108, "sad"] = np.nan


def test_the_result_is_that_of_a_file_without_them():
    diary = mixbn.read(DIARY, min_answered=12, daily_cycle=True)
    assert diary.excluded == ("cy", "di")
    assert diary.compliance["answered"].to_dict() == {"ann": 24, "bob": 24, "ed": 12}
    found = mixbn.prepare(diary, lagged=True)
    assert_same(found, pairs(DIARY[~DIARY["id"].isin(diary.excluded)], daily_cycle=True))
    step = found.ledger[1]
    assert (step.label, step.lost) == ("rows of 2 people who answered fewer than 12 prompts", 30)
    assert mixbn.read(DIARY).excluded == ()


def test_the_exclusion_is_saved_and_can_be_undone():
    diary = mixbn.read(DIARY, min_answered=12)
    restored = mixbn.Diary.from_bytes(diary.to_bytes())
    assert (restored.excluded, restored.timeline.ledger) == (diary.excluded, diary.timeline.ledger)
    assert len(restored.with_options(min_answered=None).people) == 5


def test_prompts_count_over_all_of_a_persons_groups():
    diary = mixbn.read(DIARY.assign(half=DIARY["day"] > 4), group="half", min_answered=20)
    restored = mixbn.Diary.from_bytes(diary.of_group("True").to_bytes())
    assert restored.compliance["answered"].to_dict() == {"ann": 12, "bob": 12}


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"min_answered": 25}, "the most is 24"), ({"min_answered": 13, "group": "arm"}, "one group")],
)
def test_too_strict_a_rule_is_refused(options, cause):
    with pytest.raises(mixbn.InputError, match=cause) as refusal:
        mixbn.read(DIARY, **options)
    assert refusal.value.option == "min_answered"


def test_the_methods_count_them_and_a_newcomer_need_not_pass():
    diary = mixbn.read(DIARY.assign(arm=DIARY["id"] == "ann"), min_answered=12, group="arm")
    methods = mixbn.methods(mixbn.fit(diary, pooling="pooled", iterations=20, seed=1))
    assert "items, from 3 people" in methods
    assert "2 answered fewer than 12 prompts and were excluded" in methods
    assert "'cy'" not in Names(diary).within("A note on 'cy'.")
    found = mixbn.classify_new(diary, DIARY[DIARY["id"] == "di"], modes=["static"], seed=1)
    assert found.predictions["id"].tolist() == ["di"]


def test_a_group_that_loses_everyone_is_named():
    diary = mixbn.read(DIARY, min_answered=20, group="id")
    assert "nobody left to analyse: 'cy', 'di', 'ed'" in " ".join(
        mixbn.clean(diary, lagged=True).notes
    )


@pytest.mark.parametrize("column", ["id", "name"])
def test_no_covariate_can_carry_the_names_of_people(column):
    with pytest.raises(mixbn.InputError, match="tells the people apart"):
        mixbn.read(FULL.assign(name="Dr " + FULL["id"]), covariates=[column])


def test_inspect_names_them(tmp_path, capsys):
    DIARY.to_csv(tmp_path / "diary.csv", index=False)
    assert main(["inspect", str(tmp_path / "diary.csv"), "--min-answered", "7"]) == 0
    printed = capsys.readouterr().out
    assert "-6  rows of 1 person who answered fewer than 7 prompts" in printed
    assert "Left out for answering too few: cy" in printed
