"""The terms that a baseline may be given, as far as the clock and the options allow."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from mixbn.arrays import Floats
from mixbn.diary.schedule import continues
from mixbn.diary.timeline import Timeline
from mixbn.preprocess.baseline.regression import design_of
from mixbn.preprocess.baseline.terms import SLOW, Kind, Scope, Spans, Term
from mixbn.preprocess.options import Preparation

FEWEST_SHARING = 5
"""A day's mean over fewer people would be much their own."""
_ROWS_A_WAVE, _DAYS_A_WAVE = 10, 2
_CURVES = (2, 3, 4, 6, 8, 12)


def candidate_terms(timeline: Timeline, spans: Spans, preparation: Preparation) -> Iterator[Term]:
    cohort = timeline.has_several_series
    scopes: tuple[Scope, ...] = ("everyone", "series") if cohort else ("series",)
    daily = preparation.time_of_day is None and timeline.time_of_day is not None
    weekly = preparation.weekdays and timeline.has_days
    weeks = weekly and np.median(_days(timeline, spans)) >= 10
    weekends = weekly and timeline.date is not None
    wanted = {
        Kind.TIME_OF_DAY: daily,
        Kind.WEEKEND: weekends,
        Kind.WEEKDAY: weeks,
        Kind.WEEKEND_RHYTHM: daily and weekends,
        Kind.WEEKDAY_RHYTHM: daily and weeks,
    }
    for kind in filter(wanted.get, wanted):
        if len(levels := np.unique(Term(kind, "series").position(timeline))) > 1:
            whose = scopes[:1] if kind is Kind.WEEKDAY_RHYTHM else scopes
            yield from (Term(kind, scope, levels) for scope in whose)
    if preparation.shared_days and len(np.unique(timeline.person)) >= FEWEST_SHARING:
        yield Term(Kind.FIRST_PROMPT, "everyone")
        for kind in [Kind.STUDY_DAY] + [Kind.DATE] * (timeline.date is not None):
            if len(levels := _shared(Term(kind, "everyone").position(timeline), timeline)) > 1:
                yield Term(kind, "everyone", levels)
    if preparation.trend == "auto":
        yield from (Term(Kind.LINE, scope) for scope in scopes)
        most = spans.rows // _ROWS_A_WAVE
        if timeline.has_days:
            most[spans.rows > 0] = np.minimum(
                most[spans.rows > 0], _days(timeline, spans) // _DAYS_A_WAVE
            )
        orders = sorted({min(order, most.max()) for order in _CURVES} - {0, 1})
        yield from (Term(Kind.CURVE, "series", most.clip(1, order)) for order in orders)


def _days(timeline: Timeline, spans: Spans) -> Floats:
    return np.asarray(np.ceil((spans.last - spans.first)[spans.rows > 0] + 1e-6))


def _shared(days: Floats, timeline: Timeline) -> Floats:
    levels, people = np.unique(days[~continues(timeline.series, days)], return_counts=True)
    return np.asarray(levels[people >= FEWEST_SHARING])


def includes(wider: Term, term: Term) -> bool:
    """Whether the term adds nothing to the wider one."""
    if term.scope == "series" != wider.scope:
        return False
    if wider.kind is Kind.CURVE and term.kind is Kind.CURVE:
        return bool(np.max(np.asarray(term.levels)) <= np.max(np.asarray(wider.levels)))
    within = {
        (Kind.CURVE, Kind.LINE),
        (Kind.WEEKDAY, Kind.WEEKEND),
        (Kind.WEEKDAY_RHYTHM, Kind.WEEKEND_RHYTHM),
    }
    # A cohort's own rhythm stays beside its people's, as it is a finding of its own.
    return term.scope == wider.scope and (
        term.kind is wider.kind or (wider.kind, term.kind) in within
    )


def with_mean(term: Term, timeline: Timeline, spans: Spans) -> sparse.csr_array:
    has_none = term.has_waves or term.kind in (*SLOW, Kind.WEEKEND_RHYTHM, Kind.FIRST_PROMPT)
    return design_of((term, *[Term(Kind.MEAN, term.scope)] * has_none), timeline, spans)
