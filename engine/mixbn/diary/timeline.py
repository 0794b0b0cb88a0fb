"""The cleaned answers in time order: one row for each prompt."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, Self

import numpy as np
import pandas as pd

from mixbn.arrays import Bools, Floats, Ints
from mixbn.diary.roles import KEY_ROLES, Roles
from mixbn.diary.schedule import FAR, Schedule, continues
from mixbn.errors import UnsettledError
from mixbn.io.column import numbered

_BLOCK_ROWS = 2**14


@dataclass(frozen=True)
class LedgerStep:
    """One line of the ledger: how many rows were lost (or gained) and how many are left."""

    label: str
    lost: int
    left: int


Ledger = tuple[LedgerStep, ...]


def blocks(rows: int) -> Iterator[slice]:
    """Runs of rows, for work that would otherwise copy a large diary whole."""
    return (slice(start, start + _BLOCK_ROWS) for start in range(0, rows, _BLOCK_ROWS))


def side_by_side(values: Floats, pairs: Ints) -> Floats:
    """[X(t), X(t-1)] for each of these rows t."""
    both = values.take(np.column_stack([pairs, pairs - 1]), axis=0)
    return both.reshape(len(pairs), 2 * values.shape[1])


def logged(ledger: Ledger, label: str, left: int) -> Ledger:
    """The ledger with one more line, if anything changed."""
    lost = ledger[-1].left - int(left)
    return (*ledger, LedgerStep(label, lost, int(left))) if lost else ledger


@dataclass(frozen=True, eq=False)
class Timeline(Schedule):
    """Its series are also split where the group changes."""

    items: tuple[str, ...]
    covariates: tuple[str, ...]
    values: Floats
    """[row, column]: the items, then the covariates."""
    ledger: Ledger
    person: Ints
    people: tuple[str, ...]
    group: Ints
    groups: tuple[str, ...]
    """Like `people`, the names that the numbers stand for. Not all need have rows."""
    study_day: Floats
    """Days since the series began, or steps of the clock if it does not tell days."""
    date: Floats | None
    """Days since 1970, if the file has dates. An hour past midnight may be the day before."""
    weight: Floats
    """1 for a row that counts in full."""
    only_earlier: Bools | None = None
    """Rows that may begin a lag pair but not end one."""

    def take(self, rows: Bools | Ints, label: str = "") -> Self:
        """Some of the rows, with the others entered in the ledger under `label`."""
        if rows.dtype == bool and rows.all():
            return self
        arrays: dict[str, Any] = {
            name: array[rows] for name, array in vars(self).items() if isinstance(array, np.ndarray)
        }
        return replace(self, **arrays, ledger=logged(self.ledger, label, len(arrays["rows"])))

    def alone(self, rows: Bools) -> Self:
        """Some of the rows, as if no others had been read."""
        return replace(self.take(rows), ledger=(LedgerStep("rows read", 0, int(rows.sum())),))

    def reordered(self, rows: Ints, label: str = "") -> Self:
        """Rows in an order that keeps each person's rows of one group together and in time."""
        moved = self.take(rows, label)
        same = continues(moved.series, moved.group)
        gaps = np.where(same, np.diff(moved.step, prepend=0), FAR)
        return replace(moved, series=np.cumsum(~same) - 1, step=np.cumsum(gaps))

    def without_gaps(self, *, items_only: bool) -> Self:
        gaps = np.isnan(self.answers if items_only else self.values)
        return self.take(gaps.sum(axis=1) == 0, "prompts answered in part")

    def select(self, keep: Bools) -> Self:
        """Some of the columns."""
        items = tuple(compress(self.items, keep))
        covariates = tuple(compress(self.covariates, keep[len(self.items) :]))
        return replace(self, items=items, covariates=covariates, values=self.values[:, keep])

    @property
    def columns(self) -> tuple[str, ...]:
        return self.items + self.covariates

    @property
    def answers(self) -> Floats:
        return self.values[:, : len(self.items)]

    @property
    def covariate_values(self) -> Floats:
        return self.values[:, len(self.items) :]

    @property
    def answered(self) -> Bools:
        """The rows with an answer to any item. A covariate is no answer."""
        return np.asarray(~np.isnan(self.answers).all(axis=1))

    @property
    def starts(self) -> Ints:
        """Each series' first row."""
        return np.flatnonzero(~continues(self.series))

    @property
    def has_several_series(self) -> bool:
        return bool(self.series[0] != self.series[-1])

    @property
    def has_days(self) -> bool:
        """Whether the clock counts days."""
        return self.hour is not None and self.hour < 1

    @property
    def pairs(self) -> Ints:
        """The rows that directly follow the row before them."""
        pairs = np.flatnonzero(np.diff(self.step) == 1) + 1
        return pairs if self.only_earlier is None else pairs[~self.only_earlier[pairs]]


def build_timeline(
    roles: Roles, keys: pd.DataFrame, answers: pd.DataFrame, schedule: Schedule, rows_read: int
) -> Timeline:
    ledger = logged((LedgerStep("rows read", 0, rows_read),), "of other questionnaires", len(keys))
    ledger = logged(ledger, "with no person or time", len(schedule.rows))
    timeline = on_schedule(roles, keys, answers, schedule, ledger)
    timeline = timeline.take(timeline.group >= 0, "with no group label")
    if not len(timeline.rows):
        raise UnsettledError("No row has a person, a time and a group.", option="group")
    timeline = timeline.take(_best_of_duplicates(timeline, keys), "repeats of the same prompt")
    if not timeline.groups:
        return timeline
    return timeline.reordered(np.lexsort((timeline.group, timeline.series)))


def on_schedule(
    roles: Roles, keys: pd.DataFrame, answers: pd.DataFrame, schedule: Schedule, ledger: Ledger
) -> Timeline:
    rows, nobody = schedule.rows, np.zeros(len(keys), dtype=np.int64)
    # With no clock, a row without a name belongs to the person above.
    person, people = numbered(keys["id"].ffill()) if "id" in keys else (nobody, ("",))
    group, groups = numbered(keys["group"]) if "group" in keys else (nobody, ())
    values = np.empty((len(rows), answers.shape[1]))
    for block in blocks(len(rows)):
        values[block] = answers.iloc[rows[block]].to_numpy(float)
    day = schedule.day if schedule.day.any() else np.floor(schedule.clock)
    return Timeline(
        items=roles.items,
        covariates=roles.covariates,
        values=values,
        weight=np.ones(len(rows)),
        study_day=day - pd.Series(day).groupby(schedule.series).transform("min").to_numpy(),
        date=_dates(keys.iloc[rows], schedule, day),
        ledger=ledger,
        person=person[rows],
        people=people,
        group=group[rows],
        groups=groups,
        **vars(schedule),
    )


def _dates(keys: pd.DataFrame, schedule: Schedule, day: Floats) -> Floats | None:
    dated = [role for role in ("day", "time") if role in keys and keys[role].dtype.kind == "M"]
    if not dated:
        return None
    if dated[0] == "day" or "day" not in keys:
        return day
    # The days are numbered, and their first timestamps tell which they are.
    dates = (keys["time"] - pd.Timestamp("1970-01-01")) // pd.Timedelta(days=1)
    offset = (dates - day).groupby(schedule.series).transform("median").round()
    known = dates.groupby([schedule.series, day]).transform("min").fillna(offset + day)
    return None if known.isna().any() else known.to_numpy(float)


def labelled_answers(timeline: Timeline, keys: pd.DataFrame) -> pd.DataFrame:
    keys = keys.iloc[timeline.rows]
    dated = [role for role in ("time", "day") if role in keys and keys[role].dtype.kind == "M"]
    time: Any = keys[dated[0]] if dated else pd.Series(timeline.clock, index=keys.index)
    if dated == ["day"]:
        timed = "time" in keys and keys["time"].dtype.kind == "m"
        spread = pd.Series(pd.to_timedelta(timeline.clock % 1, unit="D"), index=keys.index)
        time_of_day = keys["time"].fillna(spread) if timed else spread
        time = time.dt.normalize() + time_of_day.dt.round("s")
    labels = [keys[role] if role in keys else np.full(len(keys), "") for role in KEY_ROLES[:2]]
    index = pd.MultiIndex.from_arrays(
        [*labels, time, timeline.step], names=["person", "period", "time", "step"]
    )
    return pd.DataFrame(timeline.values, index=index, columns=list(timeline.columns), copy=False)


def _best_of_duplicates(timeline: Timeline, keys: pd.DataFrame) -> Bools:
    """Keep the most complete row of a prompt, then the earliest. File order never decides."""
    repeated = continues(timeline.step)
    if not repeated.any():
        return ~repeated
    rivals = np.flatnonzero(repeated | np.roll(repeated, -1))
    values, step = timeline.values[rivals], timeline.step[rivals]
    time = keys["time"].rank().to_numpy()[timeline.rows[rivals]] if "time" in keys else step
    order = np.lexsort((*values.T, time, np.isnan(values).sum(axis=1), step))
    values, beaten = values[order], continues(step[order])
    conflicts = beaten[1:] & (np.abs(np.diff(values, axis=0)) > 0).any(axis=1)
    if conflicts.sum() > max(2, 0.2 * len(repeated)):
        absent = [role for role in KEY_ROLES if role not in keys]
        raise UnsettledError(
            f"{conflicts.sum():,} rows give other answers for the same person and time as another "
            "row. Choose the column that tells them apart: the person, study period, day or beep.",
            option=next(iter(absent), "id"),
        )
    keep = np.ones(len(repeated), dtype=bool)
    keep[rivals[order][beaten]] = False
    return keep
