"""What the settings and the kind of data decide of the preparation, before any search."""

from dataclasses import replace

import numpy as np

from mixbn.diary.diary import Diary
from mixbn.diary.structure.covariates import ELAPSED, WAVES
from mixbn.diary.timeline import Timeline
from mixbn.errors import InputError
from mixbn.preprocess.baseline.drift import find_drift
from mixbn.preprocess.baseline.regression import Baseline
from mixbn.preprocess.baseline.terms import Kind, Term
from mixbn.preprocess.options import UNADJUSTED, Preparation
from mixbn.wording import listing

_SEARCHED = {"weekdays": False, "shared_days": False, "own_scales": False}


def in_force(
    diary: Diary, preparation: Preparation, notes: list[str], *, timeless: bool
) -> Preparation:
    """Without the adjustments that would take away what such data are about."""
    chosen = {name: getattr(preparation, name) for name in Preparation.declared()}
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
    timeline: Timeline,
    items: tuple[str, ...],
    preparation: Preparation,
    notes: list[str],
    *,
    apart: bool,
) -> tuple[Term, ...]:
    """One choice for all groups, so that preparing them makes no differences between them."""
    rhythm = (_time_of_day(timeline),) if preparation.time_of_day else ()
    personal = preparation.trend == "linear"
    if has_line := preparation.trend == "line-if-found":
        has_line, personal = _drift(timeline, items, rhythm, notes)
    if apart and timeline.has_several_series:
        within = ", within each group" * bool(timeline.groups)
        notes.append(f"Each person, or each study period, was centred on its own mean{within}.")
    line = Term(Kind.LINE, "series" if personal and apart else "group")
    mean = Term(Kind.MEAN, "series" if apart else "group")
    return (mean, *[line] * (has_line or personal), *rhythm)


def _time_of_day(timeline: Timeline) -> Term:
    if timeline.time_of_day is None:
        raise InputError(
            "The time of day cannot be removed: the data do not have several timed prompts a day.",
            option="time_of_day",
        )
    return Term(Kind.TIME_OF_DAY, "group", np.unique(timeline.time_of_day))


def _drift(
    timeline: Timeline, items: tuple[str, ...], rhythm: tuple[Term, ...], notes: list[str]
) -> tuple[bool, bool]:
    """Whether there is a drift, and whether each series has its own. Covariates are not tested."""
    timeline = replace(timeline, values=timeline.values[:, : len(items)])
    terms = (Term(Kind.MEAN, "series"), *(replace(term, scope="everyone") for term in rhythm))
    values = Baseline.fit(terms, timeline, len(items)).residuals(timeline)
    drift = find_drift(timeline, np.nan_to_num(values))
    if drifting := np.array(items)[drift.shared | drift.personal].tolist():
        line = "each person's own line" if drift.personal.any() else "a straight line"
        notes.append(f"Drift found in {listing(drifting)}: {line} was removed from every item.")
    return bool(drifting), bool(
        drifting and (drift.personal.any() or not timeline.has_several_series)
    )
