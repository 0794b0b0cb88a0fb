"""A result's figures. `mixbn_dashboard.figures.files.to_file` turns one into PNG, SVG or PDF."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import mixbn
from mixbn_dashboard import kinds, networks, tables
from mixbn_dashboard.figures import charts
from mixbn_dashboard.figures.scene import (
    Label,
    Line,
    Scene,
    Shape,
    caption,
    dot,
    round_ticks,
    text_width,
)
from mixbn_dashboard.kinds import WholeResult
from mixbn_dashboard.look import CHAIN_COLOURS, MUTED, NETWORK_COLOURS, shorten, sign_colour

MOST_ITEMS_ABREAST = 45
"""With more, the names in two heatmaps side by side are too small to read."""
_MOST_POINTS, _MOST_DOTS = 1500, 14
_PROFILE_SIZE = 340, 150
_INTERVAL = ["estimate", "low", "high"]


def heatmap(
    result: mixbn.Result,
    network: str,
    weights: bool = False,
    cluster: bool = False,
    *,
    most: float = 0,
    title: str = "",
    size: float = 490,
) -> Scene:
    """A weight counts as 0 where its link is absent. `most` is the end of the weights' scale."""
    items = mixbn.clustered(result) if cluster else list(result.items)
    table = mixbn.links(result, network)
    table["shown"] = table["probability"] * (table["weight"].fillna(0) if weights else 1)
    cells, tip, doubtful = cells_of(
        result, items, table, "shown", partial(tables.link_in_words, result)
    )
    shading = charts.Shading("Probability", 0, 1, lambda _: NETWORK_COLOURS[network])
    if weights:
        most = most or weight_scale(result, network)
        shading = charts.Shading("Averaged weight", -most, most, sign_colour)
    names = [result.presentation.label(item) for item in items]
    title, about = (title, "") if title else (networks.TITLES[network], networks.MEANINGS[network])
    return charts.heatmap(
        title, names, cells, shading, tip, doubtful=doubtful, size=size, about=about
    )


def weight_scale(result: mixbn.Result, network: str) -> float:
    table = mixbn.links(result, network)
    largest = (table["weight"] * table["probability"]).abs().max()
    return float(np.fmax(np.ceil(10 * largest) / 10, 0.3))


def cells_of(
    result: WholeResult,
    items: Sequence[str],
    links: pd.DataFrame,
    column: str,
    tip: Callable[[tables.Row], str],
) -> tuple[charts.Floats, Callable[[int, int], str], NDArray[np.bool_]]:
    """[from, to] values, tips and doubts. A link of two items at lag 0 fills both its cells."""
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
    panels = {tables.STRENGTHS[str(name)]: rows[_INTERVAL].to_numpy() for name, rows in measures}
    return charts.intervals("Strengths", kinds.labels(result), panels)


def response(result: mixbn.Result, table: pd.DataFrame, raised: str) -> Scene:
    """The other items in a table of `mixbn.what_if`, those that move most first."""
    values = table[_INTERVAL].to_numpy().reshape(-1, len(result.items), 3).swapaxes(0, 1)
    moves = abs(values).max(axis=1)
    order = [at for at in np.lexsort(-moves.T[::-1]) if result.items[at] != raised]
    names = [result.presentation.label(result.items[at]) for at in order]
    if values.shape[1] == 1:
        return charts.intervals("What if", names, {"At the same moment": values[order, 0]})
    return charts.bands("What if", names, range(values.shape[1]), values[order])


def edge_points(result: mixbn.Result, link: tables.Row) -> Scene:
    table = mixbn.edge_data(result, link["from"], link["to"], link["lag"], link["network"])
    xy = table[["x_adjusted", "y_adjusted"]].to_numpy()
    axes = [shorten([result.presentation.label(link[end])], 22)[0] for end in ("from", "to")]
    axes[0] += ", a prompt earlier" * link["lag"]
    axes = [name + ", on average" * (link["network"] == "between") for name in axes]
    ends = xy[:, 0] if len(xy) else np.array([-1.0, 1.0])  # The two may never be asked together.
    weight, reach = np.nan_to_num(link["weight"]), np.array([ends.min(), ends.max()])
    line = np.column_stack([reach, weight * reach])
    return charts.points("The data", axes, xy[_thinned(len(xy))], sign_colour(weight), line)


def answers(result: mixbn.Result, item: str) -> Scene:
    values = result.data.answers[item].dropna().to_numpy()
    kept = _thinned(len(values))
    axes = "Prompts with an answer, in order", "Answer"
    return charts.lines("The data", axes, np.arange(len(values))[kept] + 1, values[None, kept], 330)


def time_axis(data: mixbn.Diary, times: "pd.Index[Any]") -> tuple["pd.Index[Any]", str]:
    """Where one person's prompts lie, and the title of the axis. Dates need none."""
    # Days may start afresh in each study period.
    if times.hasnans or not times.is_monotonic_increasing:
        return pd.RangeIndex(len(times)) + 1, "Prompt"
    title = "Day" if data.roles.day else "Time" if data.roles.time else "Prompt"
    return times, "" if isinstance(times, pd.DatetimeIndex) else title


def profile(result: WholeResult, pattern: mixbn.Pattern) -> Scene:
    """The mean answers behind a pattern. Each line ends at its item's name."""
    width, height = _PROFILE_SIZE
    table, foot, title = pattern.profile, height - 26, "Mean answer"
    title += ", transformed" * (result.settings.transform != "none")
    # Items at very different levels would flatten each other's lines.
    if np.ptp(table.mean()) > (table.max() - table.min()).max():
        table, title = table - table.mean(), f"{title}, less the item's own average"
    names = shorten([result.presentation.label(item) for item in table.columns], 14)
    y = charts.Scale(table, foot, 22, 4)
    left = 10 + max(text_width(text, 11) for _, text in y.marks())
    right = width - 12 - max(text_width(name, 11) for name in names)
    places, marks = _along(result.data, table.index)
    x = partial(np.interp, xp=(places[0], places[-1]), fp=(left + 4, right))
    parts: list[Shape] = [caption(0, 7, title), *charts.rules(y, left, right)]
    room = max(text_width(text, 11) for _, text in marks) + 8
    for at, text in marks[:: int(np.ceil(room * (len(marks) - 1) / (right - left))) or 1]:
        parts.append(Line([(x(at), foot), (x(at), foot + 4)], MUTED))
        parts.append(caption(max(x(at), text_width(text, 11) / 2), foot + 14, text, centred=True))
    lines = [np.column_stack([x(places), y(table[item])])[table[item].notna()] for item in table]
    heights = _apart(np.array([line[-1, 1] for line in lines]), foot)
    for name, line, level, colour in zip(names, lines, heights, CHAIN_COLOURS, strict=False):
        # A long diary has a point for each prompt, of which only the corners matter.
        steps = np.diff(line[:, 1], prepend=np.nan, append=np.nan) != 0
        parts.append(Line(line[steps[:-1] | steps[1:]], colour, 2))
        parts += [dot(at, up, 2.5, colour) for at, up in line if len(line) <= _MOST_DOTS]
        parts.append(Line([line[-1], (right + 8, level)], colour))
        parts.append(Label(right + 10, level, name, 11))
    return Scene(f"Mean answers: {pattern.kind}", width, height, parts)


def _along(
    data: mixbn.Diary, index: "pd.Index[Any]"
) -> tuple[charts.Floats, list[tuple[float, str]]]:
    """Where a profile's rows lie, and some labelled places among them."""
    if pd.api.types.is_string_dtype(index):
        labels = (re.sub(r"^(\d+ \w{3})\w*$", r"\1", label) for label in index)  # 12 March: 12 Mar
        return np.arange(len(index), dtype=float), list(enumerate(labels))
    times, title = time_axis(data, index)
    if isinstance(times, pd.DatetimeIndex):
        start = times[0].normalize()
        days = ((times - start) / pd.Timedelta(days=1)).to_numpy()
        dates = ((at, start + pd.Timedelta(days=at)) for at in _round_places(days))
        return days, [(at, f"{date.day} {date.month_name()[:3]}") for at, date in dates]
    places = times.to_numpy(float)
    return places, [(at, f"{title.lower()} {at:,.8g}") for at in _round_places(places)]


def _round_places(places: charts.Floats) -> list[float]:
    ticks = round_ticks(places[0], places[-1], 12)
    return [at for at in ticks if places[0] <= at <= places[-1] and not at % 1] or [places[0]]


def _apart(heights: charts.Floats, lowest: float) -> charts.Floats:
    """Labels near these heights, a line of text apart."""
    ranks = heights.argsort().argsort()
    gaps = 12 * np.arange(len(heights))
    pushed = np.maximum.accumulate(np.sort(heights) - gaps).clip(max=lowest - gaps[-1])
    return np.asarray((pushed + gaps)[ranks])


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
    return slice(None, None, -(-count // most) or 1)
