"""Each series' baseline, each person's scale and each prompt's weight, fitted together."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from mixbn.arrays import Bools, Floats
from mixbn.diary.timeline import Timeline
from mixbn.preprocess.baseline.regression import Baseline
from mixbn.preprocess.baseline.search import find_terms
from mixbn.preprocess.baseline.terms import Term
from mixbn.preprocess.options import Preparation
from mixbn.preprocess.steps import robust

LEAST_SPREAD = 1e-4
"""Of a standardised column. Less is only the error of the fit."""


@dataclass(frozen=True, eq=False)
class Adjustment:
    baseline: Baseline
    spreads: Floats
    """[group, column]: what the baseline leaves. It is 0 for a column that does not vary."""
    scales: Floats
    """[series, column]: the spread of its group, times any scale of its own. A column that does
    not vary has infinity, which makes it all zeros."""
    given: tuple[Term, ...] = ()
    """The terms of the baseline that were not searched for."""
    found: tuple[Term, ...] = ()

    @classmethod
    def fit_transform(
        cls,
        timeline: Timeline,
        terms: tuple[Term, ...],
        *,
        own_scales: bool,
        spreads: Floats | None = None,
    ) -> tuple[Self, Timeline]:
        """To the rows that have any weight. `spreads` stand in for those of these rows."""
        baseline = Baseline.fit(terms, timeline)
        values, items = baseline.residuals(timeline), len(timeline.items)
        spreads = _spreads(values, timeline) if spreads is None else spreads
        scales = np.ones((timeline.series.max() + 1, values.shape[1]))
        scales[timeline.series] = np.where(spreads > 0, spreads, np.inf)[timeline.group]
        if own_scales:
            answers = values[:, :items] / scales[timeline.series, :items]
            answers[(timeline.weight == 0)[:, None] | (spreads[timeline.group, :items] == 0)] = (
                np.nan
            )
            scales[:, :items] *= robust.own_scales(answers, timeline)
        values /= scales[timeline.series]
        return cls(baseline, spreads, scales), replace(timeline, values=values)

    def transform(self, timeline: Timeline) -> Timeline:
        """Any rows of these series, as deviations from their baselines and in their scales."""
        values = self.baseline.residuals(timeline)
        values /= self.scales[timeline.series]
        return replace(timeline, values=values)

    @property
    def shared_coefficients(self) -> int:
        """How many each column has in the terms that were found for everyone."""
        parts = zip(self.baseline.terms, self.baseline.coefficients, strict=True)
        return sum(len(own) for term, own in parts if term in self.found and term.scope != "series")


def adjust(
    timeline: Timeline, given: tuple[Term, ...], preparation: Preparation
) -> tuple[Adjustment, Timeline]:
    """Search for further terms, fit them all, and weigh the rows by what is left."""
    found = _found(timeline, given, preparation) if given and preparation.searches_baseline else ()
    own = preparation.own_scales and timeline.has_several_series
    adjustment, adjusted = Adjustment.fit_transform(timeline, given + found, own_scales=own)
    if preparation.robust:
        weights = _weights(adjusted)
        if np.any((weights == 0) & (timeline.weight > 0)):
            del adjusted  # It may be large.
            timeline = replace(timeline, weight=np.sign(weights))
            adjustment, adjusted = Adjustment.fit_transform(timeline, given + found, own_scales=own)
            weights = _weights(adjusted)
        adjusted = replace(adjusted, weight=weights)
    return replace(adjustment, given=given, found=found), adjusted


def _found(
    timeline: Timeline, given: tuple[Term, ...], preparation: Preparation
) -> tuple[Term, ...]:
    own = timeline.has_several_series
    answers = Adjustment.fit_transform(timeline, given, own_scales=own)[1].values
    answers = np.nan_to_num(robust.winsorised(answers, len(timeline.items)), copy=False)
    answers *= np.sqrt(timeline.weight)[:, None]
    # Far rows are pulled in but kept, as they may turn out to be an episode.
    squares = np.mean(answers**2, axis=1)
    answers /= np.sqrt((squares / (3 * squares.mean() + 1e-12)).clip(1))[:, None]
    return find_terms(timeline, answers, given, preparation)


def _spreads(residuals: Floats, timeline: Timeline) -> Floats:
    spreads = np.zeros((max(len(timeline.groups), 1), residuals.shape[1]))
    for group in np.unique(timeline.group):
        kept = (timeline.weight > 0) & (timeline.group == group)
        spreads[group] = robust.spread_of(_rows(residuals, kept))
    return np.where(spreads <= LEAST_SPREAD, 0, spreads)


def _weights(adjusted: Timeline) -> Floats:
    kept, weights = adjusted.weight > 0, np.zeros(len(adjusted.step))
    residuals = robust.beyond_covariates(_rows(adjusted.values, kept), len(adjusted.items))
    weights[kept] = robust.row_weights(residuals)
    return weights


def _rows(values: Floats, kept: Bools) -> Floats:
    return values if kept.all() else values[kept]
