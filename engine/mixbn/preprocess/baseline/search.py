"""Which rhythms, shared days, drifts and steps the answers have, by forward selection.

The series tested are the items and their leading principal components: a baseline can make links
only by moving items together, and then it shows best in a component.
"""

import math
from collections.abc import Iterator

import numpy as np
from scipy import sparse

from mixbn.arrays import Bools, Floats
from mixbn.diary.schedule import continues
from mixbn.diary.timeline import Timeline
from mixbn.preprocess.baseline.change_points import ROWS_A_CHANGE, SHORTEST_SEGMENT, Partitions
from mixbn.preprocess.baseline.regression import LeastSquares, design_of
from mixbn.preprocess.baseline.term_test import TermTest
from mixbn.preprocess.baseline.terms import SLOW, Kind, Scope, Spans, Term
from mixbn.preprocess.options import Preparation

_FEWEST_SHARING = 5
"""A day's mean over fewer people would be much their own."""
_ROWS_A_WAVE, _DAYS_A_WAVE = 10, 2
_CURVES = (2, 3, 4, 6, 8, 12)
_MOST_ROUNDS = 8
_COMPONENTS = 3
_MOST_CELLS, _COMPONENTS_ALONE = 500_000, 12
"""A larger table is tested on so many components alone, which its size makes sharp enough."""
_MOST_ROWS = 100_000
_MANY_CHANGE, _LIKELY_CHANGE = 0.2, 8.0
"""Beyond this share of people with a change, the bar for everyone falls by so much."""


def find_terms(
    timeline: Timeline, answers: Floats, given: tuple[Term, ...], preparation: Preparation
) -> tuple[Term, ...]:
    """The terms to add to those `given`. `answers` are the items: standardised, winsorised, and
    with 0 for a gap.

    The covariates are fitted first, so a term is chosen only for what they leave unexplained.
    """
    spans = Spans(timeline)
    personal = any(term.scope == "series" for term in given)
    taken = {(term.kind, term.scope) for term in given}
    given += (Term(Kind.COVARIATES, "everyone"),) * bool(timeline.covariates)
    sampled = _sampled(timeline)
    sample = timeline.take(sampled)
    candidates = {
        term: LeastSquares(_with_mean(term, sample, spans))
        for term in _candidate_terms(timeline, spans, preparation)
        if (personal or term.scope != "series") and (term.kind, term.scope) not in taken
    }
    with_steps = personal and preparation.trend == "auto"
    if not (candidates or with_steps):
        return ()
    tested = _with_previous(_with_components(answers), timeline)
    clipped = (1 - np.mean(tested[:, : tested.shape[1] // 2] ** 2, axis=0)).clip(0)
    found: list[Term] = []
    for _ in range(_MOST_ROUNDS):
        left = LeastSquares(design_of((*given, *found), timeline, spans)).residuals(tested)
        test = TermTest(left, timeline.starts, clipped)
        pooled = test if sample is timeline else TermTest(left[sampled], sample.starts, clipped)
        gains = {term: pooled.gain(term, fit) for term, fit in candidates.items()}
        if with_steps:
            steps = _steps(test, timeline, spans, found)
            # A curve would blur everyone's steps, and many people's remainders add up to links.
            if timeline.has_several_series and max(steps.values(), default=0) > 0:
                gains = {term: gain for term, gain in gains.items() if term.kind is not Kind.CURVE}
            gains |= steps
        best = max(gains, key=gains.__getitem__, default=None)
        if best is None or gains[best] <= 0:
            break
        found = [*(term for term in found if not _includes(best, term)), best]
        candidates = {term: fit for term, fit in candidates.items() if not _includes(best, term)}
    return tuple(found)


def _sampled(timeline: Timeline) -> Bools:
    """The rows of every so many series, on which the terms for all series are tested."""
    every = -(-len(timeline.step) // _MOST_ROWS)
    return np.asarray(np.cumsum(~continues(timeline.series)) % every == 1 % every)


def _with_components(answers: Floats) -> Floats:
    rows, items = answers.shape
    if rows < items:
        components = np.linalg.svd(answers, full_matrices=False)[2].T
    else:
        components = np.linalg.eigh(answers.T @ answers)[1][:, ::-1]
    if answers.size > _MOST_CELLS:
        return np.asarray(answers @ components[:, :_COMPONENTS_ALONE])
    return np.hstack([answers, answers @ components[:, :_COMPONENTS]])


def _with_previous(values: Floats, timeline: Timeline) -> Floats:
    """Across nights and gaps too, as moods outlast them."""
    return np.hstack([values, np.roll(values, 1, axis=0) * continues(timeline.series)[:, None]])


def _steps(
    test: TermTest, timeline: Timeline, spans: Spans, found: list[Term]
) -> dict[Term, float]:
    """The changes found so far, and in each series the best further ones that pass."""
    partitions = Partitions(test.left[:, : test.width], test.starts)
    if not (best := partitions.best()):
        return {}
    gains = test.gains_of_steps(best)
    if not any(term.kind is Kind.STEPS for term in found) and len(test.starts) >= _FEWEST_SHARING:
        # Where many people change, the others are likely to, and their remainders would add up.
        gains += _LIKELY_CHANGE * (np.mean(gains.max(axis=0) > 0) > _MANY_CHANGE)
    known = next((term.levels for term in found if term.kind is Kind.STEPS), None)
    changes = [[] for _ in spans.rows] if known is None else [[*t[t < np.inf]] for t in known]
    total = 0.0
    for at in np.flatnonzero(gains.max(axis=0) > 0):
        own, clock = changes[timeline.series[test.starts[at]]], timeline.clock
        start, end = test.starts[at], test.starts[at] + partitions.sizes[at]
        taken = start + np.searchsorted(clock[start:end], own)
        cuts = partitions.refined(best[gains[:, at].argmax()][at])
        new = [cut for cut in cuts if np.all(np.abs(taken - cut) >= SHORTEST_SEGMENT)]
        if len(own) + len(new) > (end - start) // ROWS_A_CHANGE:
            continue
        own += list(clock[new])
        total += gains[:, at].max() * len(new) / len(cuts)
    levels = np.full((len(changes), max(map(len, changes))), np.inf)
    for row, own in zip(levels, changes, strict=True):
        row[: len(own)] = sorted(own)
    # Among many people, some pass by chance.
    chance = 2 * math.log(len(test.starts)) + (len(test.starts) - 1) / 10
    return {Term(Kind.STEPS, "series", levels): total - chance}


def _candidate_terms(timeline: Timeline, spans: Spans, preparation: Preparation) -> Iterator[Term]:
    """As far as the clock and the options allow."""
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
    if preparation.shared_days and len(np.unique(timeline.person)) >= _FEWEST_SHARING:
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
    return np.asarray(levels[people >= _FEWEST_SHARING])


def _includes(wider: Term, term: Term) -> bool:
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


def _with_mean(term: Term, timeline: Timeline, spans: Spans) -> sparse.csr_array:
    has_none = term.has_waves or term.kind in (*SLOW, Kind.WEEKEND_RHYTHM, Kind.FIRST_PROMPT)
    return design_of((term, *[Term(Kind.MEAN, term.scope)] * has_none), timeline, spans)
