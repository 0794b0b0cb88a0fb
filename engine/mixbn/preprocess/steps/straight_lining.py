"""Prompts that were answered without reading: one answer throughout, or all at one end."""

import numpy as np
import pandas as pd

from mixbn.arrays import Bools, Floats, Ints

_FEWEST_ALIKE = 3
_BY_CHANCE = 0.01
_END_OF_SCALE = 0.2
_USUAL, _USUAL_AT_AN_END = 0.4, 0.25
"""An answer that a person gives this often is no sign of carelessness, on however many items."""
_LASTING = 0.4
"""If the two prompts on each side lie out by this share as much, a row is part of an episode."""


def straight_lined(answers: Floats, series: Ints) -> Bools:
    low, high = np.fmin.reduce(answers, axis=1), np.fmax.reduce(answers, axis=1)
    floor, ceiling = np.fmin.reduce(low), np.fmax.reduce(high)
    margin, found = _END_OF_SCALE * (ceiling - floor), np.zeros(len(answers), dtype=bool)
    at_floor, at_ceiling = high <= floor + margin, low >= ceiling - margin
    at_end = at_floor | at_ceiling
    alike = ((low == high) | at_end) & (np.sum(~np.isnan(answers), axis=1) >= _FEWEST_ALIKE)
    if not alike.any():
        return found
    suspect = alike & ~(at_end & _is_lasting(answers, series))
    ends = np.where(at_floor, [[floor], [floor + margin]], [[ceiling - margin], [ceiling]])
    for (least, most), chosen in ((ends, at_end), ((low, high), low == high)):
        rows = np.flatnonzero(suspect & chosen)
        bands = pd.Series(rows).groupby([series[rows], least[rows], most[rows]])
        for alike_rows in (rows[at] for at in bands.indices.values()):
            first = alike_rows[0]
            own = slice(*np.searchsorted(series, [series[first], series[first] + 1]))
            # No symptoms at all is a state that people are in, so those rows speak for each other.
            others = answers[own][~(alike[own] & chosen[own]) | at_floor[first]]
            within = (least[first] <= others) & (others <= most[first])
            usual = _USUAL_AT_AN_END if at_end[first] else _USUAL
            found[alike_rows] |= _implausible(answers[alike_rows], others, within, usual)
    return found


def _implausible(rows: Floats, others: Floats, within: Bools, usual: float) -> Bools:
    """Of rows whose answers all lie in one band. `within` says which of the `others` do."""
    answered = ~np.isnan(others)
    shares = (within.sum(axis=0) + 0.5) / (answered.sum(axis=0) + 1)
    # Items that really move together also give many rows with all but one answer in the band.
    near_misses = np.sum(np.sum(answered & ~within, axis=1) == 1)
    chance = np.exp(~np.isnan(rows) @ np.log(shares)) * (len(others) + len(rows))
    is_odd = np.median(shares) < usual and 4 * (near_misses - 1) <= len(rows)
    return np.asarray(is_odd & (chance < _BY_CHANCE))


def _is_lasting(answers: Floats, series: Ints) -> Bools:
    level = pd.DataFrame(answers).mean(axis=1)
    level -= level.groupby(series).transform("median")
    around = pd.concat([level.groupby(series).shift(by) for by in (-2, -1, 1, 2)], axis=1)
    return np.asarray(around.mean(axis=1) * level > _LASTING * level**2)
