"""Tell the items of a diary from the other numbers in an export."""

import re
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from mixbn.arrays import Bools, Floats
from mixbn.diary.schedule import Schedule, continues
from mixbn.io.column_names import GROUP_NAME, squashed

_SAMPLE_ROWS = 3000
_NAMED = {
    "survey bookkeeping": re.compile(
        r"\b(id|uuid|duration|latency|seconds|secs?|ms|rt|status|progress|finished|completed?"
        r"|abort(ed)?|row|unnamed|version|offset|utc|timezone|timestamp|latitude|longitude"
        r"|tdif|cumsum|weekday|compliance|(resp|response|reaction|completion) ?(time|delay))\b"
        r"|^(column \d+|index|n|nr|no|time)$"
        r"|^(obs|beep|day|trial|case|record) ?(nr|no|num|number)?$"
    ),
    "category codes": re.compile(
        r"\b(who|what|where|location|company|cause|category|type|code|choice index)\b"
    ),
    "lagged copies": re.compile(r"\b(lag|lagged|lead|prev)\b"),
}
_COMPUTED_NAME = re.compile(r"\b(mean|sum|total|aver|average|avg|score|centred|centered|z)\b")


def reason_by_name(name: str) -> str | None:
    """Why a column's name shows that it is no item, if it does."""
    if GROUP_NAME.fullmatch(re.sub(r"\d|(id|nr|no|code)$", "", squashed(name))):
        return "group labels"
    if len(name.split()) > 4:  # The text of a question, in which any word may turn up.
        return None
    return next((reason for reason, words in _NAMED.items() if words.search(_spaced(name))), None)


def reasons_by_values(columns: dict[str, Floats], schedule: Schedule) -> dict[str, str]:
    """Why each column that is no item is not. The columns are in the table's order."""
    neighbours = continues(schedule.series), continues(schedule.series, schedule.day)
    reasons = {
        name: reason
        for name, values in columns.items()
        if (reason := _own_fault(values[schedule.rows], schedule, *neighbours))
    }
    checks: dict[str, Callable[[pd.DataFrame], Iterator[str]]] = {
        "answered on too few prompts": lambda frame: _sparse(frame, columns, schedule),
        "lagged copies": _lagged_copies,
        "computed from other columns": lambda frame: _computed(frame, schedule),
    }
    sample = schedule.rows[:_SAMPLE_ROWS]
    for reason, check in checks.items():
        left = {name: values[sample] for name, values in columns.items() if name not in reasons}
        if len(left) > 1:
            reasons |= dict.fromkeys(check(pd.DataFrame(left)), reason)
    return reasons


def _spaced(name: str) -> str:
    """'timeZoneOffset_2' becomes 'time zone offset 2'."""
    return " ".join(re.findall(r"[^\W\d_]+|\d+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def _own_fault(values: Floats, schedule: Schedule, in_series: Bools, in_day: Bools) -> str | None:
    answered = ~np.isnan(values)
    if not answered.any():
        return "empty"
    known, series, day = values, schedule.series, schedule.day
    if not answered.all():
        known, series, day = values[answered], series[answered], day[answered]
        in_series, in_day = continues(series), continues(series, day)
    if known.min() == known.max():
        return "constant"
    change = np.diff(known, prepend=known[0])
    moves = change != 0
    is_panel = 2 * schedule.series.max() + 2 <= len(schedule.series)
    # A few changes are allowed here and below, for slips in typing and rounding.
    if is_panel and np.sum(moves & in_series) <= 0.05 * np.sum(moves & ~in_series):
        return "fixed for each person or period"
    new_day = in_series & ~in_day
    if np.sum(moves & new_day) >= 3 and np.sum(moves & in_day) <= 0.02 * np.sum(moves & new_day):
        return "asked once a day"
    if _counts_rows(known, change[in_series]) or _follows_clock(values, schedule):
        return "counters or times"
    return "category codes" if _is_coded(known[:_SAMPLE_ROWS]) else None


def _counts_rows(known: Floats, change: Floats) -> bool:
    if len(known) < 12:
        return False
    if np.ptp(known) + 1 == len(known) == len(np.unique(known[: int(np.ptp(known)) + 1])):
        return True
    rises, falls = np.count_nonzero(change > 0), np.count_nonzero(change < 0)
    is_meter = known.max() > 1000 and not (known % 1).any()  # A step counter resets now and then.
    return bool(rises >= max(20, len(change) / 2) and falls <= (0.2 if is_meter else 0.02) * rises)


def _follows_clock(values: Floats, schedule: Schedule) -> bool:
    """The hour of a prompt, or the time since the one before."""
    values, clock = values[:300], schedule.clock[:300]
    since = np.where(continues(schedule.series[:300]), np.diff(clock, prepend=0), np.nan)
    for axis in (since, schedule.time_of_day):
        if axis is not None:
            both = ~np.isnan(values + axis[:300])
            x, y = values[both], axis[:300][both]
            if len(x) > 15 and min(x.std(), y.std()) > 1e-6 and np.corrcoef(x, y)[0, 1] > 0.995:
                return True
    return False


def _is_coded(known: Floats) -> bool:
    """A few whole numbers, far apart and unevenly spaced, such as 10, 19, 29, 30 and 88."""
    distinct, counts = np.unique(known, return_counts=True)
    if not 3 < len(distinct) <= 20 or (distinct % 1).any() or np.median(counts) < 5:
        return False
    gaps = np.diff(distinct).clip(max=1e9).astype(np.int64)
    return bool(np.median(gaps) >= 3 and gaps.max() > 2 * gaps.min() and np.gcd.reduce(gaps) == 1)


def _sparse(sample: pd.DataFrame, columns: dict[str, Floats], schedule: Schedule) -> Iterator[str]:
    """Follow-up questions: with them, few rows would be complete."""
    counts = np.array([np.sum(~np.isnan(columns[name])[schedule.rows]) for name in sample.columns])
    yield from sample.columns[counts < 0.7 * np.quantile(counts, 0.75)]


def _lagged_copies(sample: pd.DataFrame) -> Iterator[str]:
    values = sample.dropna(how="all").to_numpy()[:300]
    for later in range(1, values.shape[1]):
        own = values[:, later]
        # Agreeing on the commonest answer is no sign of copying.
        distinct, counts = np.unique(own, return_counts=True)
        own = np.where(own == distinct[counts.argmax()], np.nan, own)[:, None]
        for gap in (own[1:] - values[:-1, :later], own[:-1] - values[1:, :later]):
            compared = np.sum(~np.isnan(gap), axis=0)
            if np.any((compared >= 20) & (np.sum(gap == 0, axis=0) >= 0.95 * compared)):
                yield str(sample.columns[later])
                break


def _computed(sample: pd.DataFrame, schedule: Schedule) -> Iterator[str]:
    """Sums, means, reversals and rescalings: what the other columns give to within rounding."""
    series = schedule.series[: len(sample)][sample.notna().all(axis=1)]
    sample = sample.dropna()
    if 2 * len(np.unique(series)) > len(series):
        series = np.zeros_like(series)
    centred = sample - sample.groupby(series).transform("mean")
    centred = centred.loc[:, centred.std() > 1e-9 * sample.abs().max()]
    spare = len(sample) - len(np.unique(series)) - centred.shape[1]
    if spare < 10:
        return
    rounding = pd.Series({name: _precision(sample[name].to_numpy()) ** 2 / 12 for name in centred})
    while centred.shape[1] > 1:
        correlation = np.corrcoef(centred, rowvar=False) + 1e-12 * np.eye(centred.shape[1])
        unexplained = len(sample) / spare / np.diag(np.linalg.inv(correlation))
        within_rounding = unexplained * centred.var() < 2 * rounding[centred.columns]
        members = centred.columns[(unexplained < 1e-8) | (within_rounding & (unexplained < 0.02))]
        if members.empty:
            return
        # A total is named as one, or has more distinct values than its parts, or comes last.
        name = max(
            members[::-1],
            key=lambda name: (bool(_COMPUTED_NAME.search(_spaced(name))), sample[name].nunique()),
        )
        centred = centred.drop(columns=name)
        yield name


def _precision(values: Floats) -> float:
    decimals = (d for d in range(7) if np.allclose(values.round(d), values, rtol=0, atol=1e-9))
    return float(10.0 ** -next(decimals, 7))
