"""Heatmaps, intervals, bands, points and lines."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mixbn_dashboard import look
from mixbn_dashboard.arrays import Bools, Floats
from mixbn_dashboard.figures.scene import Area, Box, Group, Label, Line, Scene, Shape, caption, dot
from mixbn_dashboard.look import GREY, INK, MUTED, PAPER, shorten, sign_colour, text_width

_MOST_ITEMS_WITH_NUMBERS = 14
_LEAST_SHADE = 0.02
_MOST_CELLS = 5000
"""All the cells of 500 items would take 30 MB, and a few such figures crash a browser."""


def round_ticks(low: float, high: float, most: int = 5) -> list[float]:
    """Round numbers that span the two values."""
    span = max(high - low, 1e-3)
    steps = 10 ** np.floor(np.log10(span / most)) * np.array([1, 2, 5, 10])
    step = steps[span / steps <= most + 1e-9][0]
    return [float(n * step) for n in range(int(low // step), int(-(-(low + span) // step)) + 1)]


class Scale:
    """From values to pixels, between round numbers."""

    def __init__(self, values: ArrayLike, start: float, end: float, most_ticks: int = 5) -> None:
        known = np.asarray(values, np.float64)
        self.ticks = round_ticks(np.nanmin(known), np.nanmax(known), most_ticks)
        self.ends = start, end

    def __call__(self, values: ArrayLike) -> Floats:
        span = self.ticks[0], self.ticks[-1]
        return np.asarray(np.interp(np.asarray(values, float), span, self.ends))

    def marks(self) -> list[tuple[float, str]]:
        return [(float(self(tick)), f"{tick:,.8g}".replace("-", "−")) for tick in self.ticks]


class Shading(NamedTuple):
    name: str
    low: float
    high: float
    colour: Callable[[float], str]
    counts: bool = False
    """Whether the cells are whole numbers, each of which matters."""

    @classmethod
    def of_probability(cls, colour: str) -> "Shading":
        return cls("Probability", 0, 1, lambda _: colour)


def heatmap(
    title: str,
    names: Sequence[str],
    cells: Floats,
    shading: Shading,
    tip: Callable[[int, int], str],
    *,
    columns: Sequence[str] = (),
    doubtful: Bools | None = None,
    size: float = 490,
    axes: Sequence[str] = ("from", "to"),
    about: str = "",
) -> Scene:
    """`cells`, `tip` and `doubtful` are [from, to]. NaN is no cell, and a doubtful one is slashed.

    `columns` names the columns, if they are not the rows. `about` stands under the title.
    """
    down, across = shorten(names, 20), shorten(columns or names, 20)
    count = max(cells.shape)
    font, slant = min(max(0.74 * size / count, 9), 14), 50 if count <= 20 else 90
    margin, drop = (max(text_width(label, font) for label in own) for own in (down, across))
    left, step = margin + 30, max(size - margin, 10.5 * count, 180) / count
    height, width = step * len(down), step * len(across)
    title_size = max(14, width / 75)  # A wide figure is shown shrunk.
    top = (3.2 if about else 2) * title_size
    parts: list[Shape | Group] = [Label(left, 0.8 * title_size, title, title_size, bold=True)]
    if about:
        parts.append(Label(left, 2.1 * title_size, about, 0.85 * title_size, colour=MUTED))
    parts.append(Box(left, top, width, height, GREY, 0.1))
    for row, start, end in _runs(np.isnan(cells)):
        parts.append(Box(left + start * step, top + row * step, (end - start) * step, step, PAPER))
    shaded = abs(cells) >= (1 if shading.counts else _LEAST_SHADE * shading.high)
    slashed = np.zeros_like(shaded) if doubtful is None else doubtful & ~np.isnan(cells)
    marked = np.argwhere(shaded | slashed)
    if len(marked) > _MOST_CELLS:
        marked = marked[np.argsort(-abs(cells[shaded | slashed]), kind="stable")[:_MOST_CELLS]]
        cut = f"Only the {_MOST_CELLS:,} strongest cells are shaded or slashed."
        parts.append(Label(left + width, 0.8 * title_size, cut, title_size, "end", MUTED))
    for row, column in marked.tolist():
        value = cells[row, column]
        x, y, shade = left + column * step, top + row * step, abs(value) / shading.high
        shapes: list[Shape] = []
        if shaded[row, column]:
            shapes.append(Box(x, y, step, step, shading.colour(value), min(shade, 1)))
        if shapes and count <= _MOST_ITEMS_WITH_NUMBERS and (shade >= 0.1 or shading.counts):
            text = f"{value:.0f}" if shading.counts else f"{value:.2f}".replace("0.", ".")
            text, type_size = text.replace("-", "−"), min(14, step / 2.5)
            shapes.append(Label(x + step / 2, y + step / 2, text, type_size, "middle"))
        if slashed[row, column]:
            reach = min(step, 13) - 1
            shapes.append(Line([(x + 1, y + reach), (x + reach, y + 1)], INK, 1.2))
        parts.append(Group(shapes, tip(row, column)))
    for at, label in enumerate(down):
        parts.append(Box(left, top + at * step - 0.5, width, 1, PAPER))
        parts.append(Label(left - 5, top + (at + 0.5) * step, label, font, "end"))
    for at, label in enumerate(across):
        parts.append(Box(left + at * step - 0.5, top, 1, height, PAPER))
        parts.append(
            Label(left + (at + 0.5) * step, top + height + 6, label, font, "end", angle=slant)
        )
    foot = top + height + np.sin(np.radians(slant)) * drop + 24
    parts += [Label(9, top + height / 2, axes[0], 12, "middle", MUTED, angle=90)]
    parts += [Label(left + width / 2, foot, axes[1], 12, "middle", MUTED)]
    parts += _colour_bar(shading, left + width - 140, foot + 22)
    return Scene(title, left + width + 16, foot + 34, parts)


def _runs(marked: Bools) -> list[list[int]]:
    """The row, start and end of each unbroken stretch of marked cells."""
    rows, columns = np.nonzero(np.diff(marked, prepend=False, append=False))
    return list(np.column_stack([rows[::2], columns[::2], columns[1::2]]).tolist())


def _colour_bar(shading: Shading, left: float, y: float) -> list[Shape]:
    boxes = [
        Box(left + 6 * at, y - 4, 6, 8, shading.colour(value), abs(value) / shading.high)
        for at, value in enumerate(np.linspace(shading.low, shading.high, 21))
    ]
    start = f"{shading.name}   {shading.low:g}".replace("-", "−")
    ends = Label(left - 5, y, start, 11, "end", MUTED), caption(left + 131, y, f"{shading.high:g}")
    return [*boxes, *ends]


def intervals(
    title: str,
    names: Sequence[str],
    panels: Mapping[str, Floats],
    *,
    reach: float = 0.1,
    longest: int = 24,
    faint: Bools | None = None,
) -> Scene:
    """Each panel is [item, mean or low or high]. All share one scale, which spans 0 to `reach`."""
    labels, row = shorten(names, longest), 28 if len(names) <= 14 else 16
    left = max(text_width(label, 12) for label in labels) + 22
    width, bottom = (760 - left) / len(panels), 30 + row * len(names)
    heights = 30 + row * (np.arange(len(names)) + 0.5)
    parts: list[Shape | Group] = [
        Label(left - 12, y, label, anchor="end") for y, label in zip(heights, labels, strict=True)
    ]
    everything = np.append(list(panels.values()), [0, reach])
    for at, (name, values) in enumerate(panels.items()):
        scale = Scale(everything, left + at * width, left + (at + 1) * width - 40)
        parts += [Label(scale.ends[0], 12, name, 13, bold=True), *_columns(scale, 30, bottom)]
        if scale.ticks[0] < 0:
            parts.append(Line([(float(scale(0)), 30), (float(scale(0)), bottom)], MUTED))
        for index, (item, y, own) in enumerate(zip(names, heights, values, strict=True)):
            if np.isnan(own).any():
                continue
            mean, low, high = scale(own)
            colour = GREY if faint is not None and faint[index] else sign_colour(1)
            bar = Box(low, y - 3, max(high - low, 1), 6, colour, 0.55, 3 * (high > low + 6))
            tip = "{}: {:.2f} (95% interval {:.2f} to {:.2f})".format(item, *own)
            parts.append(Group([bar, dot(mean, y, 2.5 if len(names) > 14 else 3.5, INK)], tip))
    return Scene(title, 760, bottom + 24, parts)


def bands(title: str, names: Sequence[str], steps: Sequence[int], values: Floats) -> Scene:
    """A small plot for each item. `values` is [item, step, mean or low or high]."""
    columns, height = (4, 230) if len(names) <= 8 else (5, 170) if len(names) <= 15 else (6, 130)
    width = 1080 / columns
    parts: list[Shape | Group] = []
    for at, (name, own) in enumerate(zip(shorten(names, 18), values, strict=True)):
        left, top = at % columns * width + 38, at // columns * height + 28
        y = Scale(np.append(values, [-0.1, 0.1]), top + height - 62, top, height // 40)
        x = np.linspace(left, left + width - 56, len(steps))
        mean, low, high = (np.column_stack([x, y(each)]) for each in own.T)
        largest = own[abs(own[:, 0]).argmax()]
        colour = sign_colour(largest[0]) if largest[1] * largest[2] > 0 else GREY
        parts += [Label(left, top - 16, name, 13, bold=True), *rules(y, x[0], x[-1])]
        parts += [Area(np.vstack([low, high[::-1]]), colour, 0.25), Line(mean, colour, 2)]
        for step, point, numbers in zip(steps, mean, own, strict=True):
            when = f"+{step}" if step else "now"
            tip = "{}, {}: {:+.2f} (95% band {:+.2f} to {:+.2f})".format(name, when, *numbers)
            parts.append(Group([dot(point[0], point[1], 3, colour)], tip))
            parts.append(caption(point[0], y.ends[0] + 12, when, centred=True))
    return Scene(title, 1080, height * -(-len(names) // columns), parts)


def points(title: str, axes: Sequence[str], xy: Floats, colour: str, line: Floats) -> Scene:
    """A scatter of [point, axis], with a line between two points."""
    x, y, parts = _axes(axes, np.vstack([xy, line]), (330, 250))
    parts.append(Line(np.column_stack([x(line[:, 0]), y(line[:, 1])]), MUTED, 1.5, dashed=True))
    for across, up in zip(x(xy[:, 0]), y(xy[:, 1]), strict=True):
        parts.append(Group([dot(across, up, 3, colour)._replace(alpha=0.55)]))
    return Scene(title, 330, 250, parts)


def lines(
    title: str, axes: Sequence[str], steps: ArrayLike, series: Floats, width: float = 370
) -> Scene:
    """[series, point] values against their steps."""
    across = np.asarray(steps, np.float64)
    corners = np.array([[across.min(), series.min()], [across.max(), series.max()]])
    x, y, parts = _axes(axes, corners, (width, 190))
    for at, values in enumerate(series):
        colour = look.CHAIN_COLOURS[at % len(look.CHAIN_COLOURS)]
        parts.append(Line(np.column_stack([x(across), y(values)]), colour, 1, 0.85))
    return Scene(title, width, 190, parts)


def thinned(count: int, most: int = 1500) -> slice:
    return slice(None, None, -(-count // most) or 1)


def _axes(
    names: Sequence[str], xy: Floats, size: tuple[float, float]
) -> tuple[Scale, Scale, list[Shape | Group]]:
    width, height = size
    y = Scale(xy[:, 1], height - 42, 10)
    left = 28 + max(text_width(text, 11) for _, text in y.marks())
    x = Scale(xy[:, 0], left, width - 20, 4)
    across = Label(sum(x.ends) / 2, height - 10, names[0], 12, "middle")
    up = Label(9, sum(y.ends) / 2, names[1], 12, "middle", angle=90)
    return x, y, [*rules(y, *x.ends), *_columns(x, 10, height - 42), across, up]


def rules(scale: Scale, left: float, right: float) -> list[Shape]:
    return [
        shape
        for y, text in scale.marks()
        for shape in (Line([(left, y), (right, y)]), Label(left - 6, y, text, 11, "end", MUTED))
    ]


def _columns(scale: Scale, top: float, bottom: float) -> list[Shape]:
    return [
        shape
        for x, text in scale.marks()
        for shape in (Line([(x, top), (x, bottom)]), caption(x, bottom + 12, text, centred=True))
    ]
