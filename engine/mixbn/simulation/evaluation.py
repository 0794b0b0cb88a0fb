"""How well a fit's ranking of edges recovers a known network."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from mixbn.api import AnyResult
from mixbn.errors import InputError
from mixbn.graph.cpdag import cpdag
from mixbn.graph.cycles import has_cycle
from mixbn.graph.edge_index import at_lag, cells_of, cells_where, table_of
from mixbn.io.edge_table import KEY, EdgeSource, read_edges
from mixbn.wording import listing

MEASURES = ("score", "p_link", "p_dag")


@dataclass(frozen=True)
class Evaluation:
    """A measure that would divide by zero, such as AUROC with no true edge, is NaN."""

    edges: pd.DataFrame
    """group, from, to, lag, score and true, best first. Edges out of reach have a NaN score."""
    cyclic: bool
    """The true same-time edges form a cycle, so they were taken as given, not as a CPDAG."""

    @property
    def same_time(self) -> Self:
        return replace(self, edges=self.edges[self.edges["lag"] == 0])

    @property
    def lagged(self) -> Self:
        return replace(self, edges=self.edges[self.edges["lag"] == 1])

    @property
    def out_of_reach(self) -> int:
        """True edges that the fit's settings rule out. They are missed at every threshold."""
        return int(self.edges["score"].isna().sum())

    @property
    def roc(self) -> pd.DataFrame:
        """threshold, false_positive_rate and true_positive_rate, starting at the origin."""
        return self._curves()[["false_positive_rate", "true_positive_rate"]].reset_index()

    @property
    def precision_recall(self) -> pd.DataFrame:
        """threshold, recall and precision. Each precision holds back to the previous recall."""
        return self._curves()[["recall", "precision"]].iloc[1:].reset_index()

    @property
    def auroc(self) -> float:
        """The chance that a true edge outranks a false one; a tie counts half."""
        if self.edges["true"].nunique() < 2:
            return np.nan
        curve = self.roc
        return float(np.trapezoid(curve["true_positive_rate"], curve["false_positive_rate"]))

    @property
    def auprc(self) -> float:
        """Average precision: the area under the precision-recall steps."""
        if not self.edges["true"].any():
            return np.nan
        curve = self.precision_recall
        return float(np.sum(np.diff(curve["recall"], prepend=0) * curve["precision"]))

    def precision_at(self, x: int) -> float:
        """The share of true edges among the top x, averaged over the ways to break a tie."""
        if x < 1:
            raise InputError(f"Precision is taken among at least 1 edge, not {x}.")
        curves = self._curves()
        return float(np.interp(x, curves["taken"], curves["hits"]) / x)

    def _curves(self) -> pd.DataFrame:
        """Edges taken at or above each score, true ones among them, and rates. Ties go together."""
        ties = self.edges.groupby("score").agg(taken=("true", "size"), hits=("true", "sum"))
        thresholds = pd.Index([np.inf, *ties.index[::-1]], name="threshold")
        counts, true = ties.reindex(thresholds, fill_value=0).cumsum(), self.edges["true"]
        return counts.assign(
            false_positive_rate=(counts["taken"] - counts["hits"]) / (~true).sum(),
            true_positive_rate=(recall := counts["hits"] / true.sum()),
            recall=recall,
            precision=counts["hits"] / counts["taken"],
        )


def evaluate(edges: pd.DataFrame | AnyResult, truth: EdgeSource, by: str = "score") -> Evaluation:
    """Ranks a fit's edges by one of their columns and holds them against the true network.

    It takes a result of any kind, or its `edges`. One group is held against its own truth.
    `score` is judged against the true CPDAG, `p_dag` against the true arrows, and `p_link`
    against the true links whatever their direction, each same-time pair counting once.
    """
    if by not in MEASURES:
        raise InputError(f"Edges are ranked by one of {', '.join(MEASURES)}, not {by!r}.")
    table = edges if isinstance(edges, pd.DataFrame) else edges.edges
    fitted, true = _same_groups(_fitted(table, by), _true(truth))
    _check_items(fitted, true)
    networks = [network for _, network in true.groupby("group")]
    if by == "score" and networks:
        true = pd.concat(
            [each if _has_cycle(each) else _with_reversible(each, fitted) for each in networks]
        )
    if by == "p_link":
        fitted, true = _undirected(fitted), _undirected(true)
    joined = fitted.merge(true, on=KEY, how="outer", indicator="true")
    joined["true"] = joined["true"] != "left_only"
    ranked = joined.sort_values("score", ascending=False, kind="stable", ignore_index=True)
    return Evaluation(ranked, cyclic=any(map(_has_cycle, networks)))


def _fitted(edges: pd.DataFrame, by: str) -> pd.DataFrame:
    fitted = read_edges(edges)
    if by not in fitted:
        raise InputError(f"The fitted edges have no column '{by}'.")
    scores = pd.to_numeric(fitted[by], errors="coerce")
    if not np.isfinite(scores).all():
        raise InputError(f"Every fitted edge needs a number in column '{by}'.")
    if fitted.duplicated(KEY).any():
        raise InputError("The fitted edges list an edge more than once.")
    return fitted[KEY].assign(score=scores)


def _true(truth: EdgeSource) -> pd.DataFrame:
    true = read_edges(truth)[KEY].drop_duplicates()
    loops = true.loc[(true["from"] == true["to"]) & (true["lag"] == 0), "from"]
    if len(loops):
        raise InputError(
            f"The true network links '{loops.iloc[0]}' to itself at the same time. "
            "A self-loop needs lag 1."
        )
    return true


def _items(edges: pd.DataFrame) -> list[str]:
    return sorted({*edges["from"].unique(), *edges["to"].unique()})


def _check_items(fitted: pd.DataFrame, true: pd.DataFrame) -> None:
    known = _items(fitted)
    if unknown := sorted(set(_items(true)).difference(known)):
        raise InputError(
            f"The true network names items that the fit does not have: {listing(unknown)}. "
            f"The fit has {listing(known, 40)}."
        )


def _same_groups(fitted: pd.DataFrame, true: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A network without groups stands for each group of the other."""
    fitted_groups, true_groups = sorted(set(fitted["group"])), sorted(set(true["group"]))
    if not any(true_groups):
        return fitted, _for_each(fitted_groups, true)
    if not any(fitted_groups):
        return _for_each(true_groups, fitted), true
    if not set(fitted_groups) <= set(true_groups):
        raise InputError(
            f"The true network's groups are {listing(true_groups)}, "
            f"but the fit's are {listing(fitted_groups)}."
        )
    return fitted, true[true["group"].isin(fitted_groups)]


def _for_each(groups: list[str], edges: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({"group": groups}).merge(edges.drop(columns="group"), how="cross")


def _has_cycle(network: pd.DataFrame) -> bool:
    return has_cycle(network.loc[network["lag"] == 0, ["from", "to"]].itertuples(index=False))


def _with_reversible(network: pd.DataFrame, fitted: pd.DataFrame) -> pd.DataFrame:
    """One group's CPDAG as a list of edges, with each undirected link both ways."""
    if not network.loc[network["lag"] == 0, "from"].isin(fitted["to"]).any():
        return network  # Nothing can turn, and a genome's matrix would take gigabytes.
    items = _items(fitted)
    graph = np.zeros((len(items), 2 * len(items)), dtype=bool)
    graph[cells_of(items, network)] = True
    # No arrow can enter a covariate. A lagged parent of its own compels its arrows likewise.
    covariates = ~pd.Index(items).isin([*fitted["to"], *network["to"]])
    at_lag(graph, 1)[covariates, covariates] = True
    reversals = table_of(items, cells_where(cpdag(graph) & ~graph))
    return pd.concat([network, reversals.assign(group=network["group"].iloc[0])])


def _undirected(edges: pd.DataFrame) -> pd.DataFrame:
    """Lists each same-time pair once, in alphabetical order. Time directs the lagged edges."""
    turn = (edges["lag"] == 0) & (edges["from"] > edges["to"])
    turned = edges[turn].rename(columns={"from": "to", "to": "from"})
    return pd.concat([edges[~turn], turned]).drop_duplicates(KEY)
