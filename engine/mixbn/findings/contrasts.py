"""Whether an item really is higher in some rows than in others."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from mixbn.compiling import Floats, Ints
from mixbn.data.robust import spread_of, without_own_past
from mixbn.data.schedule import continues
from mixbn.data.timeline import Timeline

FALSE_CLAIMS = 0.01
"""The chance of any false claim about one kind of pattern."""
LEAST_SIZE = 0.2
"""In standard deviations of an item's ups and downs."""
_FEWEST_PEOPLE = 5
_MOST_PERSISTENT = 0.9


@dataclass(frozen=True, eq=False)
class Contrasts:
    timeline: Timeline
    residuals: Floats
    """[row, item]: what the whole baseline leaves. Gaps are NaN."""
    values: Floats
    """The same, with the part of the baseline that is in question put back."""
    level: Ints
    """Of each row, from 0."""
    consecutive: bool
    """Whether a level's rows follow one another, so that persistence makes them alike."""

    @cached_property
    def means(self) -> Floats:
        """[level, item]"""
        return pd.DataFrame(self.values).groupby(self.level).mean().to_numpy()

    def sizes(self, one: Ints | int, other: Ints | int, choices: float) -> Floats:
        """By item, level `one` less `other` in standard deviations, or 0 unless that is clear.

        `choices` is the number of contrasts that this one was picked from.
        """
        items, answered = np.arange(self.values.shape[1]), ~np.isnan(self.values)
        gap = self.means[one, items] - self.means[other, items]
        sides = [answered & (self.level[:, None] == side) for side in (one, other)]
        weights = [side / side.sum(axis=0).clip(1) for side in sides]
        spread = spread_of(self.residuals).clip(1e-9)
        variance = spread**2 * self._inflation * np.sum(weights[0] ** 2 + weights[1] ** 2, axis=0)
        freedom = answered.sum(axis=0) / self._inflation - len(self.means)
        if (people := len(np.unique(self.timeline.person))) >= _FEWEST_PEOPLE:
            pulls = (weights[0] - weights[1]) * (self.values - self.means[self.level])
            by_person = pd.DataFrame(pulls).groupby(self.timeline.person).sum().to_numpy()
            variance, freedom = np.maximum(variance, np.sum(by_person**2, axis=0)), people - 1
        bar = -special.stdtrit(np.maximum(freedom, 2), FALSE_CLAIMS / (2 * choices * len(items)))
        clear = (np.abs(gap) > bar * np.sqrt(variance)) & (np.abs(gap) > LEAST_SIZE * spread)
        return np.where(clear, gap / spread, 0.0)

    def extremes(self) -> tuple[Ints, Ints, Floats]:
        """Each item's highest and lowest level, and `sizes` between them."""
        means, levels = np.nan_to_num(self.means), len(self.means)
        highest, lowest = means.argmax(axis=0), means.argmin(axis=0)
        return highest, lowest, self.sizes(highest, lowest, max(levels * (levels - 1) / 2, 1))

    @cached_property
    def _inflation(self) -> Floats | float:
        """Of a mean's variance: by an AR(1) or, if that is more, by how alike a day's rows are."""
        if not self.consecutive:
            return 1.0
        persistence = without_own_past(self.residuals, self.timeline.pairs)[1]
        # Fitting a level to each stretch took this much of it away.
        persistence += (1 + persistence) * len(self.means) / len(self.level)
        persistence = persistence.clip(0, _MOST_PERSISTENT)
        known = np.nan_to_num(self.residuals)
        days = np.flatnonzero(~continues(self.timeline.series, self.timeline.study_day))
        by_day = np.sum(np.add.reduceat(known, days) ** 2, 0) / np.sum(known**2, 0).clip(1e-9)
        by_day *= len(days) / max(len(days) - len(self.means), 1)
        return np.asarray(np.maximum((1 + persistence) / (1 - persistence), by_day))
