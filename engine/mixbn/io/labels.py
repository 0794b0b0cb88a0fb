"""Names of people, periods and groups, as people type them."""

import re
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from mixbn.arrays import Ints
from mixbn.io import cells
from mixbn.wording import listing

_WHOLE = re.compile(r"^(-?\d+)[.,]00?$")


def read_labels(column: "pd.Series[Any]") -> tuple["pd.Series[Any]", list[str]]:
    """As text, with notes. 'Ann' and 'ann ' are one, under the spelling that sorts first."""
    codes, distinct = pd.factorize(column)
    texts = [_WHOLE.sub(r"\1", cells.tidy(cell)) for cell in distinct]
    words = {text: cells.word(text) for text in sorted(set(texts), reverse=True)}
    spelling = {word: text for text, word in words.items() if word}
    merged = [text for text, word in words.items() if spelling.get(word, text) != text]
    notes = [f"In '{column.name}', {listing(merged)} joined another spelling of itself."]
    notes *= bool(merged)
    digits = sorted(filter(str.isdecimal, words))
    copies = Counter(text.lstrip("0") for text in digits)
    if alike := [text for text in digits if copies[text.lstrip("0")] > 1]:
        notes.append(f"In '{column.name}', leading zeros keep these apart: {listing(alike)}.")
    labels = np.array([*(spelling.get(words[text]) for text in texts), None])
    return pd.Series(labels[codes], index=column.index, dtype="str"), notes


def numbered(labels: "pd.Series[Any]") -> tuple[Ints, tuple[str, ...]]:
    """Each label's place among the distinct ones, or -1. 'week 2' comes before 'week 10'."""
    names = sorted(labels.dropna().unique(), key=_natural)
    return np.asarray(pd.Index(names).get_indexer(pd.Index(labels)), np.int64), tuple(names)


def _natural(label: str) -> tuple[float, list[Any]]:
    parts = re.split(r"(\d{1,18})", label.casefold())
    value = cells.number(label) if cells.is_number(label) else np.inf
    return value, [int(part) if at % 2 else part for at, part in enumerate(parts)]
