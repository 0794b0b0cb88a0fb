"""Covariates and regulators."""

import numpy as np
import pytest
from scipy import stats

import mixbn
from mixbn.preprocess.options import UNADJUSTED
from tests.diaries import ITEMS, cohort, esm, pairs

FRAME = cohort(1, 3, 30)


def test_covariates_follow_the_items_and_may_have_targets():
    frame = FRAME.rename(columns={"alone": "happy:sad"})
    diary = mixbn.read(frame, covariates=["happy:sad", "TENSE:sad", "tense:Calm"])
    assert diary.roles.items == ("sad", "calm", "tired", "happy")
    assert diary.roles.covariate_targets == {"happy:sad": (), "tense": ("sad", "calm")}
    found = mixbn.prepare(diary, lagged=True)
    assert found.items[4:] == found.covariates == ("happy:sad", "tense")
    plain = mixbn.Preparation(**UNADJUSTED)
    beside, among = (mixbn.prepare(d, plain, lagged=True) for d in (diary, mixbn.read(frame)))
    np.testing.assert_allclose(beside.values[:, 5], among.values[:, 3])
    allowed = mixbn.transitions(diary).covariate_allowed
    assert allowed.T.tolist() == [[True] * 4, [True, True, False, False]]


@pytest.mark.parametrize("words", [("No", "yes "), ("off", "on"), ("low", "high"), (False, True)])
def test_two_labels_become_0_and_1(words):
    taken = FRAME["day"] % 3 == 0
    frame = FRAME.assign(pill=np.where(taken, words[1], words[0]))
    assert mixbn.read(frame, covariates=["pill"]).answers["pill"].tolist() == taken.tolist()


def test_a_covariate_fixed_for_each_person_is_left_out():
    found = pairs(FRAME.assign(age=20 + FRAME["id"]), covariates=["age"])
    assert (found.items, found.covariates) == ((*ITEMS,), ())
    assert any("Left out of the covariates: 'age'" in note for note in found.notes)


def test_a_missing_covariate_costs_one_pair_and_its_trend_is_no_drift():
    frame = FRAME.assign(dose=FRAME["day"] + FRAME["sad"] ** 2)
    frame.loc[10, "dose"] = np.nan
    found = pairs(frame, covariates=["dose"])
    assert (found.count, found.rows.adjustment.baseline.lines) == (3 * 29 - 1, "none")
    assert found.ledger[-2].label == "with a covariate missing"


def test_the_daily_cycle_and_elapsed_time():
    frame = esm().drop(columns=["day", "beep"])
    diary = mixbn.read(frame, daily_cycle=True, covariates=["elapsed time:sad"]).of_people(["ann"])
    times = frame["time"][:24]
    angles = 2 * np.pi * times.dt.hour / 24
    np.testing.assert_allclose(diary.answers["daily sine"], np.sin(angles), atol=1e-6)
    np.testing.assert_allclose(diary.answers["daily cosine"], np.cos(angles), atol=1e-6)
    assert stats.pearsonr(diary.answers["elapsed time"], times.astype("int64"))[0] > 1 - 1e-9


def test_regulators_from_a_file_but_never_beside_an_upload(tmp_path):
    (path := tmp_path / "list.txt").write_bytes("\ufeffTired\r\n\r\n sad \r\n".encode())
    assert mixbn.read(FRAME, regulators=[str(path)]).roles.regulators == ("sad", "tired")
    with pytest.raises(mixbn.InputError, match="no such item"):
        mixbn.read({"a.csv": FRAME.to_csv(index=False).encode()}, regulators=[str(path)])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"regulators": ["sad", "x", "y"]}, "name 'x', 'y', but"),
        ({"covariates": ["x:sad"]}, "no column 'x'"),
        ({"covariates": ["sad:x"]}, "name 'x', but"),
        ({"covariates": ["remark"]}, "up to 8 labels"),
        ({"daily_cycle": True}, "several times a day"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(mixbn.InputError, match=cause):
        mixbn.read(FRAME.assign(remark=[f"note {at}" for at in range(90)]), **options)
