"""Read days, beeps and times in their many spellings. Times stay on the person's own clock."""

import re
import warnings
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mixbn.arrays import Floats, Ints
from mixbn.errors import UnsettledError
from mixbn.io import cells
from mixbn.io.column import Column
from mixbn.io.table import Table

_PARTS_OF_DAY = ["morning", "midday", "noon", "afternoon", "evening", "night", "bedtime"]
_CLOCK = r"(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?([ap])?\.?m?\.?"
_PAST_HOUR = re.compile(r":(\d\d)(?::(\d\d)(?:[.,]\d+)?)?")
_ZONE = r" ?(?:z|[a-z]{3,5})? ?(?:[+-]\d\d?:?(?:\d\d)?)?"
_NUMERIC_DATE = r"(\d{1,4})[-/.] ?(\d\d?)[-/.] ?(\d{1,4})"
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_NAMED_DATE = rf"(?:\d\d?(?:st|nd|rd|th)?[-. ]*{_MONTH}|{_MONTH}\.? \d\d?\w*)[-.,]* ?\d{{2,4}}"
_MOMENT = re.compile(
    rf"(?:[a-z]+day,? |[a-z]{{3}},? (?=\D|\d+[-/. ]))??(?P<date>{_NUMERIC_DATE}|{_NAMED_DATE})?"
    rf"(?:(?:^|t|,? (?:at )?)(?P<clock>{_CLOCK}){_ZONE})?"
)
_COUNTED = re.compile(r"[^\W\d]*[ _#]*(\d+)")
_ORDERS = {"day-first": (2, 1, 0), "month-first": (2, 0, 1), "year-first": (0, 1, 2)}
_DAY = 86_400.0
_NUMBERED_DATES = (  # The range of a clock's numbers, its unit in seconds, and its origin.
    (3e8, 4e9, 1.0, "1970-01-01"),
    (3e11, 4e12, 1e-3, "1970-01-01"),
    (25_000, 70_000, _DAY, "1899-12-30"),
)


def spells_moments(column: Column) -> bool:
    """Whether a column holds dates or times of day, to judge by its first cells."""
    if column.cells.dtype.kind in "biufmM":
        return not column.is_numeric
    words = column.first_words(30)
    return 2 * sum(bool(_MOMENT.fullmatch(text)) for text in words) > len(words)


def read_axis(table: Table, name: str, date_order: str) -> tuple["pd.Series[Any]", list[str]]:
    """A column as dates, as times of day or as plain numbers, with what had to be assumed."""
    column = table.frame[name]
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        return column.dt.tz_localize(None), []
    if column.dtype.kind in "mM":
        return column, []
    if spells_moments(table[name]):
        return _from_text(column, date_order)
    if table[name].holds_numbers:
        return _from_numbers(pd.Series(table.numbers(name), index=column.index), table), []
    words = table[name].first_words()
    parts = [part for part in _PARTS_OF_DAY if part in words]

    def position(text: str) -> float:
        counted = _COUNTED.fullmatch(text)
        return float(counted[1]) if counted else parts.index(text) + 1 if text in parts else np.nan

    return pd.Series(table[name].by_word(position), index=column.index), []


def _from_numbers(numbers: "pd.Series[float]", table: Table) -> "pd.Series[Any]":
    numbers = numbers.where(numbers.abs() < 1e15)
    usual = numbers[numbers > 0].median()
    if 19_700_101 <= usual <= 21_001_231:
        return pd.to_datetime(numbers.map(cells.tidy), format="%Y%m%d", errors="coerce")
    # Seconds since midnight are as large as a spreadsheet's dates, but would span decades.
    is_brief = numbers[numbers > 0].quantile(0.9) - usual < 10 * 365
    for low, high, unit, origin in _NUMBERED_DATES:
        if low < usual < high and (
            unit != _DAY or (is_brief and not numbers.between(0, low).any())
        ):
            seconds = numbers.where(numbers.between(low, high)) * unit
            seconds += 0 if unit == _DAY else _zone_offset(table)
            return pd.Timestamp(origin) + pd.to_timedelta(seconds.round(), unit="s")
    return numbers


def _zone_offset(table: Table) -> Floats | float:
    """Seconds from Unix time to local time, where an export has a column for them."""
    for name in table.columns:
        if re.search(r"(zone|tz|utc).?offset", name, re.I) and table[name].holds_numbers:
            offset: Floats = np.nan_to_num(table.numbers(name)).clip(-_DAY, _DAY)
            largest = np.abs(offset).max()
            return offset * (3600 if largest <= 14 else 60 if largest <= 14 * 60 else 1)
    return 0.0


def _from_text(column: "pd.Series[Any]", date_order: str) -> tuple["pd.Series[Any]", list[str]]:
    with suppress(TypeError, ValueError):  # If a cell is not ISO 8601, or the zone changes.
        stamps = pd.to_datetime(column, format="ISO8601", cache=False).dt.tz_localize(None)
        return stamps.dt.floor("s").dt.as_unit("us"), []
    codes, distinct, past_hour = _whole_hours(column)
    matches = [_MOMENT.fullmatch(cells.word(cell)) for cell in distinct]
    dates, clocks = (
        pd.Series([*(match and match[part] for match in matches), None], dtype=object)
        for part in ("date", "clock")
    )
    seconds = pd.to_timedelta(Column(clocks).by_word(_seconds), unit="s").to_numpy()
    if dates.isna().all():
        return pd.Series(seconds[codes] + past_hour, index=column.index), []
    day_codes, spelled = pd.factorize(dates)
    days, notes = _read_dates(list(spelled), str(column.name), date_order)
    moments = np.append(days, np.datetime64("NaT", "us"))[day_codes]
    moments = np.where(clocks.isna(), moments, moments + seconds.astype("m8[us]"))
    return pd.Series(moments[codes] + past_hour, index=column.index), notes


def _whole_hours(column: "pd.Series[Any]") -> tuple[Ints, list[str], NDArray[Any]]:
    """Each cell's place among the distinct hours (-1 if empty), those, and the time past the hour.

    Nearly every timestamp is new, but few of their hours are, and only those need to be parsed.
    """
    hours: dict[str, int] = {}

    def split(cell: object) -> tuple[int, int]:
        parts = _PAST_HOUR.split(str(cell), 1)
        if len(parts) == 1:
            return hours.setdefault(parts[0], len(hours)), 0
        start, minutes, seconds, end = parts
        place = hours.setdefault(f"{start}:00{end}", len(hours))
        return place, 60 * int(minutes) + int(seconds or 0)

    found, filled = np.tile([-1, 0], (len(column), 1)), column.notna().to_numpy()
    found[filled] = np.fromiter(map(split, column[filled].tolist()), np.dtype((np.int64, 2)))
    return found[:, 0], list(hours), found[:, 1].astype("m8[s]")


def _seconds(text: str) -> float:
    if not (match := re.fullmatch(_CLOCK, text)):
        return np.nan
    hour = int(match[1]) % 12 + 12 * (match[4] == "p") if match[4] else int(match[1])
    return 3600 * hour + 60 * int(match[2]) + int((match[3] or "0")[:2])


def _read_dates(spelled: list[str], name: str, date_order: str) -> tuple[Any, list[str]]:
    readings = {order: np.array([_date(text, order) for text in spelled]) for order in _ORDERS}
    failures = {order: int(np.isnat(days).sum()) for order, days in readings.items()}
    possible = [order for order in _ORDERS if failures[order] == min(failures.values())]
    if date_order in possible:
        return readings[date_order], []
    unread = np.isnat(readings[possible[0]])
    if date_order != "auto":
        wrong = np.isnat(readings[date_order]) & ~unread
        message = f"'{spelled[wrong.argmax()]}' in '{name}' is not a {date_order} date."
        raise UnsettledError(message, option="date_order", choices=possible)
    swapped = unread & ~(np.isnat(readings["day-first"]) & np.isnat(readings["month-first"]))
    if swapped.any() and possible[0] != "year-first":
        raise UnsettledError(
            f"'{name}' mixes day-first and month-first dates: '{spelled[swapped.argmax()]}' is not "
            f"{possible[0]}. Correct the file, or choose the order and lose the rows that differ.",
            option="date_order",
            choices=possible,
        )
    if len({readings[order].tobytes() for order in possible}) == 1 or len(spelled) == 1:
        return readings[possible[0]], []
    # A diary's dates follow each other, and usually just one reading shows that.
    gaps = {order: np.diff(np.sort(readings[order])) for order in possible}
    daily = [order for order in possible if np.mean(gaps[order] == np.timedelta64(1, "D")) > 0.4]
    if len(daily) != 1:
        raise UnsettledError(
            f"Dates such as '{spelled[0]}' in '{name}' can be read {' or '.join(possible)}. "
            "Choose the date order.",
            option="date_order",
            choices=possible,
        )
    note = f"Dates in '{name}' were read {daily[0]}, which alone makes the days follow each other."
    return readings[daily[0]], [note]


def _date(text: str, order: str) -> np.datetime64:
    try:
        if not (match := re.fullmatch(_NUMERIC_DATE, text)):
            with warnings.catch_warnings(action="ignore"):
                return np.datetime64(pd.Timestamp(text).date(), "us")
        parts = match.groups()
        places = _ORDERS["year-first" if len(parts[0]) == 4 else order]
        year, month, day = (int(parts[at]) for at in places)
        year += 0 if year > 99 else 2000 if year < 70 else 1900
        return np.datetime64(f"{year:04}-{month:02}-{day:02}", "us")
    except ValueError:
        return np.datetime64("NaT", "us")
