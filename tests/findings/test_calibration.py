"""Small versions of benchmarks/calibration.py."""

import numpy as np
import pandas as pd
import pytest

import mixbn
from mixbn.model.evidence import FALSE_LINKS, FALSE_SHARE
from tests.findings import studies
from tests.helpers import TEXTBOOK, diary_of


@pytest.mark.slow
@pytest.mark.parametrize("settings", [{}, TEXTBOOK], ids=["default", "textbook"])
def test_probabilities_and_intervals_are_calibrated_on_data_from_the_prior(settings):
    table = pd.concat(
        studies.pooled(studies.from_the_model, 15, mode, **settings) for mode in mixbn.MODES
    )
    assert 0.90 <= studies.coverage(table) <= 0.98
    bins = studies.reliability(table)
    error = np.sqrt(bins["said"] * (1 - bins["said"]) / bins["links"])
    np.testing.assert_array_less(abs(bins["real"] - bins["said"]), 3 * error + 0.01)
    shown = table.query("evidence == 'present'")
    assert (~shown["real"]).sum() <= FALSE_SHARE * len(shown)


@pytest.mark.slow
def test_intervals_cover_the_truth_of_a_gappy_diary():
    options = {"network": "symptoms", "days": 28, "beeps": 5, "missed": 0.2}
    table = studies.pooled(studies.from_the_simulator, 12, "mixed", **options)
    assert 0.90 <= studies.coverage(table) <= 0.98


@pytest.mark.slow
def test_noise_shows_little():
    results = [mixbn.fit(studies.noise(seed), seed=seed) for seed in range(20)]
    present = [(mixbn.links(result)["evidence"] == "present").sum() for result in results]
    assert np.mean(present) < 0.5
    empty = results[present.index(0)]
    assert mixbn.sentences(empty)[0].startswith("The data show little")
    assert mixbn.sufficiency(empty).headline.startswith("The data show little")


def between_items(result):
    return mixbn.links(result).query("evidence == 'present' and kind != 'self-loop'")


@pytest.mark.slow
def test_a_short_diary_of_unrelated_items_seldom_shows_a_link():
    weights, shown = np.eye(20, 10, -10) * 0.2, []
    for seed in range(30):
        values = studies.series_of(np.random.default_rng(seed), weights, np.ones(10), 33)
        shown.append(len(between_items(mixbn.fit(diary_of(studies.named(values)), seed=seed))))
    assert np.mean(shown) <= 0.3


def test_the_false_links_to_expect_are_those_of_the_links_shown(patient):
    shown, expected = between_items(patient), mixbn.sufficiency(patient).by_chance
    assert expected == pytest.approx(len(shown) - shown["probability"].sum())
    assert 0 < expected <= max(FALSE_LINKS, FALSE_SHARE * len(shown))


def test_a_lone_link_that_is_beyond_doubt_comes_with_no_caution():
    values = np.random.default_rng(1).normal(size=(33, 10))
    values[:, 1] += 3 * values[:, 0]
    first = mixbn.sentences(mixbn.fit(diary_of(studies.named(values)), seed=0))[0]
    assert "a strong link, over 99% probable" in first


@pytest.mark.slow
def test_full_fits_find_links_about_as_often_as_promised():
    fits = [studies.planted(seed, 0.3, days=42) for seed in range(48)]
    curves = pd.concat(mixbn.sufficiency(result).curve for result, _ in fits[:3])
    said = curves.loc[np.isclose(curves["weight"], 0.3), "power"].mean()
    assert 0.3 < said < 0.9
    assert abs(np.mean([found for _, found in fits]) - said) < 0.15
