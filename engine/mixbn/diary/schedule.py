"""Put rows in time order, and count the prompts that lie between each row and the one before."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mixbn.arrays import Bools, Floats, Ints
from mixbn.diary.roles import CLOCK_ROLES
from mixbn.errors import UnsettledError
from mixbn.io.options import NO_COLUMN
from mixbn.wording import counted

LONG_GAP = 1.5
"""A gap of more than this many usual gaps hides a missed prompt."""
FAR = 1000
"""Steps between series: too many for anything to carry over."""
WAVES = {"daily sine": np.sin, "daily cosine": np.cos}
ELAPSED = "elapsed time"
"""The names of the covariates that are made from the clock."""
_RESTART_NOTE = "No column gives the day, so a new one starts wherever the count restarts."
_ORDER_NOTE = "No column gives the {}, so the order of the rows is the clock."


@dataclass(frozen=True, eq=False)
class Schedule:
    """Each array has an entry for every row that has a person and a time, in time order."""

    rows: Ints
    """Where each row stands in the table."""
    series: Ints
    """One number for each person and study period."""
    step: Ints
    """Rises by 1 from one prompt to the next, and by more over anything that breaks a pair."""
    day: Floats
    """Constant within a series if there are no nights to skip."""
    clock: Floats
    """Time, in days where the file tells them."""
    time_of_day: Floats | None
    """The beep, or else the hour."""
    notes: tuple[str, ...]
    hour: float | None
    """One hour on the clock. A plain number is taken for hours; None if only rows are counted."""
    timed: bool
    """Whether the clock is a measured time, not a count of beeps or rows."""


class _Axes:
    """The file's clock as numbers, in the table's order. Dates and times count in days."""

    def __init__(self, keys: pd.DataFrame, notes: list[str]) -> None:
        series = _series(keys)
        day, beep, time = (_as_numbers(keys, role) for role in CLOCK_ROLES)
        kind = keys["time"].dtype.kind if "time" in keys else ""
        self.has_dates = "day" in keys and keys["day"].dtype.kind == "M"
        if time is None and day is not None and self.has_dates and np.nanmax(day % 1):
            time, kind = day, "M"  # Timestamps, given as the day.
        within = time if beep is None else beep
        if day is not None:
            day = _unwrapped(np.floor(day), series, notes)
        elif time is not None and kind == "M":
            day = _waking_day(time)
        elif within is not None and (kind == "m" or (beep is not None and _repeats(series, beep))):
            restarts = pd.Series(within).groupby(series).diff().le(0)
            day = np.asarray(restarts.groupby(series).cumsum(), dtype=float)
            notes.append(_RESTART_NOTE)
        elif beep is not None:
            notes.append("No column gives the day, so any nights lie within lag pairs.")
        # Few answers on a schedule of several beeps do not make a daily diary.
        several_beeps = beep is not None and np.nanstd(beep) > 0 and _repeats(series, beep)
        self.daily = day is not None and not several_beeps and _is_daily(series, day)
        if within is None:
            within = _row_order(series, None if self.daily else day, [] if self.daily else notes)
        self.within = within
        """What orders the rows of a day: the beep, the time, or the row's place in the file."""
        self.series, self.day, self.time = series, day, time
        self.by_time = beep is None and time is not None
        self.hourly, self.has_timestamps = kind in ("m", "M"), kind == "M"


def build_schedule(keys: pd.DataFrame) -> Schedule:
    """`keys` has a column for each role in use, named by the role."""
    notes: list[str] = []
    axes = _Axes(keys, notes)
    day = np.zeros(len(keys)) if axes.day is None else axes.day
    known = (axes.series >= 0) & ~np.isnan(day if axes.daily else day + axes.within)
    time = axes.within if axes.time is None else axes.time
    order = np.lexsort((time, axes.within, day, axes.series))
    rows = order[known[order]]
    if not len(rows):
        raise UnsettledError("No row has both a person and a time.", option="id")
    series, day, within = axes.series[rows], day[rows], axes.within[rows]
    timed = axes.by_time and (axes.hourly or axes.day is None)
    hour = 1 / 24 if axes.hourly or axes.day is not None else 1.0 if timed else None
    if axes.daily:
        notes.append("There is at most one prompt a day, so each is paired with the one before.")
        nightless = np.zeros(len(rows))
        steps = _steps(series, nightless, day, _commonest_gap(series, day))
        return Schedule(rows, series, steps, nightless, day, None, tuple(notes), hour, timed)
    hours = axes.by_time and axes.hourly
    slots = _fixed_slots(series, day, within) if hours and axes.day is not None else None
    if axes.by_time and slots is None:
        usual = _usual_gap(series, day, within, hours, notes)
        # A second submission minutes after the first answers the same prompt.
        steps = _steps(series, day, within, usual, hours * min(usual / 10, 5 / 1440))
        time_of_day = within % 1 * 24 if hours else None
    else:
        beeps = _numbered(within) if slots is None else slots
        steps = _steps(series, day, beeps, 1.0)
        time_of_day = None if axes.day is None else beeps
        # Under a day's number the clock may pass midnight, but not under a calendar date.
        if axes.hourly and (axes.has_timestamps or axes.has_dates) and not axes.by_time:
            steps += np.cumsum(_run_backwards(steps, time[rows], notes))
    # Timestamps are a clock by themselves; a beep or an hour needs its day.
    is_whole = axes.day is None or (axes.by_time and axes.has_timestamps)
    share_of_day = within if within.max() < 1 else within / (within.max() + 1)
    clock = within if is_whole else day + share_of_day
    return Schedule(rows, series, steps, day, clock, time_of_day, tuple(notes), hour, timed)


def continues(*keys: Any) -> Bools:
    """Whether each row agrees with the one before it in all of these."""
    same = np.ones(len(keys[0]), dtype=bool)
    same[:1] = False
    for key in keys:
        same[1:] &= key[1:] == key[:-1]
    return same


def daily_wave(name: str, schedule: Schedule) -> Floats:
    days = schedule.clock / (24 * (schedule.hour or np.nan))
    return np.asarray(WAVES[name](2 * np.pi * (days % 1)).round(6))


def _series(keys: pd.DataFrame) -> Ints:
    roles = [role for role in ("id", "period") if role in keys]
    clock = [role for role in CLOCK_ROLES if role in keys]
    if clock and "group" in keys and _needs_group(keys.dropna(subset="group"), roles + clock):
        keys, roles = keys.fillna({"group": ""}), [*roles, "group"]
    if not roles:
        return np.zeros(len(keys), dtype=np.int64)
    labels = keys[roles]
    if not clock:  # In row order, an unnamed row must still leave a gap.
        labels = labels.ffill()
    series = labels.groupby(roles).ngroup()
    return np.asarray(series.fillna(-1), dtype=np.int64)


def _needs_group(keys: pd.DataFrame, roles: list[str]) -> bool:
    """Whether IDs or times start afresh in each group. If not, groups leave the schedule alone."""
    return bool(keys.duplicated(roles).sum() > keys.duplicated([*roles, "group"]).sum())


def _as_numbers(keys: pd.DataFrame, role: str) -> Floats | None:
    if role not in keys:
        return None
    column: Any = keys[role]
    if column.dtype.kind == "M":
        column = column - pd.Timestamp("1970-01-01")
    return np.asarray(column / pd.Timedelta(days=1) if column.dtype.kind == "m" else column, float)


def _unwrapped(day: Floats, series: Ints, notes: list[str]) -> Floats:
    """A day of the year starts again in January."""
    days = pd.Series(day).groupby(series)
    last = days.transform("max").to_numpy()
    wraps = (last >= 360) & (last <= 366) & (days.transform("min").to_numpy() <= 7)
    given, day = day, day.copy()
    places = np.flatnonzero(wraps & ~np.isnan(day))
    for own in pd.Series(places).groupby(series[places]).indices.values():
        rows = places[own]
        distinct = np.unique(day[rows])
        if (gaps := np.diff(distinct)).max() > 60:
            day[rows[day[rows] <= distinct[gaps.argmax()]]] += max(365, distinct[-1])
    if np.any(day > given):
        notes.append("The days were taken for days of the year, so day 1 comes after day 365.")
    return day


def _waking_day(time: Floats) -> Floats | None:
    """Days that turn at the quietest hour, so that 00:30 belongs to the evening before."""
    known = time[~np.isnan(time)]
    counts = np.bincount((known % 1 * 24 + 1e-6).astype(int) % 24, minlength=24)
    around = counts + np.roll(counts, 1) + np.roll(counts, -1)
    if around.min() > 0.5 * around.mean():
        return None  # Measured round the clock: there are no nights.
    hour = min(range(24), key=lambda hour: (around[hour], abs(hour - 4)))
    return np.floor(time - (hour + 0.5) / 24)


def _repeats(series: Ints, beep: Floats) -> bool:
    """Whether the beeps count within days, not through the study."""
    return bool(pd.DataFrame({"series": series, "beep": beep}).dropna().duplicated().mean() > 0.2)


def _is_daily(series: Ints, day: Floats) -> bool:
    sizes = pd.DataFrame({"series": series, "day": day}).value_counts()
    return bool(sizes.gt(1).mean() < 0.2)


def _row_order(series: Ints, day: Floats | None, notes: list[str]) -> Floats:
    if day is None:
        advice = " If each row is another person or sample, fit a static network."
        notes.append(_ORDER_NOTE.format("day, beep or time") + advice * (not series.any()))
    else:
        by_series = np.argsort(series, kind="stable")
        blocks = np.sum(~continues(series[by_series], day[by_series]) & ~np.isnan(day[by_series]))
        if blocks > 1.2 * len(pd.DataFrame({"series": series, "day": day}).value_counts()):
            raise UnsettledError(
                "The same days come back in several places. Choose the column that tells those "
                "rows apart: the person, the study period or the beep.",
                option="period" if series.max() > 0 else "id",
            )
        notes.append(_ORDER_NOTE.format("beep or time within a day"))
    groups = [series] if day is None else [series, day]
    return np.asarray(pd.Series(series).groupby(groups).cumcount() + 1, dtype=float)


def _run_backwards(steps: Ints, time: Floats, notes: list[str]) -> Bools:
    """Rows that follow by day and beep, yet were answered over an hour before the row above."""
    backwards: Bools = np.r_[False, (np.diff(steps) == 1) & (np.diff(time) < -1 / 24)]
    if count := int(backwards.sum()):
        notes.append(
            f"Not paired, as time runs backwards from the beep before: {counted(count, 'row')}. "
            f"If prompts go on past midnight, set the day to '{NO_COLUMN}'."
        )
    return backwards


def _numbered(beep: Floats) -> Floats:
    """Beeps named by their hour (9, 13, 17) become 1, 2, 3."""
    distinct, ranks = np.unique(beep, return_inverse=True)
    return beep if np.any(np.diff(distinct) == 1) else ranks.astype(float) + 1


def _gaps(series: Ints, day: Floats, axis: Floats) -> Floats:
    return np.diff(axis, prepend=axis[:1])[continues(series, day)]


def _commonest_gap(series: Ints, day: Floats) -> float:
    """In days. Weekly and monthly diaries have their own pace; a gappy daily one has not."""
    gaps = _gaps(series, np.zeros(len(day)), day)
    gaps = gaps[gaps > 0]
    return 1.0 if not len(gaps) or np.mean(gaps == 1) > 0.15 else float(np.quantile(gaps, 0.3))


def _usual_gap(series: Ints, day: Floats, time: Floats, hourly: bool, notes: list[str]) -> float:
    gaps = _gaps(series, day, time)
    usual = float(np.quantile(gaps[gaps > 0], 0.5, method="lower")) if gaps.any() else 1.0
    limit = f"{24 * LONG_GAP * usual:.2g} hours" if hourly else f"{LONG_GAP * usual:g}"
    notes.append(f"No column numbers the prompts, so rows more than {limit} apart are not paired.")
    apart = gaps[gaps > 0] / usual
    if not hourly and (np.mean(apart > LONG_GAP) > 0.25 or np.any(apart < 0.75)):
        notes.append(
            f"The time points are uneven, from {usual * apart.min():g} to {gaps.max():g} apart, "
            "but every lag pair counts as the same step. Resampling would put them on a grid."
        )
    return usual


def _fixed_slots(series: Ints, day: Floats, time: Floats) -> Floats | None:
    """Beep numbers, if prompts come at set times of day, however unevenly spaced."""
    hour = (time - day if time.max(initial=0) > 2 else time) * 24
    distinct = np.unique(hour)
    slots = np.searchsorted(distinct[1:][np.diff(distinct) > 0.75], hour, side="right")
    sizes, moves = np.bincount(slots), _gaps(series, day, slots.astype(float))
    if not len(moves) or sizes.min() < 0.25 * sizes.max():
        return None
    is_regular = np.mean(moves == 0) < 0.05 and np.mean(moves == 1) > 0.4
    return slots.astype(float) + 1 if is_regular else None


def _steps(series: Ints, day: Floats, axis: Floats, usual: float, same: float = 0) -> Ints:
    gaps = np.diff(axis, prepend=axis[:1])
    jumps = np.where(gaps <= same, 0, np.maximum(1, np.ceil(gaps / usual - LONG_GAP + 1 - 1e-6)))
    same_day, same_series = continues(series, day), continues(series)
    if np.any(gaps[same_series] < 0):  # The axis starts again each day; a night counts as a prompt.
        gaps += np.diff(day, prepend=day[:1]) * (np.ptp(axis) + 2 * usual)
    nights = np.maximum(2, np.round(gaps / usual))
    jumps = np.where(same_day, jumps, np.where(same_series, nights, FAR))
    return np.cumsum(np.minimum(jumps, FAR).astype(np.int64))
