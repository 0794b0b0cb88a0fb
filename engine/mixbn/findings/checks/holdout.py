"""Earlier rows to fit and later rows to forecast, both prepared from the earlier ones alone."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from mixbn.arrays import Bools, Floats, Ints
from mixbn.diary.diary import Diary
from mixbn.diary.timeline import Timeline, side_by_side
from mixbn.errors import InputError
from mixbn.preprocess.baseline.terms import SLOW
from mixbn.preprocess.cleaning import Cleaned, clean
from mixbn.preprocess.lag_pairs import LagPairs
from mixbn.preprocess.options import Preparation
from mixbn.preprocess.steps.adjustment import Adjustment
from mixbn.preprocess.steps.robust import spread_of
from mixbn.wording import counted

HELD_OUT = 0.25
FEWEST_PAIRS = 8
_FEWEST_ROWS_A_SERIES = 4


class Split(NamedTuple):
    earlier: Diary
    columns: tuple[str, ...]
    covariates: int
    """How many of the last columns are."""
    later: Floats
    """The held-out lag pairs, [X(t), X(t-1)], in time order and in the units of a fit to `earlier`.
    Gaps are NaN."""
    series: Ints
    """Whose each pair is."""
    scales: Floats
    """[pair, item]: what the transformed answers were divided by."""
    cleaned: Cleaned | None = None
    """Of `earlier`. While it is held, fits to those rows need not prepare them again."""


def split(data: Diary, preparation: Preparation, is_early: Bools | None = None) -> Split:
    """Hold out the last quarter of each series, or else the rows of its timeline not `is_early`."""
    if is_early is None:
        is_early = _first_three_quarters(data.timeline)
    early = data.timeline.take(is_early, "held out")
    _require_pairs(len(early.pairs), len(data.timeline.pairs) - len(early.pairs))
    earlier = replace(data, timeline=early)
    cleaned = clean(earlier, preparation, lagged=True)
    rows, fitted = cleaned.rows, cleaned.unadjusted
    timeline = rows.standardiser.transform(data, rows.timeline.columns)
    # Cleaning drops some series, and numbers the others afresh.
    series = np.full(data.timeline.series.max() + 1, -1)
    series[pd.Series(early.series, early.rows)[fitted.rows]] = fitted.series
    timeline = replace(timeline, series=series[timeline.series])
    timeline = timeline.take(timeline.series >= 0)
    with_gaps = preparation.missing == "available"
    pairs = timeline.pairs if with_gaps else LagPairs(timeline, lagged=True).used
    pairs = pairs[~np.isin(timeline.rows[pairs], early.rows)]
    _require_pairs(len(rows.whole), len(pairs))
    values, spread = _deviations(rows.adjustment, fitted, timeline)
    keep, whose = np.isin(timeline.columns, rows.timeline.columns), timeline.series[pairs]
    scales = (rows.standardiser.spread * spread * rows.adjustment.scales)[:, keep]
    later, scales = side_by_side(values[:, keep], pairs), scales[whose, : len(cleaned.items)]
    names = rows.timeline.columns
    return Split(earlier, names, len(cleaned.covariates), later, whose, scales, cleaned)


def _deviations(
    adjustment: Adjustment, fitted: Timeline, timeline: Timeline
) -> tuple[Floats, Floats]:
    """From the baseline to be expected, and the spread that they were divided by.

    A change of level may last or may end, so half of it is carried on. Later rows will have far
    prompts and changes of their own, so the spread allows for those of the earlier ones.
    """
    baseline, values = adjustment.baseline, adjustment.transform(timeline).values
    variance = spread_of(adjustment.transform(fitted).values[fitted.weight > 0]) ** 2
    for term in (term for term in baseline.terms if term.kind in SLOW):
        then, now = (
            baseline.part(term, rows) / adjustment.scales[rows.series]
            for rows in (fitted, timeline)
        )
        usual = pd.DataFrame(then).groupby(fitted.series).mean()
        values += (now - usual.loc[timeline.series].to_numpy()) / 2
        variance += spread_of(then - usual.loc[fitted.series].to_numpy()) ** 2 / 2
    spread = np.where(variance > 0, np.sqrt(variance), 1.0)
    return values / spread, spread


def _first_three_quarters(timeline: Timeline) -> Bools:
    """Of each series' answered rows. A series that is too short to split is all early."""
    answered = timeline.answered
    sizes = np.bincount(timeline.series, answered)[timeline.series]
    before = pd.Series(answered).groupby(timeline.series).cumsum().to_numpy() - answered
    return np.asarray((before < (1 - HELD_OUT) * sizes) | (sizes < _FEWEST_ROWS_A_SERIES))


def _require_pairs(earlier: int, later: int) -> None:
    if min(earlier, later) < FEWEST_PAIRS:
        raise InputError(
            f"A forecast check needs {FEWEST_PAIRS} pairs of prompts answered in a row (lag pairs) "
            "to learn from, and as many later ones to forecast. The last quarter of these data has "
            f"{counted(later, 'pair')}."
        )
