"""One quantity's trace in every chain, with the warm-up shaded."""

from collections.abc import Sequence

import holoviews as hv
import numpy as np
from bokeh.models import NumeralTickFormatter
from bokeh.models.annotations.geometry import BoxAnnotation
from numpy.typing import NDArray

from mixbn_dashboard.arrays import Floats
from mixbn_dashboard.live_plots.plot import LivePlot
from mixbn_dashboard.look import CHAIN_COLOURS, GREY

_MOST_POINTS = 300


class TracePlot(LivePlot):
    def __init__(self, label: str, with_steps: bool = True) -> None:
        lines = hv.Path([], ["Step", label]).opts(
            line_width=1, line_alpha=0.85, xaxis="bottom" if with_steps else None, backend="bokeh"
        )
        super().__init__(lines)
        figure = self.figure
        [self._lines] = figure.renderers
        self._lines.data_source.data = {"xs": [], "ys": [], "colour": []}
        self._lines.glyph.line_color = "colour"
        figure.axis.formatter = NumeralTickFormatter(format="0,0.[00]")
        figure.yaxis.ticker.desired_num_ticks = 3
        figure.xaxis.axis_label = None
        figure.min_border_left, figure.min_border_bottom = 84, 5
        self._warm_up = BoxAnnotation(
            left=0, right=0, fill_color=GREY, fill_alpha=0.2, line_alpha=0
        )
        figure.add_layout(self._warm_up)

    def enlarge(self, type_pixels: int) -> None:
        super().enlarge(type_pixels)
        self._lines.glyph.line_width = type_pixels / 9
        self.figure.min_border_left, self.figure.min_border_right = 0, type_pixels * 3 // 2

    def make_narrow(self) -> None:
        self.figure.min_border_left, self.figure.min_border_right = 0, 14
        self.figure.xaxis.ticker.desired_num_ticks = 3

    def clear(self, instead: str = "") -> None:
        self.show(np.zeros(0, np.int64), np.zeros((0, 0)), 0, instead)

    def show(
        self,
        steps: NDArray[np.int64],
        chains: Floats,
        warm_up: int,
        instead: str = "",
        until: int = 0,
        limits: tuple[float, float] | None = None,
        colours: Sequence[str] = CHAIN_COLOURS,
    ) -> None:
        """Draw [chain, point] values against their steps. `until` and `limits` hold the axes."""
        self.placeholder.text = instead
        self._warm_up.right = warm_up if len(steps) else 0
        self.figure.axis.major_label_text_alpha = 1 if len(steps) else 0
        if len(steps):
            low, high = limits or _fitting(steps, chains, warm_up)
            self.figure.y_range.update(start=low, end=high)
            self.figure.x_range.update(start=0, end=max(int(steps[-1]), warm_up, until))
        # A power of two keeps the same points from one frame to the next, so lines do not shimmer.
        kept = slice(None, None, 1 << (len(steps) // _MOST_POINTS).bit_length())
        self._lines.data_source.data = {
            "xs": [steps[kept].astype(np.float64)] * len(chains),
            "ys": [np.ascontiguousarray(chain[kept]) for chain in chains],
            "colour": [colours[index % len(colours)] for index in range(len(chains))],
        }


def _fitting(steps: NDArray[np.int64], chains: Floats, warm_up: int) -> tuple[float, float]:
    """Fit the counted draws, so that the climb from the start does not flatten them."""
    counted = chains[:, steps > warm_up]
    shown = counted if counted.shape[1] > 1 else chains
    margin = 0.25 * max(float(np.ptp(shown)), 1.0)
    return shown.min() - margin, shown.max() + margin
