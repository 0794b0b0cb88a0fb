"""The drawn network. Links to the next prompt are dashed, and all others are solid."""

import textwrap
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from mixbn_dashboard.arrays import Floats
from mixbn_dashboard.figures.scene import Area, Box, Group, Label, Line, Scene, Shape, caption, dot
from mixbn_dashboard.look import INK, MUTED, NODE, PAPER, shorten, sign_colour, text_width

DOUBT = "?"
_WIDTH = 760
_COMPACT = 368, 350
_FULLEST = 0.42
"""The share of a drawing that its nodes, and the room around them, may cover."""
_ROOM = 12, 13
_FEW_ITEMS = 14
_FAINT = 0.4
_ABOUT_LINKS = "Thicker is stronger. An arrowhead shows only where the direction is supported."
_ALONG = np.linspace(0, 1, 121)[:, None]
_BENDS = (np.array([0, -0.08, 0.08, -0.16, 0.16]), np.array([0.16, 0.24, 0.32, -0.24, 0.42]))
"""For each lag, in order of preference: how far a link may bow out, as a share of its length."""


class Link(NamedTuple):
    source: int
    target: int
    lag: int
    weight: float
    directed: bool
    certain: bool
    tip: str
    colour: str = ""
    """In place of the colour of the weight's sign."""
    key: str = ""
    """What a click sends, in a plain drawing."""
    label: str = ""
    layer: int = 0
    """Tells it from a link of another network that has the same ends and lag."""


class Drawing:
    """The nodes' sizes, and the way between positions in the unit square and pixels."""

    def __init__(
        self,
        names: Sequence[str],
        size: tuple[float, float] | None = None,
        font: float = 0,
        covariates: Collection[int] = (),
        keys: Sequence[str] = (),
        compact: bool = False,
    ) -> None:
        """`keys` are what a click on each node sends, in a plain drawing.

        Two `compact` drawings fit in the width of one.
        """
        self._covariates, self._keys, self.compact = covariates, keys, compact
        few = len(names) <= _FEW_ITEMS and not compact
        self._names, self._font = names, font or (14 if few else 10.5)
        self._size = np.array([_WIDTH, np.interp(len(names), (7, 40, 200), (390, 660, 2000))])
        self._inset = np.array([92, 52] if few else [58, 38])
        """Room for labels and loops around the unit square."""
        lines = [textwrap.wrap(name, 14) or [""] for name in shorten(names, 26 if few else 24)]
        self._lines = [[first, " ".join(rest)] if rest else [first] for first, *rest in lines]
        widths = [max(text_width(line, self._font) for line in own) for own in self._lines]
        heights = [1.15 * self._font * len(own) for own in self._lines]
        self._halves = np.column_stack([widths, heights]) / 2 + ((11, 8) if few else (5, 3.5))
        self._thickest = 9 if few else 6
        if size:
            self._size, self._inset = np.array(size), self._halves.max(axis=0) + 2
        elif compact:
            self._size, self._inset = np.array(_COMPACT), self._halves.max(axis=0) + 18
        self._span = self._size - 2 * self._inset

    @property
    def is_crowded(self) -> bool:
        return bool((2 * np.add(self._halves, _ROOM)).prod(1).sum() > _FULLEST * self._size.prod())

    def shifted(self, position: Floats, pixels: Sequence[float]) -> Floats:
        return np.asarray(position + np.asarray(pixels) / self._span).clip(0, 1)

    def spread(self, positions: Floats) -> Floats:
        """Nudge nodes apart until their labels leave room for the links between them."""
        from scipy.spatial import KDTree

        rooms = np.add(self._halves, _ROOM) / self._span
        for _ in range(150):
            tree = KDTree(positions / (2 * rooms.max(axis=0)))
            one, other = tree.query_pairs(1, p=np.inf, output_type="ndarray").T
            gaps, moves = positions[one] - positions[other], np.zeros_like(positions)
            reach = np.linalg.norm(gaps / (rooms[one] + rooms[other]), 4, axis=1, keepdims=True)
            push = (1 - reach).clip(0) / reach.clip(0.05) * gaps
            np.add.at(moves, np.r_[one, other], np.vstack([push, -push]))
            positions = (positions + 0.4 * moves).clip(0, 1)
        return positions

    def scene(self, positions: Floats, links: Sequence[Link], instead: str = "") -> Scene:
        width, height = self._size
        parts: list[Shape | Group] = [*self._groups(positions, links)]
        if instead:
            parts.append(Label(width / 2, 12, instead, min(self._font + 1, 13), "middle", MUTED))
        return Scene("The network", width, height, parts)

    def plain_scene(self, title: str, positions: Floats, links: Sequence[Link]) -> Scene:
        """With nothing to choose or drag."""
        parts = [group._replace(edge=None, node=None) for group in self._groups(positions, links)]
        return Scene(title, self._size[0], self._size[1], parts)

    def _groups(self, positions: Floats, links: Sequence[Link]) -> list[Group]:
        centres = self._inset + positions * self._span
        ordered = sorted(links, key=lambda link: (link.certain, abs(link.weight)))
        drawn = [self._link(link, centres) for link in ordered]
        nodes = [self._node(at, centre) for at, centre in enumerate(centres)]
        # Arrowheads come last, so that no node can hide one.
        return [*(line for line, _ in drawn), *nodes, *(head for _, head in drawn)]

    def _node(self, at: int, centre: Floats) -> Group:
        (x, y), (across, down), lines = centre, self._halves[at], self._lines[at]
        box = Box(x - across, y - down, 2 * across, 2 * down, NODE, 1, 0.7 * self._font, MUTED)
        if at in self._covariates:
            box = box._replace(colour=PAPER, radius=0, outline=INK)
        heights = y + 1.15 * self._font * (np.arange(len(lines)) - (len(lines) - 1) / 2)
        labels = [
            Label(x, height, line, self._font, "middle")
            for height, line in zip(heights, lines, strict=True)
        ]
        return Group(
            [box, *labels], self._names[at], node=at, key=self._keys[at] if self._keys else ""
        )

    def _link(self, link: Link, centres: Floats) -> tuple[Group, Group]:
        loop = link.source == link.target
        width = 1 + self._thickest * min(abs(link.weight), 0.8) * (0.5 if loop else 1)
        colour = link.colour or sign_colour(link.weight)
        alpha = 1 if link.certain else _FAINT
        path = self._loop(link, centres) if loop else self._arc(link, centres)
        marks = _minus(*path[len(path) // (4 if link.label else 2)]) if link.weight < 0 else []
        if link.label:
            marks += _tag(path[len(path) // 2], link.label, 0.9 * self._font)
        head: list[Shape] = []
        if link.directed:
            path, triangle = _arrow(path, width)
            head = [Area(triangle, colour, alpha)]
        line = Line(
            np.vstack([path[:-1:4], path[-1:]]), colour, width, alpha, link.lag == 1 and not loop
        )
        edge = (link.source, link.target, link.lag, link.layer)[: 4 if link.layer else 3]
        return Group([line, *marks], link.tip, edge, key=link.key), Group(head, link.tip, edge)

    def _arc(self, link: Link, centres: Floats) -> Floats:
        """The curve between two nodes' borders that passes behind the fewest others."""
        ends = [link.source, link.target]
        start, end = centres[ends]
        bow = 4 * _ALONG * (1 - _ALONG) * (end - start)[::-1] * (1, -1)
        curves = start + _ALONG * (end - start) + _BENDS[link.lag][:, None, None] * bow
        across, down = (
            abs(curves[:, :, axis, None] - centres[:, axis]) < self._halves[:, axis] + 3
            for axis in (0, 1)
        )
        inside = across & down
        strays = ((curves < 4) | (curves > self._size)).any(axis=(1, 2))
        best = (inside.any(axis=1).sum(axis=1) + 2 * strays).argmin()
        outside = curves[best, ~inside[best][:, ends].any(axis=1)]
        return np.asarray(outside if len(outside) > 1 else curves[best] + _ALONG * 0.01)

    def _loop(self, link: Link, centres: Floats) -> Floats:
        """A ring on the side that faces away from the middle, where fewest links pass."""
        centre, half, radius = centres[link.source], self._halves[link.source], self._font
        outwards = (centre - self._size / 2) / self._span + (0, -1e-6)
        border = outwards / max(abs(outwards / half))
        middle = centre + border + 0.6 * radius * outwards / np.hypot(*outwards)
        turn = np.arctan2(*-outwards[::-1]) + 2 * np.pi * _ALONG
        ring = middle + radius * np.hstack([np.cos(turn), np.sin(turn)])
        return np.asarray(ring[(abs(ring - centre) > half + 1).any(axis=1)])


def _arrow(path: Floats, width: float) -> tuple[Floats, Floats]:
    """The path up to its arrowhead, and the arrowhead."""
    tip, length = path[-1], 6 + 1.3 * width
    far = np.flatnonzero(np.hypot(*(path - tip).T) >= length)
    shaft = path[: far[-1] + 1] if len(far) else path[:1]
    back = (shaft[-1] - tip) * length / max(np.hypot(*(shaft[-1] - tip)), 1e-9)
    side = 0.5 * back[::-1] * (1, -1)
    shaft = np.vstack([shaft, tip + 0.95 * back])
    return shaft, np.array([tip, tip + back + side, tip + back - side])


def _minus(x: float, y: float) -> list[Shape]:
    """Tells the sign where the colour cannot, as on a grey print."""
    colour = sign_colour(-1)
    return [dot(x, y, 5, PAPER, colour), Box(x - 3, y - 0.8, 6, 1.6, colour)]


def _tag(centre: Floats, text: str, size: float) -> list[Shape]:
    (x, y), across, down = centre, text_width(text, size) / 2 + 2, 0.6 * size
    box = Box(x - across, y - down, 2 * across, 2 * down, PAPER, 1, 4)
    return [box, Label(x, y, text, size, "middle", bold=True)]


def legend(
    links: Sequence[Link], lags: Sequence[str], loop: str, has_covariates: bool, width: float = 0
) -> Scene:
    """It explains only the marks that these links have. `lags` and `loop` say what those mean."""
    kinds = {
        "more goes with more": (sign_colour(1), 1, False),
        "more goes with less": (sign_colour(-1), 1, False),
        **{lags[lag]: (MUTED, 1, bool(lag)) for lag in sorted({link.lag for link in links})},
        **({} if all(link.certain for link in links) else {"undecided": (MUTED, _FAINT, False)}),
    }
    shapes: list[Shape] = []
    x, y, is_narrow = 8.0, 12, 0 < width < _WIDTH
    for at, (text, (colour, alpha, dashed)) in enumerate(kinds.items() if links else ()):
        x, y = (8, 50 + 20 * at) if is_narrow else (x, y)
        shapes += [Line([(x, y), (x + 28, y)], colour, 3, alpha, dashed), caption(x + 34, y, text)]
        shapes += _minus(x + 14, y) if colour == sign_colour(-1) else []
        x += 42 + text_width(text, 11)
    remarks = {
        _ABOUT_LINKS: bool(links),
        loop: any(link.source == link.target for link in links),
        "A box with square corners is a covariate.": has_covariates,
        "A question mark: the chains have not settled this link yet.": any(
            link.label == DOUBT for link in links
        ),
    }
    width = width or _WIDTH
    remark = " ".join(text for text, applies in remarks.items() if text and applies)
    said = textwrap.wrap(remark, int(width / 5.8))
    shapes += [caption(8, y + 4 + 16 * at, text) for at, text in enumerate(said, 1)]
    return Scene("Legend", width, y + 16 + 16 * len(said), shapes)
