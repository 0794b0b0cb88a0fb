"""The figures of a run on groups. All groups share one layout and one scale."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

import mixbn
from mixbn_dashboard import drawings, kinds, networks, pictures, tables
from mixbn_dashboard.figures import charts
from mixbn_dashboard.figures.network import Link
from mixbn_dashboard.figures.scene import Scene
from mixbn_dashboard.figures.tiles import stacked, tiled
from mixbn_dashboard.look import HYPERNETWORK, shorten, sign_colour
from mixbn_dashboard.privacy import Names

PAGE = 4
"""Groups side by side."""
MOST_CONFUSED = 30
"""A confusion matrix of more groups cannot be read."""
_MOST_IN_A_ROW = 10
"""Items, and letters in their names, with which four heatmaps fit in one row."""
_MOST_DIFFERENCES = 14
_SURE_ARROW = 0.9
_LEGEND_ZOOM = 1.5


def pages(groups: Sequence[str], size: int = PAGE) -> list[Sequence[str]]:
    return [groups[start : start + size] for start in range(0, len(groups), size)]


def views(result: mixbn.GroupedResult) -> dict[str, str]:
    """Each group's networks share a row, so they stand side by side only if they are compact."""
    unfit = "" if drawings.drawing(result, compact=True).compact else drawings.SIDE_BY_SIDE
    return {title: view for title, view in drawings.views(result).items() if view != unfit}


def first_view(result: mixbn.GroupedResult) -> str:
    view = drawings.first_view(result)
    return view if view in views(result).values() else networks.names(result)[0]


def drawn(result: mixbn.GroupedResult, groups: Sequence[str], view: str, names: Names) -> Scene:
    """Two groups abreast, or a row for each group's networks side by side."""
    places, titles = drawings.positions(result), [names.group(name) for name in groups]
    placed = [result.groups[name].presented(positions=places) for name in groups]
    if view == drawings.SIDE_BY_SIDE:
        rows = [[drawings.titled(own, n, True) for n in networks.names(result)] for own in placed]
        scenes = [tiled("", [tile.scene for tile in row], len(row)) for row in rows]
        key = drawings.key(result, [tile for row in rows for tile in row])
        return stacked(tiled("The groups' networks", scenes, 1, titles), key)
    tiles = [drawings.bare(own, view) for own in placed]
    if view != drawings.TOGETHER:
        titles = [f"{title}: {networks.TITLES[view].lower()}" for title in shorten(titles, 22)]
    scene = tiled("The groups' networks", [tile.scene for tile in tiles], 2, titles)
    return stacked(scene, drawings.key(result, tiles), _LEGEND_ZOOM)


def heatmaps(
    result: mixbn.GroupedResult, groups: Sequence[str], network: str, weights: bool, names: Names
) -> Scene:
    """The scale of the weights holds for these groups, and for all if there are few."""
    labels, every = kinds.labels(result), kinds.group_names(result)
    compact = max(len(labels), *map(len, labels)) <= _MOST_IN_A_ROW and len(every) > 2
    scaled = every if len(every) <= 3 * PAGE else groups
    scales = (pictures.weight_scale(result.groups[name], network) for name in scaled)
    most = max(scales) if weights else 0
    scenes = [
        pictures.heatmap(
            result.groups[name],
            network,
            weights,
            most=most,
            title=shorten([names.group(name)], 22)[0],
            size=270 if compact else 440,
        )
        for name in groups
    ]
    return tiled(
        networks.TITLES[network], scenes, min(len(every), PAGE) if compact else _abreast(result)
    )


def coupling(result: mixbn.GroupedResult, groups: Sequence[str], names: Names) -> Scene:
    values = result.coupling.set_index("group").loc[list(groups), ["mean", "low", "high"]]
    panels = {"β, with its 95% interval": values.to_numpy()}
    reach = result.coupling["high"].max()
    return charts.intervals("Coupling", [names.group(name) for name in groups], panels, reach=reach)


def coupling_traces(result: mixbn.GroupedResult, groups: Sequence[str], names: Names) -> Scene:
    scenes = [pictures.trace_lines(result.coupling_traces, name, "β") for name in groups]
    return tiled("β in each chain", scenes, 2, [names.group(name) for name in groups])


def fit_traces(result: mixbn.GroupedResult, groups: Sequence[str], names: Names) -> Scene:
    scenes = [pictures.trace(result.groups[name], "log_posterior") for name in groups]
    return tiled("The fit in each chain", scenes, 2, [names.group(name) for name in groups])


def hypernetwork(result: mixbn.GroupedResult) -> Scene:
    """Two arrows between the same items at the same time are drawn as one link."""
    first, links = kinds.one_network(result), []
    for lag in (0, 1):
        arrows = np.nan_to_num(_square(result, result.hypernetwork, "probability", lag))
        either = arrows if lag else (arrows + arrows.T).clip(0, 1)
        leads = (arrows > arrows.T) | np.triu(arrows == arrows.T) | bool(lag)
        for source, target in np.argwhere(
            leads & (either >= max(first.presentation.threshold, 0.1))
        ):
            chance, back = arrows[source, target], 0 if lag else arrows[target, source]
            tip = _arrow_in_words(result, arrows, lag, source, target)
            tip += f" The reverse: {tables.percent(back)}." * (not lag)
            directed = bool(lag or chance >= _SURE_ARROW * (chance + back))
            sure = either[source, target] >= _SURE_ARROW
            links.append(Link(source, target, lag, 0.2, directed, sure, tip, HYPERNETWORK))
    note = "" if links else "No link is probable in the hypernetwork."
    on = drawings.drawing(first)
    scene = on.scene(drawings.places(result, on), links[: drawings.MOST_LINKS_DRAWN], note)
    return scene._replace(title="The hypernetwork", parts=tiled("", [scene], 1).parts)


def hypernetwork_heatmaps(result: mixbn.GroupedResult) -> Scene:
    shading, scenes = charts.Shading("Probability", 0, 1, lambda _: HYPERNETWORK), []
    for lag in sorted(result.hypernetwork["lag"].unique()):
        cells = _square(result, result.hypernetwork, "probability", lag)
        title, tip = networks.LAG_TITLES[lag], partial(_arrow_in_words, result, cells, lag)
        scenes.append(charts.heatmap(title, kinds.labels(result), cells, shading, tip))
    return tiled("The hypernetwork's arrows", scenes, min(len(scenes), _abreast(result)))


def difference_heatmaps(result: mixbn.GroupedResult, found: mixbn.Differences) -> Scene:
    """The probability that just one of the two groups has each link."""
    shading, scenes = charts.Shading("Probability", 0, 1, lambda _: HYPERNETWORK), []
    table = networks.differences(found)
    for network in (name for name in networks.TITLES if (table["network"] == name).any()):
        cells, tip, doubtful = pictures.cells_of(
            result,
            result.items,
            table[table["network"] == network],
            "p_differs",
            lambda link: "{} ({}): {} probable to be in one group only.".format(
                *tables.link_name(result, link), tables.percent(link["p_differs"])
            ),
        )
        title, labels = networks.TITLES[network], kinds.labels(result)
        scenes.append(charts.heatmap(title, labels, cells, shading, tip, doubtful=doubtful))
    abreast = len(scenes) if len(result.items) <= _MOST_IN_A_ROW else _abreast(result)
    return tiled("Links in one group only", scenes, min(len(scenes), abreast))


def difference_intervals(result: mixbn.GroupedResult, found: mixbn.Differences) -> Scene:
    rows = networks.differences(found).head(_MOST_DIFFERENCES)
    labels = ["{}, {}".format(*tables.link_name(result, link)) for link in rows.to_dict("records")]
    panels = {"Difference, with its 95% interval": rows[["difference", "low", "high"]].to_numpy()}
    faint = ~rows["differs"].to_numpy()
    return charts.intervals("Differences in weight", labels, panels, longest=44, faint=faint)


def confusion(checked: mixbn.Classification, names: Names) -> Scene:
    counts = {mode: checked.confusion(mode).to_numpy(float) for mode in checked.modes}
    most = max(1, *(table.max() for table in counts.values()))
    shading = charts.Shading("People", 0, most, lambda _: sign_colour(1), counts=True)
    labels = [names.group(name) for name in checked.groups]
    axes = "own group", "predicted group"

    def tip(own: int, other: int) -> str:
        return f"Of {labels[own]}, taken for {labels[other]}"

    scenes = [
        charts.heatmap(mode.capitalize(), labels, table, shading, tip, size=280, axes=axes)
        for mode, table in counts.items()
    ]
    return tiled("Confusion matrices", scenes, len(scenes))


def _abreast(result: mixbn.GroupedResult) -> int:
    return 2 if len(result.items) <= pictures.MOST_ITEMS_ABREAST else 1


def _square(
    result: mixbn.GroupedResult, table: pd.DataFrame, column: str, lag: int
) -> charts.Floats:
    rows = table[table["lag"] == lag].pivot(index="from", columns="to", values=column)
    return rows.reindex(index=result.items, columns=result.items).to_numpy(float)


def _arrow_in_words(
    result: mixbn.GroupedResult, chances: charts.Floats, lag: int, source: int, target: int
) -> str:
    chance = chances[source, target]
    link = {"from": result.items[source], "to": result.items[target], "lag": lag}
    link |= {"directed": True, "network": networks.FITTED}
    return "{} ({}): {} probable.".format(*tables.link_name(result, link), tables.percent(chance))
