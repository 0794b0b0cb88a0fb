"""Which rhythms, shared days, drifts and steps the answers have, by forward selection.

A term is tested in a regression of each series on its own previous answer, so that persistence is
not taken for a baseline. The series tested are the items and their leading principal components:
a baseline can make links only by moving items together, and then it shows best in a component.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse, special

from mixbn.data.baseline import LeastSquares, design_of
from mixbn.data.cells import Flags, Floats, Integers
from mixbn.data.change_points import ROWS_A_CHANGE, SHORTEST_SEGMENT, Partitions, cumulative
from mixbn.data.options import Preparation
from mixbn.data.schedule import continues
from mixbn.data.terms import SLOW, Kind, Scope, Spans, Term
from mixbn.data.timeline import Timeline

FALSE_ALARMS = 0.01
"""For each term. A needless one costs only its degrees of freedom."""
_MOST_ROUNDS = 8
_COMPONENTS = 3
_MOST_CELLS, _COMPONENTS_ALONE = 500_000, 12
"""A larger table is tested on so many components alone, which its size makes sharp enough."""
_MOST_ROWS = 100_000
_FEWEST_SHARING = 5
"""A day's mean over fewer people would be much their own."""
_ROWS_A_WAVE, _DAYS_A_WAVE = 10, 2
_CURVES = (2, 3, 4, 6, 8, 12)
_MOST_PERSISTENT = 0.95
_MANY_CHANGE, _LIKELY_CHANGE = 0.2, 8.0
"""Beyond this share of people with a change, the bar for everyone falls by so much."""


def find_terms(
    timeline: Timeline, answers: Floats, given: tuple[Term, ...], preparation: Preparation
) -> tuple[Term, ...]:
    """The terms to add to those `given`. `answers` are the items: standardised, winsorised, and
    with 0 for a gap.

    The covariates are fitted first, so a term is chosen only for what they leave unexplained.
    """
    items, spans = answers.shape[1], Spans.of(timeline)
    personal = any(term.scope == "series" for term in given)
    taken = {(term.kind, term.scope) for term in given}
    given += (Term(Kind.COVARIATES, "everyone"),) * (timeline.values.shape[1] > items)
    sampled = _sampled(timeline)
    sample = timeline.take(sampled, "")
    candidates = {
        term: LeastSquares(_with_mean(term, sample, spans, items))
        for term in _candidates(timeline, spans, preparation)
        if (personal or term.scope != "series") and (term.kind, term.scope) not in taken
    }
    with_steps = personal and preparation.trend == "auto"
    if not (candidates or with_steps):
        return ()
    tested = _with_previous(_with_components(answers), timeline)
    clipped = (1 - np.mean(tested[:, : tested.shape[1] // 2] ** 2, axis=0)).clip(0)
    found: list[Term] = []
    for _ in range(_MOST_ROUNDS):
        left = LeastSquares(design_of((*given, *found), timeline, spans, items)).residuals(tested)
        test = _Test.of(left, timeline, clipped)
        pooled = test if sample is timeline else _Test.of(left[sampled], sample, clipped)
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


def _sampled(timeline: Timeline) -> Flags:
    """The rows of every so many series, on which the terms for all series are tested."""
    every = -(-len(timeline.step) // _MOST_ROWS)
    return np.asarray(np.cumsum(~continues(timeline.series)) % every == 1 % every)


def _candidates(timeline: Timeline, spans: Spans, preparation: Preparation) -> Iterator[Term]:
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


def _with_mean(term: Term, timeline: Timeline, spans: Spans, items: int) -> sparse.csr_array:
    has_none = term.has_waves or term.kind in (*SLOW, Kind.WEEKEND_RHYTHM, Kind.FIRST_PROMPT)
    return design_of((term, *[Term(Kind.MEAN, term.scope)] * has_none), timeline, spans, items)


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


@dataclass(frozen=True, eq=False)
class _Test:
    left: Floats
    """What the terms so far leave of the tested series, and then of their previous values."""
    starts: Integers
    clipped: Floats
    """The variance that winsorising took from each. It counts as noise, or two rare answers in a
    row would pass for an episode."""

    @classmethod
    def of(cls, left: Floats, timeline: Timeline, clipped: Floats) -> Self:
        return cls(left, np.flatnonzero(~continues(timeline.series)), clipped)

    @property
    def width(self) -> int:
        return int(self.left.shape[1]) // 2

    @cached_property
    def products(self) -> Floats:
        """[3, series, column]"""
        now, before = np.split(self.left, 2, axis=1)
        pairs = (now, now), (now, before), (before, before)
        products = np.array([np.add.reduceat(one * other, self.starts) for one, other in pairs])
        products[0] += np.outer(np.diff(self.starts, append=len(now)), self.clipped)
        return products

    def gain(self, term: Term, fit: LeastSquares) -> float:
        """The largest likelihood-ratio statistic, less what chance would give."""
        owners = len(self.starts) if term.scope == "series" else 1
        freedom = max(fit.columns - owners, 1)
        spare = len(self.left) - 2 * len(self.starts) - freedom
        if spare < 2 * freedom:
            return -math.inf
        sums = fit.design.T @ self.left
        explained = _products(sums, fit.solve(sums)).sum(axis=1)
        ratio, persistence = _log_ratio(self.products.sum(axis=1), explained)
        # Over many people a trifle is significant, so a term must also pay its way (Akaike).
        penalty = max(special.chdtri(freedom, FALSE_ALARMS / self.width), 2 * freedom)
        if term.kind not in (Kind.TIME_OF_DAY, Kind.FIRST_PROMPT, Kind.STUDY_DAY, Kind.DATE):
            penalty *= _wandering(persistence, fit.columns / len(self.left))
        return float(np.max(spare * ratio - penalty))

    def gains_of_steps(self, partitions: list[Integers]) -> Floats:
        """[partition, series], as in `gain`."""
        sums, gains = cumulative(self.left), []
        for bounds in partitions:
            lengths, changes = np.diff(bounds), bounds.shape[1] - 2
            means = np.diff(sums[bounds], axis=1) / np.sqrt(lengths.clip(1))[..., None]
            ratio, persistence = _log_ratio(self.products, _products(means, means).sum(axis=2))
            rows = lengths.sum(axis=1, keepdims=True)
            penalty = 2 * math.log(self.width) + changes * (3 + 2 * np.log(rows.clip(9) / changes))
            penalty = penalty * _wandering(persistence, (2 * changes + 1) / rows)
            gain = np.max((rows - changes - 2) * ratio - penalty, axis=1)
            gains.append(np.where(lengths.all(axis=1), gain, -np.inf))
        return np.array(gains)


def _wandering(persistence: Floats, spent: Floats | float) -> Floats:
    """Series that persist beside their baseline wander far enough to fake more of one.

    The typical series tells, as a baseline that is still missing raises only the few that it is in.
    `spent` is the share of the rows that the term took, which hid some of the persistence.
    """
    typical = np.median(persistence, axis=-1, keepdims=True)
    typical = (typical + (1 + typical) * spent).clip(0, _MOST_PERSISTENT)
    return np.asarray(1 + typical**2 / (1 - typical))


def _products(one: Floats, other: Floats) -> Floats:
    """Of now with now, now with before, and before with before."""
    (now, before), (other_now, other_before) = np.split(one, 2, -1), np.split(other, 2, -1)
    return np.array([now * other_now, now * other_before, before * other_before])


def _log_ratio(products: Floats, explained: Floats) -> tuple[Floats, Floats]:
    """Of the residual sums of squares without and with a term, and the persistence with it."""

    def regression(now: Floats, cross: Floats, before: Floats) -> tuple[Floats, Floats]:
        slope = cross / before.clip(1e-6)
        return np.maximum(now - slope * cross, 1e-6), slope

    with_term, slope = regression(*(products - explained))
    return np.log(regression(*products)[0] / with_term), slope


def _steps(test: _Test, timeline: Timeline, spans: Spans, found: list[Term]) -> dict[Term, float]:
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
