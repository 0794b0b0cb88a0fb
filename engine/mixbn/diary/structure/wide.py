"""Tables of genes and the like, whose thousands of columns are all measurements."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mixbn.arrays import Bools
from mixbn.diary.roles import given_roles
from mixbn.diary.structure.answers import LARGEST, NOT_FINITE, about, read_answers
from mixbn.diary.structure.non_items import reason_by_name
from mixbn.io import cells
from mixbn.io.options import Reading
from mixbn.io.table import Table
from mixbn.wording import listing

_EDGE = 5
"""So many columns at each end may be something other than genes."""
_MOST_TEXTS = 50
_USUAL_KEYS = ("time", "run", "replicate", "series")


def key_columns(table: Table, reading: Reading) -> Table:
    """The few columns among which to look for roles. A gene may well be called ID or TP."""
    columns = table.columns
    given = {table.find(name, role) for role, name in given_roles(reading).items()}
    texts = np.array(columns)[~_is_numeric(table)][:_MOST_TEXTS]
    wanted = {*columns[:_EDGE], *columns[-_EDGE:], *texts, *given, *map(table.match, _USUAL_KEYS)}
    return replace(table, frame=table.frame[[name for name in columns if name in wanted]])


def every_measurement(
    table: Table, reading: Reading, taken: set[str | None]
) -> tuple[pd.DataFrame, list[str]]:
    """The columns named as items, or else all that hold numbers, with notes."""
    names = [table.find(name, "items") for name in reading.items] or table.columns
    names = [name for name in dict.fromkeys(names) if name not in taken]
    guessing = not (reading.items or reading.genes_in_rows)
    left_out = [name for name in names[:_EDGE] if guessing and _is_bookkeeping(table, name)]
    numeric = set(np.array(table.columns)[_is_numeric(table)].tolist()).difference(left_out)
    frame = table.frame[[name for name in names if name in numeric]]
    frame = pd.DataFrame(frame.to_numpy(float, na_value=np.nan), columns=frame.columns)
    notes: list[str] = []
    texts = {}
    for name in (name for name in names if name not in numeric and name not in left_out):
        if table[name].holds_numbers and (answers := read_answers(table, name, reading)):
            texts[name] = answers.values
            notes += [about(note, [name]) for note in answers.notes]
        else:
            left_out.append(name)
    if texts:
        frame = pd.concat([frame, pd.DataFrame(texts)], axis=1)
        frame = frame[[name for name in names if name in numeric or name in texts]]
    notes = notes[:5] + [f"Left out as text or bookkeeping: {listing(left_out)}."] * bool(left_out)
    values = frame.to_numpy(copy=True)
    codes = [cells.number(cells.word(code)) for code in reading.missing_codes]
    for note, unusable in (
        (NOT_FINITE, np.abs(values) > LARGEST),
        ("The missing codes count as missing in {}.", np.isin(values, codes)),
    ):
        if unusable.any():
            values[unusable] = np.nan
            notes.append(about(note, frame.columns[unusable.sum(axis=0) > 0]))
    return pd.DataFrame(values, columns=frame.columns), notes


def _is_numeric(table: Table) -> Bools:
    return np.array([dtype.kind in "biuf" for dtype in table.frame.dtypes.tolist()])


def _is_bookkeeping(table: Table, name: str) -> bool:
    """Row numbers and codes: by name, and whole numbers no larger than the table is long."""
    values = np.nan_to_num(table.numbers(name))
    return bool(reason_by_name(name) and not (values % 1).any() and values.max() <= len(values))
