import numpy as np
import pandas as pd
import pytest

import mixbn
from tests.findings.hard_diaries import ITEMS, diary


def patterns(table, **options):
    return mixbn.baselines(mixbn.read(table, items=ITEMS), mixbn.Preparation(**options)).patterns


def shifted(where, people=1, days=56):
    """'a' is two points higher and 'b' one and a half lower in these rows."""
    table = diary(people=people, days=days)
    rows = np.asarray(where(table["time"].dt), dtype=float)
    return table.assign(a=table["a"] + 2 * rows, b=table["b"] - 1.5 * rows)


@pytest.mark.parametrize(
    ("where", "claim", "off"),
    [
        (lambda time: time.hour < 11, "a is highest in the morning", {"time_of_day": False}),
        (lambda time: time.day_of_week > 4, "a is higher at weekends", {"weekdays": False}),
        (lambda time: time.day_of_week == 2, "a is highest on Wednesdays", {"weekdays": False}),
        (lambda time: time.day_of_year >= 71, "Around 12 March, a rose, and b fell.", {}),
        (
            lambda time: (time.day_of_year >= 60) & (time.day_of_year < 70),
            "From about 1 March to 10 March, a ran high, and b ran low.",
            {},
        ),
    ],
)
def test_what_is_taken_out_is_said_and_can_be_left_in(where, claim, off):
    table = shifted(where)
    found = patterns(table)
    assert any(pattern.sentence.startswith(claim) for pattern in found)
    assert {item for pattern in found for item in pattern.profile} == {"a", "b"}
    own = next(pattern.profile["a"] for pattern in found if "a" in pattern.profile)
    assert np.ptp(own) == pytest.approx(2, abs=0.6)
    assert not patterns(table, trend="none", **off)


def test_a_cohort_s_shared_date_is_named():
    found = patterns(shifted(lambda time: time.day_of_year == 43, people=30, days=14))
    assert any(own.sentence.startswith("a was highest around 12 February") for own in found)
    assert {item for own in found for item in own.profile} == {"a", "b"}


@pytest.mark.slow
@pytest.mark.parametrize(("people", "days", "seeds"), [(1, 14, 60), (1, 56, 40), (30, 14, 10)])
def test_steady_diaries_seldom_get_a_pattern(people, days, seeds):
    tables = (diary(seed=seed, people=people, days=days, linked=True) for seed in range(seeds))
    assert np.mean([bool(patterns(table)) for table in tables]) <= 0.1


def test_levels_and_weights_line_up_with_the_answers():
    table = shifted(lambda time: time.day_of_year >= 71)
    careless = table.dropna().index[40]
    table.loc[careless, ITEMS] = 7
    data = mixbn.read(table.sample(frac=1, random_state=0), items=ITEMS)
    result = mixbn.fit(data, seed=0).presented(labels={"a": "Anger"})
    found = mixbn.baselines(result)
    times = found.levels.index.get_level_values("time")
    assert found.weights[times == table["time"][careless]].item() == 0
    assert (
        found.down_weighted.sum()
        == result.observations.tallies["far or careless rows, down-weighted"]
    )
    assert found.weights.isna().tolist() == data.answers["a"].isna().tolist()
    rise = found.levels["a"].groupby(times >= pd.Timestamp("2025-03-12")).mean().diff().iloc[1]
    assert rise == pytest.approx(2, abs=0.4)
    assert "Anger rose" in found.patterns[0].sentence
    assert "changes of level" in mixbn.methods(result)


def test_a_dip_is_told_as_a_dip():
    sentences = [own.sentence for own in patterns(shifted(lambda time: time.day_of_week == 0))]
    assert sorted(sentences) == ["a is highest on Mondays.", "b is lowest on Mondays."]


def test_a_drift_is_not_given_a_date():
    found = patterns(shifted(lambda time: 1.5 * (time.day_of_year - 34) / 56))
    assert [own.sentence for own in found] == ["Over the diary, a rose, and b fell."]


def test_periods_without_dates_are_taken_in_the_order_of_their_days():
    table = diary(days=56).drop(columns="time")
    day, beep = np.divmod(np.arange(len(table)), 6)
    table = table.assign(day=day + 101, beep=beep, a=table["a"] + 2 * (day >= 28))
    data = mixbn.read(
        table.assign(phase=np.where(day < 28, "pre", "post")), items=ITEMS, period="phase"
    )
    assert [own.sentence for own in mixbn.baselines(data).patterns] == ["Around day 129, a rose."]
