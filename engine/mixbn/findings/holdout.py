"""Earlier rows to fit and later rows to forecast, both prepared from the earlier ones alone."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from mixbn.compiling import Bools, Floats, Ints
from mixbn.data import adjustments
from mixbn.data.centring import Centring
from mixbn.data.diary import Diary
from mixbn.data.observations import Lines, prepare
from mixbn.data.options import Preparation
from mixbn.data.timeline import Timeline
from mixbn.data.wording import counted
from mixbn.errors import InputError

HELD_OUT = 0.25
FEWEST_PAIRS = 8
_FEWEST_ROWS_A_SERIES = 4


class Split(NamedTuple):
    earlier: Diary
    """Already transformed, centred and scaled, so that a fit to it is in the units of `later`."""
    trend: str
    centre: str
    """With `trend`, what the earlier rows make of 'auto'."""
    later: Floats
    """The held-out lag pairs, [X(t), X(t-1)], in time order."""
    series: Ints
    """Whose each pair is."""


def split(data: Diary, preparation: Preparation) -> Split:
    """Hold out the last quarter of each series' complete rows. Nothing is filled or resampled."""
    timeline, is_early = _marked(data)
    pairs = timeline.pairs[~is_early[timeline.pairs]]
    if min(len(pairs), len(timeline.pairs) - len(pairs)) < FEWEST_PAIRS:
        raise InputError(
            f"A forecast check needs {FEWEST_PAIRS} pairs of prompts answered in a row (lag pairs) "
            "to learn from, and as many later ones to forecast. The last quarter of these data has "
            f"{counted(len(pairs), 'pair')}."
        )
    group = timeline.group
    data, timeline = data.without_groups(), replace(timeline, group=0 * group, groups=())
    raw = replace(data, timeline=timeline.take(is_early, "held out"))
    seen = prepare(raw, preparation.replace(missing="complete", resample=None), lagged=True)
    items = seen.items[: len(seen.items) - len(seen.covariates)]
    values = timeline.values[:, [data.roles.columns.index(name) for name in seen.items]]
    values[:, : len(items)] = _transformed(values[:, : len(items)], is_early, preparation.transform)
    timeline = replace(timeline, values=values)
    lines, apart = seen.lines_removed, seen.centred or not timeline.has_several_series
    values = _without_nuisance(timeline, is_early, lines, preparation.time_of_day, apart=apart)
    for own in group == np.unique(group)[:, None]:  # Pooled groups are each scaled on their own.
        centre = values[own & is_early].mean(axis=0)
        spread = values[own & is_early].std(axis=0, ddof=1)
        values[own] = (values[own] - centre) / np.where(spread > 1e-7, spread, 1)
    earlier = replace(
        data,
        roles=replace(data.roles, items=items, covariates=seen.covariates),
        timeline=replace(timeline, values=values).take(is_early, "held out"),
    )
    trend = "linear" if lines == "personal" else "none"
    later = np.hstack([values[pairs], values[pairs - 1]])
    return Split(earlier, trend, "each" if apart else "together", later, timeline.series[pairs])


def _marked(data: Diary) -> tuple[Timeline, Bools]:
    """The complete rows of every series long enough to split, and which of them are early."""
    timeline = data.timeline
    answered = ~np.isnan(timeline.values)
    complete = answered[:, answered.any(axis=0)].all(axis=1)
    sizes = np.bincount(timeline.series, complete)[timeline.series]
    usable = complete & (sizes >= _FEWEST_ROWS_A_SERIES)
    timeline = timeline.take(usable, "incomplete, or in too short a series")
    place = pd.Series(timeline.series).groupby(timeline.series).cumcount().to_numpy()
    return timeline, place < (1 - HELD_OUT) * sizes[usable]


def _transformed(values: Floats, is_early: Bools, transform: str) -> Floats:
    """The early rows' transform. A later answer beyond their range counts as its nearest end."""
    if transform == "none":
        return values
    early = np.sort(values[is_early], axis=0)
    curves = zip(values.T, early.T, adjustments.transformed(early, transform).T, strict=True)
    return np.column_stack([np.interp(*curve) for curve in curves])


def _without_nuisance(
    timeline: Timeline, is_early: Bools, lines: Lines, time_of_day: bool, *, apart: bool
) -> Floats:
    """Fit means, lines and the time of day to the early rows, and take them from all rows."""
    early = Centring(timeline.take(is_early, "held out"), slopes=lines == "personal")
    owner = np.unique(timeline.series, return_inverse=True)[1]
    time = timeline.clock - (early.timeline.clock - early.time)[early.starts][owner]

    def residuals(values: Floats) -> Floats:
        if not apart:
            return np.asarray(values - values[is_early].mean(axis=0))
        for shape in (np.ones((len(time), 1)), time[:, None])[: 1 + early.slopes]:
            size = early.sums(shape[is_early] ** 2).clip(1e-12)
            values = values - shape * (early.sums((shape * values)[is_early]) / size)[owner]
        return values

    shared = [time[:, None]] if lines == "shared" else []
    shared += [adjustments.time_of_day_terms(timeline)] if time_of_day else []
    values = residuals(timeline.values)
    if shared:
        terms = residuals(np.hstack(shared))
        values -= terms @ np.linalg.lstsq(terms[is_early], values[is_early], rcond=1e-5)[0]
    return values
