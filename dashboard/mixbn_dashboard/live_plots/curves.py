"""Curves in the unit square, such as ROC and precision-recall curves."""

from collections.abc import Mapping

import holoviews as hv

from mixbn_dashboard.arrays import Floats
from mixbn_dashboard.live_plots.plot import LivePlot
from mixbn_dashboard.look import EDGE_COLOURS, GREY

COLOURS = {"All edges": "#b05fa8"} | {kind: EDGE_COLOURS[kind] for kind in ("Same time", "Lagged")}


class CurvePlot(LivePlot):
    def __init__(self, x_label: str, y_label: str, diagonal: bool = False) -> None:
        axes = [hv.Dimension(label, range=(-0.02, 1.02)) for label in (x_label, y_label)]
        super().__init__(hv.Path([], axes))
        [self._lines] = self.figure.renderers
        self.show({})
        self._lines.glyph.update(line_color="colour", line_width="width")
        if diagonal:
            self.figure.line([0, 1], [0, 1], color=GREY, line_dash="dashed", line_alpha=0.5)
        self.hover_over(self._lines, "@kind: $snap_y{0.00} at $snap_x{0.00}")

    def show(self, curves: Mapping[str, Floats]) -> None:
        """Each curve is [point, axis], under one of the names in COLOURS."""
        self.placeholder.text = "" if curves else "The curves will appear here."
        self._lines.data_source.data = {
            "xs": [curve[:, 0].copy() for curve in curves.values()],
            "ys": [curve[:, 1].copy() for curve in curves.values()],
            "kind": list(curves),
            "colour": [COLOURS[kind] for kind in curves],
            "width": [2 if kind in EDGE_COLOURS else 4 for kind in curves],
        }
