"""Files that once gave a wrong result without a word."""

import io

import numpy as np
import pandas as pd
import pytest
import rdata

import mixbn
from tests.diaries import assert_same, esm, pairs, upload

DIARY = esm()
ITEMS = ["sad", "müde", "calm"]


def saved(frame, **options):
    return upload(frame.to_csv(index=False, **options))


@pytest.mark.parametrize(
    "ids",
    [("007", "7"), ("1.1", "1.10"), ("1e3", "1000"), ("1" * 18, "1" * 17 + "2"), ("Nat", "x")],
)
def test_people_keep_their_names_as_typed(ids):
    frame = DIARY[ITEMS].assign(id=np.repeat(ids, 24))
    frame.loc[5, "id"] = None  # With a blank among them, whole numbers are read as floats.
    assert set(mixbn.read(saved(frame)).people["id"]) == set(ids)


def test_leading_zeros_are_kept_under_any_name_and_pointed_out():
    diary = mixbn.read(saved(DIARY[ITEMS].assign(wer=np.repeat(["007", "7"], 24))), id="wer")
    assert len(diary.people) == 2
    assert any("'007', '7'" in note for note in diary.notes)


def test_plain_numbers_as_names_stay_numbers_in_the_table():
    assert mixbn.read(saved(DIARY.assign(id=np.repeat([3, 12], 24)))).table["id"].max() == 12


def test_rows_given_to_the_person_above_are_mentioned():
    frame = DIARY[ITEMS].assign(id=np.repeat(["AB", "NA", "CD"], 16))
    assert any("16 rows" in note and "above" in note for note in mixbn.read(saved(frame)).notes)


def test_a_stray_word_in_one_file_leaves_the_decimals_of_another():
    frame = DIARY.assign(calm=(1.001 + DIARY["calm"] / 100).round(3))
    files = {
        f"{person}.csv": rows.to_csv(index=False, sep=";", decimal=",").encode()
        for person, rows in frame.groupby("id")
    }
    files["ann.csv"] += b"ann;9;1;2024-03-16 09:00:00;3;0,5;vergessen\n"
    assert mixbn.read(files).answers["calm"].max() == frame["calm"].max()


def test_a_number_in_a_workbook_has_no_decimal_mark_to_choose():
    frame, content = DIARY.astype({"calm": object}), io.BytesIO()
    frame.loc[:1, "calm"] = [1.234, "2,5"]
    frame.to_excel(content, index=False, engine="openpyxl")
    diary = mixbn.read({"diary.xlsx": content.getvalue()}, decimal="comma")
    assert diary.answers["calm"]["ann"].tolist()[:2] == [1.234, 2.5]


def test_text_far_down_a_long_column():
    rows = 140_000  # Enough for the parser to take several pieces.
    diary = mixbn.read(
        upload("a,b,c,d\n" + "1,2,3,4\n2,1,5,5\n" * (rows // 2) + "1,oops,1,1\n"), items=["a", "b"]
    )
    assert diary.table["b"].iloc[[0, -1]].tolist() == ["2", "oops"]
    assert diary.answers["b"].count() == rows


def test_ordered_factors_keep_their_numbers_and_names():
    daily = esm(hours=[21], days=20).query("day != 10")[["id", "day", *ITEMS]]
    ordered = daily.astype(dict.fromkeys(["id", "day"], pd.CategoricalDtype(ordered=True)))
    assert_same(pairs(ordered), pairs(daily))
    assert set(mixbn.read(ordered).people["id"]) == {"ann", "José"}


def test_times_from_r_are_on_their_own_clock(tmp_path):
    seconds = DIARY["time"].astype("M8[s]").astype(int) - 9 * 3600.0
    converter = rdata.conversion.to_r.ConverterFromPythonToR
    content = converter().convert_to_r_data(DIARY[ITEMS].assign(time=seconds).head(24))
    column = content.object.value[-1]
    column.attributes = converter().convert_to_r_attributes(
        {"class": np.array(["POSIXct", "POSIXt"]), "tzone": "Asia/Tokyo"}
    )
    column.info.attributes = column.info.object = True
    rdata.unparser.unparse_file(tmp_path / "diary.rds", content)
    times = mixbn.read(tmp_path / "diary.rds").answers.index.get_level_values("time")
    assert set(times.hour) == {9, 13, 17}


def test_dates_in_both_orders_are_asked_about():
    """As a spreadsheet leaves them, once it has taken some for its own order."""
    days = DIARY["time"] + pd.Timedelta(days=3)
    dates = days.dt.strftime("%d/%m/%Y").mask(days.dt.day == 18, days.dt.strftime("%m/%d/%Y"))
    frame = DIARY.drop(columns=["day", "time"]).assign(date=dates)
    with pytest.raises(mixbn.UnsettledError, match="03/18/2024") as question:
        mixbn.read(frame)
    assert question.value.choices == ("day-first",)
    assert pairs(frame, date_order="day-first").count == 28


def test_no_pair_runs_backwards_in_time():
    """The last beep comes after midnight, so under the next date."""
    late = esm(hours=(15, 20, 25))
    found = pairs(late.drop(columns="day").assign(date=late["time"].dt.date))
    assert found.count == 16
    assert any("backwards" in note for note in found.notes)
    assert pairs(late.drop(columns="day")).count == 32
    clock = late.assign(time=late["time"].dt.strftime("%H:%M"))
    assert pairs(clock.drop(columns="day").assign(date=late["time"].dt.date)).count == 16
    assert pairs(clock).count == 32


def test_seconds_since_midnight_are_not_dates():
    frame = DIARY[["id", *ITEMS]].assign(time=np.tile(28_800 + 1_800 * np.arange(24), 2))
    assert pairs(frame).count == 46


def test_how_long_an_answer_took_is_no_clock():
    frame = DIARY[["id", "day", *ITEMS]]
    took = [f"00:0{at % 7}:{at + 10}" for at in range(48)]
    assert_same(pairs(frame.assign(completion_time=took)), pairs(frame))


def test_assumptions_about_days_are_stated():
    counted = DIARY[["id", *ITEMS]].assign(obs=DIARY.index % 24)
    assert any("nights" in note for note in pairs(counted).notes)
    bursts = DIARY.drop(columns="time").assign(day=DIARY["day"] + 357 * (DIARY["day"] > 4))
    assert any("days of the year" in note for note in pairs(bursts).notes)


def test_a_covariate_answers_no_prompt():
    frame = DIARY.astype(dict.fromkeys(ITEMS, float))
    frame.loc[:5, ITEMS] = np.nan
    assert mixbn.read(frame, daily_cycle=True).compliance["answered"]["ann"] == 18


def test_changing_the_answers_shown_leaves_the_diary_alone():
    diary = mixbn.read(DIARY)
    answers = diary.answers
    answers.iloc[:5] = 0
    assert_same(mixbn.prepare(diary, lagged=True), pairs(DIARY))
