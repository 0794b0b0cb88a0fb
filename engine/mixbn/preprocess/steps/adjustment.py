"""Each series' baseline, each person's scale and each prompt's weight, fitted together."""

from dataclasses import dataclass, replace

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
    """[series, column]: the spread of its group, times any scale of its own."""
    weights: Floats
    """Of the rows that it was fitted to."""

    def deviations(self, timeline: Timeline) -> Floats:
        """Any rows of these series, from their baselines and in their scales."""
        values = self.baseline.residuals(timeline)
        values /= self.scales[timeline.series]
        return values


def with_found_terms(
    timeline: Timeline, items: int, given: tuple[Term, ...], preparation: Preparation
) -> tuple[Term, ...]:
    if not preparation.searches_baseline:
        return given
    first = _fitted(timeline, items, given, preparation.replace(own_scales=True))
    answers = robust.winsorised(first.deviations(timeline), items)
    answers = np.nan_to_num(answers, copy=False)
    answers *= np.sqrt(timeline.weight)[:, None]
    # Far rows are pulled in but kept, as they may turn out to be an episode.
    squares = np.mean(answers**2, axis=1)
    answers /= np.sqrt((squares / (3 * squares.mean() + 1e-12)).clip(1))[:, None]
    return given + find_terms(timeline, answers, given, preparation)


def adjust(
    timeline: Timeline, items: int, terms: tuple[Term, ...], preparation: Preparation
) -> Adjustment:
    adjustment = _fitted(timeline, items, terms, preparation)
    if not preparation.robust:
        return adjustment
    weights = _weights(adjustment, timeline, items)
    if np.any((weights == 0) & (timeline.weight > 0)):
        timeline = replace(timeline, weight=np.sign(weights))
        adjustment = _fitted(timeline, items, terms, preparation)
        weights = _weights(adjustment, timeline, items)
    return replace(adjustment, weights=weights)


def scales_of(
    residuals: Floats, timeline: Timeline, spreads: Floats, items: int, *, own: bool
) -> Floats:
    """[series, column]. A column that does not vary gets infinity, which makes it all zeros."""
    scales = np.ones((timeline.series.max() + 1, residuals.shape[1]))
    scales[timeline.series] = np.where(spreads > 0, spreads, np.inf)[timeline.group]
    if own:
        answers = residuals[:, :items] / scales[timeline.series, :items]
        answers[(timeline.weight == 0)[:, None] | (spreads[timeline.group, :items] == 0)] = np.nan
        scales[:, :items] *= robust.own_scales(answers, timeline)
    return scales


def _fitted(
    timeline: Timeline, items: int, terms: tuple[Term, ...], preparation: Preparation
) -> Adjustment:
    baseline = Baseline.fit(terms, timeline, items)
    residuals, kept = baseline.residuals(timeline), timeline.weight > 0
    spreads = np.zeros((max(len(timeline.groups), 1), residuals.shape[1]))
    for group in np.unique(timeline.group):
        spreads[group] = robust.spread_of(_rows(residuals, kept & (timeline.group == group)))
    spreads[spreads <= LEAST_SPREAD] = 0
    own = preparation.own_scales and timeline.has_several_series
    scales = scales_of(residuals, timeline, spreads, items, own=own)
    return Adjustment(baseline, spreads, scales, timeline.weight)


def _weights(adjustment: Adjustment, timeline: Timeline, items: int) -> Floats:
    kept, weights = timeline.weight > 0, np.zeros(len(timeline.step))
    weights[kept] = robust.row_weights(
        robust.beyond_covariates(_rows(adjustment.deviations(timeline), kept), items)
    )
    return weights


def _rows(values: Floats, kept: Bools) -> Floats:
    return values if kept.all() else values[kept]
