"""Two groups' networks side by side, with a test of each difference."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from mixbn.compiling import Floats
from mixbn.findings.draws import item_count, summarised
from mixbn.findings.groups import resampling
from mixbn.findings.groups.influence import Influence, influence, joined, summed, unit_scatters
from mixbn.findings.groups.resampling import ERROR_RATE, Design
from mixbn.findings.links import cells_of, named
from mixbn.findings.networks import estimates
from mixbn.findings.networks.between import has_between, person_means
from mixbn.findings.summaries import connectivity
from mixbn.model.settings import MODES
from mixbn.run.result import Result

_Pair = tuple[Result, Result]
_TEST = ["resampled", "resampled_low", "resampled_high", "p_adjusted"]


class Tables(NamedTuple):
    """The fields are those of Differences."""

    table: pd.DataFrame
    between: pd.DataFrame
    connectivity: pd.DataFrame


def tested_tables(pair: _Pair, design: Design, *, coupled: bool) -> Tables:
    """All their rows are tested as one family, so one error rate holds for them together."""
    table = _links(pair, None, coupled=coupled)
    between = _links(pair, "between", coupled=False) if all(map(has_between, pair)) else table[:0]
    tables = Tables(table, between, _connectivity(pair))
    checks = np.full((sum(map(len, tables)), len(_TEST)), np.nan)
    if design.can_claim:
        *own, pooled = _influences(pair, design, tables)
        tested = pooled.mass.sum(axis=0) > 0
        if tested.any():
            groups = pair[0].observations, pair[1].observations
            parts = [part.of(tested) for part in (*own, pooled)]
            found = resampling.resample(groups, design, parts, pair[0].problem.settings.threads)
            checks[tested] = np.transpose(found)
    each = np.split(checks, np.cumsum([len(table), len(between)]))
    table, between, overall = map(_with_claims, tables, each)
    return Tables(_claims_first(table), _claims_first(between), overall)


def _with_claims(table: pd.DataFrame, checks: Floats) -> pd.DataFrame:
    table = table.assign(**dict(zip(_TEST, checks.T, strict=True)))
    # The model's own interval knows nothing of people who are in both groups. And as a smaller
    # group's weights are shrunk more, the interval also holds that of the unshrunk difference.
    reach = table["resampled_high"] - table["resampled"]
    low = (table["difference"] - reach).clip(upper=table["resampled_low"])
    high = (table["difference"] + reach).clip(lower=table["resampled_high"])
    table["low"], table["high"] = low.fillna(table["low"]), high.fillna(table["high"])
    table["differs"] = (table["p_adjusted"] <= ERROR_RATE) & (table["low"] * table["high"] > 0)
    return table


def _claims_first(table: pd.DataFrame) -> pd.DataFrame:
    order = np.lexsort((-table["difference"].abs(), ~table["differs"]))
    return table.iloc[order].reset_index(drop=True)


def _links(pair: _Pair, network: str | None, *, coupled: bool) -> pd.DataFrame:
    """A row for each link that either group allows."""
    one, other = (estimates.of_network(group, network) for group in pair)
    listed, items = one.listed | other.listed, item_count(pair[0])
    listed[:items, :items] = np.tril(listed[:items, :items] | listed[:items, :items].T)
    parent, child = np.nonzero(listed.T)
    chances = [own.probability[child, parent] for own in (one, other)]
    draws = [own.draws[:, child, parent] for own in (one, other)]
    p_differs = chances[0] + chances[1] - 2 * chances[0] * chances[1]
    if coupled:
        from_shared_chains = (parent < items) | (not MODES[pair[0].problem.settings.mode].same_time)
        apart = np.mean((draws[0] == 0) != (draws[1] == 0), axis=0)
        p_differs = np.where(from_shared_chains, apart, p_differs)
    first, second = (own.averaged_weight[child, parent] for own in (one, other))
    _, low, high = summarised(draws[1] - draws[0]).values()
    return named(pair[0], child, parent, network).assign(
        p_first=chances[0],
        p_second=chances[1],
        p_differs=p_differs,
        trusted=(one.trusted & other.trusted)[child, parent],
        weight_first=first,
        weight_second=second,
        difference=second - first,
        low=np.minimum(low, second - first),
        high=np.maximum(high, second - first),
    )


def _connectivity(pair: _Pair) -> pd.DataFrame:
    one, other = (connectivity(group).set_index("network") for group in pair)
    one, other = one.align(other, join="inner")
    columns = {
        "weight_first": one["estimate"],
        "weight_second": other["estimate"],
        "difference": other["estimate"] - one["estimate"],
        "low": other["low"] - one["high"],
        "high": other["high"] - one["low"],
    }
    return pd.DataFrame(columns).reset_index()


def _influences(pair: _Pair, design: Design, tables: Tables) -> list[Influence]:
    """In each group and then in both, of all the rows. One that cannot be tested has no mass."""
    within = unit_scatters([group.observations for group in pair], design.units)
    parts = [_of_links(pair, within, tables.table, None)]
    if len(tables.between):
        parts.append(_of_links(pair, [*map(_scatters_of_means, pair)], tables.between, "between"))
    links = [joined(own) for own in zip(*parts, strict=True)]
    rows = pd.concat([tables.table, tables.between])
    counted = rows["kind"].ne("self-loop") & ~rows["from"].isin(pair[0].observations.covariates)
    members = [counted & rows["network"].eq(name) for name in tables.connectivity["network"]]
    # Signs from both groups together, so that the contrast has no say in them.
    signs = np.transpose(members) * links[-1].clear_signs[:, None]
    return [joined([own, summed(own, signs)]) for own in links]


def _of_links(
    pair: _Pair, scatters: list[Floats], table: pd.DataFrame, network: str | None
) -> list[Influence]:
    child, parent = cells_of(pair[0], table)
    items, shared = item_count(pair[0]), np.ones(len(table), np.bool_)
    for group in pair:
        listed = estimates.of_network(group, network).listed
        shared &= listed[child, parent] | ((parent < items) & listed[parent % len(listed), child])
    predictors = np.unique(parent[shared & (parent >= items)])
    found = (influence(own, items, predictors) for own in (*scatters, np.concatenate(scatters)))
    return [Influence(*(part[..., child, parent] * shared for part in own)) for own in found]


def _scatters_of_means(group: Result) -> Floats:
    """For the people who are units."""
    rows = group.observations.rows
    means = np.nan_to_num(person_means(group).values[np.unique(rows.person(rows.whole))])
    return np.asarray(means[:, :, None] * means[:, None, :])
