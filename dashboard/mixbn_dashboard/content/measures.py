"""What follows from one result's links: strengths, loops, R², connectivity and responses."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

import mixbn
from mixbn_dashboard.content import networks, tables
from mixbn_dashboard.content.networks import WholeResult
from mixbn_dashboard.figures import charts
from mixbn_dashboard.figures.scene import Scene
from mixbn_dashboard.markup import Html, fill, note, table

STRENGTHS = {"in": "Is predicted (in)", "out": "Predicts (out)", "same time": "Contemporaneous"}
ABOUT_STRENGTHS = (
    "The sum of an item's absolute weights, with its 95% interval. Where intervals overlap, the "
    "order of two items is in doubt. A strong item need not be a good target for treatment."
)
ABOUT_CONNECTIVITY = (
    "The sum of the absolute weights of the present links, without self-loops. The top of its "
    "interval also counts the undecided ones."
)
_ABOUT_LOOPS = (
    "Temporal links that lead back to their start. A reinforcing loop feeds a change, and a "
    "dampening one works against it."
)
_EXPLAINED = {
    "temporal": "the share of an item's variance that the previous prompt predicts",
    "contemporaneous": "the share{} that the other items explain at the same moment",
    "between": "the share of the variance in people's averages that the other averages explain",
}
_INTERVAL = ["estimate", "low", "high"]


def strengths(result: mixbn.Result) -> Scene:
    measures = mixbn.strengths(result).groupby("measure", sort=False)
    panels = {STRENGTHS[str(name)]: rows[_INTERVAL].to_numpy() for name, rows in measures}
    return charts.intervals("Strengths", networks.labels(result), panels)


def response(result: mixbn.Result, changes: pd.DataFrame, raised: str) -> Scene:
    """The other items in a table of `mixbn.what_if`, those that move most first."""
    values = changes[_INTERVAL].to_numpy().reshape(-1, len(result.items), 3).swapaxes(0, 1)
    moves = abs(values).max(axis=1)
    order = [at for at in np.lexsort(-moves.T[::-1]) if result.items[at] != raised]
    names = [result.presentation.label(result.items[at]) for at in order]
    if values.shape[1] == 1:
        return charts.intervals("What if", names, {"At the same moment": values[order, 0]})
    return charts.bands("What if", names, range(values.shape[1]), values[order])


def answers(result: mixbn.Result, item: str) -> Scene:
    values = result.data.answers[item].dropna().to_numpy()
    kept = charts.thinned(len(values))
    axes = "Prompts with an answer, in order", "Answer"
    return charts.lines("The data", axes, np.arange(len(values))[kept] + 1, values[None, kept], 330)


def loops(result: mixbn.Result, most: int = 30) -> Html:
    def cells(loop: tables.Row) -> Iterable[object]:
        return loop["loop"], tables.percent(loop["probability"]), loop["sign"]

    none = "No loop through two to four items has a probability of 10% or more."
    if not mixbn.MODES[result.settings.mode].lagged:
        none = "A static network has no loops. Fit a dynamic or mixed one to look for them."
    found = mixbn.loops(result)
    about = note(_ABOUT_LOOPS * bool(len(found)))
    return about + tables.listing(("Loop", "#Probability", "Kind"), found, cells, none, most)


def connectivity(result: mixbn.Result) -> Html:
    rows = (
        (networks.TITLES[row["network"]], f"{row['estimate']:.2f}", _range(row))
        for row in mixbn.connectivity(result).to_dict("records")
    )
    return table(("Network", "#Connectivity", "#95% interval"), rows)


def predictability(result: mixbn.Result) -> Html:
    """A row for each item, and a column for each network."""
    found = mixbn.predictability(result)
    own = list(found["network"].unique())
    cells: dict[str, dict[str, Html]] = {}
    for row in found.to_dict("records"):
        text = fill('{} <span class="note">({})</span>', f"{row['estimate']:.2f}", _range(row))
        cells.setdefault(row["item"], {})[row["network"]] = tables.bar(row["estimate"], text)
    rows = (
        [result.presentation.label(item), *(shares.get(name, "–") for name in own)]
        for item, shares in cells.items()
    )
    return table(("Item", *(f"#{networks.TITLES[name]}" for name in own)), rows)


def about_predictability(result: WholeResult) -> str:
    names = networks.names(result)
    rest = " of the rest" if "temporal" in names else " of an item's variance"
    meanings = (f"{networks.TITLES[name]}: {_EXPLAINED[name].format(rest)}." for name in names)
    return " ".join([*meanings, "In brackets, the 95% interval."])


def _range(row: tables.Row) -> str:
    return f"{row['low']:.2f} to {row['high']:.2f}"
