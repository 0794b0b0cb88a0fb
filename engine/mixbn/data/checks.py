"""What the user should know about the items before the run."""

from collections.abc import Iterator

import numpy as np

from mixbn.data.cells import Floats
from mixbn.data.timeline import Timeline
from mixbn.data.wording import counted, listing

AT_BOUND = 0.7
"""The share of answers at one end of the scale from which an item is named."""


def costliest_item(timeline: Timeline, items: tuple[str, ...], *, lagged: bool) -> Iterator[str]:
    """The item without which most rows or pairs would be gained."""
    missing = np.isnan(timeline.values)
    if lagged:
        missing = missing[timeline.pairs] | missing[timeline.pairs - 1]
    gains = missing[missing.sum(axis=1) == 1].sum(axis=0)
    if gains.any():
        gain = counted(int(gains.max()), "lag pair" if lagged else "row")
        yield f"'{items[gains.argmax()]}' costs most: leaving it out would add {gain}."


def odd_distributions(values: Floats, items: tuple[str, ...]) -> Iterator[str]:
    names = np.array(items)
    answered = np.sum(~np.isnan(values), axis=0)
    low, high = np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0)
    for end, other, word in ((low, high, "floor"), (high, low, "ceiling")):
        at_end = values == end
        if (bound := (at_end.sum(axis=0) >= AT_BOUND * answered) & (low < high)).any():
            yield (
                f"At least {AT_BOUND:.0%} of answers are at the {word} in {listing(names[bound])}. "
                "Links of such items rest on few moments."
            )
        nearest = np.fmin if end is low else np.fmax
        inner = nearest.reduce(values, axis=0, where=~at_end, initial=np.nan)
        gap, span = np.abs(end - inner), np.abs(inner - other)
        is_code = np.isin(end, (-99, -9, -1, 9, 77, 88, 99, 999, 9999)) & (
            gap >= np.maximum(2, span / 3)
        )
        for at in np.flatnonzero((span > 0) & (is_code | (gap > 5 * span)) & ~bound)[:5]:
            yield (
                f"In '{items[at]}', {end[at]:g} lies apart from the other answers. If it means "
                "'no answer', add it to the missing codes."
            )


def duplicate_items(scatter: Floats, items: tuple[str, ...]) -> Iterator[str]:
    n = len(items)
    spread = np.sqrt(np.diag(scatter)[:n]).clip(1e-150)
    twins = np.argwhere(np.triu(np.abs(scatter[:n, :n] / np.outer(spread, spread)) > 0.9999, 1))
    for first, second in twins[:5]:
        yield f"'{items[first]}' and '{items[second]}' are duplicates. Leave one of them out."
