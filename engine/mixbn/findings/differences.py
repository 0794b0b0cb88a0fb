"""How two groups' networks differ, and which differences survive resampling people."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mixbn.analysis.weights import draw_parameters
from mixbn.compiling import Bools, Floats, Ints
from mixbn.data.wording import counted, listing
from mixbn.errors import InputError
from mixbn.findings import resampling
from mixbn.findings.draws import evenly, sampled_graphs
from mixbn.findings.influence import oriented
from mixbn.findings.reruns import Progress, default_sampling, report
from mixbn.findings.resampling import ERROR_RATE, Design, Resampled
from mixbn.findings.short_chains import ShortChain, joined
from mixbn.groups.result import GroupedResult
from mixbn.model.bge import family_log_posteriors
from mixbn.model.building import given
from mixbn.model.target import either_way
from mixbn.run import workers
from mixbn.run.result import Result

MOST_PAIRED_GROUPS = 8
"""Unless told which, `all_differences` compares only so many groups: the largest."""
_MOST_DRAWS = 1000
_MOST_COEFFICIENTS = 3_000_000
_SEARCHES, _SEARCH_DRAWS = 6, 30
_MOST_SENTENCES = 5


class Differences(NamedTuple):
    first: str
    second: str
    table: pd.DataFrame
    """A row for each link that either group allows, claimed differences first.

    from, to, lag, kind: as in `links`.
    p_first, p_second: the probability of the link in each group.
    p_differs: the probability that one group has the link and the other does not.
    weight_first, weight_second: the mean weight, which is 0 in networks without the link.
    difference, low, high: second less first, with the model's 95% interval. The model takes a
        group's people to be alike, so this interval and `p_differs` are too sure.
    resampled, resampled_low, resampled_high: the same difference in one fixed regression, with a
        95% interval from leaving out people. NaN where nothing can be claimed.
    p_adjusted: its p-value, adjusted for testing every link.
    differs: whether a difference is claimed.
    """
    error_rate: float
    """The chance of claiming any difference between two groups that have none."""
    method: str
    sentences: list[str]
    can_claim: bool
    """False if there are too few people, or too few days of one person."""


def differences(result: GroupedResult, first: str, second: str) -> Differences:
    """Compare two groups link by link. The claims depend on the data, and not on the chains."""
    first, second = str(first), str(second)
    _check(result, [first, second])
    one, other = result.groups[first], result.groups[second]
    design = _design(result, first, second)
    graph = _common_graph(result, first, second)
    cells = oriented(graph, one.problem.target.allowed | other.problem.target.allowed)
    table = _posterior_table(one, other, np.nonzero(cells), coupled=result.coupled)
    tested = cells & oriented(graph, one.problem.target.allowed & other.problem.target.allowed)
    checks = np.full((len(Resampled._fields), *cells.shape), np.nan)
    if design.can_claim and tested.any():
        groups, threads = (one.observations, other.observations), result.problem.settings.threads
        checks[:, tested] = resampling.resample(groups, design, graph, tested, threads)
    difference, low, high, p_adjusted = checks[:, cells]
    table = table.assign(
        resampled=difference,
        resampled_low=low,
        resampled_high=high,
        p_adjusted=p_adjusted,
        differs=(p_adjusted <= ERROR_RATE) & (low * high > 0),
    )
    size = table["resampled"].where(table["differs"], table["difference"]).abs()
    table = table.iloc[np.lexsort((-size, ~table["differs"]))].reset_index(drop=True)
    said = list(_sentences(result, first, second, table, design))
    return Differences(first, second, table, ERROR_RATE, _method(design), said, design.can_claim)


def all_differences(
    result: GroupedResult, groups: Sequence[str] | None = None, progress: Progress = None
) -> pd.DataFrame:
    """The tables of every pair of `groups`, after the columns `first` and `second`.

    `differs` holds its error rate within a pair, and `differs_overall` over all the pairs.
    Without `groups`, at most the eight largest are compared.
    """
    names = [str(name) for name in groups or ()]
    if groups is None and isinstance(result, GroupedResult):
        sizes = {
            name: len(part.observations.rows.whole) for name, part in result.problem.parts.items()
        }
        largest = sorted(sizes, key=sizes.__getitem__, reverse=True)[:MOST_PAIRED_GROUPS]
        names = [name for name in sizes if name in largest]
    _check(result, names)
    pairs, tables = list(combinations(names, 2)), {}
    for done, pair in enumerate(pairs):
        report(progress, done / len(pairs))
        tables[pair] = differences(result, *pair).table
    table = pd.concat(tables, names=["first", "second"]).reset_index(level=[0, 1])
    table["differs_overall"] = table["differs"] & (table["p_adjusted"] <= ERROR_RATE / len(pairs))
    report(progress, 1.0)
    return table.reset_index(drop=True)


def _check(result: object, names: list[str]) -> None:
    if not isinstance(result, GroupedResult):
        message = "Differences need a network for each group. Fit groups, coupled or separate."
        raise InputError(message, option="pooling")
    if unknown := [name for name in names if name not in result.problem.parts]:
        raise InputError(
            f"There is no group {listing(unknown)}. The groups are {listing(result.groups)}."
        )
    if len(names) < 2 or len(set(names)) < len(names):
        raise InputError("Choose two different groups.")
    for name in names:
        sampled_graphs(result.groups[name])


def _design(result: GroupedResult, first: str, second: str) -> Design:
    one, other = (result.groups[name].observations for name in (first, second))
    design = resampling.by_people(one, other)
    return design if design.sizes != (1, 1) else resampling.by_blocks(one.rows, other.rows)


def _common_graph(result: GroupedResult, *names: str) -> Bools:
    """A good DAG for both groups' rows together, so the contrast has no say in it."""
    one, other = (result.problem.parts[name].observations for name in sorted(names))
    both = replace(joined(one, other), constant=one.constant + other.constant)
    settings = default_sampling(result.problem.settings)
    target = given(result.problem.target, both, settings)
    chains = [ShortChain(target, settings, [at]) for at in range(_SEARCHES)]
    found = workers.run_all(lambda chain: chain.draw(_SEARCH_DRAWS), chains, settings.threads)
    graphs = np.concatenate(found)
    return np.asarray(graphs[family_log_posteriors(target, graphs).sum(axis=1).argmax()])


def _posterior_table(
    one: Result, other: Result, cells: tuple[Ints, ...], *, coupled: bool
) -> pd.DataFrame:
    items, (child, parent) = np.array(one.items, dtype=object), cells
    lag, source = np.divmod(parent, len(items))
    mirror, has_mirror = (source, child), lag == 0

    def of_link(arrows: Any) -> Any:
        """A same-time link may be either arrow. It overwrites `arrows`."""
        arrows[..., : len(items)] += arrows[..., : len(items)].swapaxes(1, 2)
        return arrows.reshape(len(arrows), -1).take(child * arrows.shape[2] + parent, axis=1)

    count = max(min(_MOST_DRAWS, _MOST_COEFFICIENTS // one.graphs[0].size), 100)
    rng = np.random.default_rng(one.problem.settings.seed)
    weights, chances, arrows = [], [], np.zeros(one.graphs.shape[1:])
    for group in (one, other):
        graphs = evenly(group.graphs, count)
        weights.append(of_link(draw_parameters(group.problem.target, graphs, rng).coefficients))
        chances.append(either_way(_arrows(group))[cells])
        arrows += _arrows(group)
    p_differs = chances[0] + chances[1] - 2 * chances[0] * chances[1]
    if coupled:
        p_differs = (of_link(one.graphs.copy()) != of_link(other.graphs.copy())).mean(axis=0)
    allowed = one.problem.target.allowed | other.problem.target.allowed
    arrows[~allowed] = -1
    backward, forward = arrows[mirror], arrows[cells]
    turned = has_mirror & ((backward > forward) | ((backward == forward) & (child < source)))
    low, high = np.quantile(weights[1] - weights[0], [0.025, 0.975], axis=0)
    first, second = np.mean(weights, axis=1)
    columns = {
        "from": items[np.where(turned, child, source)],
        "to": items[np.where(turned, source, child)],
        "lag": lag,
        "kind": np.select([lag == 0, source == child], ["same time", "self-loop"], "lagged"),
        "p_first": chances[0],
        "p_second": chances[1],
        "p_differs": p_differs,
        "weight_first": first,
        "weight_second": second,
        "difference": second - first,
        "low": low,
        "high": high,
    }
    return pd.DataFrame(columns)


def _arrows(group: Result) -> Floats:
    arrows = np.zeros(group.problem.target.allowed.shape)
    arrows[group.problem.cells] = group.edges["p_dag"]
    return arrows


def _method(design: Design) -> str:
    (first, second), twins = design.sizes, design.twins.shape[1]
    if not design.can_claim:
        unit = "blocks of days" if design.by_blocks else "people"
        return (
            f"With {first:,} and {second:,} {unit} in the two groups, there are too few to tell a "
            f"difference between the groups from one between {unit}, so nothing can be claimed."
        )
    how = f"dealing the {first + second:,} people to the two groups at random"
    if design.by_blocks:
        how = f"dealing {first + second:,} blocks of days to the two groups at random"
    elif twins == first == second:
        how = f"swapping the two series of each of the {twins:,} people at random"
    elif twins:
        how = (
            f"swapping the series of the {twins:,} in both groups, and dealing the other "
            f"{first + second - 2 * twins:,} to the groups at random"
        )
    scope = " Each group is one person, so this says nothing of other people." * design.by_blocks
    return (
        f"A difference is claimed only if it stands out after {how} (max-T permutation and wild "
        f"bootstrap tests, {resampling.DEALS} draws each). If the groups do not differ, the chance "
        f"of any claim is held to {ERROR_RATE:.0%}.{scope}"
    )


def _sentences(
    result: GroupedResult, first: str, second: str, table: pd.DataFrame, design: Design
) -> Iterator[str]:
    claimed = table[table["differs"]]
    if not design.can_claim:
        yield _method(design)
    elif claimed.empty:
        yield (
            f"No link clearly differs between '{first}' and '{second}'. That does not show that "
            "they are the same."
        )
    else:
        verb = "differs" if len(claimed) == 1 else "differ"
        yield f"{counted(len(claimed), 'link')} clearly {verb} between '{first}' and '{second}'."
    for link in claimed.head(_MOST_SENTENCES).to_dict("records"):
        source, target = (result.presentation.label(link[end]) for end in ("from", "to"))
        subject = {
            "same time": f"How {source} goes with {target} at the same moment",
            "lagged": f"How {source} predicts {target} at the next prompt",
            "self-loop": f"How {source} carries over to the next prompt",
        }[link["kind"]]
        low, high = sorted(abs(link[f"resampled_{end}"]) for end in ("low", "high"))
        way = "higher" if link["resampled"] > 0 else "lower"
        yield (
            f"{subject}: the strength (weight) is {abs(link['resampled']):.2f} {way} in '{second}' "
            f"than in '{first}' (95% interval {low:.2f} to {high:.2f})."
        )
    if not result.converged:
        yield (
            "The computation has not settled (converged), so the probabilities may change. The "
            "claims will not."
        )
