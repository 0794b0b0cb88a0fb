"""How one person's level moved over the diary: a drift, lasting changes, or episodes.

The baseline may follow a step with a curve, which serves the links as well but dates nothing. So
the changes are placed afresh, in the items that the baseline moved.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from mixbn.arrays import Bools, Floats, Ints
from mixbn.findings.patterns.contrasts import Contrasts
from mixbn.findings.patterns.pattern import Pattern, PreparedDiary
from mixbn.preprocess.baseline.change_points import Partitions
from mixbn.preprocess.baseline.terms import SLOW, Kind

_MOST_CHANGES = 12
_LIKE_A_LINE = 0.9
"""A line that explains this share of what the changes do is the simpler account."""
_UNDONE = 0.6
"""A change is an episode if the next one takes back at least this share of it."""
_Ways = tuple[str, str]
"""The words for up and for down."""


def level_changes(seen: PreparedDiary) -> Iterator[Pattern]:
    rows = seen.rows
    if not (seen.baseline.kinds & SLOW or rows.has_several_series):
        return
    in_time = np.argsort(rows.clock, kind="stable")
    # Periods are one story only if a clock runs on through them.
    if rows.hour is not None and len(np.unique(rows.clock)) == len(in_time):
        stretches, kinds = [in_time], {Kind.MEAN, *SLOW}
    else:
        stretches = [np.flatnonzero(rows.series == own) for own in np.unique(rows.series)]
        kinds = {*SLOW}
    values = seen.with_terms(kinds)
    moved = np.nan_to_num(values - seen.with_terms(()))
    for own in stretches:
        emphasis = moved[own].std(axis=0)
        yield from _Stretch(seen, own, values[own], emphasis, len(stretches) > 1).patterns()


@dataclass(frozen=True, eq=False)
class _Stretch:
    seen: PreparedDiary
    rows: Ints
    values: Floats
    emphasis: Floats
    """How far the baseline moved each item."""
    is_one_of_several: bool

    def patterns(self) -> Iterator[Pattern]:
        known = np.nan_to_num(self.values - pd.DataFrame(self.values).mean().to_numpy())
        partitions = Partitions(known * self.emphasis, np.array([0]))
        best = (bounds[0] for bounds in partitions.best()[:_MOST_CHANGES] if self.emphasis.any())
        bounds = max((own for own in best if np.diff(own).all()), key=len, default=np.zeros(2, int))
        # The weakest of the changes that are not clear goes, until all of them are.
        while len(bounds) > 2:
            bounds[1:-1] = partitions.refined(bounds)
            contrasts, changes = self._contrasts(bounds[1:-1]), range(len(bounds) - 2)
            choices = np.sqrt(len(known)) * len(changes)
            sizes = np.array([contrasts.between(at + 1, at, choices) for at in changes])
            if np.all(is_clear := np.abs(sizes).sum(axis=1) > 0):
                if self._is_like_a_line(contrasts, np.abs(sizes).sum(axis=0) > 0):
                    break
                yield from self._changes(contrasts, sizes)
                return
            gaps, shares = np.diff(contrasts.means, axis=0) * self.emphasis, 1 / np.diff(bounds)
            explained = np.nansum(gaps**2, axis=1) / (shares[:-1] + shares[1:])
            bounds = np.delete(bounds, 1 + np.argmin(np.where(is_clear, np.inf, explained)))
        yield from self._drift()

    def _contrasts(self, cuts: Ints) -> Contrasts:
        level = np.searchsorted(cuts, np.arange(len(self.rows)), side="right")
        return Contrasts(self.seen.rows.take(self.rows, ""), self.values, level, consecutive=True)

    @cached_property
    def _line(self) -> Floats:
        time = np.linspace(-1, 1, len(self.rows))[:, None] * np.ones_like(self.values)
        both = pd.DataFrame(self.values), pd.DataFrame(time).where(~np.isnan(self.values))
        level, middle = (part.mean().to_numpy() for part in both)
        rise = np.nansum((both[0] - level) * (both[1] - middle), axis=0)
        squares = np.nansum((both[1] - middle) ** 2, 0).clip(1e-9)
        return np.asarray(level + (time - middle) * rise / squares)

    def _is_like_a_line(self, contrasts: Contrasts, items: Bools) -> bool:
        by_line, by_changes = (
            np.nanvar(fit[:, items], axis=0).sum()
            for fit in (self._line, contrasts.means[contrasts.level])
        )
        return bool(by_line >= by_changes * _LIKE_A_LINE ** (len(contrasts.means) - 2))

    def _drift(self) -> Iterator[Pattern]:
        thirds = np.array([1, 2]) * len(self.rows) // 3
        if not (thirds[0] and self.emphasis.any()):
            return
        if (sizes := self._contrasts(thirds).between(2, 0, 1)).any():
            opening = f"Over {self._period(0) if self.is_one_of_several else 'the diary'}"
            yield self._pattern(Kind.LINE, opening, ("rose", "fell"), sizes, self._line, 1.0)

    def _changes(self, contrasts: Contrasts, sizes: Floats) -> Iterator[Pattern]:
        """`sizes` are [change, item]."""
        lengths = np.bincount(contrasts.level)
        gaps = np.nan_to_num(np.diff(contrasts.means, axis=0))
        starts, levels = np.cumsum(lengths), contrasts.means[contrasts.level]
        for at in range(len(sizes)):
            first, shares = self._when(starts[at]), 2 * lengths[at : at + 2] / len(self.rows)
            if at + 1 < len(sizes) and np.any(sizes[at] * sizes[at + 1] < 0):
                onset, end = gaps[at], gaps[at + 1]
                undone = -onset * end >= _UNDONE * np.maximum(onset**2, end**2)
                if (episode := undone * np.where(sizes[at] != 0, sizes[at], -sizes[at + 1])).any():
                    sizes[at : at + 2] *= ~undone
                    last = self._when(starts[at + 1] - 1)
                    opening = (
                        f"From about {first} to {last}" if last != first else f"Around {first}"
                    )
                    ways = "ran high", "ran low"
                    yield self._pattern(Kind.STEPS, opening, ways, episode, levels, shares[1])
            if sizes[at].any():
                opening, ways = f"Around {first}", ("rose", "fell")
                yield self._pattern(Kind.STEPS, opening, ways, sizes[at], levels, shares.min())

    def _pattern(
        self, kind: Kind, opening: str, ways: _Ways, sizes: Floats, levels: Floats, share: float
    ) -> Pattern:
        sides = zip((sizes.clip(0), sizes.clip(max=0)), ways, strict=True)
        said = ", and ".join(f"{self.seen.named(own)} {way}" for own, way in sides if own.any())
        profile = self.seen.profile(levels, self.seen.keys["time"].iloc[self.rows], sizes)
        size = float(np.abs(sizes).max() * np.sqrt(min(share, 1)))
        return Pattern(str(kind), f"{opening}, {said}.", size, profile)

    def _when(self, at: int) -> str:
        rows, row = self.seen.rows, self.rows[at]
        if rows.date is not None:
            return self.seen.date(rows.date[row])
        day = self.seen.study_day(rows.study_day[row])
        if self.seen.cleaned.diary.roles.day:  # As the file numbers it.
            day = f"day {np.floor(rows.clock[row]):g}"
        return f"{day} of {self._period(at)}" if self.is_one_of_several else day

    def _period(self, at: int) -> str:
        name = self.seen.keys["period"].iloc[self.rows[at]]
        return f"the period '{name}'" if name else "one part of the diary"
