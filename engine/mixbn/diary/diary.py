"""A table of answers with the role of each column."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import methodcaller
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mixbn.arrays import Bools
from mixbn.diary import storage
from mixbn.diary.compliance import compliance
from mixbn.diary.structure.find import Structure, find_structure
from mixbn.diary.structure.genes import HINT, looks_transposed, transposed
from mixbn.diary.timeline import labelled_answers
from mixbn.errors import InputError
from mixbn.io.cells import tidy
from mixbn.io.files import Paths, base_name, load, reading_of
from mixbn.io.formats import FORMAT_OPTIONS, from_frame, parse
from mixbn.io.options import Reading
from mixbn.io.table import WIDE, Table
from mixbn.notes import Code, with_code
from mixbn.wording import listing


@dataclass(frozen=True, eq=False)
class Diary(Structure):
    """What `read` gives. Its parts and other readings of it are diaries too."""

    _files: Mapping[str, bytes] | None = field(repr=False, default=None)
    _cut: "tuple[Diary, Callable[[Diary], Diary]] | None" = field(repr=False, default=None)
    """The diary that this one is a part of, and how to take that part again."""
    _source: Table | None = field(repr=False, default=None)
    """The table before any transposing. A restored diary has none."""

    @property
    def table(self) -> pd.DataFrame:
        """The cells as read. A restored diary has only the columns in use."""
        if self._cut:
            return self.cells.frame.loc[self.key_columns.index[np.sort(self.timeline.rows)]]
        return self.cells.frame.copy(deep=False)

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
        return self.cells.sheets

    @property
    def labels(self) -> Mapping[str, str]:
        """The question text of each column, where the file gives one."""
        return dict(self.cells.labels)

    @cached_property
    def answers(self) -> pd.DataFrame:
        """The items and covariates in time order, indexed by person, period, time and step.

        Two rows follow each other directly where their steps differ by 1.
        """
        return self._answers.copy(deep=False)  # So pandas copies it before any change.

    @cached_property
    def _answers(self) -> pd.DataFrame:
        return labelled_answers(self.timeline, self.key_columns)

    @cached_property
    def compliance(self) -> pd.DataFrame:
        """By person: prompts `due`, `answered` and `complete`, `pairs`, and `share` answered."""
        return compliance(self.timeline, self.answers.index.get_level_values("person"))

    @property
    def is_experiment(self) -> bool:
        """Whether the series look like replicate time courses, as of genes, and not like people."""
        roles = self.roles
        is_wide = self.reading.genes_in_rows or (len(roles.items) > WIDE and not roles.id)
        return bool((is_wide or roles.has_replicates) and not roles.beep)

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
            known = listing(self.groups) or "none"
            raise InputError(f"There is no group '{name}'. The groups are {known}.", option="group")
        rows = self.timeline.group == self.timeline.groups.index(name)
        return self._part(self._ungrouped, rows, methodcaller("of_group", name))

    def of_people(self, ids: Iterable[str]) -> "Diary":
        """These people's rows, with their groups."""
        wanted = {ids} if isinstance(ids, str) else set(map(str, ids))
        rows = np.array([name in wanted for name in self.timeline.people])[self.timeline.person]
        found = {self.timeline.people[at] for at in np.unique(self.timeline.person[rows])}
        if not wanted or found != wanted:
            raise InputError(f"There is no person {listing(sorted(wanted - found)) or 'to keep'}.")
        return self._part(self, rows, methodcaller("of_people", wanted))

    def without_groups(self) -> "Diary":
        """The same rows and lag pairs. A person's rows in each group are still centred apart."""
        return self._ungrouped if self.groups else self

    def anonymous(self) -> "Diary":
        """Enough to fit, with people numbered, and without the file, its cells or its notes."""
        timeline, nothing = self.timeline, pd.DataFrame()
        numbers = tuple(map(str, range(len(timeline.people))))
        timeline = replace(timeline, people=numbers, notes=())
        reading, keys = Reading(genes_in_rows=self.reading.genes_in_rows), self.key_columns.columns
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
            key_columns=self.key_columns.drop(columns="group"),
            is_part=True,
            _cut=(self, Diary.without_groups),
        )

    def _part(self, source: "Diary", rows: Bools, again: "Callable[[Diary], Diary]") -> "Diary":
        timeline = source.timeline.alone(rows)
        part = replace(source, rows_read=len(timeline.rows), timeline=timeline, excluded=())
        return replace(part, is_part=True, _cut=(self, again))

    def with_options(self, **changes: Any) -> "Diary":
        if self._cut:
            whole, again = self._cut
            return again(whole.with_options(**changes))
        reading = self.reading.replace(**changes)
        same = all(getattr(reading, name) == getattr(self.reading, name) for name in FORMAT_OPTIONS)
        if not self._source:
            return Diary(**vars(find_structure(self.name, self.cells, reading)))
        table = self._source if same or not self._files else parse(self._files, reading)
        return _diary(self.name, table, reading, self._files)

    def to_bytes(self) -> bytes:
        return storage.encode(self)

    @classmethod
    def from_bytes(cls, content: bytes) -> "Diary":
        with reading_of("The saved diary"):
            return cls(**vars(storage.decode(content)))


def read(source: Paths | Mapping[str, bytes] | pd.DataFrame, **options: Any) -> Diary:
    """Read a path, several paths, a DataFrame, or uploads as {file name: bytes}.

    The options are those of `Reading`; whatever is left out is guessed.
    """
    reading = Reading(**options)
    if not isinstance(source, Mapping):  # What is typed beside an upload never names a local file.
        reading.regulators = _names_in_file(reading.regulators)
    if isinstance(source, pd.DataFrame):
        table = replace(from_frame(source), decimal=reading.decimal_mark)
        return _diary("data", table, reading, None)
    files = load(source)
    more = f" and {len(files) - 1} more" if len(files) > 1 else ""
    return _diary(base_name(min(files)) + more, parse(files, reading), reading, files)


def _diary(name: str, source: Table, reading: Reading, files: Mapping[str, bytes] | None) -> Diary:
    table, settled = transposed(source, reading) if reading.genes_in_rows else (source, reading)
    hints = [HINT] if not reading.genes_in_rows and looks_transposed(source) else []
    try:
        found = find_structure(name, table, settled)
    except InputError as error:
        if hints:
            error.args, error.code = (f"{HINT} {error}",), HINT.code
        raise
    found = replace(found, reading=reading, notes=(*hints, *found.notes))
    return Diary(**vars(found), _files=files, _source=source)


def _names_in_file(entries: list[str]) -> list[str]:
    """A list that is one file's path becomes that file's lines."""
    if len(entries) != 1 or len(entries[0]) > 250 or not Path(entries[0]).is_file():
        return entries
    with reading_of(entries[0]):
        lines = next(iter(load(entries[0]).values())).decode("utf-8-sig").splitlines()
    if names := [name for line in lines if (name := tidy(line).strip('",'))]:
        return names
    raise InputError(f"'{entries[0]}' names no regulators.", option="regulators")
