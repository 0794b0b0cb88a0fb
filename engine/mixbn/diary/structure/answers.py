"""From a column of cells to answers: numbers, with NaN wherever there is no answer."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mixbn.arrays import Floats
from mixbn.errors import UnsettledError
from mixbn.io import cells
from mixbn.io.options import NO_COLUMN, Reading
from mixbn.io.table import Table
from mixbn.notes import Code, Note, code_of
from mixbn.wording import counted, listing

LARGEST = 1e100
"""Squares of larger numbers overflow; no instrument gives them."""
NOT_FINITE = Note("Infinite or absurdly large values count as missing in {}.", Code.NOT_FINITE)
_CODE = re.compile(r"-9|-?(9+[6789]|8{2,}|7{2,}|6{3,})")
# Lowest answer first; a slash joins spellings of one level.
_SCALES = [
    "false/no, true/yes",
    "never, rarely/seldom, sometimes, often, always/very often",
    "none, mild, moderate, severe, very severe/extreme",
    "not at all, a little/a little bit/slightly, moderately/somewhat, quite a bit/very/a lot, "
    "extremely/very much",
    "not at all, several days, more than half the days, nearly every day",
    "very low, low, medium, high, very high",
    "strongly disagree, disagree, neutral/neither agree nor disagree, agree, strongly agree",
    "strongly disagree, disagree, somewhat disagree/slightly disagree, "
    "neutral/neither agree nor disagree, somewhat agree/slightly agree, agree, strongly agree",
]


@dataclass(frozen=True, eq=False)
class Answers:
    values: Floats
    notes: tuple[str, ...]
    """What was done to the column, each to be completed with the names of all such columns."""


def about(note: str, names: Iterable[str]) -> str:
    """One of the notes of `Answers`, completed."""
    return Note(note.replace("{}", listing(names), 1), code_of(note))


def read_answers(table: Table, name: str, reading: Reading) -> Answers | None:
    """None if the column holds neither numbers nor words of a known order."""
    given = {cells.word(code) for code in reading.missing_codes}
    column, notes = table[name], list[str]()
    if column.holds_numbers:
        values = table.numbers(name)
        if len(stray := column.stray(values, given)):
            where = f"(data row {stray.index[0] + 1})"
            notes.append(f"In {{}}, {with_text(stray)} {where} counted as missing.")
    elif scale := _scale(set(column.first_words()) - given, reading.answer_order):
        values = column.by_word(lambda text: scale.get(text, np.nan))
        notes.append(f"The answers {listing(scale, 12)} were numbered in that order in {{}}.")
    else:
        return None
    if power := _extreme_power(values):
        with np.errstate(over="ignore"):
            values = values / 10.0**power
        notes.append(
            f"Values too extreme to square were divided by 1e{power} in {{}}. No result changes."
        )
    if (huge := np.abs(values) > LARGEST).any():
        values = np.where(huge, np.nan, values)
        notes.append(NOT_FINITE)
    codes = [code for code in map(cells.number, given) if np.any(values == code)]
    if NO_COLUMN not in given:
        codes += _guess_codes(values[~np.isin(values, codes)] if codes else values)
    notes += [f"The code {code:g} counts as missing in {{}}." for code in sorted(codes)]
    return Answers(np.where(np.isin(values, codes), np.nan, values) if codes else values, (*notes,))


def unreadable(table: Table, names: list[str]) -> UnsettledError:
    """What to ask about columns that are wanted as items and hold no numbers."""
    words = sorted({word for name in names for word in table[name].first_words()})
    if 1 < len(words) <= 12:
        message = (
            f"The answers in {listing(names)} are words: {listing(words, 12)}. "
            "List them from lowest to highest."
        )
        return UnsettledError(message, option="answer_order", choices=words)
    message = f"{listing(names)} cannot be an item: it holds {listing(words, 3) or 'no answers'}."
    return UnsettledError(message, option="items", choices=table.columns)


def with_text(stray: "pd.Series[Any]") -> str:
    return f"{counted(len(stray), 'cell')} with text such as {listing(stray.iloc[:1])}"


def _extreme_power(values: Floats) -> int:
    """The power of ten of a column whose usual value would overflow or vanish when squared."""
    sizes = np.abs(values[:2000])
    sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
    if not sizes.size or (sizes.min() > 1 / LARGEST and sizes.max() < LARGEST):
        return 0
    power = float(np.median(np.log10(sizes)))
    return int(np.clip(power, -300, 300)) if abs(power) > 90 else 0


def _scale(words: set[str], order: list[str]) -> dict[str, float] | None:
    scales = [[[cells.word(answer)] for answer in order]]
    scales += [[level.split("/") for level in scale.split(", ")] for scale in _SCALES]
    for levels in scales:
        ranks = {text: rank + 1.0 for rank, level in enumerate(levels) for text in level}
        if words and words <= ranks.keys():
            return {
                text: rank for text, rank in ranks.items() if text in words or levels is scales[0]
            }
    return None


def _guess_codes(values: Floats) -> list[float]:
    """Values such as 9999 or -99 that lie far outside the other answers."""
    ends = (np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf))
    if not any(_CODE.fullmatch(cells.tidy(float(end))) for end in ends):
        return []
    distinct = np.unique(values[~np.isnan(values)]).tolist()
    codes = [value for value in distinct if _CODE.fullmatch(cells.tidy(value))]
    rest = sorted(set(distinct).difference(codes))
    if not rest:
        return [code for code in codes if not 0 < code <= 100]
    low, high = rest[0], rest[-1]
    # The top of a 0 to 100 slider is an answer, however rare, unless the scale is a short one.
    return [
        code
        for code in codes
        if (code < 0 <= low)
        or low - code > 1.5 * (high - low)
        or (code - high > 3 * (high - low) and (code > 100 or high <= 12))
    ]
