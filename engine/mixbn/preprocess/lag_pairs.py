"""Which rows make observations. An observation goes by its last row."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mixbn.arrays import Floats, Ints
from mixbn.diary.schedule import continues
from mixbn.diary.timeline import Ledger, LedgerStep, Timeline, logged, side_by_side


def unit(lagged: bool) -> str:
    return "lag pair" if lagged else "row"


@dataclass(frozen=True, eq=False)
class LagPairs:
    """Unless `lagged`, each row is an observation by itself."""

    timeline: Timeline
    lagged: bool

    @property
    def possible(self) -> Ints:
        return self.timeline.pairs if self.lagged else np.arange(len(self.timeline.step))

    @cached_property
    def used(self) -> Ints:
        """The complete observations. A pair's earlier row may lack a covariate."""
        gaps, rows = np.isnan(self.timeline.values), self.possible
        earlier = gaps[:, : len(self.timeline.items)].sum(axis=1)[rows - 1]
        return np.asarray(rows[gaps.sum(axis=1)[rows] + self.lagged * earlier == 0])

    @cached_property
    def whole(self) -> Ints:
        """Every observation that counts, with or without gaps."""
        rows = self.possible
        return np.asarray(rows[self.weights(rows) > 0])

    def weights(self, rows: Ints) -> Floats:
        """Of the observations that end at these rows."""
        weight = self.timeline.weight
        return np.minimum(weight[rows], weight[rows - 1]) if self.lagged else weight[rows]

    def stacked(self, rows: Ints) -> Floats:
        """The observations that end at these rows."""
        values = self.timeline.values
        return side_by_side(values, rows) if self.lagged else values[rows]

    def weighted(self, rows: Ints) -> Floats:
        values = self.stacked(rows)
        values *= np.sqrt(self.weights(rows))[:, None]
        return values

    @cached_property
    def people(self) -> Ints:
        """Those who have observations, by their numbers in the timeline."""
        return np.unique(self.timeline.person[np.r_[self.used, self.whole]])

    def person(self, rows: Ints) -> Ints:
        """For each of these rows, its place in `people`."""
        return np.searchsorted(self.people, self.timeline.person[rows])

    @cached_property
    def ledger(self) -> Ledger:
        """Why rows are no complete observations, and then how many are."""
        complete = self.timeline.without_gaps(items_only=self.lagged)
        ledger = complete.ledger
        if self.lagged:
            for label, left in (
                ("first complete row of a person or period", continues(complete.series).sum()),
                ("first complete row of a day", continues(complete.series, complete.day).sum()),
                ("after a missed prompt or a long gap", np.sum(np.diff(complete.step) == 1)),
                ("with a covariate missing", len(self.used)),
            ):
                ledger = logged(ledger, label, left)
        return (*ledger, LedgerStep(f"{unit(self.lagged)}s used", 0, len(self.used)))
