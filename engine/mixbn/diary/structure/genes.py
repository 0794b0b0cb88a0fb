"""Transpose a table with a row for each gene and a column for each time point."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from mixbn.diary.structure.answers import with_text
from mixbn.errors import InputError
from mixbn.io import cells
from mixbn.io.header import distinct_names
from mixbn.io.options import NO_COLUMN, Reading
from mixbn.io.table import Table
from mixbn.notes import Code, Note, code_of, with_code
from mixbn.wording import listing

HINT = Note(
    "The columns look like time points, with a gene in each row. If so, switch on 'Genes in rows' "
    "(--genes-in-rows).",
    Code.GENES_IN_ROWS,
)
_MOST_TIME_POINTS = 5000
_HOURS = {"s": 1 / 3600, "m": 1 / 60, "h": 1, "d": 24, "w": 168}
_UNIT = r"s|secs?|m|mins?|minutes?|h|hrs?|hours?|hp[a-z]|d|days?|dp[a-z]|w|wks?|weeks?"
_TIME = "t|tp|zt|ct|time|timepoint"
_AMOUNT = r"(?P<amount>(?:(?<![^ _t])-)?\d+(?:[.,]\d+)?)"
_MARK = r"(?:rep(?:licate)?|run|b?r)[ _.-]?\d+|rep(?:licate)?[ _.-]?[a-z]"
_TIMES = [  # The surest first.
    re.compile(rf"(?:(?<![a-z])[tx][ _=]?|(?<![a-z\d])){_AMOUNT}[ _]?(?P<unit>{_UNIT})(?![a-z])"),
    re.compile(rf"(?<![a-z])(?:(?P<unit>h|hour|d|day|week)|{_TIME})[ _=.]?{_AMOUNT}(?![a-z\d])"),
    re.compile(rf"^[ _.-]*?x?{_AMOUNT}(?P<unit>)(?=[ _.-]*(?:\d+|[a-z])?$)"),
]


class _Point(NamedTuple):
    time: float
    """In hours, if the header has a unit."""
    condition: str
    replicate: str


def transposed(table: Table, reading: Reading) -> tuple[Table, Reading]:
    """A row for each time point and a column for each gene, with the roles that this settles."""
    notes = [note for note in table.notes if code_of(note) is not Code.NO_HEADER]
    parts = [("", table)]
    if column := table.file_column:
        files = table.frame.groupby(column, sort=False)
        parts = [
            (str(n), replace(table, frame=f.drop(columns=column), file_column=None))
            for n, f in files
        ]
    halves = [_transposed(part, name, notes) for name, part in parts]
    keys, genes = (pd.concat(each, ignore_index=True) for each in zip(*halves, strict=True))
    keys = keys.loc[:, (keys.nunique() > 1) | (keys.columns == "time")]
    frame = pd.concat([keys, genes], axis=1)
    frame.columns = pd.Index(distinct_names(frame.columns.tolist()))
    times = listing(map(cells.tidy, np.unique(keys["time"]).round(4).tolist()), 12)
    series = listing(keys["replicate"].unique()) if "replicate" in keys else "one"
    notes.append(
        f"Genes are in rows. The times are {times}; the series: {series}.".replace("'", "")
    )
    roles = {"id": "replicate" if "replicate" in keys else NO_COLUMN, "time": "time"}
    roles |= dict.fromkeys(("day", "beep", "period"), NO_COLUMN)
    open_roles = {role: name for role, name in roles.items() if not getattr(reading, role)}
    made = Table(frame, notes=tuple(dict.fromkeys(notes)), sheets=table.sheets)
    return made, reading.replace(**open_roles)


def looks_transposed(table: Table) -> bool:
    corner = replace(table, frame=table.frame.iloc[:50, :50])
    headers, body = _headers(corner)
    points = [point for point in _points(headers) if point]
    if len({point.time for point in points}) < 3 or len(points) < 0.7 * len(headers):
        return False
    names = body.frame.iloc[:, 0]
    return names.is_unique and not body[body.columns[0]].holds_numbers


def _transposed(table: Table, file: str, notes: list[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    if table.frame.shape[1] > _MOST_TIME_POINTS:
        message = f"The table has {table.frame.shape[1]:,} columns: its genes are not in rows."
        raise InputError(message, option="genes_in_rows")
    headers, body = _headers(table)
    body = body.rows(~body.blank)
    found = dict(zip(body.columns, _points(headers), strict=True))
    points = {
        name: point
        for name, point in found.items()
        if point and (body.frame[name].count() if file else True)
    }
    others = [name for name, point in found.items() if not point]
    if len({point.time for point in points.values()}) < 2 or body.frame.empty:
        raise InputError(
            "With genes in rows, the headers must be time points, such as 0, 4h or T8_rep1, above "
            f"rows of numbers. They are {listing(headers)}.",
            option="genes_in_rows",
        )
    if not others:
        raise InputError("No column names the genes. Put them first.", option="genes_in_rows")
    title = next((name for name in others if not body[name].holds_numbers), others[0])
    if skipped := [name for name in others if name != title]:
        notes.append(f"Skipped, as their headers are not time points: {listing(skipped)}.")
    typed = [cells.tidy(cell) or "unnamed" for cell in body.frame[title].tolist()]
    names = distinct_names(typed)
    if repeats := [name for name, own in zip(names, typed, strict=True) if name != own]:
        notes.append(f"Repeated names were numbered: {listing(repeats)}.")
    values = np.array([body.numbers(name) for name in points])
    for name, numbers in zip(points, values, strict=True):
        if len(stray := body[name].stray(numbers)):
            notes.append(f"Under '{name}', {with_text(stray)} counted as missing.")
    return _keys(list(points.values()), file), pd.DataFrame(values, columns=names)


def _headers(table: Table) -> tuple[list[str], Table]:
    """Times that are plain numbers were read as a row of data."""
    if not with_code(table.notes, Code.NO_HEADER) or table.frame.empty:
        return [re.sub(r" \(\d+\)$", "", name) for name in table.columns], table
    headers = [cells.tidy(cell) for cell in table.frame.iloc[0].tolist()]
    if not headers[-1] and cells.is_number(headers[0]):  # R gives the row names no header.
        headers = ["", *headers[:-1]]
    return headers, replace(table, frame=table.frame.iloc[1:])


def _points(headers: list[str]) -> list[_Point | None]:
    # R and pandas tell repeated headers apart as T4, T4.1 and T4.2, which look like decimals.
    copies: dict[str, set[str]] = {}
    for header in filter(_point, headers):
        copy = re.fullmatch(r"(.*\d)\.(\d)", header)
        copies.setdefault(copy[2] if copy else "0", set()).add(copy[1] if copy else header)
    is_numbered = 1 < len(copies) <= 6 and all(
        copies.get(str(at)) == copies.get("0") for at in range(len(copies))
    )
    if is_numbered:
        headers = [re.sub(r"\.(\d)$", r"_\1", header) for header in headers]
    return [_point(header) for header in headers]


def _point(header: str) -> _Point | None:
    text = header.casefold()
    mark = re.search(rf"(?:(?<![a-z])|(?<=\d[hd]))(?:{_MARK})(?![\d])", text)
    text = text.replace(mark[0], "_", 1) if mark else text
    if not (time := next(filter(None, (pattern.search(text) for pattern in _TIMES)), None)):
        return None
    rest = re.findall(r"[^\W_]+", f"{text[: time.start()]} {text[time.end() :]}")
    replicate = (
        mark[0] if mark else rest.pop() if rest and re.fullmatch(r"\d+|\w", rest[-1]) else ""
    )
    hours = _HOURS[time["unit"][0]] if time["unit"] else 1
    return _Point(float(time["amount"].replace(",", ".")) * hours, " ".join(rest), replicate)


def _keys(points: list[_Point], file: str) -> pd.DataFrame:
    """A time that comes again, with nothing to tell it apart, belongs to the next replicate."""
    keys = pd.DataFrame(points)
    again = keys.groupby(list(_Point._fields)).cumcount() + 1
    if keys["replicate"].eq("").any() and keys["replicate"].ne("").any():
        keys["replicate"] = keys["replicate"].replace("", "0")
    labels = zip(keys["condition"], keys["replicate"], again, strict=True)
    keys["replicate"] = [
        " ".join(filter(None, (file, condition, mark, str(copy) * bool(again.max() > 1))))
        for condition, mark, copy in labels
    ]
    return keys[["condition", "replicate", "time"]]
