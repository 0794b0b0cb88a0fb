"""A result's figures. `mixbn_dashboard.figures.files.to_file` turns one into PNG, SVG or PDF."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import mixbn
from mixbn_dashboard import tables
from mixbn_dashboard.figures import charts
from mixbn_dashboard.figures.network import DOUBT, Drawing, Link, legend
from mixbn_dashboard.figures.scene import Scene
from mixbn_dashboard.figures.tiles import stacked
from mixbn_dashboard.kinds import WholeResult
from mixbn_dashboard.look import EDGE_COLOURS, shorten, sign_colour

Position = tuple[float, float]
LAG_TITLES = ("Same time", "Next prompt")
LAG_CHOICES = {"All links": (0, 1), "Same time": (0,), "Next prompt": (1,)}
MOST_LINKS_DRAWN = 400
MOST_ITEMS_ABREAST = 45
"""With more, the names in two heatmaps side by side are too small to read."""
_STRENGTHS = {"in": "Is predicted (in)", "out": "Predicts (out)", "same time": "Same time"}
_MOST_POINTS = 1500
_INTERVAL = ["estimate", "low", "high"]


def labels(result: WholeResult) -> list[str]:
    return [result.presentation.label(item) for item in result.items]


def lags(result: WholeResult) -> list[int]:
    """Covariates act at the same time, also in a dynamic network."""
    mode = mixbn.MODES[result.settings.mode]
    has = mode.same_time or bool(result.observations.covariates), mode.lagged
    return [lag for lag in (0, 1) if has[lag]]


def drawing(result: WholeResult) -> Drawing:
    covariates = [result.items.index(name) for name in result.observations.covariates]
    return Drawing(labels(result), covariates=covariates)


def positions(result: WholeResult) -> dict[str, Position]:
    """The engine's layout, with room made for the labels unless a user has placed the items."""
    placed = mixbn.layout(result)
    if result.presentation.positions.keys() >= placed.keys():
        return placed
    spread = drawing(result).spread(in_square(list(placed.values())))
    return dict(zip(placed, map(_in_layout, spread), strict=True))


def position_at(result: WholeResult, pixels: Sequence[float]) -> Position:
    return _in_layout(drawing(result).position(pixels))


def network(result: mixbn.Result, shown_lags: Sequence[int] = (0, 1)) -> Scene:
    scene, links = bare_network(result, shown_lags)
    return stacked(scene, legend(links, bool(result.observations.covariates)))


def bare_network(result: mixbn.Result, shown_lags: Sequence[int]) -> tuple[Scene, list[Link]]:
    """The drawing without its legend, and the links in it."""
    table, threshold = tables.every_link(result), result.presentation.threshold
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
            label="" if link["trusted"] else DOUBT,
        )
        for link in drawn.dropna(subset="weight").head(MOST_LINKS_DRAWN).to_dict("records")
    ]
    note = "" if links else f"No link has a probability of {threshold:.0%} or more."
    if len(drawn) > MOST_LINKS_DRAWN:
        note = f"The {MOST_LINKS_DRAWN} likeliest of {len(drawn):,} links are drawn."
    places = in_square(list(positions(result).values()))
    return drawing(result).scene(places, links, note), links


def heatmap(
    result: mixbn.Result,
    lag: int,
    weights: bool = False,
    cluster: bool = False,
    *,
    most: float = 0,
    title: str = "",
    size: float = 490,
) -> Scene:
    """A weight counts as 0 where its link is absent. `most` is the end of the weights' scale."""
    items = mixbn.clustered(result) if cluster else list(result.items)
    table = tables.every_link(result)
    table["shown"] = table["probability"] * (table["weight"].fillna(0) if weights else 1)
    cells, tip, doubtful = cells_of(
        result,
        items,
        table[table["lag"] == lag],
        "shown",
        partial(tables.link_in_words, result),
    )
    colour = EDGE_COLOURS["Lagged" if lag else "Same time"]
    shading = charts.Shading("Probability", 0, 1, lambda _: colour)
    if weights:
        most = most or weight_scale(result)
        shading = charts.Shading("Averaged weight", -most, most, sign_colour)
    names, title = [result.presentation.label(item) for item in items], title or LAG_TITLES[lag]
    return charts.heatmap(title, names, cells, shading, tip, doubtful=doubtful, size=size)


def weight_scale(result: mixbn.Result) -> float:
    table = mixbn.links(result)
    largest = (table["weight"] * table["probability"]).abs().max()
    return float(np.fmax(np.ceil(10 * largest) / 10, 0.3))


def cells_of(
    result: WholeResult,
    items: Sequence[str],
    links: pd.DataFrame,
    column: str,
    tip: Callable[[tables.Row], str],
) -> tuple[charts.Floats, Callable[[int, int], str], NDArray[np.bool_]]:
    """[from, to] values, tips and doubts. A same-time link of two items fills both its cells."""
    sources, targets = (pd.Index(items).get_indexer(pd.Index(links[end])) for end in ("from", "to"))
    both = ((links["lag"] == 0) & ~links["from"].isin(result.observations.covariates)).to_numpy()
    rows = np.full((len(items),) * 2, -1)
    rows[sources, targets] = np.arange(len(links))
    rows[targets[both], sources[both]] = np.flatnonzero(both)
    columns = {name: links[name].tolist() for name in links}

    def tip_at(*cell: int) -> str:
        return tip({name: values[rows[cell]] for name, values in columns.items()})

    # The appended value is the one that -1 picks, for a cell with no link.
    cells = np.append(links[column], np.nan)[rows]
    return cells, tip_at, np.append(~links["trusted"], False)[rows]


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


def trace(result: mixbn.Result | mixbn.TargetResult, name: str) -> Scene:
    return trace_lines(result.traces, name, name.replace("_", " ").capitalize())


def trace_lines(traces: mixbn.Traces, name: str, label: str) -> Scene:
    steps, values, warm_up = traces
    counted = np.flatnonzero(steps > warm_up) if (steps > warm_up).any() else steps.argsort()
    kept = counted[_thinned(len(counted), 250)]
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


def in_square(places: Sequence[Position]) -> charts.Floats:
    """The engine's layout is centred on 0, with y upwards."""
    return np.asarray((np.array(places) * (1, -1) + 1) / 2).clip(0, 1)


def _in_layout(place: charts.Floats) -> Position:
    return round(float(2 * place[0] - 1), 4), round(float(1 - 2 * place[1]), 4)
