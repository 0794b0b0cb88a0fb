"""Put uneven time points on an even grid, by straight lines between neighbours."""

from dataclasses import replace

import numpy as np

from mixbn.diary.schedule import FAR, continues
from mixbn.diary.structure.covariates import WAVES, daily_wave
from mixbn.diary.timeline import Timeline
from mixbn.errors import InputError

MOST_GROWTH = 5
"""The grid may have this many times as many points as were measured."""


def resampled(
    timeline: Timeline, columns: tuple[str, ...], step: float, notes: list[str]
) -> Timeline:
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
    for name in WAVES.keys() & columns:
        grid.values[:, columns.index(name)] = daily_wave(name, grid)
    notes.append(
        f"Resampled every {step:g}: {np.count_nonzero(share):,} of {len(share):,} time points are "
        "interpolated. They are made of their neighbours, which invents autocorrelation: lagged "
        "links, self-loops above all, can appear even in pure noise."
    )
    return grid
