"""Turn files of any supported format into one table."""

import io
import re
import warnings
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from mixbn.errors import InputError, UnsettledError
from mixbn.io import cells
from mixbn.io.column_names import names_people
from mixbn.io.delimited import read_delimited
from mixbn.io.files import base_name, reading_of, unpack
from mixbn.io.header import ROWS_EXAMINED, distinct_names, find_header
from mixbn.io.limits import MOST_CELLS, MOST_ROWS, check_shape, check_workbook
from mixbn.io.options import Reading
from mixbn.io.table import Table, joined, named
from mixbn.wording import listing

FORMAT_OPTIONS = ("sheet", "encoding", "decimal", "genes_in_rows")
"""The options that change how a file is parsed."""
_DOCUMENT = re.compile(
    rb"(\xef\xbb\xbf)?\s*(%PDF|<[!?]|<(?i:html|table|meta|head|body)\b|\{\\rtf|\[?\s*\{\s*\")"
)


def parse(files: Mapping[str, bytes], reading: Reading) -> Table:
    tables = {}
    rows, columns = 0, set[str]()
    for path, content in unpack(files).items():
        name = base_name(path)
        with reading_of(name):
            tables[path] = _parse_file(name, content, reading)
        if tables[path].frame.empty:
            raise InputError(f"'{name}' has no rows of data.")
        rows += len(tables[path].frame)
        columns |= {column.casefold() for column in tables[path].columns}
        check_shape(
            f"'{name}'" + ", with the files before it," * (len(tables) > 1), rows, len(columns)
        )
    return joined(tables) if len(tables) > 1 else next(iter(tables.values()))


def from_frame(frame: pd.DataFrame) -> Table:
    """A typed table: named indexes become columns, and ordered words their ranks."""
    if any(frame.index.names) or isinstance(frame.index, pd.DatetimeIndex):
        frame = frame.reset_index(allow_duplicates=True)
    elif frame.index.dtype.kind == "O":
        frame = frame.reset_index(
            names="row name" if frame.index.nlevels == 1 else None, allow_duplicates=True
        )
    frame = frame.set_axis(distinct_names(frame.columns.tolist()), axis=1).reset_index(drop=True)
    untyped: pd.DataFrame = frame.select_dtypes(["category", "object"], exclude="str")
    for name in map(str, untyped.columns):
        column = frame[name]
        is_ordered = isinstance(column.dtype, pd.CategoricalDtype) and column.cat.ordered
        if is_ordered and not names_people(name) and not _are_numbers(column.cat.categories):
            frame[name] = (column.cat.codes + 1).where(column.notna())
        else:
            frame[name] = column.astype("str")
    return Table(frame)


def _are_numbers(levels: "pd.Index[Any]") -> bool:
    return bool(pd.to_numeric(pd.Series(levels, dtype="str"), errors="coerce").notna().all())


def _parse_file(name: str, content: bytes, reading: Reading) -> Table:
    """The first bytes tell the format; extensions are often wrong."""
    if not content:
        raise InputError(f"'{name}' is empty.")
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        sheets = _read_workbook(name, content)
        return _choose(name, sheets, reading.sheet, reading.decimal_mark)
    if re.match(rb"RD[XAB][23]\n|[XAB]\n\0", content):
        return _choose(name, _read_r(name, content, reading), reading.sheet)
    if content.startswith((b"$FL2", b"$FL3")):
        return _read_spss(name, content)
    if _DOCUMENT.match(content):
        raise InputError(f"'{name}' is a document, not a table. Save the data as CSV or Excel.")
    return read_delimited(name, content, reading)


def _choose(
    name: str, tables: Mapping[str, Table], sheet: str | None, decimal: str | None = None
) -> Table:
    if not tables:
        raise InputError(f"'{name}' holds no table of data.")
    notes = {title: (f"The sheet '{title}' was read.",) * (len(tables) > 1) for title in tables}
    tables = {
        title: replace(own, sheets=tuple(tables), notes=notes[title] + own.notes, decimal=decimal)
        for title, own in tables.items()
    }
    candidates = [sheet] if sheet else [t for t in tables if _has_data(tables[t])] or list(tables)
    if len(candidates) > 1 or candidates[0] not in tables:
        fault = f"has no sheet '{sheet}' with data" if sheet else "has several sheets"
        message = f"'{name}' {fault}. Choose one of {listing(tables, 20)}."
        question = UnsettledError(message, option="sheet", choices=tables)
        question.sheets = tuple(tables)
        raise question
    return tables[candidates[0]]


def _has_data(table: Table) -> bool:
    return len(table.frame) > 2 and sum(table[name].holds_numbers for name in table.columns) > 1


def _read_workbook(name: str, content: bytes) -> dict[str, Table]:
    if content.startswith(b"PK"):
        check_workbook(name, zipfile.ZipFile(io.BytesIO(content)))
    grids = pd.read_excel(
        io.BytesIO(content),
        engine="calamine",
        sheet_name=None,
        header=None,
        dtype=object,
        keep_default_na=False,
        na_values=[""],
    )
    tables = {}
    for title, grid in grids.items():
        if not grid.empty:
            grid = grid.loc[grid.first_valid_index() : grid.last_valid_index()]
            header = find_header(grid.head(ROWS_EXAMINED).to_numpy().tolist())
            tables[str(title)] = named(grid.iloc[header.first_data_row :].infer_objects(), header)
    return tables


def _read_r(name: str, content: bytes, reading: Reading) -> dict[str, Table]:
    import rdata  # Slow to import, and seldom needed.

    spelt = 0

    def spelt_out(construct: Any, sequence: Any) -> Any:
        """R saves 1:2000000000 in a few bytes."""
        nonlocal spelt
        spelt += abs(int(sequence.value[0]))
        check_shape(f"'{name}'", spelt, 1)
        return construct(sequence)

    compact = {
        kind: partial(spelt_out, construct) if kind.startswith(b"compact_") else construct
        for kind, construct in rdata.parser.DEFAULT_ALTREP_MAP.items()
    }
    classes = {**rdata.conversion.DEFAULT_CLASS_MAP, "Date": _r_dates, "POSIXct": _r_times}
    is_archive = content.startswith(b"RD")
    with warnings.catch_warnings(action="ignore"):  # About R classes that it has no use for.
        parsed = rdata.parser.parse_data(
            content, altrep_constructor_dict=compact, extension=".rda" if is_archive else ".rds"
        )
        found = rdata.conversion.convert(parsed, classes)
    tables = {}
    for title, value in (found if is_archive else {"data": found}).items():
        if getattr(value, "ndim", 0) == 2:
            frame = value.to_pandas() if hasattr(value, "to_pandas") else pd.DataFrame(value)
            tables[str(title)] = from_frame(
                frame if reading.genes_in_rows else frame.reset_index(drop=True)
            )
    return tables


def _r_dates(days: Any, _: Mapping[str, Any]) -> pd.DatetimeIndex:
    return pd.to_datetime(np.asarray(days, dtype=float), unit="D")


def _r_times(seconds: Any, attributes: Mapping[str, Any]) -> pd.DatetimeIndex:
    """On the clock of their own time zone, where they name one."""
    times = pd.to_datetime(np.asarray(seconds, dtype=float), unit="s", utc=True)
    zone = str(attributes.get("tzone", [""])[0])
    with suppress(KeyError, ValueError):
        times = times.tz_convert(ZoneInfo(zone))
    return times.tz_localize(None)


def _read_spss(file: str, content: bytes) -> Table:
    import pyreadstat

    _, meta = pyreadstat.read_sav(io.BytesIO(content), metadataonly=True)
    check_shape(f"'{file}'", meta.number_rows or 0, meta.number_columns)
    # A file need not state its rows. Then one too many is enough to refuse it.
    most = 0 if meta.number_rows else min(MOST_ROWS, MOST_CELLS // meta.number_columns) + 1
    # By default, answers stay numbers and declared missing codes become NaN.
    frame, meta = pyreadstat.read_sav(
        io.BytesIO(content), dates_as_pandas_datetime=True, row_limit=most
    )
    notes = []
    for name, meanings in meta.variable_value_labels.items():
        codes = [code for code, text in meanings.items() if text and not cells.word(text)]
        if (coded := frame[name].isin(codes)).any():
            frame[name] = frame[name].mask(coded)
            notes.append(f"In '{name}', values labelled as no answer count as missing.")
    labels = {name: text for name, text in meta.column_names_to_labels.items() if text}
    return replace(from_frame(frame), labels=labels, notes=tuple(notes))
