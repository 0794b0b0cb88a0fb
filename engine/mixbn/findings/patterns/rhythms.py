"""When in the day, the week or a cohort's study an item is at its highest or lowest."""

import calendar
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from mixbn.arrays import Floats, Ints
from mixbn.findings.patterns.contrasts import Contrasts
from mixbn.findings.patterns.pattern import Pattern, PreparedDiary
from mixbn.preprocess.baseline.terms import DAILY, MOST_BEEPS, SLOW, Kind, weekday

_WEEKLY = {Kind.WEEKEND, Kind.WEEKDAY, *DAILY - {Kind.TIME_OF_DAY}}
_OVER_THE_STUDY = {Kind.FIRST_PROMPT, Kind.STUDY_DAY, *SLOW}
_HOUR_BINS, _MOST_DAYS = 5, 31
_PARTS_OF_DAY = {5: "at night", 11: "in the morning", 14: "around midday", 18: "in the afternoon"}
_Levels = tuple[Ints, list[str], list[str]]
"""Each row's level, and each level's label and phrase."""


def rhythms(seen: PreparedDiary) -> Iterator[Pattern]:
    kinds, rows = seen.baseline.kinds, seen.rows
    # Dates, weekdays and days of the study can stand in for each other, so no one of them is real
    # without the others.
    by_date = kinds & {Kind.DATE, Kind.STUDY_DAY}
    shared = {Kind.DATE, *_WEEKLY, *_OVER_THE_STUDY} if by_date else set()
    if kinds & DAILY:
        yield from _extremes(seen, Kind.TIME_OF_DAY, {*DAILY}, _times_of_day(seen))
    if kinds & _WEEKLY:
        by_day = bool(kinds & {Kind.WEEKDAY, Kind.WEEKDAY_RHYTHM})
        yield from _extremes(seen, Kind.WEEKDAY, _WEEKLY | shared, _weekdays(seen, by_day=by_day))
    if Kind.DATE in kinds:
        yield from _extremes(seen, Kind.DATE, shared, _days(np.asarray(rows.date), seen.date))
    if seen.people > 1 and kinds & _OVER_THE_STUDY:
        levels = _days(rows.study_day, seen.study_day, " of the study")
        yield from _extremes(seen, Kind.STUDY_DAY, _OVER_THE_STUDY | shared, levels)


def _extremes(
    seen: PreparedDiary, kind: Kind, put_back: set[Kind], levels: _Levels
) -> Iterator[Pattern]:
    """One for the items that stand out alike."""
    level, labels, phrases = levels
    if len(labels) < 2:
        return
    values = seen.with_terms(put_back)
    contrasts = Contrasts(seen.rows, values, level, consecutive=kind is not Kind.TIME_OF_DAY)
    extreme, sizes = contrasts.extremes()
    verbs = ("is", "are") if kind in (Kind.TIME_OF_DAY, Kind.WEEKDAY) else ("was", "were")
    for at, is_high in dict.fromkeys(zip(extreme[sizes != 0], sizes[sizes != 0] > 0, strict=True)):
        own = sizes * (extreme == at) * ((sizes > 0) == is_high)
        way = f"{'high' if is_high else 'low'}{'est' if len(labels) > 2 else 'er'} {phrases[at]}"
        than = f" than {phrases[1 - at]}" if len(labels) == 2 else ""
        sentence = f"{seen.named(own)} {verbs[int(np.count_nonzero(own) > 1)]} {way}{than}."
        profile = seen.profile(contrasts.means, labels, own)
        yield Pattern(str(kind), sentence, float(np.abs(own).max()), profile)


def _times_of_day(seen: PreparedDiary) -> _Levels:
    position, times = np.asarray(seen.rows.time_of_day), seen.keys["time"]
    beeps, level = np.unique(position, return_inverse=True)
    if len(beeps) > MOST_BEEPS:
        since_waking = pd.Series(seen.rows.clock - seen.rows.day)
        level = pd.factorize(pd.qcut(since_waking, _HOUR_BINS, duplicates="drop"), sort=True)[0]
    is_timed = seen.cleaned.diary.roles.time and times.dtype.kind == "M"
    clock = (times.dt.hour + times.dt.minute / 60).to_numpy() if is_timed else position
    middles = pd.Series(clock).groupby(level).median().to_numpy()
    if not (is_timed or np.any(position % 1)):
        between = [f"around prompt {beep:g} of the day" for beep in middles[1:-1]]
        phrases = ["at the start of the day", *between, "at the end of the day"]
        return level, [f"Prompt {beep:g}" for beep in middles], phrases
    # Prompts in one part of the day are joined, so that the plot shows what is said.
    part, parts = pd.factorize(np.array([_part_of_day(hour) for hour in middles]))
    if len(parts) > 2:
        return part[level], [phrase.split()[-1].capitalize() for phrase in parts], parts.tolist()
    labels = [f"{int(hour):02}:{int(hour % 1 * 6)}0" for hour in middles]
    return level, labels, [f"around {label}" for label in labels]


def _part_of_day(hour: float) -> str:
    return next((part for end, part in _PARTS_OF_DAY.items() if hour < end), "in the evening")


def _weekdays(seen: PreparedDiary, *, by_day: bool) -> _Levels:
    day = weekday(seen.rows).astype(np.int64)
    days, level = np.unique(day if by_day else day >= 5, return_inverse=True)
    if not by_day:
        return level, ["Weekdays", "Weekends"][: len(days)], ["on weekdays", "at weekends"]
    if seen.rows.date is None:
        phrases = [f"on day {at + 1} of each week of the diary" for at in days]
        return level, [f"Day {at + 1}" for at in days], phrases
    phrases = [f"on {calendar.day_name[at]}s" for at in days]
    return level, [calendar.day_abbr[at] for at in days], phrases


def _days(day: Floats, label: Callable[[float], str], suffix: str = "") -> _Levels:
    """The days that few people reached are joined, as are all those of a long study."""
    firsts = np.unique(np.quantile(day, np.arange(_MOST_DAYS) / _MOST_DAYS, method="lower"))
    level, labels = np.searchsorted(firsts, day, side="right") - 1, [*map(label, firsts)]
    return level, labels, [f"around {own}{suffix}" for own in labels]
