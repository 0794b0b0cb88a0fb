"""The regressors that a baseline is made of: means, rhythms, a cohort's days, curves and steps."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

import numpy as np
import pandas as pd
from scipy import sparse

from mixbn.arrays import Floats, Ints
from mixbn.diary.timeline import Timeline

Scope = Literal["everyone", "group", "series"]
MOST_BEEPS = 12
"""With more times of day than this, prompts are taken to come at any hour."""


class Kind(StrEnum):
    MEAN = "mean"
    TIME_OF_DAY = "time of day"
    WEEKEND = "weekend"
    WEEKEND_RHYTHM = "time of day at weekends"
    WEEKDAY_RHYTHM = "time of day by day of the week"
    FIRST_PROMPT = "first prompt"
    WEEKDAY = "day of the week"
    STUDY_DAY = "day of the study"
    DATE = "date"
    LINE = "drift"
    CURVE = "slow wave"
    STEPS = "change in level"
    COVARIATES = "covariates"


DAILY = frozenset({Kind.TIME_OF_DAY, Kind.WEEKEND_RHYTHM, Kind.WEEKDAY_RHYTHM})
SLOW = frozenset({Kind.LINE, Kind.CURVE, Kind.STEPS})
_NAMES = {
    Kind.TIME_OF_DAY: "daily rhythm",
    Kind.WEEKEND: "weekends",
    Kind.WEEKEND_RHYTHM: "daily rhythm of weekends",
    Kind.WEEKDAY: "weekly rhythm",
    Kind.WEEKDAY_RHYTHM: "daily rhythm of each weekday",
    Kind.FIRST_PROMPT: "first prompts",
    Kind.STUDY_DAY: "days of the study",
    Kind.DATE: "dates",
    Kind.LINE: "straight-line drift",
    Kind.CURVE: "slow waves",
    Kind.STEPS: "changes of level",
}
_WHOSE = {"everyone": "shared ", "group": "shared ", "series": "people's own "}


class Spans:
    """By series number, the clock of the rows that a baseline was fitted to."""

    def __init__(self, timeline: Timeline) -> None:
        series, clock = timeline.series, timeline.clock
        self.rows = np.bincount(series)
        self.first, self.last = np.full((2, len(self.rows)), [[np.inf], [-np.inf]])
        np.minimum.at(self.first, series, clock)
        np.maximum.at(self.last, series, clock)
        self.length = (self.last - self.first).clip(1e-300)
        self.middle = np.bincount(series, clock) / self.rows.clip(1)


@dataclass(frozen=True, eq=False)
class Term:
    kind: Kind
    scope: Scope
    """Who shares one set of coefficients."""
    levels: Floats | None = None
    """The values of `position` that have a column. For a curve, each series' number of columns.
    For steps, [series, change]: the clock at which each new level starts, and then infinity."""

    def position(self, timeline: Timeline) -> Floats:
        """Where each row lies in the day, the week or the study."""
        if self.kind in DAILY:
            return np.asarray(timeline.time_of_day)
        match self.kind:
            case Kind.WEEKEND:
                return np.asarray(weekday(timeline) >= 5, dtype=float)
            case Kind.WEEKDAY:
                return weekday(timeline)
            case Kind.DATE:
                return np.asarray(timeline.date)
        return timeline.study_day

    def columns(self, timeline: Timeline, spans: Spans) -> sparse.csr_array:
        """[row, column], before each owner gets a copy."""
        levels, series = np.asarray(self.levels), timeline.series
        match self.kind:
            case Kind.MEAN:
                return _indicators(np.zeros_like(series), 1)
            case Kind.FIRST_PROMPT:
                return _indicators(np.where(timeline.clock == spans.first[series], 0, -1), 1)
            case Kind.COVARIATES:
                # A dose that is written down once a day holds until the next.
                known = pd.DataFrame(timeline.covariate_values).groupby(series).ffill()
                return sparse.csr_array(known.groupby(series).bfill().fillna(0).to_numpy())
            case Kind.LINE:
                clock = timeline.clock.clip(spans.first[series], spans.last[series])
                return sparse.csr_array((clock - spans.middle[series])[:, None])
            case Kind.CURVE:
                elapsed = (timeline.clock - spans.first[series]) / spans.length[series]
                order, elapsed = (
                    np.arange(1, levels.max() + 1),
                    elapsed.clip(0, 1),
                )  # Later rows stay at the end.
                waves = np.cos(np.pi * np.outer(elapsed, order))
                waves[:, 0] = elapsed - 0.5  # So that a curve can be a straight line.
                return sparse.csr_array(waves * (order <= levels[series, None]))
            case Kind.STEPS:
                passed = (timeline.clock[:, None] >= levels[series]).sum(axis=1)
                return _indicators(passed - 1, levels.shape[1])
        position = self.position(timeline)
        if self.has_waves:
            angles = np.outer(position, [1, 2]) * 2 * np.pi / max(24, levels[-1])
            columns = sparse.csr_array(np.hstack([np.sin(angles), np.cos(angles)]))
        else:
            place = np.searchsorted(levels, position).clip(max=len(levels) - 1)
            columns = _indicators(np.where(levels[place] == position, place, -1), len(levels))
        if self.kind is Kind.WEEKDAY_RHYTHM:
            return _for_each(columns, weekday(timeline).astype(np.int64), 7)
        if self.kind is Kind.WEEKEND_RHYTHM:
            return sparse.csr_array(columns * (weekday(timeline) >= 5)[:, None])
        return columns

    @property
    def has_waves(self) -> bool:
        return self.kind in DAILY and len(np.asarray(self.levels)) > MOST_BEEPS

    def design(self, timeline: Timeline, spans: Spans) -> sparse.csr_array:
        """The columns of one owner after those of another."""
        columns = self.columns(timeline, spans)
        if self.scope == "series":
            return _for_each(columns, timeline.series, len(spans.rows))
        if self.scope == "group":
            return _for_each(columns, timeline.group, max(len(timeline.groups), 1))
        return columns


def described(terms: tuple[Term, ...], timeline: Timeline) -> str:
    """As a list within a sentence."""
    cohort = bool(np.ptp(timeline.person))
    names = (
        f"{_WHOSE[term.scope] * cohort}{_NAMES[term.kind]}"
        for kind in _NAMES
        for term in terms
        if term.kind is kind
    )
    return ", ".join(dict.fromkeys(names))


def weekday(timeline: Timeline) -> Floats:
    """0 is Monday or, without dates, the first day of the study."""
    # 1 January 1970 was a Thursday.
    return np.asarray((timeline.study_day if timeline.date is None else timeline.date + 3) % 7)


def _for_each(columns: sparse.csr_array, owner: Ints, owners: int) -> sparse.csr_array:
    """A copy of the columns for each owner, in which the others' rows are empty."""
    width = columns.shape[1]
    places = columns.indices + width * np.repeat(owner, np.diff(columns.indptr))
    return sparse.csr_array((columns.data, places, columns.indptr), (len(owner), width * owners))


def _indicators(column: Ints, width: int) -> sparse.csr_array:
    """A row whose column is -1 is empty."""
    has = column >= 0
    parts = np.ones(has.sum()), column[has], np.r_[0, np.cumsum(has)]
    return sparse.csr_array(parts, (len(column), width))
