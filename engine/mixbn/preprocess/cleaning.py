"""The steps from a diary to rows in the model's units."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import pandas as pd

from mixbn.arrays import Bools, Ints
from mixbn.diary.diary import Diary
from mixbn.diary.timeline import Ledger, Timeline
from mixbn.errors import InputError
from mixbn.io.options import NO_COLUMN
from mixbn.notes import Code, with_code
from mixbn.preprocess import checks
from mixbn.preprocess.baseline.confounding import inseparable
from mixbn.preprocess.baseline.given_terms import given_terms, in_force
from mixbn.preprocess.baseline.regression import Baseline
from mixbn.preprocess.baseline.terms import Term, described
from mixbn.preprocess.options import Preparation
from mixbn.preprocess.rows import Rows, ledger_of, unit, without_partial_rows
from mixbn.preprocess.steps import robust
from mixbn.preprocess.steps.adjustment import Adjustment, adjust, with_found_terms
from mixbn.preprocess.steps.standardising import Recipe, kept_columns, standardised, varying
from mixbn.wording import counted, listing

FEWEST_IN_GROUP = 10


@dataclass(frozen=True, eq=False)
class Cleaned:
    items: tuple[str, ...]
    covariates: tuple[str, ...]
    pooled: Rows
    groups: dict[str, Rows]
    """Empty without a group column."""
    notes: tuple[str, ...]
    inseparable: tuple[str, ...]
    """The covariates whose effects cannot be told from a change of baseline."""
    unadjusted: Timeline
    """The rows of `pooled`, with the recipe's columns only standardised."""

    @property
    def columns(self) -> tuple[str, ...]:
        return self.items + self.covariates

    @property
    def count(self) -> int:
        return len(self.pooled.used)

    @property
    def other_rows(self) -> int:
        """The rows that are used too: those without a pair, or answered in part."""
        return self.pooled.other_rows

    @property
    def tallies(self) -> dict[str, int]:
        """Counts to show under the ledger, by their labels."""
        return self.pooled.tallies

    @property
    def ledger(self) -> Ledger:
        return self.pooled.ledger

    @property
    def group_sizes(self) -> pd.DataFrame:
        """The `people` and `observations` that each `group` has in the analysis."""
        sizes = [(name, len(rows.people), len(rows.used)) for name, rows in self.groups.items()]
        return pd.DataFrame(sizes, columns=["group", "people", "observations"])


def clean(diary: Diary, preparation: Preparation | None = None, *, lagged: bool) -> Cleaned:
    """What a run would use: its `count`, `ledger`, `notes` and `group_sizes`, at any size."""
    notes = list(diary.timeline.notes)
    one_row_each = _has_one_row_each(diary, lagged, notes)
    preparation = in_force(diary, preparation or Preparation(), notes, timeless=one_row_each)
    timeline, columns, reference, centre, spread = standardised(diary, preparation, lagged, notes)
    items = columns[: reference.shape[1]]
    apart = not (one_row_each or _centres_together(diary, preparation, notes))
    timeline = usable_rows(timeline, len(items), preparation, lagged=lagged, apart=apart)
    _require_enough(timeline, len(items), [*diary.notes, *notes], lagged)
    if diary.groups:
        timeline = _large_groups(timeline, diary.groups, lagged, notes)
    given = given_terms(timeline, items, preparation, notes, apart=apart)
    terms = with_found_terms(timeline, len(items), given, preparation)
    adjustment = _adjustment(timeline, len(items), terms, preparation)
    shared = _shared_freedom(adjustment, terms[len(given) :]) / len(timeline.step)
    place = None if diary.groups else 0
    recipe = Recipe(
        preparation,
        lagged,
        columns,
        reference,
        centre,
        spread,
        given,
        adjustment,
        timeline.groups,
        place,
        shared,
    )
    keep = np.any(adjustment.spreads > 0, axis=0)
    kept = varying(columns, len(items), keep, notes)
    unclear = tuple(compress(columns, keep & inseparable(timeline, adjustment.baseline)))
    items = tuple(compress(items, keep))
    pooled = _in_model_units(timeline, len(items), keep, recipe)
    groups = _split(pooled, keep) if diary.groups else {}
    if found := terms[len(given) :]:
        notes.append(f"Taken out, so that it cannot make links: {described(found, timeline)}.")
    notes += checks.inseparable_covariates(unclear)
    if groups:
        notes += checks.constant_in_groups({n: rows.varies for n, rows in groups.items()}, kept)
    notes += checks.duplicate_items(pooled.timeline.values, pooled.used, kept)
    parts = groups or {"": pooled}
    sizes = {name: (len(rows.whole), rows.effective_count) for name, rows in parts.items()}
    notes += checks.few_observations(sizes, unit(lagged), len(items))
    return Cleaned(items, kept[len(items) :], pooled, groups, (*notes,), unclear, timeline)


def usable_rows(
    timeline: Timeline, items: int, preparation: Preparation, *, lagged: bool, apart: bool
) -> Timeline:
    """If only complete rows count, one that lacks a covariate can still begin a lag pair."""
    if complete := preparation.missing != "available":
        timeline = without_partial_rows(timeline, items, lagged=lagged)
    if apart:
        sizes = np.unique(timeline.series, return_counts=True)[1]
        label = f"a person's only {'complete ' * complete}row"
        timeline = timeline.take(np.repeat(sizes > 1, sizes), label)
    beside = timeline.values[:, items:]
    if not (complete and (lacking := np.isnan(beside)).any()):
        return timeline
    usual = pd.DataFrame(beside).groupby(timeline.series).transform("mean").fillna(0).to_numpy()
    values = np.hstack([timeline.values[:, :items], np.where(lacking, usual, beside)])
    return replace(timeline, values=values, only_earlier=lacking.sum(axis=1) > 0)


def _observed(timeline: Timeline, lagged: bool) -> Ints:
    """The last row of each observation that has no careless one."""
    rows = timeline.pairs if lagged else np.arange(len(timeline.step))
    return np.asarray(rows[timeline.weight[rows] * timeline.weight[rows - lagged] > 0])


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


def _require_enough(timeline: Timeline, items: int, notes: list[str], lagged: bool) -> None:
    if (count := len(_observed(timeline, lagged))) < 3:
        first, *losses = ledger_of(timeline, items, lagged=lagged)
        causes = "".join(f"; {step.lost:,} {step.label}" for step in losses if step.lost > 0)
        if careless := int(np.sum(timeline.weight == 0)):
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
    counts = np.bincount(
        timeline.group[_observed(timeline, lagged)], minlength=len(timeline.groups)
    )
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


def _adjustment(
    timeline: Timeline, items: int, terms: tuple[Term, ...], preparation: Preparation
) -> Adjustment:
    """With nothing to take out but one mean, the rows stay as they were standardised."""
    adjustment = adjust(timeline, items, terms, preparation)
    has_one_mean = not (
        timeline.groups or (terms[0].scope == "series" and timeline.has_several_series)
    )
    if len(terms) > 1 or not has_one_mean or preparation.robust:
        return adjustment
    spreads, scales = np.sign(adjustment.spreads), np.ones_like(adjustment.scales)
    return Adjustment(Baseline.fit((), timeline, items), spreads, scales, timeline.weight)


def _shared_freedom(adjustment: Adjustment, found: tuple[Term, ...]) -> int:
    baseline = adjustment.baseline
    parts = zip(baseline.terms, baseline.coefficients, strict=True)
    return sum(len(own) for term, own in parts if term in found and term.scope != "series")


def _in_model_units(timeline: Timeline, items: int, keep: Bools, recipe: Recipe) -> Rows:
    values = kept_columns(recipe.adjustment.deviations(timeline), keep)
    weights = recipe.adjustment.weights
    if recipe.preparation.robust:
        values[weights == 0] *= 0
        owner = timeline.series if recipe.given[0].scope == "series" else timeline.group
        for group in np.unique(timeline.group):
            own = timeline.group == group
            answers = robust.winsorised(values[own], items)
            answers = robust.recentred(answers, weights[own], owner[own])
            values[own, :items] = robust.restandardised(answers, weights[own])
    return Rows(replace(timeline, values=values, weight=weights), items, keep[keep], recipe)


def _split(pooled: Rows, keep: Bools) -> dict[str, Rows]:
    recipe, groups = pooled.recipe, {}
    for name, timeline in pooled.timeline.split_by_group().items():
        place = recipe.groups.index(name)
        varies = recipe.adjustment.spreads[place, keep] > 0
        groups[name] = Rows(timeline, pooled.items, varies, replace(recipe, group=place))
    return groups
