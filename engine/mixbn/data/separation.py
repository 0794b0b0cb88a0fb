"""Which covariates cannot be told from a change of baseline."""

from dataclasses import replace

import numpy as np

from mixbn.data.adjusting import Adjustment
from mixbn.data.baseline import Baseline
from mixbn.data.cells import Flags, Floats
from mixbn.data.terms import Kind, Term
from mixbn.data.timeline import Timeline

_LEAST_LEFT = 0.5
"""Of a covariate's variance, after the baseline that was removed."""
_MOSTLY = 0.9


def inseparable(timeline: Timeline, adjustment: Adjustment, items: int) -> Flags:
    """By column: the baseline took most of it, or it is itself just one step or one slope."""
    found = np.zeros(timeline.values.shape[1], dtype=bool)
    if items == len(found):
        return found
    beside = replace(timeline, values=timeline.values[:, items:])
    centred = Baseline.fit((Term(Kind.MEAN, "series"),), beside, 0).residuals(beside)
    total = np.nansum(centred**2, axis=0)
    left = np.nansum(adjustment.baseline.residuals(timeline)[:, items:] ** 2, axis=0)
    found[items:] = left < _LEAST_LEFT * total
    # People who start a treatment on different days do tell it from the passing of time.
    if not timeline.has_several_series:
        found[items:] |= _by_one_change(np.nan_to_num(centred), timeline.clock) > _MOSTLY * total
    return found


def _by_one_change(centred: Floats, clock: Floats) -> Floats:
    """The sum of squares that the best step, or else a line, explains."""
    before, time = np.arange(1, len(clock)), clock - clock.mean()
    steps = centred.cumsum(axis=0)[:-1] ** 2 * (1 / before + 1 / before[::-1])[:, None]
    line = (time @ centred) ** 2 / max(time @ time, 1e-300)
    return np.asarray(np.maximum(steps.max(axis=0), line))
