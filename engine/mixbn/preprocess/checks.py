"""What the user should know about the items before the run."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import compress

import numpy as np

from mixbn.arrays import Bools, Floats, Ints
from mixbn.diary.timeline import Timeline, blocks
from mixbn.notes import Code, Note
from mixbn.preprocess.baseline.regression import Baseline
from mixbn.preprocess.baseline.terms import Kind, Term
from mixbn.preprocess.lag_pairs import unit
from mixbn.wording import counted, listing

AT_BOUND = 0.7
"""The share of answers at one end of the scale from which an item is named."""
_MOST_COMPARED = 500
_LEAST_LEFT = 0.5
"""Of a covariate's variance, after the baseline that was removed."""
_MOSTLY = 0.9


def costliest_item(timeline: Timeline, *, lagged: bool) -> Iterator[str]:
    """The item or covariate without which most rows or pairs would be gained."""
    missing, columns = np.isnan(timeline.values), timeline.columns
    if lagged:
        is_item, pairs = np.arange(len(columns)) < len(timeline.items), timeline.pairs
        missing = missing[pairs] | (missing[pairs - 1] & is_item)
    gains = missing[missing.sum(axis=1) == 1].sum(axis=0)
    if gains.any():
        gain = counted(int(gains.max()), unit(lagged))
        text = f"'{columns[gains.argmax()]}' costs most: leaving it out would add {gain}."
        yield Note(text, Code.COSTLIEST_ITEM)


def odd_distributions(timeline: Timeline) -> Iterator[str]:
    values, names = timeline.answers, np.array(timeline.items)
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
                f"In '{names[at]}', {end[at]:g} lies apart from the other answers. If it means "
                "'no answer', add it to the missing codes."
            )


def duplicate_items(timeline: Timeline, used: Ints) -> Iterator[str]:
    values, items = timeline.values, timeline.columns
    if len(used) <= 10 or len(items) > _MOST_COMPARED:
        return
    scatter, total = np.zeros((len(items), len(items))), np.zeros(len(items))
    for rows in (values[used[block]] for block in blocks(len(used))):
        scatter += rows.T @ rows
        total += rows.sum(axis=0)
    scatter -= np.outer(total, total / len(used))
    spread = np.sqrt(np.diag(scatter).clip(1e-9))
    twins = np.argwhere(np.triu(np.abs(scatter / np.outer(spread, spread)) > 0.9999, 1))
    for first, second in twins[:5]:
        yield f"'{items[first]}' and '{items[second]}' are duplicates. Leave one of them out."


def constant_in_groups(varies: dict[str, Bools], items: tuple[str, ...]) -> Iterator[str]:
    constant, groups = ~np.array(list(varies.values())), np.array(list(varies))
    affected = np.flatnonzero(constant.any(axis=0))
    for at in affected[:5]:
        where = groups[constant[:, at]]
        yield (
            f"'{items[at]}' does not vary in {'the groups' if len(where) > 1 else 'group'} "
            f"{listing(where)}, so it has no links there."
        )
    if rest := [items[at] for at in affected[5:]]:
        yield f"These too do not vary in some group: {listing(rest, 20)}."


def inseparable(timeline: Timeline, baseline: Baseline) -> tuple[str, ...]:
    """The covariates that the baseline took most of, or that only move one way as time passes.

    A treatment that stops again, or that people start on different days, does not.
    """
    if not timeline.covariates:
        return ()
    alone = replace(timeline, items=(), values=timeline.covariate_values)
    centred = np.nan_to_num(Baseline.fit((Term(Kind.MEAN, "series"),), alone).residuals(alone))
    total = np.sum(centred**2, axis=0)
    left = np.nansum(baseline.residuals(timeline)[:, len(timeline.items) :] ** 2, axis=0)
    one_way = [
        max(_one_way(own, t) for t in (timeline.study_day, timeline.clock)) for own in centred.T
    ]
    found = (left < _LEAST_LEFT * total) | (np.array(one_way) > _MOSTLY * total)
    return tuple(compress(timeline.covariates, found))


def _one_way(centred: Floats, time: Floats) -> float:
    """The sum of squares that the best rising or falling function of time explains."""
    from scipy import optimize  # Slow to import, and needed only with covariates.

    moment = np.unique(time, return_inverse=True)[1]
    rows = np.bincount(moment)
    means = np.bincount(moment, centred) / rows
    fits = (optimize.isotonic_regression(sign * means, weights=rows).x for sign in (1, -1))
    return max(float(rows @ fit**2) for fit in fits)


def inseparable_covariates(names: tuple[str, ...]) -> Iterator[str]:
    if names:
        yield (
            f"The effect of {listing(names)} cannot be separated from other change over the same "
            "time. A link that shows may be that change, and one that does not may still exist."
        )


def few_observations(sizes: dict[str, tuple[int, float]], unit: str, items: int) -> Iterator[str]:
    """`sizes` has each group's count and effective count. Without groups there is one, unnamed."""
    few = [name for name, (_, effective) in sizes.items() if effective < max(20, 3 * items)]
    outlook = "only very strong links can show, and most will stay undecided."
    if few == [""]:
        count, effective = sizes[""]
        short = " in series this short" if effective < count / 2 else ""
        yield f"{counted(count, unit)}{short} are few for {items:,} items: {outlook}"
    elif few:
        which = "Every group has" if len(few) == len(sizes) else f"In {listing(few)} there are"
        yield f"{which} few {unit}s for {items:,} items. From a group's own data, {outlook}"
