"""Find the column names among titles, group names, units and question texts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from mixbn.io.cells import is_number, tidy, word
from mixbn.notes import Code, Note

ROWS_EXAMINED = 100
COLUMNS_EXAMINED = 200
_NO_HEADER = Note("The file has no header, so its columns are numbered.", Code.NO_HEADER)


@dataclass(frozen=True)
class Header:
    names: list[str]
    """As typed. Empty if the file has no header."""
    labels: list[str]
    """The row of question texts or units below the names, if there is one."""
    first_data_row: int
    notes: tuple[str, ...]


def find_header(whole_rows: Sequence[Sequence[object]]) -> Header:
    top = [row[:COLUMNS_EXAMINED] for row in whole_rows]
    # Answers repeat, and a study may come as thousands of files.
    worded, tidied = lru_cache(None, typed=True)(word), lru_cache(None, typed=True)(tidy)
    rows = [list(map(worded, row)) for row in top]
    widths = [sum(map(bool, map(tidied, row))) for row in top]
    numbers = [sum(map(is_number, row)) for row in rows]
    wide = [at for at, width in enumerate(widths) if width >= 0.6 * max(widths)]
    # A line such as "Participant, 12" above a narrow table is not yet data.
    data = next((at for at in wide if numbers[at] and widths[at] > 2), wide[-1] + 1)
    above = [at for at in range(min(data, 30)) if widths[at] > max(1, 0.4 * max(widths))]
    at = max(above or wide[:1], key=lambda at: len(set(rows[at]) - {""}) - numbers[at])
    if 2 * numbers[at] > widths[at] and not _are_question_numbers(rows[at]):
        return Header([], [], at, (_NO_HEADER,))
    end = at + 1
    numeric = _numeric_columns(rows[max(end, len(rows) // 2) :])
    while end < min(at + 4, len(rows)) and (
        _describes_columns(rows[end], numeric) or not re.search(r"\w", "".join(map(tidy, top[end])))
    ):
        end += 1
    skipped = sum(map(bool, widths[:end])) - 1
    notes = (f"The column names are in row {at + 1}; the text around them was skipped.",)
    labels = [tidy(cell) for cell in whole_rows[at + 1]] if end > at + 1 else []
    return Header([tidy(cell) for cell in whole_rows[at]], labels, end, notes if skipped else ())


def distinct_names(names: Sequence[object]) -> list[str]:
    """Every column gets a name of its own; a repeated one becomes 'ID (2)'."""
    taken: dict[str, str] = {}
    copies: dict[str, int] = {}
    for position, cell in enumerate(names, start=1):
        name = base = tidy(cell) or f"column {position}"
        while name in taken:
            copies[base] = copies.get(base, 1) + 1
            name = f"{base} ({copies[base]})"
        taken[name] = base
    return list(taken)


def _are_question_numbers(row: list[str]) -> bool:
    numbers = [text for text in row if is_number(text)]
    return len(numbers) > 2 and numbers == [str(at + 1) for at in range(len(numbers))]


def _numeric_columns(rows: list[list[str]]) -> list[int]:
    balance: dict[int, int] = {}
    for row in rows:
        for at, text in enumerate(row):
            if text:
                balance[at] = balance.get(at, 0) + (1 if is_number(text) else -1)
    return [at for at, lead in balance.items() if lead > 0]


def _describes_columns(row: list[str], numeric: list[int]) -> bool:
    cells = [row[at] for at in numeric if at < len(row) and row[at]]
    return 3 * sum(map(is_number, cells)) < len(cells)
