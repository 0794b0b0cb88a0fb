"""What the preparation took out, as findings: rhythms, shared days and changes of level."""

import calendar
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mixbn.api import AnyResult
from mixbn.compiling import Floats, Ints
from mixbn.data.cleaning import Cleaned, clean
from mixbn.data.diary import Diary
from mixbn.data.options import Preparation
from mixbn.data.robust import LOW_WEIGHT
from mixbn.data.schedule import continues
from mixbn.data.terms import MOST_BEEPS, SLOW, Kind, weekday
from mixbn.data.timeline import Timeline
from mixbn.data.wording import counted
from mixbn.findings.contrasts import Contrasts
from mixbn.model.settings import MODES
from mixbn.run.result import Result

_DAILY = {Kind.TIME_OF_DAY, Kind.WEEKEND_RHYTHM}
_WEEKLY = {Kind.WEEKEND, Kind.WEEKDAY, Kind.WEEKEND_RHYTHM}
_MOST_NAMED = 4
_HOUR_BINS, _MOST_DAYS = 5, 31
_PARTS_OF_DAY = {5: "at night", 11: "in the morning", 14: "around midday", 18: "in the afternoon"}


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


class Baselines(NamedTuple):
    patterns: list[Pattern]
    """Those that are clear, the largest first. More may have been taken out than is clear."""
    notes: list[str]
    """On people's own changes of level, and on far prompts."""
    levels: pd.DataFrame
    """The baseline under each answer, in the rows of `Diary.answers`. NaN for a row not used. Under
    a transform, this and the profiles are in transformed units."""
    weights: "pd.Series[float]"
    """Of the same rows: 1 in full, and 0 for a careless prompt."""
    down_weighted: "pd.Series[bool]"


def baselines(source: AnyResult | Diary, preparation: Preparation | None = None) -> Baselines:
    """Of a result as it was fitted, or of a diary under this preparation.

    One group of a result gives those of the whole study, with which it was prepared.
    """
    if isinstance(source, Diary):
        return _Reader(source, clean(source, preparation, lagged=False), str).read()
    settings = source.problem.settings
    data = source.data.whole if isinstance(source, Result) and source.problem.group else source.data
    cleaned = clean(data, settings, lagged=MODES[settings.mode].lagged)
    return _Reader(data, cleaned, source.presentation.label).read()


@dataclass(frozen=True, eq=False)
class _Reader:
    data: Diary
    cleaned: Cleaned
    label: Callable[[str], str]

    def read(self) -> Baselines:
        kinds = self.cleaned.pooled.recipe.adjustment.baseline.kinds
        patterns: list[Pattern] = []
        if kinds & _DAILY:
            patterns += self._time_of_day()
        if kinds & _WEEKLY:
            patterns += self._week(by_day=Kind.WEEKDAY in kinds)
        if Kind.DATE in kinds:
            patterns += self._days(Kind.DATE, np.asarray(self._rows.date), {Kind.DATE})
        if self._people > 1 and kinds & {Kind.STUDY_DAY, *SLOW}:
            patterns += self._days(Kind.STUDY_DAY, self._rows.study_day, {Kind.STUDY_DAY, *SLOW})
        if self._people == 1 and (Kind.STEPS in kinds or self._rows.has_several_series):
            patterns += self._steps()
        if self._people == 1 and kinds & {Kind.LINE, Kind.CURVE}:
            patterns += self._drift()
        patterns.sort(key=lambda pattern: -pattern.size)
        return Baselines(patterns, list(self._notes()), *self._by_row())

    @cached_property
    def _rows(self) -> Timeline:
        return self.cleaned.unadjusted.take(self.cleaned.pooled.timeline.weight > 0, "")

    @cached_property
    def _people(self) -> int:
        return len(np.unique(self._rows.person))

    @cached_property
    def _columns(self) -> Ints:
        """The places of the items among the recipe's columns."""
        return pd.Index(self.cleaned.pooled.recipe.columns).get_indexer(
            pd.Index(self.cleaned.items)
        )

    def _places(self, timeline: Timeline) -> Ints:
        """Of its rows in `Diary.answers`. Rows that were filled in stand for the one before."""
        return pd.Index(self.data.timeline.rows).get_indexer(pd.Index(timeline.rows))

    @cached_property
    def _times(self) -> "pd.Index[float]":
        return self.data.answers.index.get_level_values("time")[self._places(self._rows)]

    def _in_answers(self, values: Floats) -> Floats:
        recipe = self.cleaned.pooled.recipe
        return np.asarray(values * recipe.spread[self._columns] + recipe.centre[self._columns])

    def _contrasts(self, kinds: Collection[Kind], level: Ints, *, consecutive: bool) -> Contrasts:
        baseline, rows = self.cleaned.pooled.recipe.adjustment.baseline, self._rows
        residuals = baseline.residuals(rows)[:, self._columns]
        part = sum(baseline.part(term, rows) for term in baseline.terms if term.kind in kinds)
        values = pd.DataFrame(residuals + np.asarray(part)[:, self._columns])
        # People, and periods, are compared with themselves.
        values -= values.groupby(rows.person if Kind.MEAN in kinds else rows.series).transform(
            "mean"
        )
        return Contrasts(rows, residuals, values.to_numpy(), level, consecutive)

    def _peaks(
        self, kind: Kind, contrasts: Contrasts, labels: list[str], phrases: list[str]
    ) -> Iterator[Pattern]:
        """One for the items that peak alike."""
        highest, lowest, sizes = contrasts.extremes()
        peaks, word = np.array(phrases)[highest], "highest" if len(labels) > 2 else "higher"
        past = kind not in (Kind.TIME_OF_DAY, Kind.WEEKDAY)
        for peak in dict.fromkeys(peaks[sizes != 0]):
            items = _largest_first(sizes * (peaks == peak))
            verb = [["is", "are"], ["was", "were"]][past][len(items) > 1]
            claim = f"{self._named(items)} {verb} {word} {peak}"
            troughs = {phrases[at] for at in lowest[items]}
            if len(troughs) == 1 and peak not in troughs:
                claim += f"{', and lowest' if len(labels) > 2 else ' than'} {troughs.pop()}"
            profile = self._profile(contrasts.means, pd.Index(labels), items)
            yield Pattern(str(kind), f"{claim}.", float(sizes[items[0]]), profile)

    def _profile(self, values: Floats, index: "pd.Index[Any]", items: Ints) -> pd.DataFrame:
        table = pd.DataFrame(self._in_answers(values), index, list(self.cleaned.items))
        return table.iloc[:, items[:_MOST_NAMED]]

    def _named(self, items: Ints) -> str:
        names = [self.label(self.cleaned.items[at]) for at in items]
        if len(names) > _MOST_NAMED:
            names[_MOST_NAMED - 1 :] = [f"{len(names) - _MOST_NAMED + 1} other items"]
        return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))

    def _time_of_day(self) -> Iterator[Pattern]:
        position = np.asarray(self._rows.time_of_day)
        beeps, level = np.unique(position, return_inverse=True)
        if len(beeps) > MOST_BEEPS:
            since_waking = pd.Series(self._rows.clock - self._rows.day)
            level = pd.factorize(pd.qcut(since_waking, _HOUR_BINS, duplicates="drop"), sort=True)[0]
        beeps = pd.Series(position).groupby(level).median().to_numpy()
        hours = beeps if np.any(position % 1) else None
        if self.data.roles.time and isinstance(self._times, pd.DatetimeIndex):
            hours = pd.Series(self._times.hour + self._times.minute / 60).groupby(level).median()
        if hours is None:
            labels = [f"Prompt {beep:g}" for beep in beeps]
            middle = [f"around prompt {beep:g} of the day" for beep in beeps[1:-1]]
            phrases = ["at the start of the day", *middle, "at the end of the day"]
        else:
            labels = [f"{int(hour):02}:{int(hour % 1 * 6)}0" for hour in hours]
            phrases = [f"around {label}" for label in labels]
            # Prompts in one part of the day are joined, so that the plot shows what is said.
            part, parts = pd.factorize(np.array([_part_of_day(hour) for hour in hours]))
            if len(parts) > 2:
                level, phrases = part[level], parts.tolist()
                labels = [phrase.split()[-1].capitalize() for phrase in phrases]
        contrasts = self._contrasts(_DAILY, level, consecutive=False)
        return self._peaks(Kind.TIME_OF_DAY, contrasts, labels, phrases)

    def _week(self, *, by_day: bool) -> Iterator[Pattern]:
        day = weekday(self._rows).astype(np.int64)
        days, level = np.unique(day if by_day else day >= 5, return_inverse=True)
        if not by_day:
            labels, phrases = ["Weekdays", "Weekends"], ["on weekdays", "at weekends"]
        elif self._rows.date is None:
            labels = [f"Day {at + 1}" for at in days]
            phrases = [f"on day {at + 1} of each week" for at in days]
        else:
            labels = [calendar.day_abbr[at] for at in days]
            phrases = [f"on {calendar.day_name[at]}s" for at in days]
        contrasts = self._contrasts(_WEEKLY, level, consecutive=True)
        return self._peaks(Kind.WEEKDAY, contrasts, labels, phrases)

    def _days(self, kind: Kind, day: Floats, kinds: set[Kind]) -> Iterator[Pattern]:
        """The days that few people reached are joined, as are all those of a long study."""
        bounds = np.unique(np.quantile(day, np.arange(_MOST_DAYS) / _MOST_DAYS, method="lower"))
        level = np.searchsorted(bounds, day, side="right") - 1
        labels = [_date(at) if kind is Kind.DATE else self._study_day(at) for at in bounds]
        phrases = [f"around {label}{' of the study' * (kind is not Kind.DATE)}" for label in labels]
        return self._peaks(kind, self._contrasts(kinds, level, consecutive=True), labels, phrases)

    def _steps(self) -> Iterator[Pattern]:
        rows, baseline = self._rows, self.cleaned.pooled.recipe.adjustment.baseline
        steps = [np.asarray(term.levels) for term in baseline.terms if term.kind is Kind.STEPS]
        passed = [(rows.clock[:, None] >= own[rows.series]).sum(axis=1) for own in steps]
        starts = np.flatnonzero(~continues(rows.series, *passed))
        # Study periods are numbered by their names, which need not be their order in time.
        in_time = np.argsort(rows.clock[starts] if rows.date is not None else starts, kind="stable")
        level = np.argsort(in_time)[np.searchsorted(starts, np.arange(len(rows.step)), "right") - 1]
        contrasts = self._contrasts({Kind.MEAN, *SLOW}, level, consecutive=True)
        order, lengths = np.argsort(level, kind="stable"), np.bincount(level)
        bounds = [*np.searchsorted(level[order], range(len(lengths))), len(level)]
        changes = {
            at: contrasts.sizes(at, at - 1, len(level) ** 0.5) for at in range(1, len(lengths))
        }

        def pattern(opening: str, ways: tuple[str, str], sizes: Floats, rows: int) -> Pattern:
            sides = _largest_first(sizes.clip(0)), _largest_first(-sizes.clip(max=0))
            said = (
                f"{self._named(own)} {way}"
                for own, way in zip(sides, ways, strict=True)
                if len(own)
            )
            items = _largest_first(np.abs(sizes))
            profile = self._profile(contrasts.means[level[order]], self._times[order], items)
            size = float(np.abs(sizes).max() * np.sqrt(2 * rows / len(level)))
            return Pattern(str(Kind.STEPS), f"{opening}, {', and '.join(said)}.", size, profile)

        for at, sizes in changes.items():
            first, last = (self._when(order[row]) for row in (bounds[at], bounds[at + 1] - 1))
            if np.any(sizes * changes.get(at + 1, 0) < 0):
                # What came and went is one episode, and not two changes.
                changes[at + 1] *= sizes * changes[at + 1] >= 0
                opening = f"Around {first}" if first == last else f"From about {first} to {last}"
                yield pattern(opening, ("ran high", "ran low"), sizes, lengths[at])
            elif sizes.any():
                yield pattern(
                    f"Around {first}", ("rose", "fell"), sizes, min(lengths[at - 1 : at + 1])
                )

    def _drift(self) -> Iterator[Pattern]:
        terms = self.cleaned.pooled.recipe.adjustment.baseline.terms
        order = max((np.asarray(t.levels).max() for t in terms if t.kind is Kind.CURVE), default=1)
        ranks = np.argsort(np.argsort(self._rows.clock, kind="stable"))
        level = ranks * int(order + 2) // len(ranks)
        middles = pd.Series(np.arange(len(level))).groupby(level).quantile(0.5, "lower")
        labels = [self._when(row) for row in middles]
        phrases = ["at the start", *(f"around {label}" for label in labels[1:-1]), "at the end"]
        contrasts = self._contrasts({Kind.LINE, Kind.CURVE}, level, consecutive=True)
        return self._peaks(Kind.LINE, contrasts, labels, phrases)

    def _when(self, row: int) -> str:
        rows = self._rows
        return self._study_day(rows.study_day[row]) if rows.date is None else _date(rows.date[row])

    def _study_day(self, day: float) -> str:
        return f"{'day' if self._rows.has_days else 'prompt'} {day + 1:g}"

    def _notes(self) -> Iterator[str]:
        rows, pooled = self._rows, self.cleaned.pooled
        for term in pooled.recipe.adjustment.baseline.terms:
            if term.kind is Kind.STEPS and self._people > 1:
                changed = np.isfinite(np.asarray(term.levels)[rows.series, 0])
                yield (
                    f"Changes of level were taken out of the diaries of "
                    f"{len(np.unique(rows.person[changed])):,} of the {self._people:,} people."
                )
        careless = int(np.sum(pooled.timeline.weight == 0))
        if far := pooled.down_weighted - careless:
            counts = "count" if far > 1 else "counts"
            yield f"{counted(far, 'prompt')} lay far from the usual answers, and {counts} for less."
        if careless:
            yield (
                f"{counted(careless, 'prompt')} had the same answer, or an extreme one, to nearly "
                f"every item, and {'do' if careless > 1 else 'does'} not count."
            )

    def _by_row(self) -> tuple[pd.DataFrame, "pd.Series[float]", "pd.Series[bool]"]:
        fitted, index = self.cleaned.unadjusted, self.data.answers.index
        baseline = self.cleaned.pooled.recipe.adjustment.baseline
        level = baseline.levels(fitted)
        levels, weights = (
            np.full((len(index), len(self._columns)), np.nan),
            np.full(len(index), np.nan),
        )
        levels[self._places(fitted)] = self._in_answers(level[:, self._columns])
        weights[self._places(fitted)] = self.cleaned.pooled.timeline.weight
        weight = pd.Series(weights, index)
        return pd.DataFrame(levels, index, list(self.cleaned.items)), weight, weight < LOW_WEIGHT


def _largest_first(sizes: Floats) -> Ints:
    return np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]


def _part_of_day(hour: float) -> str:
    return next((part for end, part in _PARTS_OF_DAY.items() if hour < end), "in the evening")


def _date(day: float) -> str:
    date = pd.Timestamp(int(day), unit="D")
    return f"{date.day} {date.month_name()}"
