"""A diary's answers on one scale: the columns that vary, transformed and standardised."""

from dataclasses import dataclass, replace
from itertools import compress
from typing import Self

import numpy as np
import pandas as pd
from scipy import special

from mixbn.arrays import Bools, Floats
from mixbn.diary.diary import Diary
from mixbn.diary.timeline import Timeline
from mixbn.errors import InputError
from mixbn.notes import Code, with_code
from mixbn.preprocess import checks
from mixbn.preprocess.options import Preparation
from mixbn.preprocess.steps.imputation import filled_in
from mixbn.preprocess.steps.straight_lining import straight_lined
from mixbn.wording import listing

_RARE_EVENT = 2.0
"""In standard deviations of a covariate."""


@dataclass(frozen=True, eq=False)
class Standardiser:
    """Fitted to every answer, of all groups together."""

    preparation: Preparation
    columns: tuple[str, ...]
    reference: Floats
    """The items' answers that the transform was fitted to. It has no rows if there is none."""
    centre: Floats
    spread: Floats

    @classmethod
    def fit_transform(
        cls, diary: Diary, preparation: Preparation, notes: list[str], *, lagged: bool
    ) -> tuple[Self, Timeline]:
        values = diary.timeline.values
        varies = np.fmin.reduce(values, axis=0) < np.fmax.reduce(values, axis=0)
        timeline = varying(diary.timeline, varies, notes, diary.notes)
        if diary.is_experiment and preparation.missing != "moving-average":
            timeline = _without_gappy_genes(timeline, set(diary.roles.regulators), notes)
        timeline = timeline.take(timeline.answered, "prompts with no answers")
        reference = timeline.answers
        notes += checks.odd_distributions(timeline)
        timeline = _without_straight_lines(timeline, reference, preparation)
        if preparation.transform == "none":
            reference = np.empty((0, len(timeline.items)))
        else:
            changed = _transformed(reference, reference, preparation.transform)
            timeline = replace(timeline, values=np.hstack([changed, timeline.covariate_values]))
        timeline = filled_in(timeline, preparation, notes)
        if preparation.missing != "available":
            notes += checks.costliest_item(timeline, lagged=lagged)
        if timeline.values is values:
            timeline = replace(timeline, values=values.copy())
        centre, spread = _standardise(timeline.values)
        return cls(preparation, timeline.columns, reference, centre, spread), timeline

    def transform(self, diary: Diary, needed: tuple[str, ...]) -> Timeline:
        """Any diary's answered rows, with no gap filled in. Columns that are not needed are 0."""
        known = {name.casefold(): at for at, name in enumerate(diary.roles.columns)}
        known |= {name: at for at, name in enumerate(diary.roles.columns)}
        places = [known.get(name, known.get(name.casefold(), -1)) for name in self.columns]
        if absent := [name for name in needed if places[self.columns.index(name)] < 0]:
            raise InputError(f"'{diary.name}' lacks {listing(absent)}.", option="items")
        keep, count = np.isin(self.columns, needed), self.reference.shape[1]
        values = np.where(keep, diary.timeline.values[:, places], self.centre)
        items, covariates = self.columns[:count], self.columns[count:]
        timeline = replace(diary.timeline, items=items, covariates=covariates, values=values)
        answers = timeline.answers[:, keep[:count]]
        timeline = _without_straight_lines(timeline, answers, self.preparation)
        values[:, :count] = _transformed(
            timeline.answers, self.reference, self.preparation.transform
        )
        timeline = replace(timeline, values=np.where(keep, (values - self.centre) / self.spread, 0))
        return timeline.take(np.sum(~np.isnan(answers), axis=1) > 0, "prompts with no answers")


def varying(
    timeline: Timeline, varies: Bools, notes: list[str], read_notes: tuple[str, ...] = ()
) -> Timeline:
    """Without the columns that do not vary."""
    kept = timeline if varies.all() else timeline.select(varies)
    if constant := list(compress(timeline.items, ~varies)):
        notes.append(f"Left out as empty, or constant within each person: {listing(constant)}.")
    if len(kept.items) < 2:
        causes = [notes[-1], *with_code(read_notes, Code.NOT_FINITE)]
        message = " ".join(["A network needs two items that vary.", *causes])
        raise InputError(message, option="items")
    if constant := [name for name in timeline.covariates if name not in kept.covariates]:
        notes.append(
            f"Left out of the covariates: {listing(constant)}. One that is constant within each "
            "person, or that only follows the clock, cannot be separated from the baseline."
        )
    return kept


def _without_gappy_genes(timeline: Timeline, regulators: set[str], notes: list[str]) -> Timeline:
    """Among thousands of genes, scattered gaps would leave no complete time point.

    So the genes with gaps go instead, if that loses a smaller share of the table.
    """
    missing = np.isnan(timeline.answers)
    missing = missing[missing.sum(axis=1) < len(timeline.items) / 2]
    gappy = missing.sum(axis=0) > 0
    if not gappy.any() or gappy.mean() >= min(0.9, missing.any(axis=1).mean()):
        return timeline
    names = sorted(compress(timeline.items, gappy), key=lambda name: name not in regulators)
    notes.append(f"Left out for having gaps, which would cost whole time points: {listing(names)}.")
    return timeline.select(~np.pad(gappy, (0, len(timeline.covariates))))


def _without_straight_lines(
    timeline: Timeline, answers: Floats, preparation: Preparation
) -> Timeline:
    """A rare event among the covariates may really move every item."""
    if not preparation.robust:
        return timeline
    events = pd.DataFrame(timeline.covariate_values)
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


def _transformed(values: Floats, reference: Floats, transform: str) -> Floats:
    """As fitted to `reference`. An answer beyond its range counts as the nearest end."""
    if transform == "none":
        return values
    if transform == "log":
        lowest = np.fmin.reduce(reference, axis=0)
        values = values.clip(lowest)
        # An item that reaches zero or below is first shifted to start at 1.
        return np.log(np.where(lowest > 0, values, values - lowest + 1))
    known = pd.DataFrame(reference)
    scores: Floats = special.ndtri(((known.rank() - 0.5) / known.count()).to_numpy())
    if values is reference:
        return scores
    curves = zip(values.T, np.sort(reference.T), np.sort(scores.T), known.count(), strict=True)
    return np.column_stack([np.interp(new, x[:n], y[:n]) for new, x, y, n in curves])
