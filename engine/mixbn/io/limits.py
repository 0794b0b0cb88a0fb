"""How large a table may be. Each check comes before the memory is taken. See docs/limits.md."""

import re
import zipfile
from collections.abc import Iterator
from xml.parsers import expat

from mixbn.errors import InputError

MOST_ROWS = 10_000_000
MOST_COLUMNS = 200_000
MOST_CELLS = 110_000_000
MOST_WORKBOOK_BYTES = 600 * 2**20
MOST_SHEET_CELLS = MOST_CELLS // 4
_CORNER = re.compile(rb'dimension ref="\w+:([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb"""r=["']([A-Z]+)(\d+)[^>/]*>""")
_PIECE, _OVERLAP = 2**22, 200


def check_shape(what: str, rows: int, columns: int) -> None:
    for count, most, unit in (
        (rows, MOST_ROWS, "rows"),
        (columns, MOST_COLUMNS, "columns"),
        (rows * columns, MOST_CELLS, "cells"),
    ):
        if count > most:
            raise InputError(
                f"{what} has too many {unit}: the limit is {most:,}. Save only the part you need."
            )


def check_compression(name: str, entry: zipfile.ZipInfo) -> None:
    """zipfile bounds what it unpacks only for these two methods."""
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError(f"'{name}' uses an unusual compression. Unpack it first.")


def check_workbook(name: str, archive: zipfile.ZipFile) -> None:
    """The parser lays out every cell up to the farthest, and cannot survive lack of memory."""
    too_large = InputError(f"'{name}' is too large as a workbook. Save the data as CSV.")
    if sum(entry.file_size for entry in archive.infolist()) > MOST_WORKBOOK_BYTES:
        raise too_large
    earlier = 0
    for entry in archive.infolist():
        check_compression(name, entry)
        measure = _opendocument_cells if entry.filename == "content.xml" else _excel_cells
        cells = 0
        for cells in measure(_pieces(archive, entry)):
            if earlier + cells > MOST_SHEET_CELLS:
                raise too_large
        earlier += cells


def _pieces(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Iterator[bytes]:
    """Reading to the end also shows up a member that is larger than it claims."""
    with archive.open(entry) as member:
        yield from iter(lambda: member.read(_PIECE), b"")


def _excel_cells(pieces: Iterator[bytes]) -> Iterator[int]:
    """The count so far. A sheet's stated corner may be missing or wrong, so cells are read too."""
    rows, columns, text = 0, 0, b""
    for piece in pieces:
        text = text[-_OVERLAP:] + piece
        if places := _CORNER.findall(text[:4000]) + _FILLED_CELL.findall(text):
            rows = max(rows, *map(int, {number for _, number in places}))
            columns = max(columns, *map(_column_number, {letters for letters, _ in places}))
        yield rows * columns


def _opendocument_cells(pieces: Iterator[bytes]) -> Iterator[int]:
    """The count so far. One entry may stand for any number of equal rows or cells."""
    earlier = row = column = rows = columns = 0

    def start(tag: str, given: dict[str, str]) -> None:
        nonlocal earlier, row, column, rows, columns
        if tag == "table:table":
            earlier, row, rows, columns = earlier + rows * columns, 0, 0, 0
        elif tag == "table:table-row":
            row, column = row + int(given.get("table:number-rows-repeated", 1)), 0
        elif tag.endswith("table-cell"):
            column += int(given.get("table:number-columns-repeated", 1))
            if any(name.startswith("office:") for name in given):  # It has a value.
                rows, columns = row, max(columns, column)

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    for piece in pieces:
        parser.Parse(piece)
        yield earlier + rows * columns


def _column_number(letters: bytes) -> int:
    return int(sum((letter - 64) * 26**at for at, letter in enumerate(letters[::-1])))
