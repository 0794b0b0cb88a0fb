"""A file's cells under their column names, before any column has a role."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from mixbn.arrays import Bools, Floats
from mixbn.errors import InputError, UnsettledError
from mixbn.io import cells
from mixbn.io.column import Column
from mixbn.io.header import Header, distinct_names
from mixbn.wording import listing

WIDE = 500
"""With more columns of numbers than this, a table is taken for genes or the like."""
_SUMMARY = re.compile(r"(grand )?(totals?|sum|mean|average|sd|gesamt|summe|totaal|gemiddelde):?")


@dataclass(frozen=True, eq=False)
class Table:
    frame: pd.DataFrame
    labels: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    decimal: str | None = None
    file_column: str | None = None
    """Where several files were joined, the added column that tells them apart."""
    _columns: dict[str, Column] = field(default_factory=dict, init=False)

    @property
    def columns(self) -> list[str]:
        return self.frame.columns.tolist()

    def find(self, name: str, option: str) -> str:
        """The column that the user means, whatever its letter case or spacing."""
        if column := self.match(name):
            return column
        message = f"There is no column '{name}'. The columns are {listing(self.columns, 40)}."
        raise UnsettledError(message, option=option, choices=self.columns)

    def match(self, name: str) -> str | None:
        return name if name in self.frame else self._spellings.get(cells.tidy(name).casefold())

    def __getitem__(self, name: str) -> Column:
        if name not in self._columns:
            self._columns[name] = Column(self.frame[name])
        return self._columns[name]

    def numbers(self, name: str) -> Floats:
        return self[name].numbers(lambda: self._decimal)

    def rows(self, keep: Bools) -> "Table":
        return self if keep.all() else replace(self, frame=self.frame[keep])

    @cached_property
    def blank(self) -> Bools:
        """Rows with nothing in them."""
        blank = np.ones(len(self.frame), dtype=bool)
        own = self.frame.drop(columns=self.file_column) if self.file_column else self.frame
        for block in (own.iloc[:, :1], own):  # The first column settles most rows.
            if blank.any():
                block = block[blank]
                blank[blank] = (block.isna() | (block == "")).all(axis=1).to_numpy(bool)
        return blank

    @cached_property
    def is_wide(self) -> bool:
        """A diary's export that has this many columns leaves most of their cells empty."""
        return self.frame.shape[1] > WIDE and self.frame.head(200).notna().to_numpy().mean() > 0.7

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {name.casefold(): name for name in reversed(self.columns)}

    @cached_property
    def _decimal(self) -> str | None:
        tops = (Column(self.frame[name].head(500)) for name in self.columns[:WIDE])
        words = (text for top in tops for text in top.first_words(20))
        return self.decimal or cells.decimal_mark(words)


def named(body: pd.DataFrame, header: Header) -> Table:
    """Put the header on the rows below it, and drop empty columns and footers."""
    names = [*header.names, *[""] * body.shape[1]][: body.shape[1]]
    kept = [at for at, name in enumerate(names) if name or body.iloc[:, at].notna().any()]
    if not header.names:
        names = [f"V{at + 1}" for at in range(len(names))]
    # Columns that are next to each other are taken without a copy.
    frame = body.iloc[:, slice(len(kept)) if kept == list(range(len(kept))) else kept]
    frame = frame.set_axis(distinct_names([names[at] for at in kept]), axis=1)
    frame = frame.copy() if len(kept) > WIDE else frame  # One block, not one for each column.
    texts = [header.labels[at] if at < len(header.labels) else "" for at in kept]
    labels = {name: text for name, text in zip(frame.columns.tolist(), texts, strict=True) if text}
    filled = np.flatnonzero(~Table(frame).blank)
    notes = list(header.notes)
    while len(filled) > 1 and (title := _footer(frame.iloc[filled[-1]].tolist()[:WIDE])):
        notes.append(f"The row {listing([title])} below the data was skipped.")
        filled = filled[:-1]
        frame = frame.iloc[: filled[-1] + 1]
    return Table(frame.reset_index(drop=True), labels, tuple(notes))


def joined(tables: Mapping[str, Table]) -> Table:
    """Stack several files, with a column that says which file each row came from."""
    tables = dict(sorted(tables.items()))
    spelling = {name.casefold(): name for table in tables.values() for name in table.columns}
    frames = [
        t.frame.set_axis(distinct_names([spelling[name.casefold()] for name in t.columns]), axis=1)
        for t in tables.values()
    ]
    usual = Counter(frozenset(frame.columns.tolist()) for frame in frames).most_common(1)[0][0]
    for name, frame in zip(tables, frames, strict=True):
        if 2 * len(usual.intersection(frame.columns.tolist())) <= len(usual):
            raise InputError(
                f"'{PurePosixPath(name).name}' has other columns than the rest: "
                f"{listing(frame.columns)} instead of {listing(sorted(usual))}. Leave it out."
            )
    frame = pd.concat(frames, ignore_index=True)
    stems = [PurePosixPath(name).stem for name in tables]
    origin = np.repeat(
        stems if len(set(stems)) == len(stems) else list(tables), [*map(len, frames)]
    )
    column = distinct_names([*frame.columns, "file"])[-1]
    notes = dict.fromkeys(note for table in tables.values() for note in table.notes)
    return replace(
        next(iter(tables.values())),
        frame=pd.concat([pd.Series(origin, name=column), frame], axis=1),
        notes=tuple(notes),
        file_column=column,
    )


def _footer(row: list[object]) -> str | None:
    """The first cell of a totals row or of a footnote."""
    first, *others = [cell for cell in row if cells.word(cell)] or [""]
    is_footnote = not others and len(row) > 2 and not re.match(r"-?\d", cells.word(first))
    return cells.tidy(first) if is_footnote or _SUMMARY.fullmatch(cells.word(first)) else None
