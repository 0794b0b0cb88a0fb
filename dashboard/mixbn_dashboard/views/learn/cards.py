"""The lessons' small networks, each on a card."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from mixbn_dashboard.figures.network import Drawing, Link
from mixbn_dashboard.figures.svg import to_svg
from mixbn_dashboard.look import EDGE_COLOURS
from mixbn_dashboard.markup import Html, colour_key, div, fill, joined, title_line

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
) -> Html:
    """`places` are in the unit square. On the page it grows or shrinks to fit its card."""
    scene = Drawing(names, size, font).plain_scene(title, np.array(places, np.float64), links)
    return to_svg(scene, live=True)


def card(title: str, about: str, *contents: str, outline: str = "") -> Html:
    tone = fill(' style="--tone: {}"', outline) if outline else ""
    return fill('<div class="card"{}>{}{}</div>', tone, title_line(title, about), joined(contents))


cards = partial(div, "cards")
keys = partial(colour_key, between=" ")
