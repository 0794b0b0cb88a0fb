"""How large a table may be. Each check comes before the memory is taken. See docs/limits.md."""

import re
import zipfile
from collections.abc import Iterator

from mixbn.errors import InputError

MOST_ROWS = 10_000_000
MOST_COLUMNS = 200_000
MOST_CELLS = 110_000_000
MOST_WORKBOOK_BYTES = 600 * 2**20
MOST_SHEET_CELLS = MOST_CELLS // 4
_CORNER = re.compile(rb'dimension ref="\w+:([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'[<:]c (?:[^>]* )??r="([A-Z]+)(\d+)"[^>/]*>')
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
    cells = 0
    for entry in archive.infolist():
        check_compression(name, entry)
        rows = columns = 0
        # A sheet's stated corner may be missing or wrong, so its cells are looked at too.
        for piece in _pieces(archive, entry):
            if places := _CORNER.findall(piece[:4000]) + _FILLED_CELL.findall(piece):
                letters, numbers = map(set, zip(*places, strict=True))
                rows = max(rows, *map(int, numbers))
                columns = max(columns, *map(_column_number, letters))
            if cells + rows * columns > MOST_SHEET_CELLS:
                raise too_large
        cells += rows * columns


def _pieces(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Iterator[bytes]:
    """Reading to the end also shows up a member that is larger than it claims."""
    piece = b""
    with archive.open(entry) as member:
        while more := member.read(_PIECE):
            yield (piece := piece[-_OVERLAP:] + more)


def _column_number(letters: bytes) -> int:
    return int(sum((letter - 64) * 26**at for at, letter in enumerate(letters[::-1])))
