"""The groups' networks, and what they have in common. All share one layout and one scale."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import product

import numpy as np

import mixbn
from mixbn_dashboard.arrays import Floats
from mixbn_dashboard.content import convergence, drawings, links, networks, tables
from mixbn_dashboard.content.exports import Export, Figure, csv
from mixbn_dashboard.figures import charts
from mixbn_dashboard.figures.network import Link
from mixbn_dashboard.figures.scene import Scene, stacked, tiled
from mixbn_dashboard.look import HYPERNETWORK, shorten
from mixbn_dashboard.markup import Html, note, table
from mixbn_dashboard.privacy import Names

ABOUT_COUPLING = (
    "β says how closely a group's network follows the hypernetwork: 0 is not at all, and 30 is "
    "exactly. Read it with care. A group with little data can contradict nothing, so even a group "
    "of pure noise can get the highest β. Compare the intervals, and not only the dots."
)
ABOUT_HYPERNETWORK = (
    "What the groups' fitted graphs have in common, and through which they borrow from each other. "
    "It has edges but no weights. Solid: same moment. Dashed: next prompt. Faint: under 90% "
    "probable."
)
ABOUT_NETWORKS = (
    "All groups have the same layout, and a thickness means the same in each. A link that is drawn "
    "in one group and not in another is no evidence that they differ: see the differences."
)
TABLES = {
    "coupling.csv": Export(
        "Coupling",
        "Each group's β, with its 95% interval.",
        csv(lambda result: result.coupling),
        lambda result: result.coupled,
    ),
    "hypernetwork.csv": Export(
        "Hypernetwork",
        "The probability of each of its arrows.",
        csv(lambda result: result.hypernetwork),
        lambda result: result.coupled,
    ),
}
PAGE = 4
"""Groups side by side."""
MOST_GROUPS_IN_FULL = 8
"""More groups get their drawn networks, but no heatmaps, traces or tables of their own."""
MOST_IN_A_ROW = 10
"""Items, and letters in their names, with which four heatmaps fit in one row."""
SHADING = charts.Shading.of_probability(HYPERNETWORK)
_GROUPS_ON_A_SHEET = 50
_SURE_ARROW = 0.9
_LEGEND_ZOOM = 1.5


def figures(result: mixbn.GroupedResult, names: Names) -> Iterator[Figure]:
    groups, in_full = list(result.groups), len(result.groups) <= MOST_GROUPS_IN_FULL

    def paged(*listed: Figure, size: int = PAGE) -> Iterator[Figure]:
        """Their `draw` still needs the groups of a page, and their names."""
        for figure, (page, start) in product(listed, enumerate(range(0, len(groups), size), 1)):
            draw = partial(figure.draw, groups[start : start + size], names)
            yield figure._replace(draw=draw, page=page if len(groups) > size else 0)

    yield from paged(*drawings.listed(views(result), partial(drawn, result)))
    yield from paged(*links.listed(result, heatmaps)) if in_full else ()
    if result.coupled:
        yield from paged(Figure("coupling", partial(coupling, result)), size=_GROUPS_ON_A_SHEET)
        yield Figure("hypernetwork", partial(hypernetwork, result))
        yield Figure("hypernetwork", partial(hypernetwork_heatmaps, result), "heatmaps")
    for name in ["coupling"] * result.coupled + ["log_posterior"] if in_full else ():
        yield from paged(convergence.listed(name, partial(_traces, result, name == "coupling")))


def unconverged(result: mixbn.GroupedResult) -> Html:
    text = "The run has not converged, and no link can be trusted yet."
    if result.draws:
        text = (
            "The run has not converged. A slash, a question mark or a pink dot shows a link whose "
            "probability may still change. The others can be trusted already."
        )
    return note(text * (not result.converged), "caution")


def overview(result: mixbn.GroupedResult, names: Names) -> Html:
    coupling = result.coupling.set_index("group") if result.coupled else None
    has_others = bool(result.observations.other_rows)

    def cells(name: str) -> Iterable[object]:
        own = result.groups[name]
        present = (networks.links(own)["evidence"] == "present").sum()
        seen = own.observations
        yield from (names.group(name), f"{len(seen.people):,}", f"{seen.count:,}")
        yield from [f"{seen.other_rows:,}"] * has_others
        yield f"{present:,}"
        if coupling is not None:
            yield "{:.1f} ({:.1f} to {:.1f})".format(*coupling.loc[name])
        if not result.converged:
            yield f"{own.trusted.sum():,} of {len(own.trusted):,}"

    headers = ["Group", "#People", "#Observations", *["#Other rows"] * has_others, "#Links present"]
    headers += ["#β (95% interval)"] * result.coupled + ["#Scores trusted"] * (not result.converged)
    return table(headers, map(cells, result.groups))


def views(result: mixbn.GroupedResult) -> dict[str, str]:
    """Each group's networks share a row, so they stand side by side only if they are compact."""
    unfit = "" if drawings.is_compact(result) else drawings.SIDE_BY_SIDE
    return {title: view for title, view in drawings.views(result).items() if view != unfit}


def first_view(result: mixbn.GroupedResult) -> str:
    view = drawings.first_view(result)
    return view if view in views(result).values() else networks.names(result)[0]


def drawn(result: mixbn.GroupedResult, view: str, groups: Sequence[str], names: Names) -> Scene:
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
    result: mixbn.GroupedResult, network: str, weights: bool, groups: Sequence[str], names: Names
) -> Scene:
    """The scale of the weights holds for these groups, and for all if there are few."""
    labels, every = networks.labels(result), list(result.groups)
    compact = max(len(labels), *map(len, labels)) <= MOST_IN_A_ROW and len(every) > 2
    scaled = every if len(every) <= 3 * PAGE else groups
    scales = (links.weight_scale(result.groups[name], network) for name in scaled)
    most = max(scales) if weights else 0
    draw = partial(links.heatmap, most=most, size=270 if compact else 440)
    scenes = [
        draw(result.groups[name], network, weights, title=shorten([names.group(name)], 22)[0])
        for name in groups
    ]
    columns = min(len(every), PAGE) if compact else abreast(result)
    return tiled(networks.TITLES[network], scenes, columns)


def coupling(result: mixbn.GroupedResult, groups: Sequence[str], names: Names) -> Scene:
    values = result.coupling.set_index("group").loc[list(groups), ["mean", "low", "high"]]
    panels = {"β, with its 95% interval": values.to_numpy()}
    reach = result.coupling["high"].max()
    return charts.intervals("Coupling", [names.group(name) for name in groups], panels, reach=reach)


def _traces(
    result: mixbn.GroupedResult, of_coupling: bool, groups: Sequence[str], names: Names
) -> Scene:
    scenes = [
        convergence.trace(result.coupling_traces, name, "β")
        if of_coupling
        else convergence.trace(result.groups[name].traces, "log_posterior")
        for name in groups
    ]
    title = f"{'β' if of_coupling else 'The fit'} in each chain"
    return tiled(title, scenes, 2, [names.group(name) for name in groups])


def hypernetwork(result: mixbn.GroupedResult) -> Scene:
    """Two arrows between the same items at the same time are drawn as one link."""
    least, drawn = max(result.presentation.threshold, 0.1), []
    for lag in (0, 1):
        arrows = np.nan_to_num(_arrows(result, lag))
        either = arrows if lag else (arrows + arrows.T).clip(0, 1)
        leads = (arrows > arrows.T) | np.triu(arrows == arrows.T) | bool(lag)
        for source, target in np.argwhere(leads & (either >= least)):
            chance, back = arrows[source, target], 0 if lag else arrows[target, source]
            tip = _arrow_in_words(result, arrows, lag, source, target)
            tip += f" The reverse: {tables.percent(back)}." * (not lag)
            directed = bool(lag or chance >= _SURE_ARROW * (chance + back))
            sure = either[source, target] >= _SURE_ARROW
            drawn.append(Link(source, target, lag, 0.2, directed, sure, tip, HYPERNETWORK))
    instead = "" if drawn else "No link is probable in the hypernetwork."
    on = drawings.drawing(networks.of_group(result))
    scene = on.scene(drawings.places(result, on), drawn[: drawings.MOST_LINKS_DRAWN], instead)
    return scene._replace(title="The hypernetwork", parts=tiled("", [scene], 1).parts)


def hypernetwork_heatmaps(result: mixbn.GroupedResult) -> Scene:
    scenes = []
    for lag in sorted(result.hypernetwork["lag"].unique()):
        cells = _arrows(result, lag)
        title, tip = networks.LAG_TITLES[lag], partial(_arrow_in_words, result, cells, lag)
        scenes.append(charts.heatmap(title, networks.labels(result), cells, SHADING, tip))
    return tiled("The hypernetwork's arrows", scenes, min(len(scenes), abreast(result)))


def abreast(result: mixbn.GroupedResult) -> int:
    return 2 if len(result.items) <= links.MOST_ITEMS_ABREAST else 1


def _arrows(result: mixbn.GroupedResult, lag: int) -> Floats:
    """The hypernetwork's probabilities, as [from, to]."""
    rows = result.hypernetwork[result.hypernetwork["lag"] == lag]
    rows = rows.pivot(index="from", columns="to", values="probability")
    return rows.reindex(index=result.items, columns=result.items).to_numpy(float)


def _arrow_in_words(
    result: mixbn.GroupedResult, chances: Floats, lag: int, source: int, target: int
) -> str:
    link = {"from": result.items[source], "to": result.items[target], "lag": lag}
    link |= {"directed": True, "network": networks.FITTED}
    return f"{tables.link_label(result, link)}: {tables.percent(chances[source, target])} probable."
