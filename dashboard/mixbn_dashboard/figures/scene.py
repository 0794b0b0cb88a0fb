"""A figure as plain shapes. Units are pixels, from the top left."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from numpy.typing import ArrayLike

from mixbn_dashboard.look import INK, MUTED, RULE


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
