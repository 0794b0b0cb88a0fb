import numpy as np
import pytest
from scipy import stats

import mixbn
from mixbn.findings.checks import forecast
from mixbn.findings.checks.holdout import split
from mixbn.model.weights import ParameterDraws
from mixbn.preprocess.options import UNADJUSTED
from tests.diaries import assert_same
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
@pytest.mark.parametrize("adjusted", [False, True])
def test_held_out_rows_never_reach_the_preparation(
    people, drift, personal, lines, transform, adjusted
):
    table = cohort(people, drift, personal)
    options = {} if adjusted else UNADJUSTED | {"trend": "line-if-found", "time_of_day": True}
    preparation = mixbn.Preparation(transform=transform, **options)
    changed = table.copy()
    changed.loc[table["day"] > 10, table.columns[-3:]] *= -30
    one, other = (split(mixbn.read(t), preparation) for t in (table, changed))
    np.testing.assert_array_equal(one.earlier.timeline.values, other.earlier.timeline.values)
    tenth_day = np.arange(people * 9) % 9 < 3
    np.testing.assert_array_equal(one.later[tenth_day], other.later[tenth_day])
    np.testing.assert_array_equal(one.scales, other.scales)
    assert not np.allclose(one.later, other.later)
    # The early rows come out as if the diary had ended with them.
    seen = mixbn.prepare(mixbn.read(table[table["day"] <= 9]), preparation, lagged=True)
    assert_same(mixbn.prepare(one.earlier, preparation, lagged=True), seen)
    if not adjusted:
        assert seen.rows.adjustment.baseline.lines == lines
    elif drift:  # So the search had something to fit: lines, or a cohort's days.
        assert len(seen.rows.adjustment.baseline.kinds) > 1


@pytest.mark.parametrize("people", [1, 6])
def test_held_out_rows_are_in_the_units_of_the_fit(people):
    """The last three days repeat the first three."""
    table = cohort(people)
    items = table.columns[-3:]
    table.loc[table["day"] > 9, items] = table.loc[table["day"] <= 3, items].to_numpy()
    preparation = mixbn.Preparation(trend="none", robust=False, time_of_day=True)
    parts = split(mixbn.read(table), preparation)
    fitted = mixbn.prepare(parts.earlier, preparation, lagged=True).values
    first_days = fitted[np.arange(len(fitted)) % 27 < 9]
    np.testing.assert_allclose(parts.later, first_days, rtol=1e-8 if people == 1 else 0.05)


@pytest.mark.parametrize("gaps", [False, True])
def test_the_score_is_the_density_of_the_implied_normal(gaps):
    weights = np.array([[0, 0, 0.5, 0.1], [0.7, 0, 0, -0.3]])
    variances, pairs = np.array([0.6, 0.4]), np.random.default_rng(0).normal(size=(5, 4))
    if gaps:
        pairs[1, 0] = pairs[3, 1] = np.nan
    spread = np.array([[1, 0], [0.7, 1]])
    misses = pairs[:, :2] - pairs[:, 2:] @ (spread @ weights[:, 2:]).T
    covariance = spread * variances @ spread.T
    densities = [
        stats.multivariate_normal(cov=covariance[np.ix_(known, known)]).logpdf(row[known])
        for row, known in zip(misses, ~np.isnan(misses), strict=True)
    ]
    parts = split(studies.noise(0, 2), mixbn.Preparation())._replace(later=pairs)
    scores = forecast.scores_of(
        ParameterDraws(np.array([weights] * 2), np.array([variances] * 2)), parts
    )
    np.testing.assert_allclose(scores, [densities, np.nanmean(misses**2, axis=1)])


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
