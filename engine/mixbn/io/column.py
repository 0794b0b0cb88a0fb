"""The cells under one name. Whoever asks, each distinct cell is read only once."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from mixbn.arrays import Bools, Floats, Ints
from mixbn.io.cells import is_number, number, tidy, word
from mixbn.wording import listing

_WHOLE = re.compile(r"^(-?\d+)[.,]00?$")


class Column:
    def __init__(self, cells: "pd.Series[Any]") -> None:
        self.cells, self.is_numeric = cells, cells.dtype.kind in "biuf"
        self._read: list[str] = []
        """The words of the distinct cells from the top, as far as they have been needed."""
        self._numbers: Floats | None = None

    def first_words(self, most: int = 200) -> list[str]:
        """Distinct answers from the top: enough to tell what kind of column it is."""
        distinct = self.cells.head(10 * most).dropna().unique()
        if len(distinct) < most < len(self.cells):
            distinct = self.cells.dropna().unique()
        return list(filter(None, self._words(distinct[:most])))

    def by_word(self, meaning: Callable[[str], float]) -> Floats:
        """Apply `meaning` once to each distinct cell."""
        codes, distinct = pd.factorize(self.cells)
        return np.array([*map(meaning, self._words(distinct)), np.nan])[codes]

    @cached_property
    def holds_numbers(self) -> bool:
        """Whether it is numeric, a few stray words aside."""
        if self.cells.dtype.kind in "biufmM":
            return self.is_numeric
        words = self.first_words()
        if not any(map(is_number, words)):
            return False
        if any(re.fullmatch(r"\d+(,\d\d?){2,}", text) for text in words):
            return False  # Ticked boxes, whose "1,3" is no decimal.
        numeric = self.by_word(lambda text: is_number(text) if text else np.nan)
        return bool(np.nanmean(numeric) >= 0.7)

    def numbers(self, decimal: Callable[[], str | None]) -> Floats:
        """`decimal` finds the table's decimal mark, which only text needs."""
        if self.is_numeric:
            return self.cells.to_numpy(dtype=float, na_value=np.nan)
        if self._numbers is None:
            values = self.by_word(partial(number, decimal=decimal()))
            if self.cells.dtype == object:  # A number among texts is not subject to their mark.
                parsed = np.array([isinstance(cell, float) for cell in self.cells.tolist()], bool)
                values[parsed] = self.cells[parsed]
            self._numbers = values
        return self._numbers

    @cached_property
    def labels(self) -> tuple["pd.Series[Any]", list[str]]:
        """As text, with notes. 'Ann' and 'ann ' are one, under the spelling that sorts first."""
        codes, distinct = pd.factorize(self.cells)
        texts = [_WHOLE.sub(r"\1", tidy(cell)) for cell in distinct]
        words = {text: word(text) for text in sorted(set(texts), reverse=True)}
        spelling = {own: text for text, own in words.items() if own}
        merged = [text for text, own in words.items() if spelling.get(own, text) != text]
        where = f"In '{self.cells.name}'"
        notes = [f"{where}, {listing(merged)} joined another spelling of itself."]
        notes *= bool(merged)
        digits = sorted(filter(str.isdecimal, words))
        copies = Counter(text.lstrip("0") for text in digits)
        if alike := [text for text in digits if copies[text.lstrip("0")] > 1]:
            notes.append(f"{where}, leading zeros keep these apart: {listing(alike)}.")
        labels = np.array([*(spelling.get(words[text]) for text in texts), None])
        return pd.Series(labels[codes], index=self.cells.index, dtype="str"), notes

    def stray(self, numbers: Floats, expected: Collection[str] = ()) -> "pd.Series[Any]":
        """The cells with a word, other than those expected, where `numbers` have a gap."""
        if self.is_numeric:
            return self.cells.head(0)
        unread: Bools = np.isnan(numbers) & self.cells.notna().to_numpy()
        if unread.any():
            unread &= self.by_word(lambda text: text not in ("", *expected)) == 1
        return self.cells[unread]

    def _words(self, distinct: Any) -> list[str]:
        read = self._read
        self._read = read = read + [word(cell) for cell in distinct[len(read) :]]
        return read[: len(distinct)]


def numbered(labels: "pd.Series[Any]") -> tuple[Ints, tuple[str, ...]]:
    """Each label's place among the distinct ones, or -1. 'week 2' comes before 'week 10'."""
    names = sorted(labels.dropna().unique(), key=_natural)
    return np.asarray(pd.Index(names).get_indexer(pd.Index(labels)), np.int64), tuple(names)


def _natural(label: str) -> tuple[float, list[Any]]:
    parts = re.split(r"(\d{1,18})", label.casefold())
    value = number(label) if is_number(label) else np.inf
    return value, [int(part) if at % 2 else part for at, part in enumerate(parts)]
