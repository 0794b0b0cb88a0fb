"""A table of answers with the role of each column."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import pandas as pd

from mixbn.data import storage
from mixbn.data.files import Paths, base_name, load, reading_of
from mixbn.data.formats import FORMAT_OPTIONS, from_frame, parse
from mixbn.data.options import NO_COLUMN, Reading
from mixbn.data.roles import KEY_ROLES, Roles, assign_keys
from mixbn.data.schedule import build_schedule
from mixbn.data.selection import choose_items, one_questionnaire
from mixbn.data.table import DECIMAL_MARKS, Table
from mixbn.data.timeline import Timeline, build_timeline, compliance, labelled_answers
from mixbn.data.wording import UnsettledError
from mixbn.errors import InputError


@dataclass(frozen=True, eq=False)
class Diary:
    name: str
    roles: Roles
    reading: Reading = field(repr=False)
    """The options as the user gave them."""
    rows_read: int
    notes: tuple[str, ...] = field(repr=False)
    """What was guessed, and which columns were left out and why."""
    timeline: Timeline = field(repr=False)
    _table: Table = field(repr=False)
    _keys: pd.DataFrame = field(repr=False)
    _items: pd.DataFrame = field(repr=False)
    _files: Mapping[str, bytes] | None = field(repr=False, default=None)

    @property
    def table(self) -> pd.DataFrame:
        """The cells as read. A restored diary has only the columns in use."""
        return self._table.frame.copy(deep=False)

    @property
    def file_names(self) -> list[str]:
        """Without folders, which may name a person. A saved diary remembers only the first."""
        names = self._files or ["data.csv" if self.name == "data" else self.name]
        return [base_name(name) for name in names]

    @property
    def sheets(self) -> tuple[str, ...]:
        return self._table.sheets

    @property
    def labels(self) -> Mapping[str, str]:
        """The question text of each column, where the file gives one."""
        return dict(self._table.labels)

    @cached_property
    def answers(self) -> pd.DataFrame:
        """The items in time order, indexed by person, period, time and step.

        Two rows follow each other directly where their steps differ by 1.
        """
        return labelled_answers(self.timeline, self._keys, self.roles.items)

    @cached_property
    def compliance(self) -> pd.DataFrame:
        """By person: prompts `due`, `answered` and `complete`, `pairs`, and `share` answered."""
        return compliance(self.timeline, self.answers.index.get_level_values("person"))

    def with_options(self, **changes: Any) -> "Diary":
        reading = self.reading.replace(**changes)
        same = all(getattr(reading, name) == getattr(self.reading, name) for name in FORMAT_OPTIONS)
        table = self._table if same or not self._files else parse(self._files, reading)
        return _interpret(self.name, table, reading, self._files)

    def to_bytes(self) -> bytes:
        facts = {
            "name": self.name,
            "rows_read": self.rows_read,
            "notes": self.notes,
            "reading": self.reading.to_dict(),
            "roles": {role: getattr(self.roles, role) for role in self._keys.columns},
        }
        return storage.encode(facts, self._keys, self._items)

    @classmethod
    def from_bytes(cls, content: bytes) -> "Diary":
        with reading_of("The saved diary"):
            facts, keys, items = storage.decode(content)
            roles = Roles(tuple(items.columns), **facts["roles"])
            known = {k: value for k, value in facts["reading"].items() if k in Reading.declared()}
            schedule = build_schedule(keys)
            return cls(
                facts["name"],
                roles,
                Reading(**known),
                facts["rows_read"],
                tuple(facts["notes"]),
                build_timeline(keys, items, schedule, facts["rows_read"]),
                Table(pd.concat([keys.rename(columns=facts["roles"]), items], axis=1)),
                keys,
                items,
            )


def read(source: Paths | Mapping[str, bytes] | pd.DataFrame, **options: Any) -> Diary:
    """Read a path, several paths, a DataFrame, or uploads as {file name: bytes}.

    The options are those of `Reading`; whatever is left out is guessed.
    """
    reading = Reading(**options)
    if isinstance(source, pd.DataFrame):
        table = replace(from_frame(source), decimal=DECIMAL_MARKS.get(reading.decimal))
        return _interpret("data", table, reading, None)
    files = load(source)
    more = f" and {len(files) - 1} more" if len(files) > 1 else ""
    return _interpret(base_name(min(files)) + more, parse(files, reading), reading, files)


def _interpret(
    name: str, table: Table, reading: Reading, files: Mapping[str, bytes] | None
) -> Diary:
    try:
        return replace(_assign(name, table, reading), _files=files)
    except UnsettledError as question:
        question.columns, question.sheets = tuple(table.columns), table.sheets
        if question.option in KEY_ROLES:
            question.choices = (*table.columns, NO_COLUMN)
        raise


def _assign(name: str, table: Table, reading: Reading) -> Diary:
    filled = table.rows(~table.blank)
    if filled.frame.empty:
        raise InputError(f"'{name}' has no rows of data.")
    used, notes = one_questionnaire(filled, reading)
    roles, keys, role_notes = assign_keys(used, reading)
    rows_read = len(filled.frame)
    if not roles.has_clock and used is filled:  # Then an empty row stands for a missed prompt.
        used, keys, rows_read = table, keys.reindex(table.frame.index), len(table.frame)
        if empty := rows_read - len(filled.frame):
            notes.append(f"With no clock, an empty row is a missed prompt; there are {empty:,}.")
    schedule = build_schedule(keys)
    items, item_notes = choose_items(used, reading, roles, schedule)
    return Diary(
        name,
        replace(roles, items=tuple(items.columns)),
        reading,
        rows_read,
        (*table.notes, *notes, *role_notes, *item_notes),
        build_timeline(keys, items, schedule, rows_read),
        table,
        keys,
        items,
    )
