"""How two groups' networks differ, and which differences survive resampling people."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import pandas as pd

from mixbn.errors import InputError
from mixbn.findings.groups.difference_tables import PARTS, tested_tables
from mixbn.findings.groups.resampling import ERROR_RATE, RESAMPLES, Units, units_of
from mixbn.findings.inputs import require_draws
from mixbn.findings.links import claim
from mixbn.findings.reruns import Progress, report
from mixbn.results.grouped import GroupedResult
from mixbn.wording import counted, listing

MOST_PAIRED_GROUPS = 8
"""Unless told which, `all_differences` compares only so many groups: the largest."""
_MOST_SENTENCES = 5
_LEAST_REVERSED = 0.05
"""A smaller weight of the other sign is worded as a weaker link, and not as the reverse."""
_NETWORKS_IN_WORDS = {
    "temporal": "from one prompt to the next (temporal network)",
    "contemporaneous": "at the same moment (contemporaneous network)",
    "between": "in people's averages (between-person network)",
}


class Differences(NamedTuple):
    first: str
    second: str
    table: pd.DataFrame
    """A row for each temporal or contemporaneous link that either group allows, claims first.

    from, to, lag, kind, network, trusted: as in `links`.
    p_first, p_second: the probability of the link in each group.
    p_differs: the probability that one group has the link and the other does not.
    weight_first, weight_second: as in `networks`, with 0 for the graphs without the link.
    difference, low, high: second less first, with a 95% interval from leaving out people. Where
        nothing can be claimed, the interval is the model's.
    resampled, resampled_low, resampled_high: what is tested: the same difference with no graph
        assumed, and its interval. NaN where nothing can be claimed.
    p_adjusted: its p-value, adjusted for testing every row of the three tables.
    differs: whether a difference is claimed.
    """
    error_rate: float
    """The chance of claiming any difference between two groups that have none."""
    method: str
    sentences: list[str]
    can_claim: bool
    """False if there are too few people, or too few days of one person."""
    between: pd.DataFrame
    """The same for the between-person networks. Empty unless both groups have one."""
    connectivity: pd.DataFrame
    """A row for each `network`, with the columns from weight_first on, of `mixbn.connectivity`."""


def differences(result: GroupedResult, first: str, second: str) -> Differences:
    """Compare two groups' networks link by link, and their overall connectivity."""
    first, second = str(first), str(second)
    _check(result, [first, second])
    one, other = result.groups[first], result.groups[second]
    units, known = units_of(one.observations.rows, other.observations.rows), result.tasks.derived
    if (key := (tested_tables, first, second)) not in known:
        known[key] = tested_tables((one, other), units, coupled=result.coupled)
    table, *others = (own.copy() for own in known[key])
    method = _method(units)
    found = Differences(first, second, table, ERROR_RATE, method, [], units.can_claim, *others)
    return found._replace(sentences=list(_sentences(result, found)))


def all_differences(
    result: GroupedResult,
    groups: Sequence[str] | None = None,
    progress: Progress = None,
    part: str = "table",
) -> pd.DataFrame:
    """The tables of every pair of `groups`, after the columns `first` and `second`.

    `differs` holds its error rate within a pair, and `differs_overall` over all the pairs.
    Without `groups`, at most the eight largest are compared. `part` names the table: "table",
    "between" or "connectivity".
    """
    if part not in PARTS:
        raise InputError(f"'part' must be one of {listing(PARTS)}, not {part!r}.")
    names = [str(name) for name in groups or ()]
    if groups is None and isinstance(result, GroupedResult):
        parts = result.problem.parts
        sizes = {name: len(own.observations.rows.whole) for name, own in parts.items()}
        largest = sorted(sizes, key=sizes.__getitem__, reverse=True)[:MOST_PAIRED_GROUPS]
        names = [name for name in sizes if name in largest]
    _check(result, names)
    pairs, tables = list(combinations(names, 2)), {}
    for done, pair in enumerate(pairs):
        report(progress, done / len(pairs))
        tables[pair] = getattr(differences(result, *pair), part)
    table: pd.DataFrame = pd.concat(tables, names=["first", "second"]).reset_index(level=[0, 1])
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
        require_draws(result.groups[name])


def _method(units: Units) -> str:
    (first, second), paired = units.sizes, units.paired.shape[1]
    if not units.can_claim:
        unit = "blocks of days" if units.are_blocks else "people"
        return (
            f"With {first:,} and {second:,} {unit} in the two groups, there are too few to tell a "
            f"difference between the groups from one between {unit}, so nothing can be claimed."
        )
    how = f"dealing the {first + second:,} people to the two groups at random"
    if units.are_blocks:
        how = f"dealing {first + second:,} blocks of days to the two groups at random"
    elif paired == first == second:
        how = f"swapping the two series of each of the {paired:,} people at random"
    elif paired:
        how = (
            f"swapping the series of the {paired:,} in both groups, and dealing the other "
            f"{first + second - 2 * paired:,} to the groups at random"
        )
    scope = " Each group is one person, so this says nothing of other people." * units.are_blocks
    return (
        f"A difference is claimed only if it stands out after {how} (max-T permutation and wild "
        f"bootstrap tests, {RESAMPLES} draws each). If the groups do not differ, the chance "
        f"of any claim is held to {ERROR_RATE:.0%}.{scope}"
    )


def _sentences(result: GroupedResult, found: Differences) -> Iterator[str]:
    pair, group = f"'{found.first}' and '{found.second}'", result.groups[found.first]
    claimed = pd.concat([found.table, found.between]).query("differs")
    if not found.can_claim:
        yield found.method
    elif claimed.empty:
        yield f"No link clearly differs between {pair}. That does not show that they are the same."
    else:
        verb = "differs" if len(claimed) == 1 else "differ"
        yield f"{counted(len(claimed), 'link')} clearly {verb} between {pair}."
    for link in claimed.head(_MOST_SENTENCES).to_dict("records"):
        (weaker, small), (stronger, large) = _by_size(found, link)
        contrast = f", more strongly in '{stronger}' than in '{weaker}'"
        if small * large < 0 and abs(small) >= _LEAST_REVERSED:
            contrast = f" in '{stronger}', but it is the reverse in '{weaker}'"
        yield f"{claim(group, link, large)}{contrast}. The weight is {_numbers(found, link)}."
    for row in found.connectivity.query("differs").to_dict("records"):
        (weaker, _), (stronger, _) = _by_size(found, row)
        yield (
            f"The links {_NETWORKS_IN_WORDS[row['network']]} are stronger overall in '{stronger}' "
            f"than in '{weaker}'. The connectivity is {_numbers(found, row)}."
        )
    if not result.converged:
        yield "The computation has not settled (converged), so these numbers may still change."


def _by_size(found: Differences, row: Mapping[Any, Any]) -> list[tuple[str, float]]:
    """Each group with its weight, the weaker first."""
    weights = (found.first, row["weight_first"]), (found.second, row["weight_second"])
    return sorted(weights, key=lambda own: abs(own[1]))


def _numbers(found: Differences, row: Mapping[Any, Any]) -> str:
    return (
        f"{row['weight_first']:z.2f} in '{found.first}' and {row['weight_second']:z.2f} in "
        f"'{found.second}' (difference {row['difference']:z.2f}, 95% interval {row['low']:z.2f} to "
        f"{row['high']:z.2f})"
    )
