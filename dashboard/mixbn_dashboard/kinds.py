"""The one table of what differs between the kinds of result. A new kind is one more row."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from types import ModuleType
from typing import Any, NamedTuple

import pandas as pd

import mixbn
from mixbn_dashboard.content import convergence, exports, genes, rows, single
from mixbn_dashboard.content.exports import Export, Figure
from mixbn_dashboard.content.groups import differences, side_by_side
from mixbn_dashboard.look import counted
from mixbn_dashboard.markup import Html
from mixbn_dashboard.privacy import Names


class ResultKind(NamedTuple):
    """Each function takes a result of this kind. The defaults suit any result."""

    tabs: Mapping[str, Sequence[str]]
    """The tabs that show it, each with the keys of its sections, which views/*/tab.py define."""
    counts: Callable[[Any], Mapping[str, int]]
    """Its size by noun, for the command line's last words, the report and the list of runs."""
    lacks: Callable[[Any], Collection[str]] = lambda result: ()
    """Those of its sections that this result has nothing for."""
    tables: Mapping[str, Export] = {}
    """What `mixbn fit` writes and Downloads offers, by file name."""
    other_files: Mapping[str, Export] = {}
    """What only Downloads offers."""
    figures: Callable[[Any, Names], Iterable[Figure]] = lambda result, names: ()
    template: str = "base.html"
    """Its report, in mixbn_assets/reports."""
    topics: Sequence[ModuleType] = ()
    """The modules of `content` that the template calls, by their names."""
    is_whole: bool = False
    """Whether any item may be linked to any other, so that it is a `WholeResult`."""
    has_scores: Callable[[Any], bool] = lambda result: bool(result.steps)
    """Whether any work was done, if only in the warm-up."""
    has_findings: Callable[[Any], bool] = lambda result: bool(result.draws)
    has_chains: Callable[[Any], bool] = lambda result: True
    effort: Callable[[Any], list[str]] = lambda result: [convergence.steps(result)]
    """For the status strip."""
    progress: Callable[[Any, bool], Html] | None = None
    """For the Convergence tab, which says whether it lacks room for the heatmaps."""
    unfinished: str = ""
    """A caution on the Network tab, until it has converged."""
    edge_scores: Callable[[Any], pd.DataFrame] = lambda result: result.edges
    """For the Accuracy tab, which takes one group at a time."""


_OF_A_NETWORK = "Findings", "Heatmaps", "Links", "Strengths and loops", "What if", "Trust"
OF_GROUPS = "Chains", "Networks", "Heatmaps", "Hypernetwork", "Differences", "Classification"
_OF_GENES = "Genes", "Strongest edges", "Regulators", "Heatmap"


def _tabs(*sections: str) -> dict[str, Sequence[str]]:
    return {"Convergence": (), "Network": (*sections, "Compare runs", "Downloads"), "Accuracy": ()}


_ONE_NETWORK = ResultKind(
    tabs=_tabs(*_OF_A_NETWORK),
    counts=single.counts,
    tables=exports.NETWORKS,
    other_files=exports.FITTED_GRAPH,
    figures=single.figures,
    template="network.html",
    topics=single.TOPICS,
    is_whole=True,
    effort=convergence.effort,
    edge_scores=lambda result: result.pairs.assign(score=result.scores, group=result.group),
)
KINDS: dict[type, ResultKind] = {
    mixbn.Result: _ONE_NETWORK,
    mixbn.GroupedResult: _ONE_NETWORK._replace(
        tabs={**_ONE_NETWORK.tabs, "Groups": (*OF_GROUPS, "Downloads")},
        lacks=lambda result: () if result.coupled else ["Hypernetwork"],
        tables=exports.NETWORKS | differences.TABLES | side_by_side.TABLES,
        figures=side_by_side.figures,
        template="groups.html",
        topics=(*single.TOPICS, differences, side_by_side),
    ),
    mixbn.TargetResult: ResultKind(
        tabs=_tabs(*_OF_GENES),
        lacks=lambda result: () if genes.has_heatmap(result) else ["Heatmap"],
        counts=genes.counts,
        tables=genes.TABLES,
        other_files=exports.FITTED_GRAPH,
        figures=genes.figures,
        template="genes.html",
        topics=[genes],
        has_scores=genes.has_scores,
        has_findings=genes.has_scores,
        has_chains=lambda result: not result.exact,
        effort=genes.effort,
        progress=genes.progress,
        unfinished=genes.UNFINISHED,
        edge_scores=genes.edge_scores,
    ),
}


def of(result: mixbn.AnyResult) -> ResultKind:
    return KINDS[type(result)]


def for_tab(result: mixbn.AnyResult | None, tab: str) -> Any:
    """The result if that tab shows its kind, and otherwise None."""
    return result if result and tab in of(result).tabs else None


def sections(result: mixbn.AnyResult, tab: str) -> list[str]:
    return [key for key in of(result).tabs.get(tab, ()) if key not in of(result).lacks(result)]


def whole(result: mixbn.AnyResult | None) -> Any:
    """The result if it is a `WholeResult`, and otherwise None."""
    return result if result and of(result).is_whole else None


def has_findings(result: mixbn.AnyResult) -> bool:
    return of(result).has_findings(result)


def size(result: mixbn.AnyResult) -> str:
    parts = [counted(count, noun) for noun, count in of(result).counts(result).items() if count]
    return ", ".join([*parts, rows.used(result.observations)])


def files(result: mixbn.AnyResult) -> dict[str, Export]:
    """All that Downloads offers beside the report and the figures."""
    kind = of(result)
    every = {**exports.ANALYSIS, **kind.tables, **kind.other_files}
    if not kind.has_chains(result):
        every.pop(exports.TRACES, None)
    return {name: file for name, file in every.items() if file.suits(result)}
