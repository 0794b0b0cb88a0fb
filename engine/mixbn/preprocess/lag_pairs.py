"""Which rows make observations: lag pairs, or single rows for a static network.

An observation goes by its last row.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from mixbn.arrays import Floats, Ints
from mixbn.diary.schedule import continues
from mixbn.diary.timeline import Ledger, Timeline, logged
from mixbn.preprocess.options import Preparation


def unit(lagged: bool) -> str:
    return "lag pair" if lagged else "row"


def observation_weights(timeline: Timeline, rows: Ints, *, lagged: bool) -> Floats:
    weight = timeline.weight
    return np.minimum(weight[rows], weight[rows - 1]) if lagged else weight[rows]


def counted_observations(timeline: Timeline, *, lagged: bool) -> Ints:
    """Those that have any weight, with or without gaps."""
    rows = timeline.pairs if lagged else np.arange(len(timeline.step))
    return np.asarray(rows[observation_weights(timeline, rows, lagged=lagged) > 0])


def complete_observations(timeline: Timeline, *, lagged: bool) -> Ints:
    """A row that lacks only a covariate can still be the earlier half of a lag pair."""
    gaps = np.isnan(timeline.values)
    rows = timeline.pairs if lagged else np.arange(len(gaps))
    earlier = gaps[:, : len(timeline.items)].sum(axis=1)[rows - 1]
    return np.asarray(rows[gaps.sum(axis=1)[rows] + lagged * earlier == 0])


def usable_rows(
    timeline: Timeline, preparation: Preparation, *, lagged: bool, apart: bool
) -> Timeline:
    """If only complete rows count, one that lacks a covariate can still begin a lag pair."""
    if complete := preparation.missing != "available":
        timeline = without_partial_rows(timeline, lagged=lagged)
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


def ledger_of(timeline: Timeline, *, lagged: bool) -> Ledger:
    """Why rows are no complete observations."""
    complete = without_partial_rows(timeline, lagged=lagged)
    ledger = complete.ledger
    if not lagged:
        return ledger
    for label, left in (
        ("first complete row of a person or period", continues(complete.series).sum()),
        ("first complete row of a day", continues(complete.series, complete.day).sum()),
        ("after a missed prompt or a long gap", np.sum(np.diff(complete.step) == 1)),
        ("with a covariate missing", len(complete_observations(complete, lagged=True))),
    ):
        ledger = logged(ledger, label, left)
    return ledger


def without_partial_rows(timeline: Timeline, *, lagged: bool) -> Timeline:
    gaps = np.isnan(timeline.answers if lagged else timeline.values)
    return timeline.take(gaps.sum(axis=1) == 0, "prompts answered in part")
