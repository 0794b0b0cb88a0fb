"""The same-time and lagged heatmaps side by side, as more than one tab shows them."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import panel as pn
from numpy.typing import NDArray

import mixbn
from mixbn_dashboard.markup import explained
from mixbn_dashboard.parts import card, figure_pane, heading
from mixbn_dashboard.pictures import LAG_TITLES
from mixbn_dashboard.plots.heatmap import MOST_LABELS, Heatmap
from mixbn_dashboard.workspace import Workspace

_TITLES = (
    (LAG_TITLES[0], explained("what [goes together](same-time) at one moment")),
    (
        LAG_TITLES[1],
        explained("what predicts what ([lag 1](lag)); [self-loops](self-loop) lie on the diagonal"),
    ),
)
_PIXELS_FOR_LABELS = 130
_LEAST_ROW_PIXELS = 9


class HeatmapPair:
    def __init__(self, make: Callable[[int], Heatmap] = Heatmap, **layout: Any) -> None:
        self.heatmaps = [make(lag) for lag in (0, 1)]
        cards = [
            card(heading(*title), figure_pane(heatmap.figure))
            for title, heatmap in zip(_TITLES, self.heatmaps, strict=True)
        ]
        self.layout = pn.Row(*cards, sizing_mode="stretch_both", **layout)

    def show(self, workspace: Workspace, result: mixbn.Result | None) -> None:
        items = result.items if result else workspace.data.roles.items
        mode = result.settings.mode if result else workspace.settings.mode
        empty = np.full((len(items),) * 2, np.nan)
        scores = [np.asarray(result.matrix(lag=lag)) if result else empty for lag in (0, 1)]
        waiting = "" if result and result.steps else "The links will appear here."
        self.draw(items, mode, scores, waiting)

    def draw(
        self,
        items: Sequence[str],
        mode: str,
        matrices: Sequence[NDArray[np.float64]],
        instead: str = "",
    ) -> None:
        for lag, heatmap in enumerate(self.heatmaps):
            absent = "" if mixbn.MODES[mode][lag] else f"A {mode} network has no such links."
            heatmap.show(items, matrices[lag], absent or instead)
        rows = min(max(len(items), 20), MOST_LABELS)
        self.layout.min_height = _PIXELS_FOR_LABELS + _LEAST_ROW_PIXELS * rows

    def set_dark(self, dark: bool) -> None:
        for heatmap in self.heatmaps:
            heatmap.set_dark(dark)
