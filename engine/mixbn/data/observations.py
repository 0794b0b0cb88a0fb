"""From a diary to the rows that the model scores."""

from dataclasses import dataclass, field, replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from mixbn.data import incomplete
from mixbn.data.baseline import Lines
from mixbn.data.cells import Floats, Integers
from mixbn.data.cleaning import Cleaned, clean
from mixbn.data.diary import Diary
from mixbn.data.options import Preparation
from mixbn.data.rows import Rows
from mixbn.data.standardising import Recipe
from mixbn.data.terms import Kind
from mixbn.data.timeline import Ledger, side_by_side
from mixbn.errors import InputError

MOST_ITEMS = 2000
"""The scatter of more would take gigabytes."""


@dataclass(frozen=True, eq=False)
class Observations:
    items: tuple[str, ...]
    """The diary's items and then its covariates, without those that never vary."""
    values: Floats
    """A row for each complete prompt, X(t), or for each complete lag pair, [X(t), X(t-1)], times
    the root of its weight."""
    count: int
    effective_count: float
    """The independent rows that the data are worth, after gaps, baselines and disagreement
    between people: the sample size to score with."""
    mean: Floats
    scatter: Floats
    """About the mean, from every answer that counts, and as of so many independent rows."""
    ledger: Ledger
    notes: tuple[str, ...]
    centred: bool = False
    """Whether there were several series, each centred on its own mean."""
    lines_removed: Lines = "none"
    """Whether each series lost a straight line of its own, or all lost the same one."""
    covariates: tuple[str, ...] = ()
    """The last of `items`. They have no parents, and their values at t-1 predict nothing."""
    constant: tuple[str, ...] = ()
    """The items that vary only in other groups. Their columns are all zero."""
    people: tuple[str, ...] = ()
    """Those who have observations. Without an ID column there is one, with an empty name."""
    person: Integers = field(default_factory=lambda: np.zeros(0, dtype=np.int64))
    """For each row of `values`, its place in `people`."""
    recipe: Recipe | None = field(default=None, repr=False)
    """For `prepare_like`."""
    other_rows: int = 0
    """The rows that are used too: those without a pair, or answered in part."""
    down_weighted: int = 0
    tallies: dict[str, int] = field(default_factory=dict)
    """Counts to show under the ledger, by their labels."""
    partial: Floats = field(default_factory=lambda: np.zeros((0, 0)), repr=False)
    """Like `values`, the observations with gaps, which are NaN."""
    restored: Floats | float = field(default=0.0, repr=False)
    """What removing baselines took from the scatter of `values`."""
    shares: Floats | float = field(default=1.0, repr=False)
    """[child, parent]: each link's effective size over the usual one, up to 1."""
    inseparable: tuple[str, ...] = ()
    """The covariates whose effects cannot be told from a change of baseline."""
    effective_counts: tuple[float, ...] = ()
    """`effective_count`, which is that of same-time links, and then that of any lagged ones."""
    unexplained: float = 1.0
    """The share of its variance that all other columns leave of an item, in the lower quartile."""
    person_sizes: Integers = field(default_factory=lambda: np.zeros(0, dtype=np.int64))
    """For each of `people`, their observations with or without gaps."""

    @property
    def baseline_kinds(self) -> set[Kind]:
        terms = self.recipe.adjustment.baseline.terms if self.recipe else ()
        return {term.kind for term in terms}

    @property
    def every_row(self) -> Floats:
        """`values`, without those that have no weight, and then `partial`."""
        return np.vstack([self.values[self.values.any(axis=1)], self.partial])

    @property
    def decisive_shares(self) -> Floats:
        """`shares`, and 0 for the links of a covariate that cannot be separated."""
        shares = np.ones((len(self.items), len(self.mean))) * self.shares
        shares[:, [self.items.index(name) for name in self.inseparable]] = 0
        return shares


def prepare(diary: Diary, preparation: Preparation | None = None, *, lagged: bool) -> Observations:
    """Of a diary with groups, all groups pooled, each centred and scaled on its own."""
    cleaned = clean(diary, preparation, lagged=lagged)
    return replace(summarise(cleaned, cleaned.pooled), notes=cleaned.notes)


def summarise(cleaned: Cleaned, rows: Rows, *, by_group: bool = False) -> Observations:
    items, timeline = cleaned.columns, rows.timeline
    if len(items) > MOST_ITEMS:
        raise InputError(
            f"This model takes at most {MOST_ITEMS:,} items, and there are {len(items):,}. "
            "Choose fewer, or fit a dynamic network with the 'nig' score.",
            option="items",
        )
    found = moments(rows)
    present, sizes = np.unique(
        timeline.person[np.union1d(rows.used, rows.whole)], return_counts=True
    )
    baseline = rows.recipe.adjustment.baseline
    # Pooled groups may differ in a link, and that is no reason to doubt it in any of them.
    parts = cleaned.groups.values() if by_group and cleaned.groups else [rows]
    by_link = sum(np.hstack([kind.by_link / kind.usual for kind in own.sizes]) for own in parts)
    return Observations(
        items,
        found.values,
        len(found.values),
        rows.effective_count,
        found.mean,
        found.scatter,
        rows.ledger,
        notes=(),
        centred=rows.centring is not None and timeline.has_several_series,
        lines_removed=baseline.lines,
        covariates=cleaned.covariates,
        constant=tuple(compress(items, ~rows.varies)),
        people=tuple(timeline.people[at] for at in present),
        person=np.searchsorted(present, timeline.person[rows.used]),
        recipe=rows.recipe,
        other_rows=rows.other_rows,
        down_weighted=rows.down_weighted,
        tallies=rows.tallies,
        partial=_weighted(rows, np.setdiff1d(rows.whole, rows.used)),
        restored=found.restored,
        shares=np.minimum(by_link / len(parts), 1),
        inseparable=cleaned.inseparable,
        effective_counts=tuple(
            rows.effective_count * kind.usual / rows.sizes[0].usual for kind in rows.sizes
        ),
        unexplained=_unexplained(found.scatter, rows),
        person_sizes=sizes,
    )


class Moments(NamedTuple):
    """The fields are those of Observations."""

    values: Floats
    mean: Floats
    scatter: Floats
    restored: Floats | float


def moments(rows: Rows, sizes: tuple[float, ...] = ()) -> Moments:
    """`sizes` stand in for the usual ones of the rows."""
    sizes = sizes or tuple(kind.usual for kind in rows.sizes)
    timeline, weights = rows.timeline, rows.weights(rows.whole)
    whole, unpaired = _stacked(rows, rows.whole), timeline.values[rows.unpaired]
    mean = weights @ np.nan_to_num(whole) / (weights @ ~np.isnan(whole)).clip(1e-12)
    if len(unpaired):
        mean *= 0  # Both halves were centred on all of the rows, which a part would only blur.
    whole -= mean
    covariance = incomplete.covariance(whole, unpaired, (weights, timeline.weight[rows.unpaired]))
    covariance *= np.outer(*[np.resize(rows.varies, len(mean))] * 2)
    values = np.nan_to_num(_weighted(rows, rows.used), copy=False)
    # Without lags the loss hardly touches correlations, and estimating it would add noise.
    if not rows.lagged:
        return Moments(values, mean, sizes[0] * covariance, 0.0)
    restored = np.zeros_like(covariance)
    if rows.varies.any() and rows.centring:
        varying, pairs = np.ix_(*[np.tile(rows.varies, 2)] * 2), len(timeline.pairs)
        restored[varying] = rows.centring.corrected(pairs * covariance[varying]) / pairs
        restored[varying] -= covariance[varying]
    scatter = _scatter_of_sizes(covariance + restored, *sizes)
    return Moments(values, mean, scatter, weights[np.isin(rows.whole, rows.used)].sum() * restored)


def _unexplained(scatter: Floats, rows: Rows) -> float:
    """1 with too few rows to tell."""
    items, size = np.flatnonzero(rows.varies[: rows.items]), min(kind.usual for kind in rows.sizes)
    if size < 2 * len(scatter) or not len(items):
        return 1.0
    precision = np.linalg.inv(scatter + 1e-6 * size * np.eye(len(scatter))).diagonal()[items]
    shares = size / (size - len(scatter)) / (precision * scatter.diagonal()[items]).clip(1e-12)
    return float(np.quantile(shares, 0.25))


def _stacked(rows: Rows, at: Integers) -> Floats:
    values = rows.timeline.values
    return side_by_side(values, at) if rows.lagged else values[at]


def _weighted(rows: Rows, at: Integers) -> Floats:
    values = _stacked(rows, at)
    values *= np.sqrt(rows.weights(at))[:, None]
    return values


def _scatter_of_sizes(covariance: Floats, same_time: float, lagged: float) -> Floats:
    """As if the lagged weights came from so many rows, and the shocks' covariance from so many."""
    scatter, nodes = lagged * covariance, len(covariance) // 2
    if np.isclose(same_time, lagged):
        return scatter
    now, before = covariance[:nodes, :nodes], covariance[nodes:, nodes:]
    root, whiten = _root(now), np.linalg.pinv(_root(before), 1e-6)
    axes, canonical, _ = np.linalg.svd(
        np.linalg.pinv(root, 1e-6) @ covariance[:nodes, nodes:] @ whiten.T
    )
    explained = canonical.clip(max=1) ** 2
    if same_time > lagged:
        # Chance gives canonical correlations up to this, and they explain nothing of further rows.
        chance = min(4 * nodes / lagged, 1 - 1e-9)
        explained = np.sqrt(explained * (explained - chance).clip(0) / (1 - chance))
    shocks = (same_time - lagged) * (1 - explained)
    scatter[:nodes, :nodes] += (root @ axes * shocks) @ (root @ axes).T
    return np.asarray((scatter + scatter.T) / 2)


def _root(covariance: Floats) -> Floats:
    spread, axes = np.linalg.eigh(covariance)
    return np.asarray(axes * np.sqrt(spread.clip(0)))
