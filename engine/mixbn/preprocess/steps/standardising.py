"""A diary's answers on one scale: the columns that vary, transformed and standardised."""

from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple

import numpy as np
import pandas as pd

from mixbn.arrays import Bools, Floats
from mixbn.diary.diary import Diary
from mixbn.diary.timeline import Timeline
from mixbn.errors import InputError
from mixbn.notes import Code, with_code
from mixbn.preprocess import checks
from mixbn.preprocess.baseline.terms import Term
from mixbn.preprocess.options import Preparation
from mixbn.preprocess.steps import transforms as adjustments
from mixbn.preprocess.steps.adjustment import Adjustment
from mixbn.preprocess.steps.imputation import resampled
from mixbn.preprocess.steps.straight_lining import straight_lined
from mixbn.wording import listing

_RARE_EVENT = 2.0
"""In standard deviations of a covariate."""
_IMPUTED = (
    "Gaps were filled with moving averages. A filled answer is made of its neighbours, so lagged "
    "links, self-loops above all, appear even in pure noise."
)


@dataclass(frozen=True, eq=False)
class Recipe:
    """How one group's answers became its values."""

    preparation: Preparation
    lagged: bool
    columns: tuple[str, ...]
    reference: Floats
    """The items' answers that the transform was fitted to. It has no rows if there is none."""
    centre: Floats
    spread: Floats
    """With `centre`, what standardises the transformed answers of all groups together."""
    given: tuple[Term, ...]
    """The terms of the baseline that were not searched for."""
    adjustment: Adjustment
    groups: tuple[str, ...]
    group: int | None
    """Its place among `groups`. Pooled groups have none."""
    shared_freedom: float = 0.0
    """The share of the rows spent on the terms that were found for everyone."""

    def standardised(self, diary: Diary, needed: tuple[str, ...]) -> Timeline:
        """Another diary's answered rows, before any adjustment. Other columns are 0."""
        known = {name.casefold(): at for at, name in enumerate(diary.roles.columns)}
        known |= {name: at for at, name in enumerate(diary.roles.columns)}
        places = [known.get(name, known.get(name.casefold(), -1)) for name in self.columns]
        if absent := [name for name in needed if places[self.columns.index(name)] < 0]:
            raise InputError(f"'{diary.name}' lacks {listing(absent)}.", option="items")
        keep, items = np.isin(self.columns, needed), self.reference.shape[1]
        values = np.where(keep, diary.timeline.values[:, places], self.centre)
        answers = values[:, :items][:, keep[:items]]
        timeline = _without_straight_lines(
            diary.timeline, answers, values[:, items:], self.preparation
        )
        values[:, :items] = adjustments.transformed_like(
            values[:, :items], self.reference, self.preparation.transform
        )
        values = np.where(keep, (values - self.centre) / self.spread, 0)
        answered = np.sum(~np.isnan(answers), axis=1) > 0
        return replace(timeline, values=values).take(answered, "prompts with no answers")


class Standardised(NamedTuple):
    timeline: Timeline
    columns: tuple[str, ...]
    reference: Floats
    centre: Floats
    spread: Floats


def standardised(
    diary: Diary, preparation: Preparation, lagged: bool, notes: list[str]
) -> Standardised:
    """Transformed and standardised over every answer. The fields are those of Recipe."""
    timeline, count = diary.timeline, len(diary.roles.items)
    varies = np.fmin.reduce(timeline.values, axis=0) < np.fmax.reduce(timeline.values, axis=0)
    columns = varying(diary.roles.columns, count, varies, notes, diary.notes)
    if diary.is_experiment and preparation.missing != "moving-average":
        varies &= ~_gappy_genes(diary, varies, notes)
        columns = tuple(compress(diary.roles.columns, varies))
    count = int(varies[:count].sum())
    timeline = replace(timeline, values=kept_columns(timeline.values, varies))
    timeline = timeline.take(timeline.answered(count), "prompts with no answers")
    reference = timeline.values[:, :count]
    notes += checks.odd_distributions(reference, columns[:count])
    timeline = _without_straight_lines(timeline, reference, timeline.values[:, count:], preparation)
    if preparation.transform != "none":
        changed = adjustments.transformed(reference, preparation.transform)
        timeline = replace(timeline, values=np.hstack([changed, timeline.values[:, count:]]))
    timeline = filled_in(timeline, columns, preparation, notes)
    if preparation.missing != "available":
        notes += checks.costliest_item(timeline, columns, count, lagged=lagged)
    if timeline.values is diary.timeline.values:
        timeline = replace(timeline, values=timeline.values.copy())
    centre, spread = _standardise(timeline.values)
    if preparation.transform == "none":
        reference = np.empty((0, count))
    return Standardised(timeline, columns, reference, centre, spread)


def _without_straight_lines(
    timeline: Timeline, answers: Floats, beside: Floats, preparation: Preparation
) -> Timeline:
    """A rare event among the covariates, which are `beside`, may really move every item."""
    if not preparation.robust:
        return timeline
    events = pd.DataFrame(beside)
    is_event = (events - events.mean()).abs().gt(_RARE_EVENT * events.std()).any(axis=1)
    careless = straight_lined(answers, timeline.series) & ~is_event.to_numpy()
    return replace(timeline, weight=np.where(careless, 0.0, 1.0))


def _standardise(values: Floats) -> tuple[Floats, Floats]:
    """In place. Gives the mean and the standard deviation that each column had."""
    missing = np.isnan(values)
    counts = len(values) - missing.sum(axis=0)
    values[missing] = 0
    centre = values.sum(axis=0) / counts.clip(1)
    values -= centre
    values[missing] = 0
    spread = np.sqrt(np.einsum("ri,ri->i", values, values) / (counts - 1).clip(1)).clip(1e-150)
    values /= spread
    values[missing] = np.nan
    return centre, spread


def filled_in(
    timeline: Timeline, columns: tuple[str, ...], preparation: Preparation, notes: list[str]
) -> Timeline:
    if preparation.missing == "moving-average":
        timeline = adjustments.imputed(timeline)
        notes.append(_IMPUTED)
    if preparation.resample:
        # A line is drawn only between points that have every value.
        timeline = timeline.take(
            np.isnan(timeline.values).sum(axis=1) == 0, "prompts answered in part"
        )
        if len(timeline.step):
            timeline = resampled(timeline, columns, preparation.resample, notes)
    return timeline


def _gappy_genes(diary: Diary, varies: Bools, notes: list[str]) -> Bools:
    """Among thousands of genes, scattered gaps would leave no complete time point.

    So the genes with gaps go instead, if that loses a smaller share of the table.
    """
    is_gene = varies & (np.arange(len(varies)) < len(diary.roles.items))
    missing = np.isnan(diary.timeline.values) & is_gene
    missing = missing[missing.sum(axis=1) < is_gene.sum() / 2]
    gappy = missing.sum(axis=0) > 0
    if not gappy.any() or gappy.sum() / is_gene.sum() >= min(0.9, missing.any(axis=1).mean()):
        return np.zeros_like(varies)
    regulators = set(diary.roles.regulators)
    names = sorted(compress(diary.roles.columns, gappy), key=lambda name: name not in regulators)
    notes.append(f"Left out for having gaps, which would cost whole time points: {listing(names)}.")
    return np.asarray(gappy)


def kept_columns(values: Floats, keep: Bools) -> Floats:
    return values if keep.all() else values[:, keep]


def varying(
    columns: tuple[str, ...],
    items: int,
    varies: Bools,
    notes: list[str],
    read_notes: tuple[str, ...] = (),
) -> tuple[str, ...]:
    if constant := list(compress(columns[:items], ~varies)):
        notes.append(f"Left out as empty, or constant within each person: {listing(constant)}.")
    if varies[:items].sum() < 2:
        causes = [notes[-1], *with_code(read_notes, Code.NOT_FINITE)]
        message = " ".join(["A network needs two items that vary.", *causes])
        raise InputError(message, option="items")
    if constant := list(compress(columns[items:], ~varies[items:])):
        notes.append(
            f"Left out of the covariates: {listing(constant)}. One that is constant within each "
            "person, or that only follows the clock, cannot be separated from the baseline."
        )
    return tuple(compress(columns, varies))
