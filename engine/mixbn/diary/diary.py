"""A table of answers with the role of each column."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mixbn import schema
from mixbn.arrays import Bools
from mixbn.diary import storage
from mixbn.diary.compliance import compliance, without_low_compliance
from mixbn.diary.roles import KEY_ROLES, Roles
from mixbn.diary.schedule import build_schedule
from mixbn.diary.structure.covariates import (
    among,
    names_in_file,
    read_covariates,
    refuse_names_of_people,
)
from mixbn.diary.structure.genes import HINT, looks_turned, turned
from mixbn.diary.structure.items import choose_items, one_questionnaire
from mixbn.diary.structure.keys import assign_keys
from mixbn.diary.structure.wide import is_wide, key_columns
from mixbn.diary.timeline import LedgerStep, Timeline, build_timeline, labelled_answers, on_schedule
from mixbn.errors import InputError, UnsettledError
from mixbn.io.column_names import REPLICATE_NAME, squashed
from mixbn.io.files import Paths, base_name, load, reading_of
from mixbn.io.formats import FORMAT_OPTIONS, from_frame, parse
from mixbn.io.options import NO_COLUMN, Reading
from mixbn.io.table import DECIMAL_MARKS, WIDE, Table
from mixbn.notes import Code, Note, code_of, with_code
from mixbn.wording import counted, listing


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
    _cut: "tuple[Diary, Callable[[Diary], Diary]] | None" = field(repr=False, default=None)
    """The diary that this one is a part of, and how to take that part again."""
    _source: Table | None = field(repr=False, default=None)
    """The table before any turning. A restored diary has none."""
    _keeps_schedule: bool = field(repr=False, default=False)
    excluded: tuple[str, ...] = field(repr=False, default=())
    """The people who answered fewer prompts than `min_answered`."""

    @property
    def table(self) -> pd.DataFrame:
        """The cells as read. A restored diary has only the columns in use."""
        if self._cut:
            return self._table.frame.loc[self._keys.index[np.sort(self.timeline.rows)]]
        return self._table.frame.copy(deep=False)

    @property
    def file_names(self) -> list[str]:
        """Without folders, which may name a person. A saved diary remembers only the first."""
        names = self._files or ["data.csv" if self.name == "data" else self.name]
        return [base_name(name) for name in names]

    @property
    def hints(self) -> list[str]:
        """The first of the notes, if they suspect a table with its genes in rows."""
        return with_code(self.notes, Code.GENES_IN_ROWS)

    @property
    def sheets(self) -> tuple[str, ...]:
        return self._table.sheets

    @property
    def labels(self) -> Mapping[str, str]:
        """The question text of each column, where the file gives one."""
        return dict(self._table.labels)

    @cached_property
    def answers(self) -> pd.DataFrame:
        """The items and covariates in time order, indexed by person, period, time and step.

        Two rows follow each other directly where their steps differ by 1.
        """
        return self._answers.copy(deep=False)  # So pandas copies it before any change.

    @cached_property
    def _answers(self) -> pd.DataFrame:
        return labelled_answers(self.timeline, self._keys)

    @cached_property
    def compliance(self) -> pd.DataFrame:
        """By person: prompts `due`, `answered` and `complete`, `pairs`, and `share` answered."""
        people = self.answers.index.get_level_values("person")
        return compliance(self.timeline, people)

    @property
    def is_experiment(self) -> bool:
        """Whether the series look like replicate time courses, as of genes, and not like people."""
        roles = self.roles
        is_wide = self.reading.genes_in_rows or (len(roles.items) > WIDE and not roles.id)
        has_runs = REPLICATE_NAME.fullmatch(squashed(roles.id or ""))
        return bool((is_wide or has_runs) and not roles.beep)

    @cached_property
    def groups(self) -> tuple[str, ...]:
        names = self.timeline.groups
        return tuple(names[at] for at in np.unique(self.timeline.group)) if names else ()

    @cached_property
    def people(self) -> pd.DataFrame:
        """A row for each `id` and `group`. Either is empty where there is no such column."""
        timeline = self.timeline
        groups = np.array(timeline.groups or [""])
        person, group = np.divmod(
            np.unique(timeline.person * len(groups) + timeline.group), len(groups)
        )
        return pd.DataFrame({"id": np.array(timeline.people)[person], "group": groups[group]})

    def of_group(self, name: str) -> "Diary":
        """One group's rows, as a diary without groups."""
        if (name := str(name)) not in self.groups:
            message = (
                f"There is no group '{name}'. The groups are {listing(self.groups) or 'none'}."
            )
            raise InputError(message, option="group")
        rows = self.timeline.group == self.timeline.groups.index(name)
        return self._part(self._ungrouped, rows, lambda whole: whole.of_group(name))

    def of_people(self, ids: Iterable[str]) -> "Diary":
        """These people's rows, with their groups."""
        wanted = {ids} if isinstance(ids, str) else set(map(str, ids))
        rows = np.array([name in wanted for name in self.timeline.people])[self.timeline.person]
        found = {self.timeline.people[at] for at in np.unique(self.timeline.person[rows])}
        if not wanted or found != wanted:
            raise InputError(f"There is no person {listing(sorted(wanted - found)) or 'to keep'}.")
        return self._part(self, rows, lambda whole: whole.of_people(wanted))

    def without_groups(self) -> "Diary":
        """The same rows and lag pairs. A person's rows in each group are still centred apart."""
        return self._ungrouped if self.groups else self

    @property
    def whole(self) -> "Diary":
        """The diary that this one was cut from, if any."""
        return self._cut[0] if self._cut else self

    def anonymous(self) -> "Diary":
        """Enough to fit, with people numbered, and without the file, its cells or its notes."""
        timeline, nothing = self.timeline, pd.DataFrame()
        numbers = tuple(map(str, range(len(timeline.people))))
        timeline = replace(timeline, people=numbers, notes=())
        reading, keys = Reading(genes_in_rows=self.reading.genes_in_rows), self._keys.columns
        cells = Table(nothing), pd.DataFrame(columns=keys), nothing
        return Diary("data", self.roles, reading, self.rows_read, (), timeline, *cells)

    @cached_property
    def _ungrouped(self) -> "Diary":
        timeline = replace(self.timeline, group=np.zeros_like(self.timeline.group), groups=())
        return replace(
            self,
            roles=replace(self.roles, group=None),
            reading=self.reading.replace(group=None),
            timeline=timeline,
            _keys=self._keys.drop(columns="group"),
            _cut=(self, Diary.without_groups),
        )

    def _part(self, source: "Diary", rows: Bools, again: "Callable[[Diary], Diary]") -> "Diary":
        timeline = source.timeline.alone(rows)
        part = replace(source, rows_read=len(timeline.rows), timeline=timeline, excluded=())
        return replace(part, _cut=(self, again))

    def with_options(self, **changes: Any) -> "Diary":
        if self._cut:
            whole, again = self._cut
            return again(whole.with_options(**changes))
        reading = self.reading.replace(**changes)
        same = all(getattr(reading, name) == getattr(self.reading, name) for name in FORMAT_OPTIONS)
        if not self._source:
            return _assign(self.name, self._table, reading)
        table = self._source if same or not self._files else parse(self._files, reading)
        return _interpret(self.name, table, reading, self._files)

    def to_bytes(self) -> bytes:
        facts = {
            "name": self.name,
            "rows_read": self.rows_read,
            "notes": self.notes,
            "reading": self.reading.to_dict(),
            "roles": self.roles.to_dict(),
        }
        if codes := {note: code_of(note) for note in self.notes if code_of(note)}:
            facts["note_codes"] = codes
        if not (self._cut or self._keeps_schedule):
            return storage.encode(facts, self._keys, self._items)
        # Nobody else's rows are saved, and these alone might give another schedule.
        rows = self.timeline.rows
        facts["schedule"] = storage.encode_schedule(self.timeline)
        facts["ledger"] = [schema.LEDGER_STEP.saved(step) for step in self.timeline.ledger]
        return storage.encode(facts, self._keys.iloc[rows], self._items.iloc[rows])

    @classmethod
    def from_bytes(cls, content: bytes) -> "Diary":
        with reading_of("The saved diary"):
            facts, keys, items = storage.decode(content)
            roles = Roles.from_dict({"items": list(items.columns)} | facts["roles"])
            known = {k: value for k, value in facts["reading"].items() if k in Reading.declared()}
            reading, codes = Reading(**known), facts.get("note_codes", {})
            if "schedule" in facts:
                ledger = tuple(
                    LedgerStep(**schema.LEDGER_STEP.restored(step)) for step in facts["ledger"]
                )
                timeline = on_schedule(
                    roles, keys, items, storage.decode_schedule(facts["schedule"]), ledger
                )
            else:
                timeline = build_timeline(
                    roles, keys, items, build_schedule(keys), facts["rows_read"]
                )
            # A saved part holds only people who passed, perhaps with rows that it does not have.
            fewest = None if "schedule" in facts else reading.min_answered
            timeline, excluded = without_low_compliance(timeline, fewest)
            cells = pd.concat(
                [keys.rename(columns={role: facts["roles"][role] for role in keys}), items], axis=1
            )
            return cls(
                facts["name"],
                roles,
                reading,
                facts["rows_read"],
                tuple(
                    Note(note, Code(codes[note])) if note in codes else note
                    for note in facts["notes"]
                ),
                timeline,
                Table(cells.loc[:, ~cells.columns.duplicated()]),
                keys,
                items,
                _keeps_schedule="schedule" in facts,
                excluded=excluded,
            )


def read(source: Paths | Mapping[str, bytes] | pd.DataFrame, **options: Any) -> Diary:
    """Read a path, several paths, a DataFrame, or uploads as {file name: bytes}.

    The options are those of `Reading`; whatever is left out is guessed.
    """
    reading = Reading(**options)
    if not isinstance(source, Mapping):  # What is typed beside an upload never names a local file.
        reading.regulators = names_in_file(reading.regulators)
    if isinstance(source, pd.DataFrame):
        table = replace(from_frame(source), decimal=DECIMAL_MARKS.get(reading.decimal))
        return _interpret("data", table, reading, None)
    files = load(source)
    more = f" and {len(files) - 1} more" if len(files) > 1 else ""
    return _interpret(base_name(min(files)) + more, parse(files, reading), reading, files)


def _interpret(
    name: str, table: Table, reading: Reading, files: Mapping[str, bytes] | None
) -> Diary:
    hints = [HINT] if not reading.genes_in_rows and looks_turned(table) else []
    try:
        diary = _assign(
            name, *(turned(table, reading) if reading.genes_in_rows else (table, reading))
        )
    except InputError as error:
        if hints:
            error.args, error.code = (f"{HINT} {error}",), HINT.code
        raise
    return replace(
        diary, reading=reading, notes=(*hints, *diary.notes), _files=files, _source=table
    )


def _assign(name: str, table: Table, reading: Reading) -> Diary:
    try:
        return _with_roles(name, table, reading)
    except UnsettledError as question:
        question.columns, question.sheets = tuple(table.columns), table.sheets
        if question.option in (*KEY_ROLES, "group"):
            question.choices = (*table.columns, NO_COLUMN)
        raise


def _with_roles(name: str, table: Table, reading: Reading) -> Diary:
    filled = table.rows(~table.blank)
    if filled.frame.empty:
        raise InputError(f"'{name}' has no rows of data.")
    used, notes = one_questionnaire(filled, reading)
    wide = reading.genes_in_rows or is_wide(used)
    roles, keys, role_notes = assign_keys(key_columns(used, reading) if wide else used, reading)
    rows_read = len(filled.frame)
    if not roles.has_clock and used is filled:  # Then an empty row stands for a missed prompt.
        used, keys, rows_read = table, keys.reindex(table.frame.index), len(table.frame)
        if roles.group:
            keys["group"] = keys["group"].mask(table.blank, keys["group"].ffill())
        if empty := rows_read - len(filled.frame):
            meaning = "parts two runs" if wide else "is a missed prompt"
            notes.append(f"With no clock, an empty row {meaning}; there are {empty:,}.")
    if roles.id and not roles.has_clock and (unnamed := keys["id"][~used.blank].isna().sum()):
        notes.append(
            f"With no clock, a row with no name in '{roles.id}' belongs to the person above: "
            f"{counted(unnamed, 'row')}."
        )
    schedule = build_schedule(keys)
    covariates = read_covariates(used, reading, schedule)
    if roles.id and keys["id"].nunique() > 1 and not REPLICATE_NAME.fullmatch(squashed(roles.id)):
        refuse_names_of_people(covariates, keys["id"])
    items, item_notes = choose_items(used, reading, roles, schedule, covariates.sources)
    names = tuple(items.columns.tolist())
    roles = replace(
        roles,
        items=names,
        covariates=tuple(covariates.values),
        covariate_targets=covariates.targets_among(names),
        regulators=among(names, reading.regulators, "regulators"),
    )
    if covariates.values:
        items = pd.concat([items, pd.DataFrame(covariates.values)], axis=1)
    timeline = build_timeline(roles, keys, items, schedule, rows_read)
    timeline, excluded = without_low_compliance(timeline, reading.min_answered)
    return Diary(
        name,
        roles,
        reading,
        rows_read,
        (*table.notes, *notes, *role_notes, *covariates.notes, *item_notes),
        timeline,
        table,
        keys,
        items,
        excluded=excluded,
    )
