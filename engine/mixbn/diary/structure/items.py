"""Choose the item columns of a table, and say what was left out."""

from collections import defaultdict
from collections.abc import Iterable

import pandas as pd

from mixbn.diary.roles import COLUMN_ROLES, Roles
from mixbn.diary.schedule import Schedule
from mixbn.diary.structure.answers import Answers, about, read_answers, unreadable
from mixbn.diary.structure.non_items import reason_by_name, reasons_by_values
from mixbn.diary.structure.wide import every_measurement
from mixbn.errors import UnsettledError
from mixbn.io.column import Column
from mixbn.io.options import Reading
from mixbn.io.table import Table
from mixbn.notes import Code, with_code
from mixbn.wording import listing


def choose_items(
    table: Table, reading: Reading, roles: Roles, schedule: Schedule, covariates: set[str]
) -> tuple[pd.DataFrame, list[str]]:
    """The items' answers in the table's order, and notes."""
    notes: list[str] = []
    taken = {*(getattr(roles, role) for role in COLUMN_ROLES), table.file_column, *covariates}
    if reading.genes_in_rows or table.is_wide:
        frame, notes = every_measurement(table, reading, taken)
        _require_two(frame.columns.tolist(), table, notes)
        return frame, notes
    if reading.items:
        names = dict.fromkeys(table.find(name, "items") for name in reading.items)
        found = {
            name: read_answers(table, name, reading) for name in names if name not in covariates
        }
        if wordy := [name for name, answers in found.items() if answers is None]:
            raise unreadable(table, wordy)
        items = {name: answers for name, answers in found.items() if answers}
    else:
        items, notes = _guess_items(table, reading, schedule, taken)
    _require_two(list(items), table, notes)
    treated = _names_by_text((name, note) for name, own in items.items() for note in own.notes)
    notes += [about(note, names) for note, names in treated]
    values = {name: answers.values for name, answers in items.items()}
    return pd.DataFrame(values, copy=False), notes


def _require_two(items: list[str], table: Table, notes: list[str]) -> None:
    if len(items) < 2:
        message = (
            "A network needs at least two items, each in a column of its own, but there is "
            f"{'only ' + listing(items) if items else 'none'}."
        )
        raise UnsettledError(" ".join([message, *notes]), option="items", choices=table.columns)


def _guess_items(
    table: Table, reading: Reading, schedule: Schedule, taken: set[str | None]
) -> tuple[dict[str, Answers], list[str]]:
    free = [name for name in table.columns if name not in taken]
    reasons = {name: reason for name in free if (reason := reason_by_name(name))}
    found = {name: read_answers(table, name, reading) for name in free if name not in reasons}
    numeric = {name: answers for name, answers in found.items() if answers}
    reasons |= {name: "text or dates" for name in found if name not in numeric}
    reasons |= reasons_by_values({name: own.values for name, own in numeric.items()}, schedule)
    for name, answers in numeric.items():
        if name in reasons and with_code(answers.notes, Code.NOT_FINITE):
            reasons[name] += ", once infinite or absurdly large values count as missing"
    items = {name: answers for name, answers in numeric.items() if name not in reasons}
    wordy = [name for name in found if name not in numeric and _looks_like_scale(table[name])]
    if len(items) < 2 <= len(wordy):
        raise unreadable(table, wordy)
    left_out = _names_by_text((name, reasons[name]) for name in free if name in reasons)
    return items, [f"Left out as {why}: {listing(names, 12)}." for why, names in left_out]


def _names_by_text(pairs: Iterable[tuple[str, str]]) -> Iterable[tuple[str, list[str]]]:
    names = defaultdict(list)
    for name, text in pairs:
        names[text].append(name)
    return names.items()


def _looks_like_scale(column: Column) -> bool:
    most = min(11, len(column.cells) / 3)
    return column.cells.dtype.kind == "O" and 1 < len(set(column.first_words())) <= most
