"""The lessons' small networks, each on a card."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from mixbn_dashboard.figures.network import Drawing, Link
from mixbn_dashboard.figures.svg import to_svg
from mixbn_dashboard.look import EDGE_COLOURS
from mixbn_dashboard.markup import Safe, fill
from mixbn_dashboard.parts import colour_key
from mixbn_dashboard.views.learn.stage import title_markup

BLUE, ORANGE, GREEN = EDGE_COLOURS.values()
RED = "#d6453d"


def arrow(source: int, target: int, colour: str, lag: int = 0, weight: float = 0.4) -> Link:
    return Link(source, target, lag, weight, directed=True, certain=True, tip="", colour=colour)


def network(
    title: str,
    names: Sequence[str],
    places: ArrayLike,
    links: Sequence[Link],
    size: tuple[float, float],
    font: float,
) -> str:
    """`places` are in the unit square. On the page it grows or shrinks to fit its card."""
    scene = Drawing(names, size, font).plain_scene(title, np.array(places, np.float64), links)
    return to_svg(scene, live=True)


def card(title: str, note: str, *contents: str, outline: str = "") -> str:
    tone = fill(' style="--tone: {}"', outline) if outline else ""
    return f'<div class="card"{tone}>{title_markup(title, note)}{"".join(contents)}</div>'


def cards(*each: str) -> str:
    return f'<div class="cards">{"".join(each)}</div>'


def keys(colours: Iterable[tuple[str, str]]) -> Safe:
    return Safe(colour_key(colours, " "))


def legend(colours: Iterable[tuple[str, str]]) -> str:
    return f'<div class="keys">{keys(colours)}</div>'


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
