"""Rows in the model's units, and how much they are worth."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from mixbn.arrays import Bools, Floats, Ints
from mixbn.diary.timeline import Ledger
from mixbn.preprocess import effective_size
from mixbn.preprocess.baseline.centring import Centring
from mixbn.preprocess.effective_size import Sizes
from mixbn.preprocess.lag_pairs import LagPairs
from mixbn.preprocess.options import Preparation
from mixbn.preprocess.steps.adjustment import Adjustment
from mixbn.preprocess.steps.robust import LOW_WEIGHT, without_own_past
from mixbn.preprocess.steps.standardising import Standardiser

_MOST_COMPARED = 500
"""The sizes of a wider table are those of its first columns."""


@dataclass(frozen=True, eq=False)
class Rows(LagPairs):
    """Of one group or of all. Gaps are NaN."""

    varies: Bools
    standardiser: Standardiser
    adjustment: Adjustment
    """With `standardiser`, the fitted steps that made these rows."""
    shared_cost: float = 0.0
    """The share of the degrees of freedom spent on the terms that were found for everyone."""
    inseparable: tuple[str, ...] = ()
    """The covariates whose effects cannot be told from a change of baseline."""

    @property
    def preparation(self) -> Preparation:
        return self.standardiser.preparation

    @cached_property
    def unpaired(self) -> Ints:
        """The rows that count, though none that counts comes directly before them."""
        lone = (self.timeline.weight > 0) & (self.preparation.missing == "available")
        lone[self.whole] = False
        return np.flatnonzero(lone)

    @cached_property
    def other_rows(self) -> int:
        """The rows that count without ending a complete observation."""
        return len(np.setdiff1d(np.r_[self.whole, self.unpaired], self.used))

    @property
    def down_weighted(self) -> int:
        return int(np.sum(self.timeline.weight < LOW_WEIGHT))

    @cached_property
    def centring(self) -> Centring | None:
        return self.adjustment.baseline.centring(self.timeline)

    @cached_property
    def sizes(self) -> tuple[Sizes, ...]:
        """Of the same-time links, and then of any lagged ones."""
        values, whole = self.timeline.values[:, :_MOST_COMPARED], self.whole
        weights, person = self.timeline.weight * 0, self.timeline.person
        weights[whole] = self.weights(whole)
        if not self.lagged:
            return (self._sizes(values, None, weights, person),)
        shocks, persistence = without_own_past(values, whole)
        # The more that is carried over from an unknown prompt, the less a row tells of its own.
        fresh = np.mean(1 - persistence[: len(self.timeline.items)].clip(-1, 1) ** 2)
        weights[self.unpaired] = self.timeline.weight[self.unpaired]
        same_time = self._sizes(shocks, None, weights, person)
        discount = 1 - (1 - fresh**2) * weights[self.unpaired].sum() / weights.sum()
        same_time = Sizes(same_time.usual * discount, same_time.by_link * discount)
        lagged = self._sizes(shocks[whole], values[whole - 1], weights[whole], person[whole])
        return same_time, lagged

    def _sizes(self, now: Floats, before: Floats | None, weights: Floats, person: Ints) -> Sizes:
        judged = self.varies[:_MOST_COMPARED] & (np.arange(now.shape[1]) < len(self.timeline.items))
        sizes = effective_size.answered(now, before, weights, judged)
        if not self.preparation.effective_size:
            return sizes
        effects = effective_size.design_effects(now, before, weights, person, judged)
        # People's clusters show what centring them cost, which is paid for below.
        paid = self.share_left() if len(self.people) > 1 else 1.0
        usual = max(1.0, paid * effects.usual)
        return Sizes(sizes.usual / usual, sizes.by_link / np.maximum(paid * effects.by_link, usual))

    def share_left(self, free: int = 1) -> float:
        """Of the degrees of freedom, by the baseline. So many means are in the score already."""
        own = max(0.0, self.centring.leverage(self.whole) - free) if self.centring else 0.0
        # Lag pairs pay twice, as the correction for what the baseline took is estimated too.
        spent = (1 + self.lagged) * own / max(len(self.whole), 1) + self.shared_cost
        return max(1 - spent, 1e-9)

    @cached_property
    def effective_count(self) -> float:
        """The size of the same-time links, less the degrees of freedom that the baseline took."""
        return max(1.0, self.sizes[0].usual * self.share_left())


@dataclass(frozen=True, eq=False)
class RowCounts:
    """What became of a diary's rows, for every outcome of preparing them."""

    rows: Rows = field(repr=False)

    @property
    def count(self) -> int:
        """The complete observations."""
        return len(self.rows.used)

    @property
    def other_rows(self) -> int:
        """The rows that are used too: those without a pair, or answered in part."""
        return self.rows.other_rows

    @property
    def ledger(self) -> Ledger:
        return self.rows.ledger

    @property
    def tallies(self) -> dict[str, int]:
        """What stands beside the ledger: what else counts, what counts less, and the sum of it."""
        rows = self.rows
        tallies = {
            f"other rows used, {'unpaired or ' * rows.lagged}answered in part": self.other_rows,
            "far or careless rows, down-weighted": rows.down_weighted,
        }
        if rows.preparation.effective_size:
            tallies["independent rows that all this is worth"] = round(rows.effective_count)
        return {label: count for label, count in tallies.items() if count}

    @property
    def covariates(self) -> tuple[str, ...]:
        """The last columns. They have no parents, and their values at t-1 predict nothing."""
        return self.rows.timeline.covariates

    @property
    def inseparable(self) -> tuple[str, ...]:
        return self.rows.inseparable
