"""A result's figures. `mixbn_dashboard.figures.files.to_file` turns one into PNG, SVG or PDF."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

import mixbn
from mixbn_dashboard import tables
from mixbn_dashboard.figures import charts
from mixbn_dashboard.figures.network import Drawing, Link
from mixbn_dashboard.figures.scene import Scene
from mixbn_dashboard.look import EDGE_COLOURS, shorten, sign_colour

Position = tuple[float, float]
LAG_TITLES = ("Same time", "Next prompt")
MOST_LINKS_DRAWN = 400
_STRENGTHS = {"in": "Is predicted (in)", "out": "Predicts (out)", "same time": "Same time"}
_MOST_POINTS = 1500
_INTERVAL = ["estimate", "low", "high"]


def labels(result: mixbn.Result) -> list[str]:
    return [result.presentation.label(item) for item in result.items]


def lags(result: mixbn.Result) -> list[int]:
    return [lag for lag in (0, 1) if mixbn.MODES[result.settings.mode][lag]]


def positions(result: mixbn.Result) -> dict[str, Position]:
    """The engine's layout, with room made for the labels unless a user has placed the items."""
    placed = mixbn.layout(result)
    if result.presentation.positions.keys() >= placed.keys():
        return placed
    spread = Drawing(labels(result)).spread(_in_square(list(placed.values())))
    return dict(zip(placed, map(_in_layout, spread), strict=True))


def position_at(result: mixbn.Result, pixels: Sequence[float]) -> Position:
    return _in_layout(Drawing(labels(result)).position(pixels))


def network(result: mixbn.Result, shown_lags: Sequence[int] = (0, 1)) -> Scene:
    table, threshold = mixbn.links(result), result.presentation.threshold
    drawn = table[(table["probability"] >= threshold) & table["lag"].isin(shown_lags)]
    place = {item: at for at, item in enumerate(result.items)}
    links = [
        Link(
            place[link["from"]],
            place[link["to"]],
            link["lag"],
            link["weight"],
            link["directed"],
            link["evidence"] == "present",
            tables.link_in_words(result, link),
        )
        for link in drawn.dropna(subset="weight").head(MOST_LINKS_DRAWN).to_dict("records")
    ]
    note = "" if links else f"No link has a probability of {threshold:.0%} or more."
    if len(drawn) > MOST_LINKS_DRAWN:
        note = f"The {MOST_LINKS_DRAWN} likeliest of {len(drawn):,} links are drawn."
    places = _in_square(list(positions(result).values()))
    return Drawing(labels(result)).scene(places, links, note)


def heatmap(result: mixbn.Result, lag: int, weights: bool = False, cluster: bool = False) -> Scene:
    """A same-time link fills both of its cells. A weight counts as 0 where its link is absent."""
    items = mixbn.clustered(result) if cluster else list(result.items)
    place, table = {item: at for at, item in enumerate(items)}, mixbn.links(result)
    cells = np.full((len(items),) * 2, np.nan)
    tips = np.full(cells.shape, "", object)
    for link in table[table["lag"] == lag].to_dict("records"):
        ends = place[link["from"]], place[link["to"]]
        value = link["probability"] * (np.nan_to_num(link["weight"]) if weights else 1)
        for cell in [ends] if lag else [ends, ends[::-1]]:
            cells[cell], tips[cell] = value, tables.link_in_words(result, link)
    colour = EDGE_COLOURS["Lagged" if lag else "Same time"]
    shading = charts.Shading("Probability", 0, 1, lambda _: colour)
    if weights:
        most = max(np.ceil(10 * (table["weight"] * table["probability"]).abs().max()) / 10, 0.3)
        shading = charts.Shading("Averaged weight", -most, most, sign_colour)
    names = [result.presentation.label(item) for item in items]
    return charts.heatmap(LAG_TITLES[lag], names, cells, shading, tips)


def strengths(result: mixbn.Result) -> Scene:
    measures = mixbn.strengths(result).groupby("measure", sort=False)
    panels = {_STRENGTHS[str(name)]: rows[_INTERVAL].to_numpy() for name, rows in measures}
    return charts.intervals("Strengths", labels(result), panels)


def response(result: mixbn.Result, table: pd.DataFrame, raised: str) -> Scene:
    """The other items in a table of `mixbn.what_if`, those that move most first."""
    values = table[_INTERVAL].to_numpy().reshape(-1, len(result.items), 3).swapaxes(0, 1)
    moves = abs(values).max(axis=1)
    order = [at for at in np.lexsort(-moves.T[::-1]) if result.items[at] != raised]
    names = [result.presentation.label(result.items[at]) for at in order]
    if values.shape[1] == 1:
        return charts.intervals("What if", names, {"At the same moment": values[order, 0]})
    return charts.bands("What if", names, range(values.shape[1]), values[order])


def edge_points(result: mixbn.Result, link: dict[Any, Any]) -> Scene:
    table = mixbn.edge_data(result, link["from"], link["to"], link["lag"])
    xy = table[["x_adjusted", "y_adjusted"]].to_numpy()
    across, up = (shorten([result.presentation.label(link[end])], 22)[0] for end in ("from", "to"))
    axes = f"{across}, a prompt earlier" if link["lag"] else across, up
    weight, reach = np.nan_to_num(link["weight"]), np.array([xy[:, 0].min(), xy[:, 0].max()])
    line = np.column_stack([reach, weight * reach])
    return charts.points("The data", axes, xy[_thinned(len(xy))], sign_colour(weight), line)


def answers(result: mixbn.Result, item: str) -> Scene:
    values = result.observations.values[:, result.items.index(item)]
    kept = _thinned(len(values))
    axes = "Observation", "Standard deviations"
    return charts.lines("The data", axes, np.arange(len(values))[kept] + 1, values[None, kept], 330)


def trace(result: mixbn.Result, name: str) -> Scene:
    steps, values, warm_up = result.traces
    counted = np.flatnonzero(steps > warm_up) if (steps > warm_up).any() else steps.argsort()
    kept, label = counted[_thinned(len(counted), 250)], name.replace("_", " ").capitalize()
    return charts.lines(
        f"{label} in each chain", ("Step", label), steps[kept], values[name][:, kept]
    )


def agreement(compared: pd.DataFrame, names: Sequence[str]) -> Scene:
    """Each link's probability in two runs, from the table of `mixbn.compare`."""
    both = compared[["probability_one", "probability_other"]].dropna().round(2).drop_duplicates()
    diagonal = np.array([[0.0, 0.0], [1.0, 1.0]])
    return charts.points("Agreement", names, both.to_numpy(), sign_colour(1), diagonal)


def _thinned(count: int, most: int = _MOST_POINTS) -> slice:
    return slice(None, None, -(-count // most))


def _in_square(places: Sequence[Position]) -> charts.Floats:
    """The engine's layout is centred on 0, with y upwards."""
    return np.asarray((np.array(places) * (1, -1) + 1) / 2).clip(0, 1)


def _in_layout(place: charts.Floats) -> Position:
    return round(float(2 * place[0] - 1), 4), round(float(1 - 2 * place[1]), 4)
