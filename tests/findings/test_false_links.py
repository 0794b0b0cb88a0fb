"""Small versions of tests/benchmarks/true_links.py."""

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


@pytest.mark.parametrize("complication", FOR_PATIENTS)
def test_a_patient_s_complication_makes_no_links_and_hides_few(complication):
    false = [present(diary(complication, seed, days=56)) for seed in range(6)]
    found = [present(diary(complication, seed, days=56, linked=True)) for seed in range(3)]
    assert sum(map(len, false)) <= 2
    assert np.mean([len(own & LINKS.keys()) for own in found]) >= 3.6


@pytest.mark.parametrize("complication", FOR_COHORTS)
def test_a_cohort_s_complication_makes_no_links_and_hides_none(complication):
    assert len(present(diary(complication, people=60, days=14))) <= 1
    assert present(diary(complication, people=60, days=14, linked=True)) >= LINKS.keys()


@pytest.mark.parametrize(
    ("complication", "people", "switch"),
    [
        ("recovery", 1, {"trend": "none"}),
        ("rhythm at random times", 60, {"time_of_day": False}),
        ("Mondays", 60, {"weekdays": False, "shared_days": False, "trend": "none"}),
        ("a public event", 60, {"weekdays": False, "shared_days": False, "trend": "none"}),
        ("near the top", 60, {"robust": False}),
    ],
)
def test_with_the_adjustment_off_the_complication_does_make_links(complication, people, switch):
    table = diary(complication, people=people, days=14 if people > 1 else 56)
    assert len(present(table, **switch)) >= 3
    assert len(present(table, **TEXTBOOK)) >= 3
    assert len(present(table)) <= 1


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
    assert found["available"] >= 12 > 2 * found["complete"]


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
