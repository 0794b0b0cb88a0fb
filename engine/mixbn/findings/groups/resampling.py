"""Test two groups' weights by resampling their people, or blocks of one person's days.

Permuting people between the groups is right however skewed their answers, but not if one group has
longer series or more varied people. Flipping each person's sign (a wild bootstrap) is right then,
but not under skew. So a claim must pass both.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import special

from mixbn.arrays import Floats, Ints
from mixbn.diary.schedule import continues
from mixbn.findings.groups.influence import Influence
from mixbn.preprocess.rows import Rows
from mixbn.run import workers

ERROR_RATE = 0.05
RESAMPLES = 999
COLUMNS = ["resampled", "resampled_low", "resampled_high", "p_adjusted"]
"""The second group's weight less the first's, its interval, and its p-value."""
_FEWEST_UNITS = 3
_SHORTEST_BLOCK = 5
_CHUNK = 64
_TINY = 1e-12
_Statistic = Callable[[Floats, Influence], Floats]


class Units(NamedTuple):
    """What is resampled. The first group's are numbered before the second's."""

    of_rows: list[Ints]
    """The unit of each group's observations, from 0 in each."""
    paired: Ints
    """[2, person in both groups]: their two units, which can only change places."""
    are_blocks: bool

    @property
    def sizes(self) -> tuple[int, int]:
        return int(self.of_rows[0].max()) + 1, int(self.of_rows[1].max()) + 1

    @property
    def can_claim(self) -> bool:
        """Whether there are so many permutations that the real one could be among the rarest."""
        paired = self.paired.shape[1]
        count = 2**paired * math.comb(sum(self.sizes) - 2 * paired, self.sizes[0] - paired)
        # With groups of one size, each permutation has a mirror image that is as extreme.
        return min(self.sizes) >= _FEWEST_UNITS and bool(count > 2 / ERROR_RATE)

    def permutations(self, rng: np.random.Generator) -> Floats:
        """[draw, unit]: 1 for the first group. The real split comes first."""
        in_first = np.tile(np.repeat([1.0, 0.0], self.sizes), (RESAMPLES + 1, 1))
        single = np.setdiff1d(np.arange(in_first.shape[1]), self.paired)
        in_first[1:, single] = rng.permuted(in_first[1:, single], axis=1)
        kept = rng.integers(2, size=(RESAMPLES, self.paired.shape[1]))
        in_first[1:, self.paired[0]], in_first[1:, self.paired[1]] = kept, 1 - kept
        return in_first

    def sign_flips(self, rng: np.random.Generator) -> Floats:
        """[draw, unit]: a sign for each person. The first row is the data as they are."""
        signs = rng.choice([-1.0, 1.0], (RESAMPLES + 1, sum(self.sizes)))
        signs[:, self.paired[1]] = signs[:, self.paired[0]]
        signs[0] = 1
        return signs


def units_of(first: Rows, second: Rows) -> Units:
    """People, unless each group is one person."""
    names, units = [], []
    for rows in (first, second):
        people, unit = np.unique(rows.timeline.person[rows.whole], return_inverse=True)
        names.append([rows.timeline.people[at] for at in people])
        units.append(unit)
    if len(names[0]) == len(names[1]) == 1:
        length = max(_SHORTEST_BLOCK, math.isqrt(min(len(first.whole), len(second.whole))))
        blocks = [_blocks(first, length), _blocks(second, length)]
        return Units(blocks, np.zeros((2, 0), np.int64), are_blocks=True)
    _, mine, theirs = np.intersect1d(names[0], names[1], return_indices=True)
    return Units(units, np.array([mine, theirs + len(names[0])]), are_blocks=False)


def _blocks(rows: Rows, length: int) -> Ints:
    """Runs of about so many observations: whole days, unless a day is far longer than that."""
    timeline, place = rows.timeline, np.arange(len(rows.whole))
    same_day = continues(timeline.series[rows.whole], timeline.day[rows.whole])
    morning = np.maximum.accumulate(np.where(same_day, 0, place))
    start = morning if (place - morning).max() < 2 * length else place
    return np.unique(start // length, return_inverse=True)[1]


def resample(
    groups: Sequence[Rows], units: Units, influences: list[Influence], threads: int | None = None
) -> Floats:
    """[link, one of COLUMNS], from the links' influences in each group and in both."""
    weights, shifts = [], []
    for weight, influence, leverage in influences[:2]:
        weights.append(weight)
        # How far the weight moves without each unit: the jackknife.
        shift = influence / (leverage.sum(axis=0) - leverage).clip(_TINY)
        shifts.append((shift - shift.mean(axis=0)) * math.sqrt(1 - 1 / len(shift)))
    difference, every = weights[1] - weights[0], np.vstack(shifts)
    variance = (every**2).sum(axis=0) - 2 * every[units.paired].prod(axis=0).sum(axis=0)
    reach = special.stdtrit(min(units.sizes) - 1, 1 - ERROR_RATE / 2) * np.sqrt(variance.clip(0))
    # A fixed seed, so that the same data always give the same claims.
    rng = np.random.default_rng(0)
    tests = [
        (partial(_permuted, units), units.permutations(rng), 1.0),
        (partial(_flipped, units), units.sign_flips(rng), _shared_noise(groups)),
    ]
    p_values = workers.run_all(lambda test: _max_t(influences[2], *test), tests, threads)
    p_adjusted = np.max(p_values, axis=0)
    return np.column_stack([difference, difference - reach, difference + reach, p_adjusted])


def _shared_noise(groups: Sequence[Rows]) -> float:
    """How much more a difference varies than flipping people shows.

    What centring took from short series is estimated from everyone at once, so its error does not
    flip. It cancels between groups whose series are equally long. Otherwise the difference pays
    for it, as the score does through `effective_count`.
    """
    kept = [max(rows.share_left(), 1 / len(rows.whole)) for rows in groups]
    return max(kept) / min(kept)


def _max_t(pooled: Influence, statistic: _Statistic, draws: Floats, inflation: float) -> Floats:
    """Westfall and Young's step-down p-values. `inflation` is of the real statistics' variance."""
    real = statistic(draws[:1], pooled)[0] / math.sqrt(inflation)
    order, p_values = np.argsort(real), np.ones(len(real))
    largest = np.zeros((RESAMPLES, 1))
    for links in np.split(order, range(_CHUNK, len(order), _CHUNK)):
        drawn = statistic(draws[1:], pooled.of(links))
        if largest[:, -1].min() >= real[links[-1]]:  # Beaten in every draw, as most links are.
            largest = np.maximum(largest[:, -1], drawn.max(axis=1))[:, None]
            continue
        largest = np.maximum.accumulate(np.hstack([largest[:, -1:], drawn]), axis=1)
        p_values[links] = (1 + (largest[:, 1:] >= real[links] - 1e-9).sum(axis=0)) / (RESAMPLES + 1)
    p_values[order[::-1]] = np.maximum.accumulate(p_values[order[::-1]])
    return p_values


def _permuted(units: Units, in_first: Floats, pooled: Influence) -> Floats:
    """[draw, link]: the size of the difference, in standard errors if there were none.

    That error, unlike one about each group's own weight, does not vanish when a single person
    gives nearly all of an item's variation.
    """

    def sums(values: Floats) -> Floats:
        first = in_first @ values
        return np.array([first, values.sum(axis=0) - first])

    influence, leverages = pooled.influence, sums(pooled.leverage).clip(_TINY)
    first, second = sums(influence) / leverages
    variance = (sums(influence**2) / leverages**2).sum(axis=0)
    variance -= 2 * influence[units.paired].prod(axis=0).sum(axis=0) / leverages.prod(axis=0)
    return np.asarray(np.abs(second - first) / np.sqrt(variance.clip(_TINY)))


def _flipped(units: Units, signs: Floats, pooled: Influence) -> Floats:
    """[draw, link]: the same statistic, with everyone in their own group."""
    _, influence, leverage = pooled
    leverages = [part.sum(axis=0) for part in np.split(leverage, units.sizes[:1])]
    contrast = np.repeat([[-1], [1]] / np.clip(leverages, _TINY, None), units.sizes, axis=0)
    effect, reach = contrast * influence, contrast * leverage
    for own in (effect, reach):
        own[units.paired[0]] += own[units.paired[1]]
        own[units.paired[1]] = 0
    # Flipping moves the weight of both groups together, from which the influences are measured.
    moved = signs @ influence / leverage.sum(axis=0).clip(_TINY)
    variance = (effect**2).sum(axis=0) - 2 * moved * (signs @ (effect * reach))
    variance += moved**2 * (reach**2).sum(axis=0)
    return np.asarray(np.abs(signs @ effect) / np.sqrt(variance.clip(_TINY)))
