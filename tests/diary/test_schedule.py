"""Which rows become lag pairs."""

import numpy as np
import pandas as pd
import pytest

import mixbn
from tests.diaries import assert_same, esm, pairs, upload

ITEMS = ["sad", "müde", "calm"]
DIARY = esm(hours=(9, 12, 15, 18))
MISSED = DIARY.index % 7 == 2
GAPPY = DIARY[~MISSED]
TIME = GAPPY["time"]

CLOCKS = {
    "day and beep": {"day": GAPPY["day"], "beep": GAPPY["beep"]},
    "a count through the study": {"day": GAPPY["day"], "obs": GAPPY.index % 32},
    "days of the year that wrap": {"day": (GAPPY["day"] + 360) % 365 + 1, "beep": GAPPY["beep"]},
    "beeps alone": {"beep": GAPPY["beep"]},
    "beeps by their hour": {"day": "Day " + GAPPY["day"].astype(str), "beep": TIME.dt.hour},
    "beeps in words": {
        "date": TIME.dt.strftime("%Y%m%d"),
        "moment": GAPPY["beep"].map({1: "Morning", 2: "noon", 3: "afternoon", 4: "evening"}),
    },
    "timestamps": {"time": TIME},
    "timestamps with a zone": {"time": TIME.dt.strftime("%Y-%m-%dT%H:%M:%S.000+0200")},
    "evenings past midnight": {"time": TIME + pd.Timedelta(hours=7)},
    "American times": {"start": TIME.dt.strftime("%m/%d/%Y %I:%M %p")},
    "month names": {"time": TIME.dt.strftime("%a, %d %b %Y %H:%M:%S GMT")},
    "date and hour": {"date": TIME.dt.strftime("%d/%m/%y"), "time": TIME.dt.strftime("%H:%M")},
    "Unix times": {"timeStampSent": TIME.astype("M8[s]").astype(int)},
    "spreadsheet numbers": {"time": (TIME - pd.Timestamp("1899-12-30")) / pd.Timedelta(days=1)},
}


def by_hand(frame):
    """Lag pairs of answers, from a plain join on person, day and beep."""
    before = frame.assign(beep=frame["beep"] + 1)
    return frame.merge(before, on=["id", "day", "beep"])[["müde_x", "müde_y"]]


@pytest.mark.parametrize("clock", CLOCKS)
def test_every_clock_gives_the_same_pairs(clock):
    frame = GAPPY[["id", *ITEMS]].assign(**CLOCKS[clock])
    answers = mixbn.read(upload(frame.to_csv(index=False))).answers
    follows = np.diff(answers.index.get_level_values("step")) == 1
    tired = answers["müde"].to_numpy()
    found = np.column_stack([tired[1:], tired[:-1]])[follows]
    assert sorted(found.tolist()) == sorted(by_hand(GAPPY).to_numpy().tolist())


@pytest.mark.parametrize("clock", [clock for clock in CLOCKS if clock != "beeps alone"])
def test_shuffling_changes_nothing(clock):
    frame = GAPPY[["id", *ITEMS]].assign(**CLOCKS[clock])
    frame = pd.concat([frame, frame.iloc[:3].assign(sad=4)])
    found, expected = pairs(frame.sample(frac=1, random_state=1)), pairs(frame)
    assert np.array_equal(found.scatter, expected.scatter)
    assert found.ledger == expected.ledger


def test_a_missed_beep_may_be_a_blank_row_or_no_row():
    blank = DIARY.astype({"sad": float, "calm": float})
    blank.loc[MISSED, ITEMS] = np.nan
    assert_same(pairs(blank), pairs(GAPPY))
    assert mixbn.read(blank).compliance.equals(mixbn.read(GAPPY).compliance)
    assert mixbn.read(GAPPY).compliance.loc["ann"].tolist() == [32, 27, 27, 16, 27 / 32]


def test_uneven_and_random_schedules_without_beep_numbers():
    uneven = esm(hours=(9, 11, 20))[lambda frame: frame.index % 7 != 1]
    assert pairs(uneven.drop(columns=["day", "beep"])).count == len(by_hand(uneven))
    jitter = pd.to_timedelta(np.random.default_rng(1).uniform(-40, 40, len(GAPPY)), unit="min")
    random = GAPPY.assign(time=TIME + jitter).drop(columns=["day", "beep"])
    assert pairs(random).count == len(by_hand(GAPPY))


@pytest.mark.parametrize("clock", [["day"], ["day", "beep"], ["time"]])
def test_a_daily_diary_pairs_days(clock):
    daily = esm(hours=[21], days=20).query("day != 10")
    assert pairs(daily[["id", *clock, *ITEMS]]).count == 2 * 17


def test_a_weekly_diary_pairs_weeks():
    weekly = esm(hours=[21], days=70).query("day % 7 == 0 and day != 35")
    assert pairs(weekly[["id", "time", *ITEMS]]).count == 2 * 7


def test_periods_are_never_joined():
    daily = esm(hours=[21], days=20).drop(columns=["beep", "time"])
    assert pairs(daily.assign(phase=daily["day"] > 10)).count == 2 * 18
    restarted = daily.assign(part=daily["day"] > 10, day=(daily["day"] - 1) % 10)
    with pytest.raises(mixbn.UnsettledError) as question:
        mixbn.read(restarted)
    assert question.value.option == "period"
    assert pairs(restarted, period="part").count == 2 * 18


def test_row_order_is_the_last_clock_and_an_empty_row_breaks_it():
    frame = DIARY[ITEMS].astype(float)
    frame.iloc[10] = np.nan
    found = pairs(upload(frame.to_csv(index=False)))
    assert found.count == 61
    assert any("order of the rows is the clock" in note for note in found.notes)


def test_the_most_complete_of_duplicate_rows_is_kept():
    partial = DIARY.iloc[[5]].assign(sad=np.nan, calm=1)
    assert_same(pairs(pd.concat([partial, DIARY, DIARY])), pairs(DIARY))


def test_dates_that_read_both_ways_are_asked_about():
    dates = ["01/02/2024", "01/03/2024", "02/02/2024", "02/03/2024"]
    frame = DIARY.head(16).drop(columns=["day", "time"]).assign(date=np.repeat(dates, 4))
    with pytest.raises(mixbn.UnsettledError, match="01/02/2024") as question:
        mixbn.read(frame)
    assert question.value.choices == ("day-first", "month-first")
    times = mixbn.read(frame, date_order="month-first").answers.index.get_level_values("time")
    assert times[0].strftime("%d %B") == "02 January"


def test_an_unreadable_clock_is_not_passed_over():
    frame = DIARY[["id", *ITEMS]].assign(day=DIARY["time"].dt.day_name())
    with pytest.raises(mixbn.UnsettledError, match="'day' cannot be read as the day"):
        mixbn.read(frame)


def test_the_ledger_accounts_for_every_row():
    frame = pd.concat([DIARY, DIARY.iloc[[0]]], ignore_index=True).astype({"day": float})
    frame.loc[3, "day"] = frame.loc[5, ITEMS] = frame.loc[9, "sad"] = np.nan
    found = pairs(frame)
    assert [(step.label, step.lost, step.left) for step in found.ledger] == [
        ("rows read", 0, 65),
        ("with no person or time", 1, 64),
        ("repeats of the same prompt", 1, 63),
        ("prompts with no answers", 1, 62),
        ("prompts answered in part", 1, 61),
        ("first complete row of a person or period", 2, 59),
        ("first complete row of a day", 14, 45),
        ("after a missed prompt or a long gap", 2, 43),
        ("lag pairs used", 0, 43),
    ]
    assert found.other_rows == 62 - 43
    assert not any("costs most" in note for note in found.notes)
    complete = mixbn.prepare(mixbn.read(frame), mixbn.Preparation(missing="complete"), lagged=True)
    assert (complete.ledger, complete.other_rows) == (found.ledger, 0)
    assert "'sad' costs most: leaving it out would add 2 lag pairs." in complete.notes


def test_no_pairs_is_an_error_that_says_where_the_rows_went():
    with pytest.raises(mixbn.InputError, match=r"0 lag pairs .* 16 after a missed prompt"):
        pairs(DIARY[(DIARY["beep"] + DIARY["day"]) % 2 == 1])
