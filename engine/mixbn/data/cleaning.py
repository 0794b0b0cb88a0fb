"""The steps from a diary to complete, centred and scaled rows. They form no square matrix."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np
import pandas as pd

from mixbn.data import adjustments, checks
from mixbn.data.answers import NOT_FINITE
from mixbn.data.cells import Flags, Integers
from mixbn.data.covariates import ELAPSED
from mixbn.data.diary import Diary
from mixbn.data.nuisance import Lines, Nuisance, lines_for_drift
from mixbn.data.options import NO_COLUMN, Preparation
from mixbn.data.schedule import continues
from mixbn.data.standardising import Recipe, kept_columns, standardised, varying
from mixbn.data.timeline import Ledger, Step, Timeline, blocks, logged
from mixbn.data.wording import counted, listing
from mixbn.errors import InputError

FEWEST_IN_GROUP = 10


@dataclass(frozen=True, eq=False)
class Rows:
    """Complete rows in the model's units, of one group or of all."""

    timeline: Timeline
    lagged: bool
    nuisance: Nuisance
    """Its `apart` says whether centring has cost these rows anything."""
    varies: Flags
    recipe: Recipe | None = None

    @cached_property
    def used(self) -> Integers:
        """The row at time t of each observation."""
        return _used(self.timeline, self.lagged)

    @cached_property
    def effective_count(self) -> float:
        centring = self.nuisance.centring(self.timeline)
        # One mean is in the score already. Lag pairs pay twice: the correction is estimated too.
        spent = max(0.0, centring.leverage(self.used) - 1) if centring else 0.0
        return max(1.0, len(self.used) - (1 + self.lagged) * spent)

    @cached_property
    def ledger(self) -> Ledger:
        last = Step(f"{_unit(self.lagged)}s used", 0, len(self.used))
        return (*_ledger(self.timeline, self.lagged), last)


@dataclass(frozen=True, eq=False)
class Cleaned:
    items: tuple[str, ...]
    covariates: tuple[str, ...]
    pooled: Rows
    groups: dict[str, Rows]
    """Empty without a group column."""
    notes: tuple[str, ...]

    @property
    def count(self) -> int:
        return len(self.pooled.used)

    @property
    def ledger(self) -> Ledger:
        return self.pooled.ledger

    @property
    def group_sizes(self) -> pd.DataFrame:
        """The `people` and `observations` that each `group` has in the analysis."""
        sizes = [
            (name, len(np.unique(rows.timeline.person[rows.used])), len(rows.used))
            for name, rows in self.groups.items()
        ]
        return pd.DataFrame(sizes, columns=["group", "people", "observations"])


def clean(diary: Diary, preparation: Preparation | None = None, *, lagged: bool) -> Cleaned:
    """What a run would use: its `count`, `ledger`, `notes` and `group_sizes`, at any size."""
    preparation = preparation or Preparation()
    notes = list(diary.timeline.notes)
    one_row_each = _has_one_row_each(diary, lagged, notes)
    timeline, columns, first = standardised(diary, preparation, lagged, notes)
    items = columns[: first.reference.shape[1]]
    together = one_row_each or _centres_together(diary, preparation, notes)
    timeline = complete_rows(timeline, len(items), lagged=lagged, apart=not together)
    _require_enough(timeline, [*diary.notes, *notes], lagged)
    if diary.groups:
        timeline = _large_groups(timeline, diary.groups, lagged, notes)
    nuisance = Nuisance(apart=not together)
    if not one_row_each:
        nuisance = _choose_nuisance(diary, timeline, items, nuisance, preparation, notes)
    is_plain = not diary.groups and nuisance.lines == "none" and nuisance.beeps is None
    is_plain &= together or not timeline.has_several_series
    parts = timeline.split_by_group() if diary.groups else {"": timeline}
    groups = {
        name: _scaled(part, nuisance, first, is_plain=is_plain) for name, part in parts.items()
    }
    keep = np.any([rows.varies for rows in groups.values()], axis=0)
    kept = varying(columns, len(items), keep, notes)
    items = tuple(compress(items, keep))
    groups = {name: _narrowed(rows, keep) for name, rows in groups.items()}
    pooled = next(iter(groups.values()))
    if diary.groups:
        values = np.vstack([rows.timeline.values for rows in groups.values()])
        pooled = Rows(replace(timeline, values=values), lagged, nuisance, keep[keep])
        notes += checks.constant_in_groups({n: rows.varies for n, rows in groups.items()}, kept)
    notes += checks.duplicate_items(pooled.timeline.values, pooled.used, kept)
    sizes = {name: (len(rows.used), rows.effective_count) for name, rows in groups.items()}
    notes += checks.few_observations(sizes, _unit(lagged), len(items))
    return Cleaned(items, kept[len(items) :], pooled, groups if diary.groups else {}, (*notes,))


def complete_rows(timeline: Timeline, items: int, *, lagged: bool, apart: bool) -> Timeline:
    """A row that lacks only a covariate can still be the earlier half of a lag pair."""
    missing = np.isnan(timeline.values[:, : items if lagged else None])
    timeline = timeline.take(missing.sum(axis=1) == 0, "prompts answered in part")
    if apart:
        sizes = np.unique(timeline.series, return_counts=True)[1]
        timeline = timeline.take(np.repeat(sizes > 1, sizes), "a person's only complete row")
    beside = timeline.values[:, items:]
    if not (lacking := np.isnan(beside)).any():
        return timeline
    usual = pd.DataFrame(beside).groupby(timeline.series).transform("mean").fillna(0).to_numpy()
    values = np.hstack([timeline.values[:, :items], np.where(lacking, usual, beside)])
    return replace(timeline, values=values, only_earlier=lacking.sum(axis=1) > 0)


def _unit(lagged: bool) -> str:
    return "lag pair" if lagged else "row"


def _used(timeline: Timeline, lagged: bool) -> Integers:
    return timeline.pairs if lagged else np.arange(len(timeline.step))


def _has_one_row_each(diary: Diary, lagged: bool, notes: list[str]) -> bool:
    sizes = np.unique(diary.timeline.person, return_counts=True)[1]
    if not diary.roles.id or np.mean(sizes == 1) <= 0.9:
        return False
    if lagged:
        raise InputError(
            f"'{diary.roles.id}' names another person on every row, so there are no lag pairs. "
            f"Fit a static network or, if it only numbers the rows, set it to '{NO_COLUMN}'.",
            option="id",
        )
    notes.append("People have one row each, so links describe differences between people.")
    return True


def _centres_together(diary: Diary, preparation: Preparation, notes: list[str]) -> bool:
    together = diary.is_experiment if preparation.centre == "auto" else preparation.centre != "each"
    if together and diary.timeline.has_several_series:
        notes.append(
            "The series were centred together, as replicates of one system, so differences in "
            "level between them count as signal. For people, centre each."
        )
    return bool(together)


def _require_enough(timeline: Timeline, notes: list[str], lagged: bool) -> None:
    if (count := len(_used(timeline, lagged))) < 3:
        first, *losses = _ledger(timeline, lagged)
        causes = "".join(f"; {step.lost:,} {step.label}" for step in losses if step.lost > 0)
        unit = "lag pair" if lagged else "complete row"
        advice = [note for note in notes if "costs most" in note or note.startswith(NOT_FINITE)]
        advice += ["Check the column roles, or fit a static network."] * lagged
        message = f"Too little to fit: {counted(count, unit)} ({first.left:,} rows read{causes})."
        raise InputError(" ".join([message, *advice]))


def _large_groups(
    timeline: Timeline, groups: tuple[str, ...], lagged: bool, notes: list[str]
) -> Timeline:
    """The rows of the groups that are large enough, one group after another."""
    counts = np.bincount(timeline.group[_used(timeline, lagged)], minlength=len(timeline.groups))
    sizes = dict(zip(timeline.groups, counts, strict=True))
    small = [name for name in groups if sizes[name] < FEWEST_IN_GROUP]
    fault = f"fewer than {FEWEST_IN_GROUP} {_unit(lagged)}s: {listing(small, 20)}."
    if small and len(groups) - len(small) < 2:
        raise InputError(
            f"Fewer than two groups are large enough to compare. These have {fault} "
            "Join some, or choose another group column.",
            option="group",
        )
    if small:
        notes.append(f"Groups left out for having {fault}")
    if emptied := [name for name in timeline.groups if name not in groups]:
        notes.append(f"Groups with nobody left to analyse: {listing(emptied, 20)}.")
    large = np.flatnonzero(counts[timeline.group] >= FEWEST_IN_GROUP)
    order = large[np.argsort(timeline.group[large], kind="stable")]
    return timeline.reordered(order, "of groups that are too small")


def _choose_nuisance(
    diary: Diary,
    timeline: Timeline,
    items: tuple[str, ...],
    nuisance: Nuisance,
    preparation: Preparation,
    notes: list[str],
) -> Nuisance:
    """One choice for all groups, so that preparing them makes no differences between them."""
    if preparation.time_of_day:
        nuisance = replace(nuisance, beeps=adjustments.times_of_day(timeline))
    lines: Lines = "personal" if preparation.trend == "linear" else "none"
    if preparation.trend == "auto":
        if diary.is_experiment:
            notes.append("No drift was removed: in an experiment, change over time is the signal.")
        elif ELAPSED in diary.roles.covariates:
            notes.append(f"No drift was removed: the covariate '{ELAPSED}' stands for it.")
        else:
            lines = lines_for_drift(timeline, items, nuisance, notes)
    if nuisance.apart and timeline.has_several_series:
        within = ", within each group" * bool(diary.groups)
        notes.append(f"Each person, or each study period, was centred on its own mean{within}.")
    return replace(nuisance, lines=lines if nuisance.apart or lines == "none" else "shared")


def _scaled(timeline: Timeline, nuisance: Nuisance, recipe: Recipe, *, is_plain: bool) -> Rows:
    """With nothing to take out, the rows stay as they were standardised."""
    nuisance = nuisance if is_plain else nuisance.fitted(timeline)
    values = timeline.values if is_plain else nuisance.residuals(timeline)
    mean = values.mean(axis=0)
    squares = sum(np.sum((values[block] - mean) ** 2, axis=0) for block in blocks(len(values)))
    spread = np.sqrt(squares / (len(values) - 1))
    varies = spread > 1e-7
    scale = np.where(varies & (not is_plain), spread, 1.0)
    recipe = replace(recipe, nuisance=nuisance, scale=scale)
    if is_plain:
        return Rows(timeline, recipe.lagged, Nuisance(apart=False), varies, recipe)
    values *= varies / scale
    return Rows(replace(timeline, values=values), recipe.lagged, nuisance, varies, recipe)


def _narrowed(rows: Rows, keep: Flags) -> Rows:
    timeline = replace(rows.timeline, values=kept_columns(rows.timeline.values, keep))
    return replace(rows, timeline=timeline, varies=rows.varies[keep])


def _ledger(timeline: Timeline, lagged: bool) -> Ledger:
    """For lag pairs, also why complete rows have no row to be paired with."""
    ledger = timeline.ledger
    if not lagged:
        return ledger
    for label, left in (
        ("first complete row of a person or period", continues(timeline.series).sum()),
        ("first complete row of a day", continues(timeline.series, timeline.day).sum()),
        ("after a missed prompt or a long gap", np.sum(np.diff(timeline.step) == 1)),
        ("with a covariate missing", len(timeline.pairs)),
    ):
        ledger = logged(ledger, label, left)
    return ledger
