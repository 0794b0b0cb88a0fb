"""The drawn networks: each alone, together or side by side, all on one layout."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

import mixbn
from mixbn_dashboard.arrays import Floats
from mixbn_dashboard.content import networks, rows, tables
from mixbn_dashboard.content.exports import Figure
from mixbn_dashboard.content.networks import WholeResult
from mixbn_dashboard.figures.network import DOUBT, Drawing, Link, legend
from mixbn_dashboard.figures.scene import Scene, headed, stacked, tiled

Position = tuple[float, float]
TOGETHER, SIDE_BY_SIDE = "together", "side by side"
MOST_LINKS_DRAWN = 400
_TITLES = {TOGETHER: "Together", SIDE_BY_SIDE: "Side by side", **networks.TITLES}
_LAYERS = {"between": 1, networks.FITTED: 2}
"""Their links have the same ends and lags as those of the other two networks."""
_NO_SUCH_NETWORK = "Too few people for this network."


class Drawn(NamedTuple):
    """A drawing without its legend, and the links in it."""

    scene: Scene
    links: list[Link]


def views(result: WholeResult) -> dict[str, str]:
    """The ways to draw it, by their titles."""
    own = networks.names(result)
    offered = [TOGETHER] * {"temporal", "contemporaneous"}.issubset(own)
    offered += [SIDE_BY_SIDE] * (len(own) > 1) + networks.with_fitted(result)
    return {_TITLES[view]: view for view in offered}


def first_view(result: WholeResult) -> str:
    """Only one person's diary tends to have few enough clear links for one drawing."""
    offered = list(views(result).values())
    is_cohort = any(len(own.observations.people) > 1 for own in result.each_network)
    is_dense = is_cohort or rows.origin(result.data) == "samples"
    return SIDE_BY_SIDE if is_dense and SIDE_BY_SIDE in offered else offered[0]


def file_name(view: str) -> str:
    return {TOGETHER: "network", SIDE_BY_SIDE: "networks"}.get(view, f"network-{view}")


def listed(offered: dict[str, str], draw: Callable[..., Scene]) -> Iterator[Figure]:
    for title, view in offered.items():
        words = title if view in networks.TITLES else f"networks {view}"
        yield Figure(file_name(view), partial(draw, view), words=words)


def printed_views(result: WholeResult) -> list[str]:
    """Paper is too narrow for each group's networks abreast, or for drawings of full size."""
    view = first_view(result)
    is_apart = view == SIDE_BY_SIDE and (result.groups or not is_compact(result))
    return networks.names(result) if is_apart else [view]


def is_compact(result: WholeResult) -> bool:
    """Whether its names fit in a drawing of half the width."""
    return drawing(result, compact=True).compact


def drawing(result: WholeResult, compact: bool = False) -> Drawing:
    """A `compact` one is of full size all the same, if the names would not fit."""
    covariates = [result.items.index(name) for name in result.observations.covariates]
    made = Drawing(networks.labels(result), covariates=covariates, compact=compact)
    return drawing(result) if compact and made.is_crowded else made


def positions(result: WholeResult) -> dict[str, Position]:
    """The engine's layout, with room made for the labels unless a user has placed the items."""
    placed = mixbn.layout(result)
    if result.presentation.positions.keys() >= placed.keys():
        return placed
    spread = drawing(result).spread(_in_square(list(placed.values())))
    return dict(zip(placed, map(_in_layout, spread), strict=True))


def places(result: WholeResult, on: Drawing) -> Floats:
    """In the unit square. A compact drawing nudges apart what a full one has room for."""
    square = _in_square(list(positions(result).values()))
    return on.spread(square) if on.compact else square


def moved(result: WholeResult, node: int, pixels: Sequence[float], view: str) -> Position:
    on = drawing(result, view == SIDE_BY_SIDE)
    return _in_layout(on.shifted(places(result, on)[node], pixels))


def figure(result: mixbn.Result, view: str = TOGETHER) -> Scene:
    """With its title and legend."""
    if view != SIDE_BY_SIDE:
        drawn = bare(result, view) if view == TOGETHER else titled(result, view)
        return stacked(drawn.scene._replace(title="The network"), key(result, [drawn]))
    tiles = [titled(result, name, compact=True) for name in networks.names(result)]
    scenes, columns = [tile.scene for tile in tiles], 2 if is_compact(result) else 1
    if len(tiles) % columns:
        return tiled("The networks", [*scenes, key(result, tiles, scenes[0].width)], columns)
    return stacked(tiled("The networks", scenes, columns), key(result, tiles))


def key(result: WholeResult, drawn: Sequence[Drawn], width: float = 0) -> Scene:
    links = list(chain.from_iterable(own.links for own in drawn))
    meanings = ["same moment", "next prompt"]
    layers = {link.layer for link in links}
    if _LAYERS["between"] in layers:
        alone = not any(link.lag == link.layer == 0 for link in links)
        meanings[0] = "between people" if alone else "same moment, or between people"
    loop = "" if _LAYERS[networks.FITTED] in layers else "A loop is an item that predicts itself."
    return legend(links, meanings, loop, bool(result.observations.covariates), width)


def titled(result: mixbn.Result, network: str, compact: bool = False) -> Drawn:
    scene, links = bare(result, network, compact)
    return Drawn(headed(scene, networks.TITLES[network], networks.MEANINGS[network]), links)


def bare(result: mixbn.Result, view: str, compact: bool = False) -> Drawn:
    table = mixbn.links(result, None if view == TOGETHER else view)
    threshold = result.presentation.threshold
    drawn = table[table["probability"] >= threshold]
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
            layer=_LAYERS.get(view, 0),
        )
        for link in drawn.dropna(subset="weight").head(MOST_LINKS_DRAWN).to_dict("records")
    ]
    note = "" if links else f"No link has a probability of {threshold:.0%} or more."
    if view == "between" and table.empty:
        note = _NO_SUCH_NETWORK
    elif len(drawn) > MOST_LINKS_DRAWN:
        note = f"The {MOST_LINKS_DRAWN} likeliest of {len(drawn):,} links are drawn."
    on = drawing(result, compact)
    return Drawn(on.scene(places(result, on), links, note), links)


def link_at(result: mixbn.Result, edge: Sequence[int]) -> tables.Row | None:
    """The link that a drawing knows as `edge`. Another group may have it turned, or lack it."""
    source, target, lag, layer = (*edge, 0)[:4]
    network = {number: name for name, number in _LAYERS.items()}.get(layer)
    table, ends = mixbn.links(result, network), [result.items[source], result.items[target]]
    pairs = table[["from", "to"]]
    fits = pairs.eq(ends).all(axis=1) | (pairs.eq(ends[::-1]).all(axis=1) & (lag == 0))
    return next(iter(table[fits & (table["lag"] == lag)].to_dict("records")), None)


def _in_square(layout: Sequence[Position]) -> Floats:
    """The engine's layout is centred on 0, with y upwards."""
    return np.asarray((np.array(layout) * (1, -1) + 1) / 2).clip(0, 1)


def _in_layout(place: Floats) -> Position:
    return round(float(2 * place[0] - 1), 4), round(float(1 - 2 * place[1]), 4)
