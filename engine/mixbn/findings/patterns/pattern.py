"""What a pattern in the baseline is, and what finding and wording one needs."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mixbn.arrays import Floats, Ints
from mixbn.diary.timeline import Timeline
from mixbn.preprocess.baseline.regression import Baseline
from mixbn.preprocess.baseline.terms import Kind
from mixbn.preprocess.cleaning import Cleaned

_MOST_NAMED = 4


class Pattern(NamedTuple):
    kind: str
    """One of: time of day, day of the week, day of the study, date, drift, change in level."""
    sentence: str
    size: float
    """The largest difference that it speaks of, in standard deviations of the item. That of a
    change in level counts for less if it is brief."""
    profile: pd.DataFrame
    """To plot: a column for each item that it names, the clearest first, with the mean answer in
    each row. The index holds labels in their order, or else the times of prompts."""


@dataclass(frozen=True, eq=False)
class PreparedDiary:
    """A diary beside its preparation."""

    cleaned: Cleaned
    label: Callable[[str], str]

    @property
    def baseline(self) -> Baseline:
        return self.cleaned.rows.adjustment.baseline

    @cached_property
    def rows(self) -> Timeline:
        """Those that count, only standardised."""
        return self.cleaned.unadjusted.take(self.cleaned.rows.timeline.weight > 0)

    @cached_property
    def people(self) -> int:
        return len(np.unique(self.rows.person))

    @cached_property
    def columns(self) -> Ints:
        """The places of the items among the standardiser's columns."""
        fitted = self.cleaned.rows.standardiser
        return pd.Index(fitted.columns).get_indexer(pd.Index(self.cleaned.items))

    def places(self, timeline: Timeline) -> Ints:
        """Of its rows in `Diary.answers`. Rows that were filled in stand for the one before."""
        return pd.Index(self.cleaned.diary.timeline.rows).get_indexer(pd.Index(timeline.rows))

    @cached_property
    def keys(self) -> pd.DataFrame:
        """The person, period and time of each of `rows`."""
        return self.cleaned.diary.answers.index.to_frame(index=False).iloc[self.places(self.rows)]

    def with_terms(self, kinds: Collection[Kind]) -> Floats:
        """[row, item]: what the baseline leaves, with these terms put back."""
        terms = (term for term in self.baseline.terms if term.kind in kinds)
        parts = (self.baseline.part(term, self.rows) for term in terms)
        values = pd.DataFrame(sum(parts, self.baseline.residuals(self.rows))[:, self.columns])
        owner = self.rows.person if Kind.MEAN in kinds else self.rows.series
        return (values - values.groupby(owner).transform("mean")).to_numpy()

    def in_answers(self, values: Floats) -> Floats:
        fitted = self.cleaned.rows.standardiser
        return np.asarray(values * fitted.spread[self.columns] + fitted.centre[self.columns])

    def profile(self, values: Floats, index: Any, sizes: Floats) -> pd.DataFrame:
        table = pd.DataFrame(self.in_answers(values), pd.Index(index), list(self.cleaned.items))
        return table.iloc[:, _largest_first(sizes)[:_MOST_NAMED]]

    def named(self, sizes: Floats) -> str:
        """The items whose size is not 0."""
        names = [self.label(self.cleaned.items[at]) for at in _largest_first(sizes)]
        if len(names) > _MOST_NAMED:
            names[_MOST_NAMED - 1 :] = [f"{len(names) - _MOST_NAMED + 1} other items"]
        return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))

    def date(self, day: float) -> str:
        date, is_long = pd.Timestamp(int(day), unit="D"), np.ptp(np.asarray(self.rows.date)) > 330
        return f"{date.day} {date.month_name()}{f' {date.year}' if is_long else ''}"

    def study_day(self, day: float) -> str:
        return f"{'day' if self.rows.has_days else 'prompt'} {day + 1:g}"


def _largest_first(sizes: Floats) -> Ints:
    return np.argsort(-np.abs(sizes), kind="stable")[: np.count_nonzero(sizes)]
