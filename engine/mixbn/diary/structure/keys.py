"""Which columns say who answered, and when."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from mixbn.diary.roles import CLOCK_ROLES, KEY_ROLES, Roles, given_roles
from mixbn.diary.structure.groups import MOST_GROUPS, complete_groups, refuse_many_groups
from mixbn.errors import UnsettledError
from mixbn.io.column_names import GROUP_NAME, ROLE_NAMES, squashed
from mixbn.io.dates import read_axis, spells_moments
from mixbn.io.options import NO_COLUMN, Reading
from mixbn.io.table import Table
from mixbn.wording import listing

_BEST_TIMES = ["schedul|planned", "sent|issued|beep|prompt|notif", "^(date)?time(stamp)?$", "start"]
_TIME_HINT = re.compile("time|date|stamp|schedul|sent|issued|start|creat|submit|zeit|tijd|datum")


def assign_keys(table: Table, reading: Reading) -> tuple[Roles, pd.DataFrame, list[str]]:
    """The roles other than items, their columns read and named by role, and notes."""
    finder = _KeyFinder(table, reading)
    finder.guess()
    names = dict.fromkeys(finder.names.values())
    notes = [note for name in names for note in finder.notes.get(name, [])]
    guessed = [f"{role} '{finder.names[role]}'" for role in finder.open if role in finder.names]
    if guessed:
        notes.insert(0, f"Guessed from the file: {', '.join(guessed)}.")
    keys = pd.DataFrame(finder.keys, index=table.frame.index)
    if group := finder.names.get("group"):
        keys["group"], group_notes = complete_groups(keys, group)
        notes += group_notes
    return Roles.from_dict(finder.names), keys, notes


class _KeyFinder:
    """Takes the roles that the user gave, then fills the others one by one."""

    def __init__(self, table: Table, reading: Reading) -> None:
        self.table, self.frame, self.date_order = table, table.frame, reading.date_order
        self.names: dict[str, str] = {}
        self.keys: dict[str, pd.Series[Any]] = {}
        self.notes: dict[str, list[str]] = {}
        self.axes: dict[str, pd.Series[Any]] = {}
        self.items = {table.match(name) for name in reading.items}
        self.open = [role for role in KEY_ROLES if not getattr(reading, role)]
        self.predictors = {table.match(name) for name in reading.covariates}
        for role, name in given_roles(reading).items():
            if role == "group":
                self._take_group(table.find(name, role))
            else:
                self._take_given(role, table.find(name, role))

    def guess(self) -> None:
        for role, candidate in (
            ("id", self._person),
            ("period", self._period),
            ("beep", self._beep),
            ("day", self._day),
            ("time", self._time),
            ("id", self._unnamed_person),
            ("id", self._person_on_each_row),
            ("period", self._file_as_period),
        ):
            if role in self.open and role not in self.names and (name := candidate()):
                self._take(role, name)
        if self.names.keys().isdisjoint(("day", "time")):
            # Falling back on row order would pair across nights.
            for role in ("day", "time"):
                for name in self._named(role) if role in self.open else ():
                    if not self.table[name].holds_numbers and self.frame[name].notna().any():
                        self._take_given(role, name)

    def _take(self, role: str, name: str) -> None:
        column = self._labels(name) if role in ("id", "period") else self._axis(name)
        typed = column.dropna()
        once_a_block = 2 * len(typed) <= len(column) and not typed.eq(typed.shift()).any()
        if role in ("id", "day") and once_a_block and column.notna().iloc[0]:
            column = column.ffill()
            self.notes.setdefault(name, []).append(f"Empty cells of '{name}' repeat the one above.")
        self.names[role], self.keys[role] = name, column

    def _take_group(self, name: str) -> None:
        """People and study periods may be the groups too."""
        if name in self.items or name in map(self.names.get, CLOCK_ROLES):
            message = f"'{name}' cannot be the group and an item, day, beep or time too."
            raise UnsettledError(message, option="group")
        # Before any cell is read, with room for several spellings of each label.
        refuse_many_groups(self.frame[name], 5 * MOST_GROUPS)
        self.names["group"], self.keys["group"] = name, self._labels(name)

    def _take_given(self, role: str, name: str) -> None:
        label = str(Reading.param[role].label).lower()
        if name in self.items or name in self.names.values():
            message = f"'{name}' cannot be the {label} and have another role too."
        elif role in CLOCK_ROLES and not self._is_readable(name):
            found = listing(self.table[name].first_words(3)) or "nothing"
            message = (
                f"'{name}' cannot be read as the {label}: it holds {found}, not numbers, dates "
                f"or times. Choose another column, or '{NO_COLUMN}'."
            )
        else:
            return self._take(role, name)
        raise UnsettledError(message, option=role, choices=self.table.columns)

    def _labels(self, name: str) -> "pd.Series[Any]":
        labels, notes = self.table[name].labels
        self.notes[name] = notes.copy()
        return labels

    def _axis(self, name: str) -> "pd.Series[Any]":
        if name not in self.axes:
            self.axes[name], self.notes[name] = read_axis(self.table, name, self.date_order)
        return self.axes[name]

    def _is_readable(self, name: str) -> bool:
        return bool(2 * self._axis(name).count() > self.frame[name].count())

    def _free(self, role: str = "") -> list[str]:
        shared = "group" if role in ("id", "period") else None
        taken = self.items.union(name for held, name in self.names.items() if held != shared)
        return [name for name in self.table.columns if name not in taken]

    def _changing(self, names: Iterable[str]) -> list[str]:
        """Those that change within a person, as a date of birth does not."""
        person = self.keys.get("id", pd.Series(0, self.frame.index))

        def changes(name: str, rows: int | None) -> bool:
            column = self.frame[name].iloc[:rows]
            return bool(column.groupby(person.iloc[:rows]).nunique().max() > 1)

        # The first rows nearly always settle it.
        return [name for name in dict.fromkeys(names) if changes(name, 1000) or changes(name, None)]

    def _spelled(self) -> list[str]:
        return [name for name in self._free() if spells_moments(self.table[name])]

    def _named(self, role: str) -> Iterator[str]:
        for pattern in ROLE_NAMES[role]:
            fits = re.compile(pattern).fullmatch
            yield from (name for name in self._free(role) if fits(squashed(name)))

    def _repeats(self, *more: "pd.Series[Any]") -> float:
        """The share of rows that the keys so far, with these, do not tell apart."""
        if not (self.keys or more):
            return 1.0
        keys = pd.concat([*self.keys.values(), *more], axis=1, ignore_index=True).dropna()
        return float(keys.duplicated().mean()) if len(keys) else 1.0

    def _person(self) -> str | None:
        people = {name: self.frame[name].nunique() for name in self._named("id")}
        several = (name for name, count in people.items() if 1 < count <= 0.5 * len(self.frame))
        single = (name for name, count in people.items() if count == 1)
        return next(several, self.table.file_column) or next(single, None)

    def _person_on_each_row(self) -> str | None:
        """A new ID on every row is a row number only if days or beeps show this to be a diary."""
        if not self.names.keys().isdisjoint(("day", "beep")) and self._repeats() < 0.2:
            return None
        return next((name for name in self._named("id") if self.frame[name].count()), None)

    def _period(self) -> str | None:
        named = self._named("period")
        return next((name for name in named if self._repeats(self._labels(name)) > 0.75), None)

    def _beep(self) -> str | None:
        for name in self._named("beep"):
            beeps = self._axis(name)
            if beeps.dtype.kind == "f" and self._is_readable(name) and not (beeps % 1).any():
                return name
        return None

    def _day(self) -> str | None:
        names = self._changing([*self._named("day"), *self._spelled()])
        days = {n: self._axis(n) for n in names if self._is_readable(n) and _is_day(self._axis(n))}
        # Day numbers may wrap with the week or year, so a date wins a tie.
        ranks = {name: (self._repeats(day), day.dtype.kind != "M") for name, day in days.items()}
        return min(ranks, key=ranks.__getitem__, default=None)

    def _time(self) -> str | None:
        hinted = [name for name in self._free() if _TIME_HINT.search(squashed(name))]
        axes = {name: self._axis(name) for name in self._changing([*self._spelled(), *hinted])}
        # Without a day, a time of day is a clock only if it is called one.
        hourly = hinted if "day" in self.names else list(self._named("time"))
        dated = {name: axis for name, axis in axes.items() if axis.dtype.kind == "M"}
        times = {name: axis for name, axis in dated.items() if not _is_day(axis)}
        times |= {n: axis for n, axis in axes.items() if n in hourly and _is_time_of_day(axis)}
        if "day" not in self.names:
            times = times or dated
        fullest = max((time.count() for time in times.values()), default=0)
        full = [name for name, time in times.items() if time.count() >= 0.95 * fullest]
        best = (name for word in _BEST_TIMES for name in full if re.search(word, squashed(name)))
        return next(best, next(iter(full), None)) or self._counted_time()

    def _counted_time(self) -> str | None:
        """A plain number, if it keeps a regular pace as a response time would not."""
        for name in self._named("time") if "beep" not in self.names else ():
            times = self._axis(name)
            if times.dtype.kind == "f" and self._is_readable(name) and times.nunique() > 1:
                gaps = pd.Series(np.diff(np.sort(times.dropna().unique()))).round(6)
                regular = gaps.value_counts(normalize=True).iloc[0] >= 0.5
                rising = (times.diff().dropna() > 0).mean() > 0.75
                if (regular or rising) and self._repeats(times) < max(0.2, self._repeats()):
                    return name
        return None

    def _unnamed_person(self) -> str | None:
        """A column of unknown name that tells apart rows of one time, or blocks of rows."""
        clocked = not self.names.keys().isdisjoint(CLOCK_ROLES)
        clash = clocked and self._repeats() >= 0.2
        if not clash and any(self._named("id")):
            return None
        for name in self._free():
            is_text = self.frame[name].dtype.kind == "O"
            if name in self.predictors or not (clash or is_text):
                continue
            column = self.frame[name].dropna()
            if GROUP_NAME.fullmatch(squashed(name)) or not 1 < column.nunique() <= len(column) / 4:
                continue
            in_blocks = column.ne(column.shift()).sum() == column.nunique()
            if clash:
                if (in_blocks or self._is_balanced(column)) and self._repeats(column) < 0.02:
                    return name
            elif in_blocks and not self.table[name].holds_numbers and self._overlap_in_time(column):
                return name
        return None

    def _overlap_in_time(self, blocks: "pd.Series[Any]") -> bool:
        """People take part side by side; the phases of one person follow each other."""
        clock = self.keys.get("day", self.keys.get("time"))
        if clock is None:
            return True
        spans = clock.groupby(blocks).agg(["min", "max"]).sort_values("min")
        return bool((spans["min"] < spans["max"].shift()).any())

    def _is_balanced(self, column: "pd.Series[Any]") -> bool:
        """People fill most of the schedule; the values of a slider each fall on little of it."""
        moments = len(column) * (1 - self._repeats())
        is_placed = "beep" in self.names or "time" in self.names or column.dtype.kind == "O"
        return is_placed and len(column) / column.nunique() > 0.5 * moments

    def _file_as_period(self) -> str | None:
        """Files that share people are periods, unless a clock already puts their rows in order."""
        name = self.table.file_column
        return name if name in self._free() and self._repeats() > 0.2 else None


def _is_time_of_day(axis: "pd.Series[Any]") -> bool:
    """And not how long an answer took, which is written alike."""
    return axis.dtype.kind == "m" and bool((axis >= pd.Timedelta(hours=1)).sum() > axis.count() / 2)


def _is_day(axis: "pd.Series[Any]") -> bool:
    known = axis.dropna()
    if axis.dtype.kind == "M":
        return bool(known.eq(known.dt.normalize()).all())
    return axis.dtype.kind == "f" and not (known % 1).any()
