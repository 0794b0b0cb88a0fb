"""The fitted graph's same-time and lagged heatmaps, as more than one tab shows them."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import panel as pn

import mixbn
from mixbn_dashboard import kinds
from mixbn_dashboard.arrays import Floats
from mixbn_dashboard.components.layout import card, heading
from mixbn_dashboard.content.networks import LAG_TITLES
from mixbn_dashboard.live_plots.heatmap import MOST_LABELS, Heatmap
from mixbn_dashboard.workspace import Workspace

_ABOUT = (
    "the [fitted graph](fitted-graph) at [one moment](same-time); a cell for each direction",
    "its edges at [lag 1](lag); [self-loops](self-loop) lie on the diagonal",
)
MOST_ITEMS = 500
"""The most that a whole network has. A heatmap of a genome would take gigabytes."""
_PIXELS_FOR_LABELS = 130
_LEAST_ROW_PIXELS = 9


class HeatmapPair:
    def __init__(self, make: Callable[[int], Heatmap] = Heatmap) -> None:
        self.maps = [make(lag) for lag in (0, 1)]
        cards = [
            card(heading(title, about), heatmap.pane())
            for title, about, heatmap in zip(LAG_TITLES, _ABOUT, self.maps, strict=True)
        ]
        self.layout = pn.Row(*cards, sizing_mode="stretch_both")

    def show(self, workspace: Workspace, result: Any) -> None:
        """Too many items hide the pair."""
        if result:
            items, covariates = result.items, result.observations.covariates
        else:
            items, covariates = workspace.data.roles.columns, workspace.data.roles.covariates
        is_sparse = result and not kinds.whole(result)
        self.layout.visible = len(items) <= (MOST_LABELS if is_sparse else MOST_ITEMS)
        if not self.layout.visible:
            return
        items = tuple(dict.fromkeys((*items, *covariates)))
        scores = [np.full((len(items),) * 2, np.nan)] * 2
        if result:
            tables = (result.matrix(lag=lag).reindex(index=items, columns=items) for lag in (0, 1))
            scores = [table.to_numpy(float) for table in tables]
        has_scores = result and kinds.of(result).has_scores(result)
        waiting = "" if has_scores else "The links will appear here."
        self.draw(items, (result or workspace).settings.mode, scores, waiting, bool(covariates))

    def draw(
        self,
        items: Sequence[str],
        mode: str,
        matrices: Sequence[Floats],
        instead: str,
        has_covariates: bool,
    ) -> None:
        for lag, heatmap in enumerate(self.maps):
            has_links = mixbn.MODES[mode][lag] or (has_covariates and not lag)
            absent = "" if has_links else f"A {mode} network has no such links."
            heatmap.show(items, matrices[lag], absent or instead)
        rows = min(max(len(items), 20), MOST_LABELS)
        self.layout.min_height = _PIXELS_FOR_LABELS + _LEAST_ROW_PIXELS * rows
