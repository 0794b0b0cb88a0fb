"""Small versions of benchmarks/true_links.py."""

import functools

import numpy as np
import pytest

import mixbn
from tests.findings.hard_diaries import FOR_COHORTS, FOR_PATIENTS, ITEMS, LINKS, diary

TEXTBOOK = mixbn.PRESETS["textbook"]


def present(table, **settings):
    result = mixbn.fit(mixbn.read(table, items=ITEMS), seed=0, iterations=400, **settings)
    links = mixbn.links(result).query("evidence == 'present' and kind != 'self-loop'")
    ends = links[["from", "to", "lag"]].itertuples(index=False)
    return {(*(sorted(pair) if lag == 0 else pair), lag) for *pair, lag in ends}


@functools.cache
def present_in_a_cohort(complication):
    return present(diary(complication, people=60, days=14))


@pytest.mark.slow
@pytest.mark.parametrize("complication", FOR_PATIENTS)
def test_a_patient_s_complication_makes_no_links_and_hides_few(complication):
    false = [present(diary(complication, seed, days=56)) for seed in range(6)]
    found = [present(diary(complication, seed, days=56, linked=True)) for seed in range(3)]
    assert sum(map(len, false)) <= 2
    assert np.mean([len(own & LINKS.keys()) for own in found]) >= 3.6


@pytest.mark.slow
@pytest.mark.parametrize("complication", FOR_COHORTS)
def test_a_cohort_s_complication_makes_no_links_and_hides_none(complication):
    assert len(present_in_a_cohort(complication)) <= 1
    assert present(diary(complication, people=60, days=14, linked=True)) >= LINKS.keys()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("complication", "switch"),
    [
        ("own steps", {"trend": "none"}),
        ("rhythm at random times", {"time_of_day": False}),
        ("Mondays", {"weekdays": False, "shared_days": False, "trend": "none"}),
        ("a public event", {"weekdays": False, "shared_days": False, "trend": "none"}),
        ("near the top", {"robust": False}),
    ],
)
def test_with_the_adjustment_off_the_complication_does_make_links(complication, switch):
    table = diary(complication, people=60, days=14)
    assert len(present(table, **switch)) >= 3
    assert len(present(table, **TEXTBOOK)) >= 3
    assert len(present_in_a_cohort(complication)) <= 1


def test_a_link_that_three_people_have_is_not_the_cohort_s():
    tables = [diary("a few with a link", seed, people=15, days=56) for seed in range(3)]
    assert all(("a", "h", 0) in present(table, effective_size=False) for table in tables)
    assert not any(("a", "h", 0) in present(table) for table in tables)


def test_partly_answered_prompts_find_links_that_complete_pairs_miss():
    found = {"available": 0, "complete": 0}
    for seed in range(3):
        table = diary(seed=seed, days=84, linked=True)
        table[ITEMS] = table[ITEMS].mask(np.random.default_rng(seed).random((len(table), 8)) < 0.15)
        for missing in found:
            found[missing] += len(present(table, missing=missing) & LINKS.keys())
    assert found["available"] >= 10 > 2 * found["complete"]


def with_dose(seed, dose, effect, complication="none"):
    table = diary(complication, seed, days=56)
    table["dose"] = dose(np.linspace(0, 1, len(table)))
    table["a"] += effect * table["dose"]
    result = mixbn.fit(mixbn.read(table, items=ITEMS, covariates=["dose"]), seed=0)
    return result, mixbn.links(result).query("`from` == 'dose'").set_index("to")["evidence"]


@pytest.mark.parametrize(
    "dose", [lambda t: 1.0 * (t > 0.4), lambda t: 1.5 * t], ids=["step", "ramp"]
)
def test_a_dose_is_fitted_before_a_baseline_can_absorb_it(dose):
    result, evidence = with_dose(0, dose, effect=1.5)
    assert evidence["a"] == "present"
    assert not mixbn.baselines(result).patterns
    assert any("cannot be separated" in said for said in mixbn.sentences(result))


def test_a_dose_that_the_baseline_takes_is_never_absent():
    table = diary("own drifts", people=40, days=14)
    table["dose"] = np.tile(np.linspace(0, 1, 84), 40)
    table["dose"] += np.random.default_rng(0).normal(0, 0.1, len(table))
    table["coffee"] = np.random.default_rng(1).normal(size=len(table))
    data = mixbn.read(table, items=ITEMS, covariates=["dose", "coffee"])
    result = mixbn.fit(data, seed=0, bge_scale=0.5, bge_freedom=2)
    words = result.edges.groupby("from")["evidence"].agg(set)
    assert result.observations.inseparable == ("dose",)
    assert words["dose"] == {"undecided"}
    assert "absent" in words["coffee"]
    assert any("'dose' cannot be separated" in note for note in result.notes)


def test_a_gene_experiment_keeps_its_time_course():
    table = diary("recovery", people=4, days=4).rename(columns={"id": "run"}).dropna()
    data = mixbn.read(table.assign(time=table.groupby("run").cumcount()), items=ITEMS)
    default, textbook = (
        mixbn.prepare(data, mixbn.Settings(**own), lagged=True) for own in ({}, TEXTBOOK)
    )
    assert data.is_experiment
    np.testing.assert_array_equal(default.scatter, textbook.scatter)


def test_a_rare_event_that_moves_every_item_is_not_careless():
    table = diary(days=56)
    table["attack"] = 1.0 * (np.arange(len(table)) % 37 == 5)
    table.loc[table["attack"] == 1, ITEMS] = 7
    result = mixbn.fit(mixbn.read(table, items=ITEMS, covariates=["attack"]), seed=0)
    links = mixbn.links(result).query("evidence == 'present' and kind != 'self-loop'")
    assert set(links["from"]) == {"attack"}
    assert len(links) >= 6


@pytest.mark.parametrize(("first_days", "inseparable"), [([7], ("dose",)), (range(2, 12), ())])
def test_a_dose_that_everyone_starts_together_cannot_be_separated(first_days, inseparable):
    table = diary(people=20, days=14)
    day, starts = table.groupby("id").cumcount() // 6, np.resize(first_days, 21)[table["id"]]
    data = mixbn.read(table.assign(dose=1.0 * (day >= starts)), items=ITEMS, covariates=["dose"])
    assert mixbn.prepare(data, lagged=True).inseparable == inseparable


@pytest.mark.parametrize(("people", "days", "seeds"), [(80, 14, 2), (1, 56, 8)])
def test_rare_symptoms_make_few_links(people, days, seeds):
    false = 0
    for rng in map(np.random.default_rng, range(seeds)):
        table = diary(people=people, days=days).dropna()
        shape = table[ITEMS].shape
        table[ITEMS] = np.where(rng.random(shape) < 0.03, rng.integers(2, 8, shape), 1)
        false += len(present(table))
    assert false <= seeds / 2
