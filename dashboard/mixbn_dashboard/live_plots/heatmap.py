"""Heatmaps of edge scores and of prior knowledge: rows are "from" and columns are "to"."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import holoviews as hv
import numpy as np
from bokeh.core.properties import value
from bokeh.events import DoubleTap, Tap
from bokeh.models import ColumnDataSource, CustomJSHover
from bokeh.palettes import interp_palette

from mixbn_dashboard.arrays import Bools, Floats
from mixbn_dashboard.live_plots.plot import LivePlot, name_ticks, set_label_size
from mixbn_dashboard.look import FONT, shorten

MOST_LABELS = 60
_MOST_ITEMS_WITH_NUMBERS = 14
_LEAST_NUMBER_SHOWN = 0.1
_BACKGROUNDS = {False: "#ffffff", True: "#121212"}
"""By whether the theme is dark."""
_RAMPS = {
    (0, False): ("#f3f6fa", "#a9cdea", "#2b8cd6", "#0a3d73"),
    (1, False): ("#faf6f1", "#f8cd98", "#e07b00", "#7f3400"),
    (0, True): ("#232931", "#1f5384", "#2b8cd6", "#bfe3ff"),
    (1, True): ("#2c2824", "#7d4a12", "#e07b00", "#ffdfb0"),
}
"""By lag and theme. Zero is close to the background, so that the links stand out in either."""
_CELL = """
const items = names.data.item
const row = Math.floor(special_vars.y), column = Math.floor(special_vars.x)
const source = items[items.length - 1 - row], target = items[column]
const score = cells.data.image[0][row * items.length + column]
if (Number.isNaN(score)) return `${source} → ${target} is not part of this network.`
"""
_SENTENCE = """
const chance = `The probability is ${score.toFixed(2)} that the fitted graph links ${source}`
if (lag == 0) return `${chance} and ${target} at the same moment, by an edge that ` +
    `points to ${target} or has no direction.`
return `${chance} to ${source == target ? "itself" : target} at the next prompt.`
"""
COLOURS = {
    "required": "#0072b2",
    "likely": "#8ecbf0",
    "unlikely": "#f5c078",
    "forbidden": "#b84a00",
}
"""In the order of their codes, from 1. Code 0 is an edge of which nothing is known."""
SIGNS = dict(zip(COLOURS, "✓+−×", strict=True))
_UNKNOWN = {False: "#eceff3", True: "#2a2f36"}


class Heatmap(LivePlot):
    sentence = _SENTENCE
    """JavaScript that words a hover, given source, target, score and lag."""

    def __init__(self, lag: int) -> None:
        self._lag, self._dark = lag, False
        self._items: Sequence[str] = ()
        self._matrix: Floats = np.zeros((0, 0))
        cells = hv.Image(np.zeros((2, 2)), ["to", "from"], "score").opts(
            clim=(0, 1),
            colorbar=True,
            clabel="",
            colorbar_opts={"width": 8, "padding": 6},
            cticks=[0, 0.5, 1],
            clipping_colors={"NaN": "transparent"},
            backend="bokeh",
        )
        super().__init__(cells)
        [self._image] = self.figure.renderers
        self._names = ColumnDataSource({"item": []})
        self._numbers = {
            colour: self.figure.text(
                source=ColumnDataSource({"x": [], "y": [], "text": []}),
                text_color=colour,
                text_align="center",
                text_baseline="middle",
                text_font=value(FONT),
                text_font_size="11px",
            ).data_source
            for colour in ("black", "white")
        }
        # On the cell's own value, Bokeh would skip the formatter at NaN.
        known = {"names": self._names, "cells": self._image.data_source, "lag": lag}
        sentence = CustomJSHover(args=known, code=_CELL + self.sentence)
        tip = '<div style="max-width: 240px; font-size: 13px">$x{custom}</div>'
        self.hover_over(self._image, tip, formatters={"$x": sentence})
        self._borders = self.figure.multi_line([], [], line_width=1)
        self.set_dark(False)

    def show(self, items: Sequence[str], matrix: Floats, instead: str = "") -> None:
        """Draw a [from, to] matrix, in which NaN is no cell. `instead` is written across it."""
        if items != self._items:
            self._label(items)
        self._matrix, self.placeholder.text = matrix, instead
        size = len(items)
        image = np.ascontiguousarray(matrix[::-1], np.float32)
        self._image.data_source.data = {
            "image": [image], "x": [0], "y": [0], "dw": [size], "dh": [size]
        }  # fmt: skip
        self._write_numbers()

    def set_dark(self, dark: bool) -> None:
        self._dark = dark
        self._image.glyph.color_mapper.palette = self._palette()
        self._borders.glyph.line_color = _BACKGROUNDS[dark]
        self._write_numbers()

    def _palette(self) -> list[str]:
        return list(interp_palette(_RAMPS[self._lag, self._dark], 100))

    def _written_cells(self) -> tuple[Bools, Bools]:
        """Which cells bear a text, and which are dark."""
        has_room = len(self._items) <= _MOST_ITEMS_WITH_NUMBERS
        return (self._matrix >= _LEAST_NUMBER_SHOWN) & has_room, (self._matrix > 0.6) != self._dark

    def _text(self, score: float) -> str:
        return f"{score:.2f}".removeprefix("0")[:3]

    def _write_numbers(self) -> None:
        size = len(self._items)
        shown, on_dark_cell = self._written_cells()
        for colour, cells in (("white", shown & on_dark_cell), ("black", shown & ~on_dark_cell)):
            rows, columns = np.nonzero(cells)
            if len(rows) or len(self._numbers[colour].data["x"]):
                self._numbers[colour].data = {
                    "x": columns + 0.5,
                    "y": size - rows - 0.5,
                    "text": [self._text(score) for score in self._matrix[cells]],
                }

    def _label(self, items: Sequence[str]) -> None:
        self._items, size = items, len(items)
        self._names.data = {"item": list(items)}
        labels = shorten(items, 20)
        figure = self.figure
        for axis, ordered in ((figure.xaxis[0], labels), (figure.yaxis[0], labels[::-1])):
            name_ticks(axis, ordered, every=-(-size // MOST_LABELS))
            set_label_size(axis, min(max(360 // size, 9), 12))
        figure.xaxis.major_label_orientation = math.pi / (4 if size <= 20 else 3)
        cuts = [[cut, cut] for cut in range(1, size)] if size <= MOST_LABELS else []
        across = [[0, size]] * len(cuts)
        self._borders.data_source.data = {"xs": cuts + across, "ys": across + cuts}
        for span in (figure.x_range, figure.y_range):
            span.update(start=0, end=size)


class BeliefMap(Heatmap):
    sentence = f"return `${{source}} → ${{target}}: ${{{['nothing set', *COLOURS]}[score]}}`"

    def __init__(self, lag: int, on_click: Callable[[tuple[str, str, int]], None]) -> None:
        super().__init__(lag)
        self._on_click = on_click
        self._image.glyph.color_mapper.update(low=-0.5, high=len(COLOURS) + 0.5)
        self.figure.right = []
        # A quick click on another cell counts as a double one.
        for click in (Tap, DoubleTap):
            self.figure.on_event(click, self._tapped)

    def _tapped(self, event: Any) -> None:
        size = len(self._items)
        row, column = size - 1 - math.floor(event.y), math.floor(event.x)
        if 0 <= row < size and 0 <= column < size and not np.isnan(self._matrix[row, column]):
            self._on_click((self._items[row], self._items[column], self._lag))

    def _palette(self) -> list[str]:
        return [_UNKNOWN[self._dark], *COLOURS.values()]

    def _written_cells(self) -> tuple[Bools, Bools]:
        return self._matrix > 0, np.isin(self._matrix, (1, len(COLOURS)))

    def _text(self, score: float) -> str:
        return list(SIGNS.values())[int(score) - 1]
