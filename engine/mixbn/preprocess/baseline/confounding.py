"""Which covariates cannot be told from a change of baseline."""

from dataclasses import replace
from itertools import compress

import numpy as np

from mixbn.arrays import Floats
from mixbn.diary.timeline import Timeline
from mixbn.preprocess.baseline.regression import Baseline
from mixbn.preprocess.baseline.terms import Kind, Term

_LEAST_LEFT = 0.5
"""Of a covariate's variance, after the baseline that was removed."""
_MOSTLY = 0.9


def inseparable(timeline: Timeline, baseline: Baseline) -> tuple[str, ...]:
    """The baseline took most of it, or it only ever moves one way as time passes.

    A treatment that stops again, or that people start on different days, does not.
    """
    if not timeline.covariates:
        return ()
    alone = replace(timeline, items=(), values=timeline.covariate_values)
    centred = np.nan_to_num(Baseline.fit((Term(Kind.MEAN, "series"),), alone).residuals(alone))
    total = np.sum(centred**2, axis=0)
    left = np.nansum(baseline.residuals(timeline)[:, len(timeline.items) :] ** 2, axis=0)
    one_way = [
        max(_one_way(own, t) for t in (timeline.study_day, timeline.clock)) for own in centred.T
    ]
    found = (left < _LEAST_LEFT * total) | (np.array(one_way) > _MOSTLY * total)
    return tuple(compress(timeline.covariates, found))


def _one_way(centred: Floats, time: Floats) -> float:
    """The sum of squares that the best rising or falling function of time explains."""
    from scipy import optimize  # Slow to import, and needed only with covariates.

    moment = np.unique(time, return_inverse=True)[1]
    rows = np.bincount(moment)
    means = np.bincount(moment, centred) / rows
    fits = (optimize.isotonic_regression(sign * means, weights=rows).x for sign in (1, -1))
    return max(float(rows @ fit**2) for fit in fits)
