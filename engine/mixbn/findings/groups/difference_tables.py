"""Two groups' networks side by side, with a test of each difference."""

import numpy as np
import pandas as pd

from mixbn.arrays import Floats
from mixbn.findings.draws import interval_around
from mixbn.findings.groups.influence import Influence, influence_of, joined, summed, unit_scatters
from mixbn.findings.groups.resampling import COLUMNS, ERROR_RATE, Units, resample
from mixbn.findings.inputs import item_count, mode_of
from mixbn.findings.links import largest_first, named
from mixbn.findings.networks.between import has_between, person_means
from mixbn.findings.networks.names import of_network
from mixbn.findings.summaries import connectivity
from mixbn.graph.edge_index import cells_of, cells_where
from mixbn.results.single import Result

PARTS = ("table", "between", "connectivity")
"""The fields of Differences that hold tables."""
_Pair = tuple[Result, Result]


def tested_tables(pair: _Pair, units: Units, *, coupled: bool) -> list[pd.DataFrame]:
    """The PARTS. Their rows are tested as one family, so one error rate holds for them together."""
    table = _links(pair, None, coupled=coupled)
    between = _links(pair, "between", coupled=False) if all(map(has_between, pair)) else table[:0]
    tables = table, between, _connectivity(pair)
    checks = np.full((sum(map(len, tables)), len(COLUMNS)), np.nan)
    if units.can_claim:
        influences = _influences(pair, units, *tables)
        if (tested := influences[-1].leverage.sum(axis=0) > 0).any():
            rows = [own.observations.rows for own in pair]
            threads = pair[0].problem.settings.threads
            checks[tested] = resample(rows, units, [own.of(tested) for own in influences], threads)
    each = np.split(checks, np.cumsum([len(table), len(between)]))
    *links, overall = map(_with_claims, tables, each)
    claims_first = (largest_first(own, own["differs"], own["difference"].abs()) for own in links)
    return [*claims_first, overall]


def _with_claims(table: pd.DataFrame, checks: Floats) -> pd.DataFrame:
    table = table.assign(**dict(zip(COLUMNS, checks.T, strict=True)))
    # The model's own interval knows nothing of people who are in both groups. And as a smaller
    # group's weights are shrunk more, the interval also holds that of the unshrunk difference.
    reach = table["resampled_high"] - table["resampled"]
    low = (table["difference"] - reach).clip(upper=table["resampled_low"])
    high = (table["difference"] + reach).clip(lower=table["resampled_high"])
    table["low"], table["high"] = low.fillna(table["low"]), high.fillna(table["high"])
    table["differs"] = (table["p_adjusted"] <= ERROR_RATE) & (table["low"] * table["high"] > 0)
    return table


def _links(pair: _Pair, network: str | None, *, coupled: bool) -> pd.DataFrame:
    """A row for each link that either group allows."""
    one, other = (of_network(group, network) for group in pair)
    listed, items = one.listed | other.listed, item_count(pair[0])
    listed[:items, :items] = np.tril((one.allowed | other.allowed)[:items, :items])
    cells = cells_where(listed)
    chances = [own.probability[cells] for own in (one, other)]
    draws = [own.draws[:, *cells] for own in (one, other)]
    p_differs = chances[0] + chances[1] - 2 * chances[0] * chances[1]
    if coupled:
        from_shared_chains = (cells[1] < items) | (not mode_of(pair[0]).same_time)
        apart = np.mean((draws[0] == 0) != (draws[1] == 0), axis=0)
        p_differs = np.where(from_shared_chains, apart, p_differs)
    first, second = (own.averaged_weight[cells] for own in (one, other))
    low, high = interval_around(second - first, draws[1] - draws[0])
    return named(pair[0], cells, network).assign(
        p_first=chances[0],
        p_second=chances[1],
        p_differs=p_differs,
        trusted=(one.trusted & other.trusted)[cells],
        weight_first=first,
        weight_second=second,
        difference=second - first,
        low=low,
        high=high,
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


def _influences(
    pair: _Pair, units: Units, table: pd.DataFrame, between: pd.DataFrame, overall: pd.DataFrame
) -> list[Influence]:
    """In each group and then in both, of all the rows. An untestable one has no leverage."""
    scatters = unit_scatters([group.observations for group in pair], units.of_rows)
    parts = [_of_links(pair, scatters, table, None)]
    if len(between):
        parts.append(_of_links(pair, [*map(_scatters_of_means, pair)], between, "between"))
    links = [joined(own) for own in zip(*parts, strict=True)]
    rows = pd.concat([table, between])
    counted = rows["kind"].ne("self-loop") & ~rows["from"].isin(pair[0].observations.covariates)
    members = [counted & rows["network"].eq(name) for name in overall["network"]]
    # Signs from both groups together, so that the contrast has no say in them.
    signs = np.transpose(members) * links[-1].clear_signs[:, None]
    return [joined([own, summed(own, signs)]) for own in links]


def _of_links(
    pair: _Pair, scatters: list[Floats], table: pd.DataFrame, network: str | None
) -> list[Influence]:
    (child, parent), items = cells_of(pair[0].items, table), item_count(pair[0])
    one, other = (of_network(group, network).allowed for group in pair)
    shared = (one & other)[child, parent]
    predictors = np.unique(parent[shared & (parent >= items)])
    found = (influence_of(own, items, predictors) for own in (*scatters, np.concatenate(scatters)))
    return [Influence(*(part[..., child, parent] * shared for part in own)) for own in found]


def _scatters_of_means(group: Result) -> Floats:
    """For the people who are units."""
    rows = group.observations.rows
    means = np.nan_to_num(person_means(group).values[np.unique(rows.person(rows.whole))])
    return np.asarray(means[:, :, None] * means[:, None, :])
