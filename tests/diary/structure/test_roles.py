"""Which columns become roles and items, and which values become answers."""

import numpy as np
import pandas as pd
import pytest

import mixbn
from tests.diaries import assert_same, esm, pairs, upload

DIARY = esm(people=("ann", "bob", "cy"), days=12)
ITEMS = ("sad", "müde", "calm")
RNG = np.random.default_rng(1)
NOISE = RNG.integers(1, 8, len(DIARY))

NOT_ITEMS = {
    "counter": (np.arange(len(DIARY)), "counters or times"),
    "stunde": (DIARY["time"].dt.hour, "counters or times"),
    "ResponseTime": (RNG.exponential(60, len(DIARY)), "survey bookkeeping"),
    "doing": (RNG.choice([0, 10, 19, 29, 30, 88], len(DIARY)), "category codes"),
    "soc_who": (NOISE, "category codes"),
    "group": (NOISE, "group labels"),
    "neuroticism": (DIARY["id"].map({"ann": 31, "bob": 45, "cy": 28}), "fixed for each person"),
    "sleep": (np.repeat(NOISE[::3], 3), "asked once a day"),
    "breakfast": (np.where(DIARY["beep"] == 1, NOISE, np.nan), "asked once a day"),
    "pleasant": (np.where(DIARY["calm"] > 50, NOISE, np.nan), "answered on too few"),
    "calm_1": (DIARY["calm"].shift(), "lagged copies"),
    "distress": (DIARY[list(ITEMS)].mean(axis=1).round(1), "computed from other"),
    "cheerful": (8 - DIARY["sad"], "computed from other"),
    "pain": (1, "constant"),
}


@pytest.mark.parametrize("name", NOT_ITEMS)
def test_other_numbers_are_not_taken_for_items(name):
    values, reason = NOT_ITEMS[name]
    diary = mixbn.read(DIARY.assign(**{name: values}))
    assert diary.roles.items == ITEMS
    assert any(reason in note and name in note for note in diary.notes)


def test_a_total_is_left_out_even_before_its_parts():
    frame = DIARY.assign(down=NOISE)
    frame.insert(0, "negative", frame["sad"] + frame["down"])
    assert mixbn.read(frame).roles.items == (*ITEMS, "down")


def test_rare_symptoms_and_questions_in_full_stay_items():
    rare = np.where(np.arange(len(DIARY)) % 37 == 1, 2, 1)
    more = {"panic": rare, "I know what I want to do": NOISE}
    assert mixbn.read(DIARY.assign(**more)).roles.items == (*ITEMS, *more)


def test_roles_are_guessed_and_can_be_changed():
    names = {"id": "Participant_ID", "day": "Day no.", "beep": "beepvar", "time": "Scheduled"}
    diary = mixbn.read(DIARY.rename(columns=names))
    found = {role: value for role, value in diary.roles.to_dict().items() if value}
    assert found == names | {"items": list(ITEMS)}
    changed = diary.with_options(beep="none", items=["SAD", "calm"])
    assert (changed.roles.beep, changed.roles.items) == (None, ("sad", "calm"))
    assert diary.roles.beep == "beepvar"


@pytest.mark.parametrize("clock", [["day", "beep"], ["time"], []])
def test_a_person_column_of_unknown_name_is_found(clock):
    frame = DIARY[["id", *clock, *ITEMS]].rename(columns={"id": "Kürzel"})
    assert mixbn.read(frame).roles.id == "Kürzel"


def test_an_id_on_every_row_is_a_row_number_in_a_diary_and_a_person_in_a_survey():
    one = esm(people=["ann"]).assign(id=np.arange(24))
    assert pairs(one).count == 16
    survey = mixbn.read(one[["id", *ITEMS]])
    assert mixbn.prepare(survey, lagged=False).count == 24
    with pytest.raises(mixbn.InputError, match="another person on every row"):
        mixbn.prepare(survey, lagged=True)


def test_a_date_of_birth_is_no_clock():
    born = DIARY["id"].map({"ann": "01/02/1990", "bob": "03/04/1985", "cy": "05/05/2001"})
    assert_same(pairs(DIARY.assign(birthdate=born)), pairs(DIARY))


def test_a_person_typed_once_above_their_rows():
    assert_same(pairs(DIARY.assign(id=DIARY["id"].mask(DIARY["id"].duplicated()))), pairs(DIARY))


def test_an_unknown_column_is_named_with_the_choices():
    with pytest.raises(mixbn.UnsettledError, match="no column 'patient'") as question:
        mixbn.read(DIARY, id="patient")
    assert question.value.option == "id"
    assert question.value.choices == (*DIARY.columns, "none")


@pytest.mark.parametrize(
    ("item", "cell"),
    [
        *[("sad", cell) for cell in (99, -9, 9999, np.inf, 1e300, "n/a", "about 4")],
        *[("calm", cell) for cell in (999, -99)],
    ],
)
def test_codes_and_stray_cells_are_no_answers(item, cell):
    frame = DIARY.astype({item: object})
    frame.loc[4, item] = cell
    diary = mixbn.read(upload(frame.to_csv(index=False)))
    assert diary.answers[item].isna().to_numpy().nonzero()[0].tolist() == [4]
    assert cell == "n/a" or any("missing" in note and item in note for note in diary.notes)


def test_a_doubtful_code_is_named_and_can_be_declared():
    frame = DIARY.copy()
    frame.loc[4, ["sad", "calm"]] = [9, 99]
    assert mixbn.read(frame).answers.iloc[4][["sad", "calm"]].tolist() == [9, 99]
    assert any("In 'sad', 9 lies apart" in note for note in pairs(frame).notes)
    assert mixbn.read(frame, missing_codes=["9"]).answers["sad"].isna().sum() == 1
    assert mixbn.read(frame.replace(9, 999), missing_codes=["none"]).answers["sad"].max() == 999


def test_word_answers():
    ranks = pd.DataFrame(np.random.default_rng(2).integers(0, 3, (30, 2)), columns=["a", "b"])
    known = ranks.replace({0: "None", 1: "mild", 2: "Moderate"})
    assert_same(pairs(upload(known.to_csv(index=False))), pairs(ranks))
    unknown = ranks.replace({0: "nie", 1: "manchmal", 2: "oft"})
    with pytest.raises(mixbn.UnsettledError) as question:
        mixbn.read(unknown)
    assert question.value.option == "answer_order"
    assert question.value.choices == ("manchmal", "nie", "oft")
    assert_same(pairs(unknown, answer_order=["nie", "manchmal", "oft"]), pairs(ranks))


def test_questionnaires_in_one_table():
    evening = DIARY.loc[DIARY["beep"] == 3, ["id", "day", "time"]].assign(beep=4, survey="evening")
    evening = evening.assign(good=NOISE[:36], busy=NOISE[36:72])
    both = pd.concat([DIARY.assign(survey="main"), evening])
    assert_same(pairs(both), pairs(DIARY))
    assert pairs(both, questionnaire="evening").count == 33
    assert pairs(both, items=["good", "busy"]).count == 33
    with pytest.raises(mixbn.UnsettledError) as question:
        mixbn.read(both[both["beep"] > 2])
    assert question.value.choices == ("evening", "main", "all")
    assert_same(pairs(DIARY.assign(survey=np.tile(["am", "noon", "pm"], 36))), pairs(DIARY))
