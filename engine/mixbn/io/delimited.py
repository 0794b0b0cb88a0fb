"""Read CSV, TSV and other delimited text."""

import csv
import io
import re
import statistics
import warnings
from dataclasses import replace
from itertools import islice, zip_longest

import charset_normalizer
import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from mixbn.errors import InputError, UnsettledError
from mixbn.io import cells
from mixbn.io.column_names import names_people
from mixbn.io.header import COLUMNS_EXAMINED, ROWS_EXAMINED, Header, find_header
from mixbn.io.limits import check_shape
from mixbn.io.options import Reading
from mixbn.io.table import WIDE, Table, named

# Unrestricted, the library takes Western European text for Central European.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_MISSING = [form for text in cells.MISSING_WORDS for form in (text, text.upper(), text.title())]
_PLAIN_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,14}")
_PADDED = re.compile(r"0\d+")


def read_delimited(name: str, content: bytes, reading: Reading) -> Table:
    encodings = [reading.encoding] if reading.encoding else _ENCODINGS
    decoded = charset_normalizer.from_bytes(content, cp_isolation=encodings, threshold=10).best()
    if decoded is None or len(re.findall("[\0-\x08]", str(decoded)[:4000])) > 20:
        raise UnsettledError(
            f"'{name}' is not a CSV, Excel, SPSS or R file, or is text in another encoding.",
            option="encoding",
            choices=["utf-8", "utf-16-le", "cp1250", "cp1251", "cp1252", "shift_jis", "gb18030"],
        )
    table = _read_text(name, str(decoded), reading.decimal_mark)
    if decoded.encoding == "cp1252" and not reading.encoding and not content.isascii():
        note = "The text was read as Western European. If names look wrong, set the encoding."
        return replace(table, notes=(*table.notes, note))
    return table


def _read_text(name: str, text: str, decimal: str | None) -> Table:
    start = text[: max(text.find("\n", 2_000_000) + 1, 0) or None]
    lines = list(islice(io.StringIO(start, newline=""), 5 * ROWS_EXAMINED))
    separator = _separator(lines)
    if separator != " ":
        check_shape(f"'{name}'", 0, max((line.count(separator) for line in lines), default=0))
    reader = csv.reader(
        (line.strip() + "\n" if separator == " " else line for line in lines),
        delimiter=separator,
        skipinitialspace=True,
    )
    top, lines_before = [], [0]
    for row in islice(reader, ROWS_EXAMINED):
        top.append(row)
        lines_before.append(reader.line_num)
    if not any(cells.tidy(cell) for row in top for cell in row):
        raise InputError(f"'{name}' is empty.")
    check_shape(f"'{name}'", 0, max(map(len, top)))
    header = find_header(top)
    rows = [row for row in top[header.first_data_row :] if len(row) > 1]
    if not rows:
        raise InputError(f"'{name}' has no rows of data in two or more columns.")
    header = _with_row_names(header, rows)
    skipped = lines_before[header.first_data_row]
    end, header = _end_of_data(text, separator, rows, header)
    body = text[sum(map(len, lines[:skipped])) : end].replace("\0", "").encode()
    words = [cells.word(cell) for row in rows[:30] for cell in row[:COLUMNS_EXAMINED]]
    decimal = decimal or cells.decimal_mark(words)
    if not decimal and separator == ";":  # Where semicolons are used, points group thousands.
        dotted = [text for text in words if re.fullmatch(r"-?\d{1,3}\.\d{3}", text)]
        if dotted:
            raise cells.which_mark(dotted[0])
    # One more than any row should have, so that a longer row cannot pass unseen.
    width = max(len(header.names), *map(len, rows)) + 1
    check_shape(f"'{name}'", max(body.count(b"\n"), body.count(b"\r")), width - 1)
    labels = _label_columns(header, rows)
    frame = _parse(name, body, separator, width, decimal, skipped, labels)
    for at in labels:
        if all(map(_PLAIN_NUMBER.fullmatch, frame[at].dropna().unique())):
            frame[at] = pd.to_numeric(frame[at])
    _check_row_lengths(name, frame, header)
    return replace(named(frame, header), decimal=decimal)


def _label_columns(header: Header, rows: list[list[str]]) -> list[int]:
    """Those that may hold names, among which 007 is not 7, nor 1.10 the same as 1.1."""
    columns = zip(header.names[:COLUMNS_EXAMINED], zip_longest(*rows, fillvalue=""), strict=False)
    is_narrow = len(header.names) <= WIDE  # Naming any type slows pandas down for every column.
    return [
        at
        for at, (name, column) in enumerate(columns)
        if (is_narrow and names_people(name)) or any(map(_PADDED.fullmatch, set(column)))
    ]


def _parse(
    name: str,
    body: bytes,
    separator: str,
    width: int,
    decimal: str | None,
    skipped: int,
    texts: list[int],
) -> pd.DataFrame:
    def read(as_text: list[int]) -> pd.DataFrame:
        return pd.read_csv(
            io.BytesIO(body),
            sep=r"\s+" if separator == " " else separator,
            names=list(range(width)),
            dtype=dict.fromkeys(as_text, "str") or None,
            skipinitialspace=True,
            decimal="," if decimal == "," and separator != "," else ".",
            keep_default_na=False,
            na_values=[*_MISSING, "NaN", "NaT"],
            low_memory=width <= WIDE,  # In pieces, unless a piece would have only a few rows.
        )

    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            frame = read(texts)
    except pd.errors.ParserError as error:
        if not (place := re.search(r"(line|row) (\d+)", str(error))):
            raise
        line = int(place[2]) + skipped + (place[1] == "row")
        fault = "has more cells than the header" if place[1] == "line" else "has an unclosed quote"
        raise InputError(f"Line {line} of '{name}' {fault}.") from error
    # Text in one piece makes the whole column text, so that a cell reads alike wherever it is.
    untyped = [at for at, dtype in enumerate(frame.dtypes) if dtype == np.dtype(object)]
    if mixed := [at for at in untyped if infer_dtype(frame[at]) != "boolean"]:
        del frame
        return read(texts + mixed)
    return frame


def _separator(lines: list[str]) -> str:
    """Commas also stand in decimals and sentences, so they yield to any other regular mark."""
    unquoted = re.sub(r'"[^"]*"', "x", "".join(lines)).splitlines()
    filled = [line for line in unquoted if line.strip()] or [""]
    reach = {mark: sum(mark in line for line in filled) for mark in "\t;|,"}
    best = max(reach.values())
    if 2 * best < len(filled):
        return " "
    return next(
        mark
        for mark, count in reach.items()
        if count == best
        or (count > 0.8 * best and statistics.median(line.count(mark) for line in filled) > 1)
    )


def _with_row_names(header: Header, rows: list[list[str]]) -> Header:
    """R writes row names without a heading, which leaves the header one field short."""
    one_longer = all(len(row) == len(header.names) + 1 for row in rows)
    distinct = len({row[0] for row in rows}) == len(rows)
    if header.names and one_longer and distinct and any(row[-1] for row in rows):
        return replace(header, names=["row name", *header.names])
    return header


def _end_of_data(
    text: str, separator: str, rows: list[list[str]], header: Header
) -> tuple[int, Header]:
    # Rows of bare separators at the end are a spreadsheet's margin, not missed prompts.
    margin = re.compile("[\r\n]").search(text, len(text.rstrip(f'{separator}" \r\n')))
    if margin:
        return margin.end(), header
    start = max(text.rfind("\n"), text.rfind("\r")) + 1
    last = text[start:]
    is_short = last.count(separator) + 1 < min(map(len, rows[:-1]), default=0)
    if is_short and separator != " " and last.strip() and last.count('"') % 2 == 0:
        note = "The last row is incomplete and was skipped: the file may have been cut off."
        return start, replace(header, notes=(*header.notes, note))
    return len(text), header


def _check_row_lengths(name: str, frame: pd.DataFrame, header: Header) -> None:
    beyond = frame.iloc[:, len(header.names) :].notna().any(axis=1)
    if header.names and beyond.any():
        raise InputError(
            f"Data row {int(beyond.argmax()) + 1} of '{name}' has more cells than the header. "
            "A decimal comma or a text with the separator in it needs quotes around it."
        )
