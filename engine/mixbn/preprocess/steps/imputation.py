"""What is done about gaps: moving averages, resampling onto a grid, or leaving rows out."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mixbn.diary.schedule import FAR, WAVES, continues, daily_wave
from mixbn.diary.timeline import Timeline
from mixbn.errors import InputError
from mixbn.preprocess.options import Preparation

WINDOW = 4
"""The moving average looks this many prompts to each side, halving the weight at each."""
MOST_GROWTH = 5
"""The grid may have this many times as many points as were measured."""


def filled_in(timeline: Timeline, preparation: Preparation, notes: list[str]) -> Timeline:
    if preparation.missing == "moving-average":
        timeline = _imputed(timeline)
        notes.append(
            "Gaps were filled with moving averages. A filled answer is made of its neighbours, so "
            "lagged links, self-loops above all, appear even in pure noise."
        )
    if preparation.resample:
        # A line is drawn only between points that have every value.
        timeline = timeline.without_gaps(items_only=False)
        if len(timeline.step):
            timeline = _resampled(timeline, preparation.resample, notes)
    return timeline


def usable_rows(
    timeline: Timeline, preparation: Preparation, *, lagged: bool, apart: bool
) -> Timeline:
    """If only complete rows count, one that lacks a covariate can still begin a lag pair."""
    if complete := preparation.missing != "available":
        timeline = timeline.without_gaps(items_only=lagged)
    if apart:
        sizes = np.unique(timeline.series, return_counts=True)[1]
        label = f"a person's only {'complete ' * complete}row"
        timeline = timeline.take(np.repeat(sizes > 1, sizes), label)
    beside = timeline.covariate_values
    if not (complete and (lacking := np.isnan(beside)).any()):
        return timeline
    usual = pd.DataFrame(beside).groupby(timeline.series).transform("mean").fillna(0).to_numpy()
    values = np.hstack([timeline.answers, np.where(lacking, usual, beside)])
    return replace(timeline, values=values, only_earlier=lacking.sum(axis=1) > 0)


def _imputed(timeline: Timeline) -> Timeline:
    """Fill missing answers, and the prompts missed between two answered ones of a day."""
    gap = np.diff(timeline.step, append=timeline.step[-1])
    bridged = np.roll(continues(timeline.series, timeline.day), -1) & (gap <= WINDOW + 1)
    copies = np.where(bridged, gap, 1)
    source = np.repeat(np.arange(len(copies)), copies)
    offset = np.arange(len(source)) - np.repeat(np.cumsum(copies) - copies, copies)
    filled = timeline.take(source, "missed prompts filled in")
    step = filled.step + offset
    values = np.where(offset[:, None] > 0, np.nan, filled.values)
    total, weight = np.zeros_like(values), np.zeros_like(values)
    for distance in (*range(-WINDOW, 0), *range(1, WINDOW + 1)):
        at = np.searchsorted(step, step + distance).clip(max=len(step) - 1)
        usable = (step[at] == step + distance)[:, None] & ~np.isnan(values[at])
        total += np.where(usable, values[at], 0) / 2 ** abs(distance)
        weight += usable / 2 ** abs(distance)
    average = np.divide(total, weight, out=np.full_like(total, np.nan), where=weight > 0)
    hours = timeline.time_of_day
    return replace(
        filled,
        values=np.where(np.isnan(values), average, values),
        step=step,
        weight=np.where(offset > 0, 1.0, filled.weight),
        clock=np.interp(step, timeline.step, timeline.clock),
        time_of_day=None if hours is None else np.interp(step, timeline.step, hours),
    )


def _resampled(timeline: Timeline, step: float, notes: list[str]) -> Timeline:
    """A grid starts at the first point of each series and day, and never passes the last."""
    if not timeline.timed or timeline.hour is None:
        message = "Resampling needs a time column that is the only clock, with no beep column."
        raise InputError(message, option="resample")
    clock, pace = timeline.clock, step * timeline.hour
    opens = ~continues(timeline.series, timeline.day)
    first, last = np.flatnonzero(opens), np.flatnonzero(np.roll(opens, -1))
    points = np.floor((clock[last] - clock[first]) / pace + 1e-6) + 1
    if points.sum() > MOST_GROWTH * len(clock):
        raise InputError(
            f"A step of {step:g} would make {points.sum():,.6g} time points out of {len(clock):,}. "
            f"Choose a longer step: the limit is {MOST_GROWTH} times as many.",
            option="resample",
        )
    spans = zip(first, last, points.astype(int), strict=True)
    places = [
        np.interp(clock[a] + pace * np.arange(n), clock[a : b + 1], np.arange(a, b + 1))
        for a, b, n in spans
    ]
    place = np.concatenate(places).round(6)
    left, right = np.floor(place).astype(np.int64), np.ceil(place).astype(np.int64)
    share = place - left
    grid = timeline.take(left, "by resampling onto an even grid")
    grid = replace(
        grid,
        values=grid.values + share[:, None] * (timeline.values[right] - grid.values),
        clock=grid.clock + share * (clock[right] - grid.clock),
        step=np.cumsum(np.where(continues(grid.series, grid.day), 1, FAR)),
    )
    if grid.time_of_day is not None:
        grid = replace(grid, time_of_day=grid.clock % 1 * 24)
    for name in WAVES.keys() & grid.columns:
        grid.values[:, grid.columns.index(name)] = daily_wave(name, grid)
    notes.append(
        f"Resampled every {step:g}: {np.count_nonzero(share):,} of {len(share):,} time points are "
        "interpolated. They are made of their neighbours, which invents autocorrelation: lagged "
        "links, self-loops above all, can appear even in pure noise."
    )
    return grid
