"""From a diary to the rows that the model scores."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from mixbn.data import adjustments, checks
from mixbn.data.cells import Flags, Floats, Integers
from mixbn.data.centring import Centring
from mixbn.data.diary import Diary
from mixbn.data.drift import find_drift
from mixbn.data.options import NO_COLUMN, Preparation
from mixbn.data.schedule import continues
from mixbn.data.timeline import Ledger, Step, Timeline, logged
from mixbn.data.wording import counted, listing
from mixbn.errors import InputError

Lines = Literal["personal", "shared", "none"]
_IMPUTED = (
    "Gaps were filled with moving averages. A filled answer is made of its neighbours, so lagged "
    "links, self-loops above all, appear even in pure noise."
)


@dataclass(frozen=True, eq=False)
class Observations:
    items: tuple[str, ...]
    """The diary's items, without those that never vary."""
    values: Floats
    """A row for each complete prompt, X(t), or for each complete lag pair, [X(t), X(t-1)]."""
    count: int
    effective_count: float
    """`count` less the degrees of freedom spent on each person's mean and drift: the sample
    size to score with. Scoring with `count` overstates the evidence from short series."""
    mean: Floats
    scatter: Floats
    """About the mean. For lag pairs, what centring took from it is added back."""
    ledger: Ledger
    notes: tuple[str, ...]
    centred: bool = False
    """Whether there were several series, each centred on its own mean."""
    lines_removed: Lines = "none"
    """Whether each series lost a straight line of its own, or all lost the same one."""


def prepare(diary: Diary, preparation: Preparation | None = None, *, lagged: bool) -> Observations:
    preparation = preparation or Preparation()
    timeline, items, notes = _complete_rows(diary, preparation, lagged=lagged)
    sizes = np.unique(timeline.series, return_counts=True)[1]
    if diary.roles.id and np.mean(np.bincount(diary.timeline.series) == 1) > 0.9:
        if lagged:
            raise InputError(
                f"'{diary.roles.id}' names another person on every row, so there are no lag pairs. "
                f"Fit a static network or, if it only numbers the rows, set it to '{NO_COLUMN}'.",
                option="id",
            )
        notes.append("People have one row each, so links describe differences between people.")
        return _summarise(timeline, items, None, notes, lagged=False)
    timeline = timeline.take(np.repeat(sizes > 1, sizes), "a person's only complete row")
    _require_enough(timeline, notes, lagged=lagged)
    residuals, centring, lines = _remove_nuisance(timeline, items, preparation, notes)
    seen = _summarise(replace(timeline, values=residuals), items, centring, notes, lagged=lagged)
    return replace(seen, centred=bool((sizes > 1).sum() > 1), lines_removed=lines)


def _complete_rows(
    diary: Diary, preparation: Preparation, *, lagged: bool
) -> tuple[Timeline, tuple[str, ...], list[str]]:
    """Transformed, standardised over every answer, and with the incomplete rows dropped."""
    timeline = diary.timeline
    notes = list(timeline.notes)
    varies = np.fmin.reduce(timeline.values, axis=0) < np.fmax.reduce(timeline.values, axis=0)
    items = _varying(diary.roles.items, varies, notes)
    timeline = replace(timeline, values=_columns(timeline.values, varies))
    timeline = timeline.take(
        (~np.isnan(timeline.values)).sum(axis=1) > 0, "prompts with no answers"
    )
    notes += checks.odd_distributions(timeline.values, items)
    timeline = replace(
        timeline, values=adjustments.transformed(timeline.values, preparation.transform)
    )
    if preparation.missing == "moving-average":
        timeline = adjustments.imputed(timeline)
        notes.append(_IMPUTED)
    notes += checks.costliest_item(timeline, items, lagged=lagged)
    complete = np.isnan(timeline.values).sum(axis=1) == 0
    values = timeline.values - np.nanmean(timeline.values, axis=0)
    values /= np.nanstd(values, axis=0, ddof=1).clip(1e-150)
    return replace(timeline, values=values).take(complete, "prompts answered in part"), items, notes


def _columns(values: Floats, keep: Flags) -> Floats:
    return values if keep.all() else values[:, keep]


def _varying(items: tuple[str, ...], varies: Flags, notes: list[str]) -> tuple[str, ...]:
    kept = tuple(name for name, keep in zip(items, varies, strict=True) if keep)
    if constant := [name for name in items if name not in kept]:
        notes.append(f"Left out as empty, or constant within each person: {listing(constant)}.")
    if len(kept) < 2:
        raise InputError(f"A network needs two items that vary. {notes[-1]}", option="items")
    return kept


def _require_enough(timeline: Timeline, notes: list[str], *, lagged: bool) -> None:
    count = len(timeline.pairs) if lagged else len(timeline.step)
    if count < 3:
        first, *losses = _pair_ledger(timeline) if lagged else timeline.ledger
        causes = "".join(f"; {step.lost:,} {step.label}" for step in losses if step.lost > 0)
        unit = "lag pair" if lagged else "complete row"
        advice = [note for note in notes if "costs most" in note]
        advice += ["Check the column roles, or fit a static network."] * lagged
        message = f"Too little to fit: {counted(count, unit)} ({first.left:,} rows read{causes})."
        raise InputError(" ".join([message, *advice]))


def _remove_nuisance(
    timeline: Timeline, items: tuple[str, ...], preparation: Preparation, notes: list[str]
) -> tuple[Floats, Centring | None, Lines]:
    """Take out personal means, drift and time of day. A lone series needs no centring."""
    several = timeline.series[0] != timeline.series[-1]
    centring = Centring(timeline, slopes=preparation.trend == "linear")
    shared = [adjustments.time_of_day_terms(timeline)] if preparation.time_of_day else []
    lines: Lines = "personal" if centring.slopes else "none"
    if preparation.trend == "auto":
        drift = find_drift(timeline, _without(timeline.values, shared, centring))
        if drift.personal.any() or (drift.shared.any() and not several):
            centring, lines = Centring(timeline, slopes=True), "personal"
        elif drift.shared.any():
            shared.append(centring.time[:, None])
            lines = "shared"
        if drifting := np.array(items)[drift.shared | drift.personal].tolist():
            line = "each person's own line" if centring.slopes and several else "a straight line"
            notes.append(f"Drift found in {listing(drifting)}: {line} was removed from every item.")
    if not (several or centring.slopes or shared):
        return timeline.values, None, lines
    if several:
        notes.append("Each person, or each study period, was centred on its own mean.")
    return _without(timeline.values, shared, centring), centring, lines


def _without(values: Floats, shared: list[Floats], centring: Centring) -> Floats:
    """The residuals from each series' own patterns and from terms that all series share."""
    values = centring.residuals(values)
    if shared:
        terms = centring.residuals(np.hstack(shared))
        values -= terms @ (np.linalg.pinv(terms.T @ terms, rcond=1e-10) @ (terms.T @ values))
    return values


def _summarise(
    timeline: Timeline,
    items: tuple[str, ...],
    centring: Centring | None,
    notes: list[str],
    *,
    lagged: bool,
) -> Observations:
    every = np.arange(len(timeline.step))
    blocks: list[Integers] = [timeline.pairs, timeline.pairs - 1] if lagged else [every]
    count = len(blocks[0])
    _require_enough(timeline, notes, lagged=lagged)
    spread = timeline.values.std(axis=0, ddof=1)
    items = _varying(items, spread > 1e-7, notes)
    series = _columns(timeline.values, spread > 1e-7)
    if centring:
        series = series / spread[spread > 1e-7]
    values = np.hstack([series[rows] for rows in blocks])
    mean = values.mean(axis=0)
    scatter = values.T @ values - count * np.outer(mean, mean)
    notes += checks.duplicate_items(scatter, items) if count > 10 else ()
    effective = float(count)
    if centring:
        # Without lags the loss hardly touches correlations, and estimating it would add noise.
        scatter = centring.corrected(scatter) if lagged else scatter
        # One mean is in the score already. Lag pairs pay twice: the correction is estimated too.
        spent = max(0.0, centring.leverage(blocks[0]) - 1)
        effective = max(1.0, count - len(blocks) * spent)
    unit = "lag pair" if lagged else "row"
    if effective < max(20, 3 * len(items)):
        short = " in series this short" if effective < count / 2 else ""
        notes.append(
            f"{counted(count, unit)}{short} are few for {len(items)} items: only very strong "
            "links can show, and most will stay undecided."
        )
    ledger = (
        *(_pair_ledger(timeline) if lagged else timeline.ledger),
        Step(f"{unit}s used", 0, count),
    )
    return Observations(items, values, count, effective, mean, scatter, ledger, tuple(notes))


def _pair_ledger(timeline: Timeline) -> Ledger:
    """Why complete rows have no row to be paired with."""
    ledger = timeline.ledger
    for label, left in (
        ("first complete row of a person or period", continues(timeline.series).sum()),
        ("first complete row of a day", continues(timeline.series, timeline.day).sum()),
        ("after a missed prompt or a long gap", len(timeline.pairs)),
    ):
        ledger = logged(ledger, label, left)
    return ledger
