"""Centring, drift and the other preparation: no invented edges, and little bias."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import mixbn
from mixbn.preprocess.options import UNADJUSTED
from mixbn_assets.examples import EXAMPLES
from tests.diaries import ITEMS, cohort, esm, lost_a_drift, pairs, self_loops


def prepared(frame, *, lagged=True, **options):
    return mixbn.prepare(mixbn.read(frame), mixbn.Preparation(**options), lagged=lagged)


def correlation(found):
    spread = np.sqrt(np.diag(found.scatter))
    return found.scatter / np.outer(spread, spread)


def test_unadjusted_one_series_is_only_standardised():
    frame = cohort(1, 1, 50, drift=3)[ITEMS]
    scaled = ((frame - frame.mean()) / frame.std()).to_numpy()
    expected = np.hstack([scaled[1:], scaled[:-1]])
    found = prepared(frame, **UNADJUSTED)
    np.testing.assert_allclose(found.values, expected, atol=1e-12)
    np.testing.assert_allclose(found.mean, expected.mean(axis=0), atol=1e-12)
    np.testing.assert_allclose(found.scatter, 48 * np.cov(expected.T), atol=1e-10)
    assert found.count == found.effective_count == 49
    np.testing.assert_allclose(prepared(frame, **UNADJUSTED, lagged=False).values, scaled)


@pytest.mark.parametrize(
    "design",
    [
        {"people": 300, "days": 14},
        {"people": 300, "days": 14, "missing": 0.25},
        {"people": 300, "days": 14, "drift": 2},
        {"people": 300, "days": 14, "own_drift": 2},
        {"people": 1, "days": 200, "drift": 3},
    ],
    ids=str,
)
def test_no_edges_are_invented(design):
    edges = mixbn.fit(mixbn.read(cohort(1, **design)), seed=1).edges
    assert (edges["evidence"] == "present").sum() == 0


def test_the_drift_would_have_made_edges():
    edges = mixbn.fit(mixbn.read(cohort(1, 1, 200, drift=3)), trend="none", seed=1).edges
    assert (edges["evidence"] == "present").sum() >= 3


@pytest.mark.parametrize("others", [{}, UNADJUSTED], ids=["default", "unadjusted"])
@pytest.mark.parametrize("trend", ["auto", "linear"])
@pytest.mark.parametrize(
    ("days", "weight", "missing"), [(14, 0.4, 0), (14, 0.6, 0.25), (8, 0.3, 0)]
)
def test_the_correction_removes_the_bias_of_short_series(days, weight, missing, trend, others):
    found = prepared(
        cohort(2, 600, days, self_loop=weight, missing=missing), **others | {"trend": trend}
    )
    uncorrected = self_loops(np.cov(found.values.T)).mean() - weight
    assert uncorrected < -0.1
    assert abs(self_loops(found.scatter).mean() - weight) < 0.15 * abs(uncorrected)


def test_the_correction_keeps_the_direction_of_a_cross_lagged_edge():
    frame = cohort(3, 1000, 9)
    frame["calm"] += 0.5 * frame.groupby("id")["sad"].shift()
    scatter = prepared(frame.dropna()).scatter
    weights = np.linalg.solve(scatter[6:, 6:], scatter[6:, :6])
    scale = np.sqrt(scatter[1, 1] / scatter[0, 0] / 1.25)
    assert weights[0, 1] / scale == pytest.approx(0.5, abs=0.03)
    weights[0, 1] = 0
    assert np.abs(weights).max() < 0.05


@pytest.mark.parametrize("clustered", [False, True])
def test_the_effective_count_calibrates_same_time_links(clustered):
    scores, sizes = [], []
    options = {"trend": "none"} if clustered else UNADJUSTED
    for seed in range(20):
        found = prepared(cohort(seed, 100, 3), lagged=False, **options)
        scores += [*correlation(found)[np.triu_indices(6, 1)] * np.sqrt(found.effective_count)]
        sizes.append(found.effective_count)
    assert (found.count, np.mean(sizes)) == (
        300,
        pytest.approx(201, rel=0.1 if clustered else 1e-6),
    )
    assert np.std(scores) == pytest.approx(1, abs=0.1)


@pytest.mark.slow
@pytest.mark.parametrize("trend", ["auto", "line-if-found"])
@pytest.mark.parametrize(("people", "days"), [(1, 60), (20, 20)])
def test_persistence_is_seldom_taken_for_drift(people, days, trend):
    frames = (cohort(seed, people, days, self_loop=0.6) for seed in range(30))
    assert sum(lost_a_drift(prepared(frame, trend=trend)) for frame in frames) <= 3


@pytest.mark.parametrize("clock", [["day", "beep"], ["time"]])
def test_time_of_day_terms_remove_a_daily_rhythm(clock):
    frame = esm(days=150)
    frame[["sad", "müde"]] += 4 * (frame[["beep"]].to_numpy() == 2)
    frame = frame[["id", *clock, "sad", "müde"]]
    assert correlation(prepared(frame, time_of_day=False))[0, 1] > 0.3
    for found in (prepared(frame), prepared(frame, time_of_day=True)):
        assert np.abs(correlation(found) - np.eye(4)).max() < 0.12


def test_transforms():
    frame = np.exp(cohort(1, 1, 40)[ITEMS[:2]])
    logs = prepared(frame, transform="log", **UNADJUSTED, lagged=False).values
    np.testing.assert_allclose(logs, stats.zscore(np.log(frame.to_numpy()), ddof=1))
    ranks = prepared(frame, transform="rank-normal", **UNADJUSTED, lagged=False).values
    scores = stats.norm.ppf((frame.rank().to_numpy() - 0.5) / 40)
    np.testing.assert_allclose(ranks, stats.zscore(scores, ddof=1))


def test_the_moving_average_fills_gaps_and_warns_of_what_it_invents():
    frame = pd.DataFrame({"day": [1, 2, 4, 5], "a": [8.0, 2, 5, 2], "b": [1.0, 3, 2, 5]})
    found = prepared(frame, missing="moving-average", trend="none", lagged=False)
    np.testing.assert_allclose(found.values[:, 0], stats.zscore([8, 2, 4, 5, 2], ddof=1))
    noise = prepared(cohort(1, 1, 500, missing=0.25), missing="moving-average")
    assert self_loops(noise.scatter).mean() > 0.1
    assert any("even in pure noise" in note for note in noise.notes)


def test_troublesome_items_are_named():
    frame = cohort(1, 2, 8).assign(flat=lambda f: f["id"], twin=lambda f: 2 * f["sad"])
    frame["rare"] = np.arange(16) % 5 == 0
    found = pairs(frame, items=["sad", "flat", "twin", "rare"])
    assert found.items == ("sad", "twin", "rare")
    for words in ("each person: 'flat'", "'twin' are duplicates", "floor in 'rare'", "are few"):
        assert any(words in note for note in found.notes)


def test_the_simulated_patient_has_no_drift():
    assert not lost_a_drift(pairs(EXAMPLES["Simulated patient"].path))
