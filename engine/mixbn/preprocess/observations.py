"""From a diary to the rows that the model scores."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress

import numpy as np

from mixbn.arrays import Bools, Floats, Ints
from mixbn.diary.diary import Diary
from mixbn.errors import InputError
from mixbn.preprocess.cleaning import Cleaned, clean
from mixbn.preprocess.incomplete import regularised
from mixbn.preprocess.moments import moments
from mixbn.preprocess.options import Preparation
from mixbn.preprocess.rows import RowCounts, Rows

MOST_ITEMS = 2000
"""The scatter of more would take gigabytes."""
LEAST_SHARE = 0.01
"""No link counts as resting on less than this share of the usual size."""
_DECISIVE_SHARE = 0.7
_CLEAR_ERRORS = 4.5


@dataclass(frozen=True, eq=False)
class Observations(RowCounts):
    cleaned: Cleaned = field(repr=False)
    """Of the whole diary, also for one group."""
    effective_count: float
    """The independent rows that the data are worth, after gaps, baselines and disagreement
    between people: the sample size to score with."""
    mean: Floats
    scatter: Floats
    """About the mean, from every answer that counts, and as of so many independent rows."""
    covariance: Floats = field(repr=False)
    """Of one observation."""
    restored: Floats = field(repr=False)
    """The part of the covariance that was added for what removing baselines took."""
    shares: Floats = field(repr=False)
    """[child, parent]: each link's effective size over the usual one, from LEAST_SHARE to 1."""
    unexplained: float
    """The share of its variance that all other columns leave of an item, in the lower quartile."""
    constant: tuple[str, ...]
    """The items that vary only in other groups. Their columns are all zero."""
    notes: tuple[str, ...] = ()

    @property
    def items(self) -> tuple[str, ...]:
        """The diary's items and then its covariates, without those that never vary."""
        return self.rows.timeline.columns

    @property
    def values(self) -> Floats:
        """A row for each complete prompt, X(t), or for each complete lag pair, [X(t), X(t-1)],
        times the root of its weight."""
        return np.nan_to_num(self.rows.weighted(self.rows.used), copy=False)

    @property
    def every_row(self) -> Floats:
        """The same for each observation that counts, with NaN for its gaps."""
        return self.rows.weighted(self.rows.whole)

    @cached_property
    def people(self) -> tuple[str, ...]:
        """Those who have observations. Without an ID column there is one, with an empty name."""
        return tuple(self.rows.timeline.people[at] for at in self.rows.people)

    @property
    def person(self) -> Ints:
        """For each row of `values`, its place in `people`."""
        return self.rows.person(self.rows.used)

    @property
    def centred(self) -> bool:
        """Whether there were several series, each centred on its own mean."""
        return self.rows.centring is not None and self.rows.timeline.has_several_series

    @property
    def is_clear(self) -> Bools:
        """[child, parent]: whether a link stands far out even at its own effective size."""
        sizes = np.hstack([kind.by_link for kind in self.rows.sizes])
        precision = np.linalg.inv(regularised(self.covariance, len(self.rows.whole)))
        squares = precision**2 / np.outer(precision.diagonal(), precision.diagonal())
        return np.asarray(squares[: len(sizes)] * sizes > _CLEAR_ERRORS**2)

    @property
    def decisive_shares(self) -> Floats:
        """[child, parent]: how much of the evidence against a link counts.

        A mean weight near 0 says less where people disagree, or where answers are missing. It says
        nothing of a link that rests on far less than the others, or of an inseparable covariate.
        """
        rows = self.rows
        worth = min(1.0, rows.sizes[0].usual / (len(rows.whole) + len(rows.unpaired)))
        shares = np.where(self.shares >= _DECISIVE_SHARE, (self.shares * worth) ** 2, 0.0)
        shares[:, [self.items.index(name) for name in self.inseparable]] = 0
        return shares


def prepare(diary: Diary, preparation: Preparation | None = None, *, lagged: bool) -> Observations:
    """Of a diary with groups, all groups pooled, each centred and scaled on its own."""
    cleaned = clean(diary, preparation, lagged=lagged)
    return replace(_summarised(cleaned, cleaned.rows), notes=cleaned.notes)


def _summarised(cleaned: Cleaned, rows: Rows) -> Observations:
    items = rows.timeline.columns
    if len(items) > MOST_ITEMS:
        raise InputError(
            f"This model takes at most {MOST_ITEMS:,} items, and there are {len(items):,}. "
            "Choose fewer, or fit a dynamic network with the 'nig' score.",
            option="items",
        )
    found, least = moments(rows), min(kind.usual for kind in rows.sizes)
    shares = np.hstack([kind.by_link / kind.usual for kind in rows.sizes]).clip(LEAST_SHARE, 1)
    unexplained = unexplained_share(found.scatter, rows.varies[: len(cleaned.items)], least)
    constant = tuple(compress(items, ~rows.varies))
    return Observations(rows, cleaned, rows.effective_count, *found, shares, unexplained, constant)


def unexplained_share(scatter: Floats, varies: Bools, size: float) -> float:
    """As in Observations, of the items that vary. It is 1 with too few rows to tell."""
    items = np.flatnonzero(varies)
    if size < 2 * len(scatter) or not len(items):
        return 1.0
    precision = np.linalg.inv(scatter + 1e-6 * size * np.eye(len(scatter))).diagonal()[items]
    shares = size / (size - len(scatter)) / (precision * scatter.diagonal()[items]).clip(1e-12)
    return float(np.quantile(shares, 0.25))


@dataclass(frozen=True, eq=False)
class GroupedObservations:
    groups: dict[str, Observations]
    """All with the same items. They have no notes of their own."""
    notes: tuple[str, ...]

    @cached_property
    def pooled(self) -> Observations:
        """The groups' rows one after another, as `prepare` gives them, with these same notes."""
        # Groups may differ in a link, and that is no reason to doubt it in any of them.
        shares = np.mean([own.shares for own in self.groups.values()], axis=0)
        cleaned = next(iter(self.groups.values())).cleaned
        return replace(_summarised(cleaned, cleaned.rows), notes=self.notes, shares=shares)


def prepare_groups(
    diary: Diary, preparation: Preparation | None = None, *, lagged: bool
) -> GroupedObservations:
    """Each group's observations, and those of all groups pooled."""
    if not diary.groups:
        raise InputError("There are no groups. Choose the column that names them.", option="group")
    cleaned = clean(diary, preparation, lagged=lagged)
    groups = {name: _summarised(cleaned, rows) for name, rows in cleaned.groups.items()}
    return GroupedObservations(groups, cleaned.notes)
