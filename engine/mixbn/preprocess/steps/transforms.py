"""The optional changes to answers: transforms and imputation."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import special

from mixbn.arrays import Floats
from mixbn.diary.schedule import continues
from mixbn.diary.timeline import Timeline

WINDOW = 4
"""The moving average looks this many prompts to each side, halving the weight at each."""


def transformed(values: Floats, transform: str) -> Floats:
    if transform == "log":
        lowest = np.fmin.reduce(values, axis=0)
        # An item that reaches zero or below is first shifted to start at 1.
        return np.log(np.where(lowest > 0, values, values - lowest + 1))
    if transform == "rank-normal":
        frame = pd.DataFrame(values)
        return np.asarray(special.ndtri(((frame.rank() - 0.5) / frame.count()).to_numpy()))
    return values


def transformed_like(values: Floats, reference: Floats, transform: str) -> Floats:
    """The transform that `reference` gets. An answer beyond its range counts as the nearest end."""
    if transform == "none":
        return values
    if transform == "log":
        lowest = np.fmin.reduce(reference, axis=0)
        return transformed(np.vstack([lowest, values.clip(lowest)]), transform)[1:]
    ordered = np.sort(reference, axis=0)
    counts = np.sum(~np.isnan(ordered), axis=0)
    curves = zip(values.T, ordered.T, transformed(ordered, transform).T, counts, strict=True)
    return np.column_stack([np.interp(new, x[:n], y[:n]) for new, x, y, n in curves])


def imputed(timeline: Timeline) -> Timeline:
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
