"""A heatmap of what is known about each edge, whose cells can be clicked."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from bokeh.events import DoubleTap, Tap
from numpy.typing import NDArray

from mixbn_dashboard.live_plots.heatmap import Heatmap

COLOURS = {
    "required": "#0072b2",
    "likely": "#8ecbf0",
    "unlikely": "#f5c078",
    "forbidden": "#b84a00",
}
"""In the order of their codes, from 1. Code 0 is an edge of which nothing is known."""
SIGNS = dict(zip(COLOURS, "✓+−×", strict=True))
_UNKNOWN = {False: "#eceff3", True: "#2a2f36"}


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

    def _written_cells(self) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        return self._matrix > 0, np.isin(self._matrix, (1, len(COLOURS)))

    def _text(self, score: float) -> str:
        return list(SIGNS.values())[int(score) - 1]
