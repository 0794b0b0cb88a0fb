"""The steps from a diary to rows in the model's units, in their order."""

from dataclasses import dataclass, field, replace
from weakref import WeakValueDictionary

import numpy as np
import pandas as pd

from mixbn.arrays import Bools
from mixbn.diary.diary import Diary
from mixbn.diary.timeline import Timeline
from mixbn.errors import InputError
from mixbn.io.options import NO_COLUMN
from mixbn.notes import Code, with_code
from mixbn.preprocess import checks
from mixbn.preprocess.baseline.given_terms import given_terms, in_force
from mixbn.preprocess.baseline.regression import Baseline
from mixbn.preprocess.baseline.terms import Term, described
from mixbn.preprocess.lag_pairs import LagPairs, unit
from mixbn.preprocess.options import Preparation
from mixbn.preprocess.rows import RowCounts, Rows
from mixbn.preprocess.steps import robust
from mixbn.preprocess.steps.adjustment import Adjustment, adjust
from mixbn.preprocess.steps.imputation import usable_rows
from mixbn.preprocess.steps.standardising import Standardiser, varying
from mixbn.wording import counted, listing

FEWEST_IN_GROUP = 10


@dataclass(frozen=True, eq=False)
class Cleaned(RowCounts):
    """Its `rows` are those of all groups."""

    diary: Diary = field(repr=False)
    groups: dict[str, Rows] = field(repr=False)
    """Empty without a group column."""
    notes: tuple[str, ...]
    unadjusted: Timeline = field(repr=False)
    """The same rows, with the standardiser's columns and only standardised."""

    @property
    def items(self) -> tuple[str, ...]:
        return self.rows.timeline.items

    @property
    def group_sizes(self) -> pd.DataFrame:
        """The `people` and `observations` that each `group` has in the analysis."""
        sizes = [(name, len(rows.people), len(rows.used)) for name, rows in self.groups.items()]
        return pd.DataFrame(sizes, columns=["group", "people", "observations"])


_in_use: WeakValueDictionary[tuple[object, ...], Cleaned] = WeakValueDictionary()


def clean(diary: Diary, preparation: Preparation | None = None, *, lagged: bool) -> Cleaned:
    """What a run would use: its `count`, `ledger`, `notes` and `group_sizes`, at any size.

    The work is not done again while its outcome is held anywhere, as every result holds its own.
    """
    preparation = preparation or Preparation()
    key = diary, lagged, *preparation.of_preparing.values()
    if (cleaned := _in_use.get(key)) is None:
        cleaned = _in_use[key] = _cleaned(diary, preparation, lagged)
    return cleaned


def _cleaned(diary: Diary, preparation: Preparation, lagged: bool) -> Cleaned:
    notes = list(diary.timeline.notes)
    one_row_each = _has_one_row_each(diary, lagged, notes)
    preparation = in_force(diary, preparation, notes, timeless=one_row_each)
    standardiser, timeline = Standardiser.fit_transform(diary, preparation, notes, lagged=lagged)
    apart = not (one_row_each or _centres_together(diary, preparation, notes))
    timeline = usable_rows(timeline, preparation, lagged=lagged, apart=apart)
    _require_enough(LagPairs(timeline, lagged), [*diary.notes, *notes])
    if diary.groups:
        timeline = _large_groups(timeline, diary.groups, lagged, notes)
    given = given_terms(timeline, preparation, notes, apart=apart)
    adjustment, adjusted = _adjusted(timeline, given, preparation)
    keep = np.any(adjustment.spreads > 0, axis=0)
    adjusted = varying(adjusted, keep, notes)
    if preparation.robust:
        _winsorise(adjusted, apart=apart)
    shared = adjustment.shared_coefficients / len(timeline.step)
    confounded = checks.inseparable(timeline, adjustment.baseline)
    confounded = tuple(name for name in confounded if name in adjusted.covariates)
    rows = Rows(adjusted, lagged, keep[keep], standardiser, adjustment, shared, confounded)
    groups = _split(rows, keep) if diary.groups else {}
    if found := described(adjustment.found, timeline):
        notes.append(f"Taken out, so that it cannot make links: {found}.")
    notes += checks.inseparable_covariates(confounded)
    if groups:
        varies = {name: own.varies for name, own in groups.items()}
        notes += checks.constant_in_groups(varies, adjusted.columns)
    notes += checks.duplicate_items(adjusted, rows.used)
    parts = groups or {"": rows}
    sizes = {name: (len(own.whole), own.effective_count) for name, own in parts.items()}
    notes += checks.few_observations(sizes, unit(lagged), len(adjusted.items))
    return Cleaned(rows, diary, groups, tuple(notes), timeline)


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


def _require_enough(pairs: LagPairs, notes: list[str]) -> None:
    if (count := len(pairs.whole)) < 3:
        (first, *losses), lagged = pairs.ledger, pairs.lagged
        causes = "".join(f"; {step.lost:,} {step.label}" for step in losses if step.lost > 0)
        if careless := int(np.sum(pairs.timeline.weight == 0)):
            causes += f"; {careless:,} with the same answer to every item"
        noun = "lag pair" if lagged else "complete row"
        advice = with_code(notes, Code.COSTLIEST_ITEM, Code.NOT_FINITE)
        advice += ["Check the column roles, or fit a static network."] * lagged
        message = f"Too little to fit: {counted(count, noun)} ({first.left:,} rows read{causes})."
        raise InputError(" ".join([message, *advice]))


def _large_groups(
    timeline: Timeline, groups: tuple[str, ...], lagged: bool, notes: list[str]
) -> Timeline:
    """The rows of the groups that are large enough, one group after another."""
    observed = LagPairs(timeline, lagged).whole
    counts = np.bincount(timeline.group[observed], minlength=len(timeline.groups))
    sizes = dict(zip(timeline.groups, counts, strict=True))
    small = [name for name in groups if sizes[name] < FEWEST_IN_GROUP]
    fault = f"fewer than {FEWEST_IN_GROUP} {unit(lagged)}s: {listing(small, 20)}."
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


def _adjusted(
    timeline: Timeline, given: tuple[Term, ...], preparation: Preparation
) -> tuple[Adjustment, Timeline]:
    """With nothing to take out but one mean, the rows stay as they were standardised."""
    adjustment, adjusted = adjust(timeline, given, preparation)
    several_means = timeline.groups or (given[0].scope == "series" and timeline.has_several_series)
    if len(adjustment.baseline.terms) > 1 or several_means or preparation.robust:
        return adjustment, adjusted
    spreads, scales = np.sign(adjustment.spreads), np.ones_like(adjustment.scales)
    adjustment = Adjustment(Baseline.fit((), timeline), spreads, scales, given)
    return adjustment, adjustment.transform(timeline)


def _winsorise(timeline: Timeline, *, apart: bool) -> None:
    """In place, and then centre and standardise each group's items again."""
    values, weights, items = timeline.values, timeline.weight, len(timeline.items)
    values[weights == 0] *= 0
    owner = timeline.series if apart else timeline.group
    for group in np.unique(timeline.group):
        own = timeline.group == group
        answers = robust.recentred(robust.winsorised(values[own], items), weights[own], owner[own])
        values[own, :items] = robust.restandardised(answers, weights[own])


def _split(rows: Rows, keep: Bools) -> dict[str, Rows]:
    timeline, varies = rows.timeline, rows.adjustment.spreads[:, keep] > 0
    return {
        timeline.groups[at]: replace(
            rows, timeline=timeline.alone(timeline.group == at), varies=varies[at]
        )
        for at in np.unique(timeline.group)
    }
