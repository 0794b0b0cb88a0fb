"""Which links hold under other reasonable priors, modes and preparations."""

from typing import Any, NamedTuple

import pandas as pd

from mixbn.diary.diary import Diary
from mixbn.errors import InputError
from mixbn.findings.inputs import require_draws
from mixbn.findings.links import keyed, links
from mixbn.findings.reruns import Progress, for_jobs, in_mode, rerun, rerun_settings, run_jobs
from mixbn.graph.edge_index import KEY
from mixbn.model.building import bge_prior
from mixbn.preprocess.baseline.terms import SLOW, Kind
from mixbn.results.single import Result
from mixbn.settings import Settings
from mixbn.wording import counted, listing

_PRIOR_FACTOR = 3
_SCALE_FACTOR = 4
_ALONE = "This group alone"
_UNCOUPLED = " Every rerun fits this group alone, so a link that it only borrows does not hold."


class Sensitivity(NamedTuple):
    headline: str
    detail: str
    table: pd.DataFrame
    """A row for each of `links`: from, to, lag, kind, probability, evidence and weight; then the
    probability in each rerun, under its name (NaN in a mode without such links); lowest and
    highest of those; and holds: the link is present, and stays above 0.5 with the same sign in
    every rerun that has it and got past its warm-up."""
    runs: pd.DataFrame
    """A row for each rerun: name, changes (a dict of settings), converged, counted (it got past
    its warm-up), and present (its number of present links)."""


def sensitivity(result: Result, progress: Progress = None, seconds: float = 10) -> Sensitivity:
    """Fit again with one choice changed at a time, for at most `seconds` each."""
    require_draws(result)
    variants = _variants(result)
    table = keyed(links(result))[[*KEY, "kind", "probability", "evidence", "weight"]]
    holds, rows = table["evidence"] == "present", []
    changed = (rerun_settings(result, seconds, **changes) for changes in variants.values())
    jobs = [in_mode(own, own.mode, result.data) for own in changed]
    settings = result.problem.settings
    outcomes = run_jobs(_counted_rerun, jobs, settings, progress, for_jobs(result.data, settings))
    for (name, changes), outcome in zip(variants.items(), outcomes, strict=True):
        if outcome is None:
            table[name] = float("nan")
            rows.append((name, changes, False, False, 0))
            continue
        found, converged = outcome
        rows.append((name, changes, converged, True, (found["evidence"] == "present").sum()))
        found = found.reindex(table.index)
        table[name] = found["probability"]
        stays = (found["probability"] > 0.5) & (found["weight"] * table["weight"] > 0)
        holds &= stays | (found["probability"].isna() & ("mode" in changes))
    runs = pd.DataFrame(rows, columns=["name", "changes", "converged", "counted", "present"])
    reruns = table[list(variants)]
    holds &= bool(runs["counted"].any())
    table = table.assign(lowest=reruns.min(axis=1), highest=reruns.max(axis=1), holds=holds)
    detail = _detail(runs) + _UNCOUPLED * (_ALONE in variants)
    return Sensitivity(_headline(table, runs), detail, table.reset_index(drop=True), runs)


def _counted_rerun(settings: Settings, data: Diary) -> tuple[pd.DataFrame, bool] | None:
    """Its links, and whether it converged."""
    try:
        other = rerun(data, settings)
    except InputError:  # Such as too few rows, once the gaps are left unfilled.
        return None
    return (keyed(links(other)), other.converged) if other.draws else None


def _variants(result: Result) -> dict[str, dict[str, Any]]:
    """The changes of settings for each rerun that applies, by its name."""
    settings, seen, timeline = result.problem.settings, result.observations, result.data.timeline
    is_sparse, mode = settings.prior == "sparse", settings.mode
    removed = seen.rows.adjustment.baseline.kinds
    is_uncentred = timeline.has_several_series and not seen.centred
    has_times, had_rhythm = timeline.time_of_day is not None, Kind.TIME_OF_DAY in removed
    scale = bge_prior(settings, seen.unexplained).scale
    scale *= _SCALE_FACTOR if scale <= 1 else 1 / _SCALE_FACTOR
    # Static and dynamic networks share no link, and rows without a clock may have no order.
    can_mix = mode == "dynamic" or (mode == "static" and result.data.roles.has_clock)
    variants: list[tuple[str, dict[str, Any], object]] = [
        ("Few links expected (sparse prior)", {"prior": "sparse"}, not is_sparse),
        ("Fewer links expected", _expecting(settings, 1 / _PRIOR_FACTOR), is_sparse),
        ("More links expected", _expecting(settings, _PRIOR_FACTOR), is_sparse),
        ("Other strengths expected", {"bge_scale": scale}, True),
        ("Static mode", {"mode": "static"}, mode == "mixed"),
        ("Dynamic mode", {"mode": "dynamic"}, mode == "mixed"),
        ("Mixed mode", {"mode": "mixed"}, can_mix),
        ("Drift left in", {"trend": "none"}, removed & SLOW),
        ("Drift removed", {"trend": "linear"}, not removed & SLOW),
        ("Ranks instead of answers", {"transform": "rank-normal"}, settings.transform == "none"),
        ("Answers untransformed", {"transform": "none"}, settings.transform != "none"),
        ("Time of day left in", {"time_of_day": False}, has_times and had_rhythm),
        ("Time of day removed", {"time_of_day": True}, has_times and not had_rhythm),
        ("Far prompts in full", {"robust": False}, seen.rows.down_weighted),
        ("Gaps left unfilled", {"missing": "complete"}, settings.missing == "moving-average"),
        ("Not resampled", {"resample": None}, settings.resample),
        ("Each series centred", {"centre": "each"}, is_uncentred),
        (_ALONE, {"pooling": "separate"}, result.problem.is_coupled_group),
    ]
    return {name: changes for name, changes, applies in variants if applies}


def _expecting(settings: Settings, factor: float) -> dict[str, float]:
    options = filter(settings.applies, ("same_time_links", "lagged_links"))
    return {option: min(getattr(settings, option) * factor, 100) for option in options}


def _headline(table: pd.DataFrame, runs: pd.DataFrame) -> str:
    present = int((table["evidence"] == "present").sum())
    if not runs["counted"].any():
        return "No rerun gave a result to count"
    if not present:
        return "There is no clear link to check"
    return f"Links that hold in every rerun: {table['holds'].sum()} of the {present} clear ones"


def _detail(runs: pd.DataFrame) -> str:
    detail = (
        f"The analysis was run again {counted(len(runs), 'time')}, each with one choice changed. A "
        "clear (present) link holds if it stays more probable than not, and does not flip its sign."
    )
    if rough := runs.loc[runs["counted"] & ~runs["converged"], "name"].tolist():
        detail += f" Not settled (converged) in the time allowed, but counted: {listing(rough)}."
    if lost := runs.loc[~runs["counted"], "name"].tolist():
        detail += f" Left out, as they could not be fitted or had barely begun: {listing(lost)}."
    return detail
