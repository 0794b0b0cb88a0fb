"""Prior knowledge about single edges."""

import graphlib
import math
import os
from collections.abc import Container, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mixbn.arrays import Bools
from mixbn.errors import InputError
from mixbn.io.edge_table import read_edges

BELIEFS = {"required": 1.0, "likely": 0.8, "unlikely": 0.02, "forbidden": 0.0}
"""The prior probability that each word stands for."""


class Belief(NamedTuple):
    parent: str
    child: str
    lag: int
    probability: float

    def __str__(self) -> str:
        return f"{self.parent} → {self.child} ({'lagged' if self.lag else 'same time'})"


def plain_rows(knowledge: Any) -> Any:
    """Rows that JSON can hold, from rows or from anything that `read_edges` takes."""
    if isinstance(knowledge, str | os.PathLike | pd.DataFrame | dict):
        return _rows_of_table(knowledge)
    if not isinstance(knowledge, Iterable):
        return [] if knowledge is None else knowledge
    return [_plain_row(row) for row in knowledge]


def _plain_row(row: Any) -> Any:
    _parse_belief(row)
    cells = [cell.item() if isinstance(cell, np.generic) else cell for cell in row]
    return cells if isinstance(row, list) else tuple(cells)


def _rows_of_table(source: Any) -> list[Any]:
    try:
        edges = read_edges(source)
    except InputError as error:
        raise contradiction(str(error)) from error
    named = [column for column in edges.columns if column.lower() == "belief"]
    if len(named) != 1:
        raise contradiction("the table needs the columns from, to and belief, and may have lag.")
    if any(edges["group"]):
        raise contradiction("it holds for all groups alike, so remove the column 'group'.")
    beliefs = edges[named[0]].astype(object).map(_word_or_number)
    rows = zip(edges["from"], edges["to"], edges["lag"], beliefs, strict=True)
    return [_plain_row(row) for row in rows]


def _word_or_number(cell: Any) -> str | float:
    text = "" if pd.isna(cell) else str(cell).strip().lower()
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return text


def parse_beliefs(rows: Iterable[Sequence[Any]]) -> list[Belief]:
    """Rows of (from, to, lag, belief), where belief is a word of BELIEFS or a probability."""
    beliefs: dict[tuple[str, str, int], Belief] = {}
    for row in rows:
        belief = _parse_belief(row)
        if beliefs.setdefault(belief[:3], belief) != belief:
            raise contradiction(f"{belief} is listed twice, with different beliefs.")
    return list(beliefs.values())


def _parse_belief(row: Sequence[Any]) -> Belief:
    try:
        parent, child, lag, word = row
        probability = float(BELIEFS.get(str(word).strip().lower(), word))
    except (TypeError, ValueError):
        lag, probability = None, math.nan
    if lag not in (0, 1) or not 0 <= probability <= 1:
        raise contradiction(
            f"{row!r} should be from, to, a lag of 0 or 1, and either a probability or one of "
            f"{', '.join(BELIEFS)}."
        )
    return Belief(str(parent), str(child), int(lag), probability)


def locate(belief: Belief, items: Sequence[str], allowed: Bools) -> tuple[int, int] | None:
    """The edge's [child, parent], or None if this kind of network has no such edge."""
    check_names(belief, items)
    child = items.index(belief.child)
    parent = items.index(belief.parent) + belief.lag * len(items)
    if parent < allowed.shape[1] and allowed[child, parent]:
        return child, parent
    check_dispensable(belief)
    return None


def check_names(belief: Belief, known: Container[str]) -> None:
    for name in (belief.parent, belief.child):
        if name not in known:
            raise contradiction(f"'{name}' is not one of the items.")


def check_dispensable(belief: Belief) -> None:
    """For a belief about an edge that the network cannot have."""
    if belief.probability == 1:
        raise contradiction(f"{belief} is required, but this kind of network has no such edge.")


def check_fan_in(required: Bools, items: Sequence[str], fan_in: int) -> None:
    for item, count in zip(items, required.sum(axis=1), strict=True):
        if count > fan_in:
            raise contradiction(f"{item} has {count} required parents, but fan-in is {fan_in}.")


def check_required(required: Bools, items: Sequence[str], fan_in: int) -> None:
    """Refuse required edges that no network can hold all at once."""
    check_fan_in(required, items, fan_in)
    parents = {
        item: [items[parent] for parent in np.flatnonzero(row[: len(items)]).tolist()]
        for item, row in zip(items, required, strict=True)
    }
    try:
        graphlib.TopologicalSorter(parents).prepare()
    except graphlib.CycleError as error:
        cycle = " → ".join(error.args[1])
        raise contradiction(f"the required same-time edges form a cycle, {cycle}.") from error


def contradiction(cause: str) -> InputError:
    """The error for knowledge that cannot be used."""
    return InputError(f"Prior knowledge: {cause}", option="knowledge")
