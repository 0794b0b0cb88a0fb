"""What the settings and the kind of data decide of the preparation, before any search."""

from dataclasses import replace
from itertools import compress

import numpy as np

from mixbn.diary.diary import Diary
from mixbn.diary.schedule import ELAPSED, WAVES
from mixbn.diary.timeline import Timeline
from mixbn.errors import InputError
from mixbn.preprocess.baseline.drift import find_drift
from mixbn.preprocess.baseline.regression import Baseline
from mixbn.preprocess.baseline.terms import Kind, Scope, Term
from mixbn.preprocess.options import UNADJUSTED, Preparation
from mixbn.wording import listing

_SEARCHED = {"weekdays": False, "shared_days": False, "own_scales": False}


def in_force(
    diary: Diary, preparation: Preparation, notes: list[str], *, timeless: bool
) -> Preparation:
    """Without the adjustments that would take away what such data are about."""
    chosen = preparation.of_preparing
    tests_trend = preparation.trend in ("auto", "line-if-found")
    if timeless:
        chosen |= _SEARCHED | {"trend": "none", "time_of_day": False}
    elif diary.is_experiment:
        chosen |= {name: UNADJUSTED[name] for name in (*_SEARCHED, "robust", "effective_size")}
        chosen["time_of_day"] = bool(preparation.time_of_day)
        # The first time point of a run is unlike the others, so it cannot stand in for them.
        chosen["missing"] = preparation.complete_only().missing
        if tests_trend:
            chosen["trend"] = "none"
            notes.append("No drift was removed: in an experiment, change over time is the signal.")
    elif tests_trend and ELAPSED in diary.roles.covariates:
        chosen["trend"] = "none"
        notes.append(f"No drift was removed: the covariate '{ELAPSED}' stands for it.")
    if WAVES.keys() & diary.roles.covariates:
        chosen["time_of_day"] = bool(chosen["time_of_day"])
    return Preparation(**chosen)


def given_terms(
    timeline: Timeline, preparation: Preparation, notes: list[str], *, apart: bool
) -> tuple[Term, ...]:
    """One choice for all groups, so that preparing them makes no differences between them."""
    rhythm = (_time_of_day(timeline),) if preparation.time_of_day else ()
    line: Scope | None = "series" if preparation.trend == "linear" else None
    if preparation.trend == "line-if-found":
        line = _drift(timeline, rhythm, notes)
    if apart and timeline.has_several_series:
        within = ", within each group" * bool(timeline.groups)
        notes.append(f"Each person, or each study period, was centred on its own mean{within}.")
    lines = [Term(Kind.LINE, line if apart else "group")] if line else []
    return (Term(Kind.MEAN, "series" if apart else "group"), *lines, *rhythm)


def _time_of_day(timeline: Timeline) -> Term:
    if timeline.time_of_day is None:
        raise InputError(
            "The time of day cannot be removed: the data do not have several timed prompts a day.",
            option="time_of_day",
        )
    return Term(Kind.TIME_OF_DAY, "group", np.unique(timeline.time_of_day))


def _drift(timeline: Timeline, rhythm: tuple[Term, ...], notes: list[str]) -> Scope | None:
    """Who shares a line, if there is a drift. Covariates are not tested."""
    timeline = replace(timeline, covariates=(), values=timeline.answers)
    terms = (Term(Kind.MEAN, "series"), *(replace(term, scope="everyone") for term in rhythm))
    values = Baseline.fit(terms, timeline).residuals(timeline)
    shared, personal = find_drift(timeline, np.nan_to_num(values))
    if not (drifting := list(compress(timeline.items, shared | personal))):
        return None
    line = "each person's own line" if personal.any() else "a straight line"
    notes.append(f"Drift found in {listing(drifting)}: {line} was removed from every item.")
    return "series" if personal.any() or not timeline.has_several_series else "group"
