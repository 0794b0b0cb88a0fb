"""Whether an item really is higher in some rows than in others."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from mixbn.arrays import Bools, Floats, Ints
from mixbn.diary.schedule import continues
from mixbn.diary.timeline import Timeline
from mixbn.preprocess.steps.robust import spread_of, without_own_past

FALSE_CLAIMS = 0.01
"""The chance of any false claim about one kind of pattern."""
LEAST_SIZE = 0.2
"""In standard deviations of an item's ups and downs."""
_FEWEST_PEOPLE = 5
_MOST_PERSISTENT = 0.9


@dataclass(frozen=True, eq=False)
class Contrasts:
    """Their sizes are in standard deviations, by item, and 0 unless they are clear."""

    timeline: Timeline
    values: Floats
    """[row, item]: centred, and without the rest of the baseline. Gaps are NaN."""
    level: Ints
    """Of each row, from 0."""
    consecutive: bool
    """Whether a level's rows follow one another, so that persistence makes them alike."""

    @cached_property
    def means(self) -> Floats:
        """[level, item]"""
        return pd.DataFrame(self.values).groupby(self.level).mean().to_numpy()

    def between(self, one: int, other: int, choices: float) -> Floats:
        """`choices` is the number of contrasts that this one was picked from."""
        return self._sizes(self.level[:, None] == one, self.level[:, None] == other, choices)

    def extremes(self) -> tuple[Ints, Floats]:
        """Each item's highest or lowest level, whichever stands out more from the rest."""
        means, items = np.nan_to_num(self.means), np.arange(self.values.shape[1])
        standing = np.abs(means) * np.sqrt(np.bincount(self.level))[:, None]
        highest, lowest = means.argmax(axis=0), means.argmin(axis=0)
        level = np.where(standing[highest, items] >= standing[lowest, items], highest, lowest)
        if len(means) == 2:
            level[:] = 1
        own = self.level[:, None] == level
        return level, self._sizes(own, ~own, len(means))

    def _sizes(self, one: Bools, other: Bools, choices: float) -> Floats:
        answered, residuals = ~np.isnan(self.values), np.nan_to_num(self._residuals)
        sides = [answered & side for side in (one, other)]
        weights = np.subtract(*(side / side.sum(axis=0).clip(1) for side in sides))
        gap = np.nansum(weights * self.values, axis=0) * sides[0].any(0) * sides[1].any(0)
        spread = spread_of(self._residuals).clip(1e-3)
        variance = spread**2 * self._inflation * np.sum(weights**2, axis=0)
        dof = answered.sum(axis=0) / self._inflation - len(self.means)
        if (people := len(np.unique(self.timeline.person))) >= _FEWEST_PEOPLE:
            by_person = pd.DataFrame(weights * residuals).groupby(self.timeline.person).sum()
            variance, dof = np.maximum(variance, np.sum(by_person.to_numpy() ** 2, 0)), people - 1
        critical = -special.stdtrit(np.maximum(dof, 2), FALSE_CLAIMS / (2 * choices * len(gap)))
        clear = (np.abs(gap) > critical * np.sqrt(variance)) & (np.abs(gap) > LEAST_SIZE * spread)
        return np.where(clear, gap / spread, 0.0)

    @cached_property
    def _residuals(self) -> Floats:
        return np.asarray(self.values - self.means[self.level])

    @cached_property
    def _inflation(self) -> Floats | float:
        """Of a mean's variance: by an AR(1) or, if that is more, by how alike a day's rows are."""
        if not self.consecutive:
            return 1.0
        persistence = without_own_past(self._residuals, self.timeline.pairs)[1]
        # Fitting a level to each stretch took this much of it away.
        persistence += (1 + persistence) * len(self.means) / len(self.level)
        persistence = persistence.clip(0, _MOST_PERSISTENT)
        known = np.nan_to_num(self._residuals)
        days = np.flatnonzero(~continues(self.timeline.series, self.timeline.study_day))
        by_day = np.sum(np.add.reduceat(known, days) ** 2, 0) / np.sum(known**2, 0).clip(1e-9)
        by_day *= len(days) / max(len(days) - len(self.means), 1)
        return np.asarray(np.maximum((1 + persistence) / (1 - persistence), by_day))
