"""A figure as plain shapes. Units are pixels, from the top left."""

import unicodedata
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np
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


def text_width(text: str, size: float) -> float:
    """A generous estimate, as the font is not known until the figure is shown."""
    return size * sum(map(_character_width, text))


def dot(x: float, y: float, radius: float, colour: str, outline: str = "none") -> Box:
    return Box(x - radius, y - radius, 2 * radius, 2 * radius, colour, 1, radius, outline)


def caption(x: float, y: float, text: str, centred: bool = False) -> Label:
    return Label(x, y, text, 11, "middle" if centred else "start", MUTED)


def round_ticks(low: float, high: float, most: int = 5) -> list[float]:
    """Round numbers that span the two values."""
    span = max(high - low, 1e-3)
    steps = 10 ** np.floor(np.log10(span / most)) * np.array([1, 2, 5, 10])
    step = steps[span / steps <= most + 1e-9][0]
    return [float(n * step) for n in range(int(low // step), int(-(-(low + span) // step)) + 1)]


def _character_width(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF" or character in "mwMW@…":
        return 0.95
    return 0.33 if character in " .,'()fijlrtI" else 0.7 if character.isupper() else 0.58
