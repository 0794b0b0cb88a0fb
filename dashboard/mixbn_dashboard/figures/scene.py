"""A figure as plain shapes, and several figures as one. Units are pixels, from the top left."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mixbn_dashboard.look import INK, MUTED, RULE, shorten, text_width

_GAP = 16
_HEAD = 28


class Line(NamedTuple):
    points: ArrayLike
    colour: str = RULE
    width: float = 1
    alpha: float = 1
    dashed: bool = False

    @property
    def dashes(self) -> tuple[float, float]:
        return 4 + self.width, 2.5 + self.width / 3


class Area(NamedTuple):
    points: ArrayLike
    colour: str
    alpha: float = 1


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    colour: str
    alpha: float = 1
    radius: float = 0
    outline: str = "none"


class Label(NamedTuple):
    x: float
    y: float
    text: str
    size: float = 12
    anchor: Literal["start", "middle", "end"] = "start"
    colour: str = INK
    bold: bool = False
    angle: float = 0


Shape = Line | Area | Box | Label


class Group(NamedTuple):
    """Shapes that the page treats as one thing."""

    shapes: Sequence[Shape]
    tip: str = ""
    edge: tuple[int, ...] | None = None
    """The positions of its two items, its lag, and its layer if it has one."""
    node: int | None = None
    key: str = ""
    """Makes it a button that sends this."""


class Scene(NamedTuple):
    title: str
    width: float
    height: float
    parts: Sequence[Shape | Group]

    def groups(self) -> list[Group]:
        return [part for part in self.parts if isinstance(part, Group)]

    def shapes(self) -> Iterator[Shape]:
        for part in self.parts:
            yield from part.shapes if isinstance(part, Group) else [part]


def dot(x: float, y: float, radius: float, colour: str, outline: str = "none") -> Box:
    return Box(x - radius, y - radius, 2 * radius, 2 * radius, colour, 1, radius, outline)


def caption(x: float, y: float, text: str, centred: bool = False) -> Label:
    return Label(x, y, text, 11, "middle" if centred else "start", MUTED)


def tiled(title: str, scenes: Sequence[Scene], columns: int, names: Sequence[str] = ()) -> Scene:
    """`names` head the tiles. Tips are kept, but nothing can be chosen or dragged."""
    width, head = max(scene.width for scene in scenes) + _GAP, 34 if names else 0
    parts: list[Shape | Group] = []
    top = 0.0
    for start in range(0, len(scenes), columns):
        row = scenes[start : start + columns]
        for at, scene in enumerate(row):
            left = at * width
            if names:
                name = shorten(names, 40)[start + at]
                parts.append(Line([(left, top + head - 4), (left + scene.width, top + head - 4)]))
                parts.append(Label(left + 4, top + 15, name, 19, bold=True))
            placed = (moved(part, left, top + head) for part in scene.parts)
            parts += [Group(p.shapes, p.tip) if isinstance(p, Group) else p for p in placed]
        top += head + max(scene.height for scene in row) + _GAP
    return Scene(title, columns * width - _GAP, top - _GAP, parts)


def headed(scene: Scene, title: str, about: str = "") -> Scene:
    """Under a line of text, with all that can be chosen or dragged."""
    head = Label(4, 11, title, 13, bold=True), Line([(0, _HEAD - 5), (scene.width, _HEAD - 5)])
    meaning = Label(14 + 1.04 * text_width(title, 13), 11, about, 11.5, colour=MUTED)
    parts: list[Shape | Group] = [*head, meaning, *(moved(part, 0, _HEAD) for part in scene.parts)]
    return Scene(title, scene.width, scene.height + _HEAD, parts)


def stacked(scene: Scene, below: Scene, zoom: float = 1) -> Scene:
    """A figure with its legend. A wide figure is shown shrunk, which `zoom` makes up for."""
    shapes = [moved(_zoomed(shape, zoom), 0, scene.height) for shape in below.shapes()]
    return scene._replace(height=scene.height + zoom * below.height, parts=[*scene.parts, *shapes])


def _zoomed(shape: Shape, zoom: float) -> Shape:
    lengths = {"x", "y", "width", "height", "radius", "size", "points"}.intersection(shape._fields)
    return shape._replace(**{name: np.multiply(getattr(shape, name), zoom) for name in lengths})


def moved(part: Shape | Group, right: float, down: float) -> Any:
    if isinstance(part, Group):
        return part._replace(shapes=[moved(shape, right, down) for shape in part.shapes])
    if isinstance(part, Line | Area):
        return part._replace(points=np.asarray(part.points) + np.array([right, down]))
    return part._replace(x=part.x + right, y=part.y + down)
