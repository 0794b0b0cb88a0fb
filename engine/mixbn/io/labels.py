"""Names of people, periods and groups, as people type them."""

import re
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from mixbn.arrays import Ints
from mixbn.errors import UnsettledError
from mixbn.io import cells
from mixbn.wording import counted, listing

MOST_GROUPS = 200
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


def refuse_many_groups(column: "pd.Series[Any]", most: int = MOST_GROUPS) -> None:
    if (count := column.nunique()) > most:
        raise UnsettledError(
            f"'{column.name}' has {count:,} different values, and there can be at most "
            f"{MOST_GROUPS} groups. If it is a measurement, first cut it into a few ranges.",
            option="group",
        )


def complete_groups(keys: pd.DataFrame, name: str) -> tuple["pd.Series[Any]", list[str]]:
    """The group of each row, with a person's blanks filled where the other rows agree."""
    groups, notes = keys["group"].rename(name), []
    refuse_many_groups(groups)
    if groups.nunique() < 2:
        found = listing(groups.dropna().unique())
        holds = f"only the label {found}" if found else "no labels"
        message = f"'{name}' holds {holds}, and a comparison needs at least two groups."
        raise UnsettledError(message, option="group")
    if "id" in keys:
        own = groups.groupby(keys["id"])
        filled = groups.fillna(own.transform("first").where(own.transform("nunique") == 1))
        if gained := filled.count() - groups.count():
            notes.append(
                f"'{name}' is blank on {counted(gained, 'row')}, which took the label that all "
                "the person's other rows have."
            )
        if keys["id"].nunique() > 1 and len(moving := own.nunique().loc[lambda n: n > 1].index):
            notes.append(
                "Taken to be the same people measured again, and centred apart in each of their "
                f"groups: {listing(moving)}."
            )
        groups = filled
    if (blank := groups.isna()).any():
        people = keys["id"][blank].dropna().unique() if "id" in keys else []
        first = blank.index[blank][0] + 1
        where = f"of {listing(people)}" if len(people) else f"from data row {first} on"
        notes.append(f"Left out with no label in '{name}': {counted(blank.sum(), 'row')} {where}.")
    return groups, notes


def _natural(label: str) -> tuple[float, list[Any]]:
    parts = re.split(r"(\d{1,18})", label.casefold())
    value = cells.number(label) if cells.is_number(label) else np.inf
    return value, [int(part) if at % 2 else part for at, part in enumerate(parts)]
