import numpy as np
import pytest
from scipy import stats

import mixbn
from mixbn.analysis.weights import Draws
from mixbn.findings import forecast
from mixbn.findings.holdout import split
from tests.findings import studies
from tests.helpers import diary_of, small_series


def cohort(people, drift=0.0, personal=False):
    options = {"network": "random", "items": 3, "days": 12, "beeps": 4, "seed": 2}
    table = mixbn.simulate(people=people, **options).table
    slope = drift * (table["id"].str[1:].astype(int) % 2 * 2 - 1 if personal else 1)
    table[table.columns[-1]] += slope * table["day"]
    return table


@pytest.mark.parametrize(
    ("people", "drift", "personal", "lines"),
    [(1, 0, 0, "none"), (1, 1, 0, "personal"), (6, 1, 0, "shared"), (6, 1, 1, "personal")],
)
@pytest.mark.parametrize("transform", ["none", "rank-normal"])
def test_held_out_rows_never_reach_the_preparation(people, drift, personal, lines, transform):
    table = cohort(people, drift, personal)
    preparation = mixbn.Preparation(transform=transform, time_of_day=True)
    changed = table.copy()
    changed.loc[table["day"] > 10, table.columns[-3:]] *= -30
    one, other = (split(mixbn.read(t), preparation) for t in (table, changed))
    np.testing.assert_array_equal(one.earlier.timeline.values, other.earlier.timeline.values)
    np.testing.assert_array_equal(one.later[:3], other.later[:3])
    assert len(one.later) == people * 9
    assert not np.allclose(one.later, other.later)
    # The early rows come out as the engine itself would prepare them.
    seen = mixbn.prepare(mixbn.read(table[table["day"] <= 9]), preparation, lagged=True)
    again = mixbn.prepare(one.earlier, mixbn.Preparation(trend=one.trend), lagged=True)
    early = one.earlier.timeline
    assert seen.lines_removed == lines
    np.testing.assert_allclose(again.values, seen.values, atol=1e-8)
    np.testing.assert_allclose(early.values[early.pairs], seen.values[:, :3], atol=1e-8)


def test_the_score_is_the_density_of_the_implied_normal():
    weights = np.array([[0, 0, 0.5, 0.1], [0.7, 0, 0, -0.3]])
    variances, pairs = np.array([0.6, 0.4]), np.random.default_rng(0).normal(size=(5, 4))
    spread = np.array([[1, 0], [0.7, 1]])
    misses = pairs[:, :2] - pairs[:, 2:] @ (spread @ weights[:, 2:]).T
    law = stats.multivariate_normal(cov=spread * variances @ spread.T)
    scores = forecast._scores(Draws(np.array([weights] * 2), np.array([variances] * 2)), pairs)
    np.testing.assert_allclose(scores, [law.logpdf(misses), (misses**2).mean(axis=1)])


def test_the_true_kind_of_network_forecasts_best():
    shares = []
    result = mixbn.fit(diary_of(small_series(4, rows=600)), mode="static", seed=0)
    check = mixbn.forecast_check(result, shares.append)
    table = check.table.set_index("model")
    assert check.held_out == 150
    assert table["gain"].idxmax() == "mixed"
    assert table.loc["mixed", "verdict"] == table.loc["dynamic", "verdict"] == "better"
    assert table.loc["dynamic", "error_change"] < 0 < table.loc["static", "error_change"]
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_nothing_beats_self_loops_alone_on_noise():
    check = mixbn.forecast_check(mixbn.fit(studies.noise(0, 15, rows=400), seed=0))
    assert "better" not in set(check.table["verdict"])
    assert check.table["gain"].abs().max() < 0.05


def test_too_short_a_series_has_no_forecast_check():
    with pytest.raises(mixbn.InputError, match="needs 8 pairs"):
        mixbn.forecast_check(mixbn.fit(studies.noise(0, 2, rows=20), seed=0))


def test_a_link_made_by_drift_does_not_hold():
    values = np.random.default_rng(0).normal(size=(150, 4))
    values[:, :2] += np.linspace(0, 6, 150)[:, None]
    values[:, 3] += values[:, 2]
    result = mixbn.fit(diary_of(studies.named(values)), mode="static", trend="none", seed=0)
    check = mixbn.sensitivity(result)
    present = check.table.query("evidence == 'present'")
    holds = {min(row["from"], row["to"]): row["holds"] for _, row in present.iterrows()}
    assert holds == {"x0": False, "x2": True}
    assert check.headline.endswith("1 of the 2 clear ones")


def test_reruns_that_run_out_of_time_are_named(small):
    check = mixbn.sensitivity(small, seconds=1e-9)
    assert not check.runs["converged"].any()
    assert not check.table["holds"].any()
    assert "'Drift removed'" in check.detail


@pytest.mark.parametrize("check", ["sufficiency", "forecast_check", "sensitivity"])
def test_progress_can_cancel(small, check):
    def cancel(share):
        if share > 0.3:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        getattr(mixbn, check)(small, cancel)


def test_the_days_that_are_asked_for_would_do():
    def verdict(days):
        return mixbn.sufficiency(studies.planted(0, 0.3, days=days)[0])

    now = verdict(14)
    assert now.level == "little"
    more = int(now.table.query("findable <= 0.4 and kind == 'lagged'")["more_days"].min())
    assert f"About {more} more days" in now.detail
    assert 0.3 < verdict(14 + more).findable <= 0.4


def test_without_a_clock_it_asks_for_observations(small):
    verdict = mixbn.sufficiency(small)
    assert "more pairs" in verdict.detail
    assert verdict.table["more_days"].isna().all()


def test_reruns_work_where_a_fan_in_has_networks_drawn_afresh():
    result = mixbn.fit(diary_of(small_series(4, 80)), fan_in=2, seed=1)
    assert mixbn.sensitivity(result).runs["converged"].all()
    assert mixbn.forecast_check(result).table["converged"].all()
