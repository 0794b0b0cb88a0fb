"""One person's answers over time, with a lane for each item."""

from collections.abc import Sequence
from typing import Any

import holoviews as hv
import numpy as np
from bokeh import models
from numpy.typing import NDArray

from mixbn_dashboard.arrays import Bools, Floats
from mixbn_dashboard.live_plots.plot import LivePlot, name_ticks
from mixbn_dashboard.look import BLUE, DOUBTFUL, GREY, ORANGE, shorten

_LANE_FILLED = 0.76
BASELINE_KEY = "━", ORANGE
FAR_KEY = "✕", DOUBTFUL
"""A character like each mark, and its colour."""


class Timelines(LivePlot):
    def __init__(self) -> None:
        super().__init__(hv.Path([], ["time", "item"]))
        figure = self.figure
        figure.update(
            renderers=[], x_range=models.Range1d(), y_range=models.Range1d(), min_border_right=16
        )
        figure.sizing_mode = "stretch_width"
        figure.yaxis.axis_label = None
        self._lanes = figure.hstrip(y0=[], y1=[], color=GREY, fill_alpha=0.1, line_alpha=0)
        self._levels = figure.multi_line([], [], color=ORANGE, line_alpha=0.8)
        self._lines = figure.multi_line([], [], color=BLUE, line_alpha=0.7)
        self._dots = figure.scatter([], [], color=BLUE, line_alpha=0)
        self._far = figure.scatter([], [], marker="x", color=DOUBTFUL)
        self.hover_over(self._dots, "@answer{0.[00]}", limit=1)

    def show(
        self,
        items: Sequence[str],
        times: NDArray[Any],
        steps: NDArray[np.int64],
        answers: Floats,
        scales: Floats,
        levels: Floats,
        far: Bools,
    ) -> None:
        """`answers` and their baseline's `levels` are [prompt, item], with NaN for none.

        `scales` is [lowest or highest, item], and `far` marks the prompts that count for less.
        A line joins only prompts whose steps differ by 1, as a lag pair does.
        """
        x = self._set_times(times)
        low, high = scales
        middles = len(items) - 0.5 - np.arange(len(items))
        shares = (np.array([answers, levels]) - low) / np.where(high > low, high - low, 1)
        y, under = middles + _LANE_FILLED * (shares.clip(0, 1) - 0.5)
        self._levels.data_source.data = {
            "xs": [x[~np.isnan(lane)] for lane in under.T],
            "ys": [lane[~np.isnan(lane)] for lane in under.T],
        }
        self._far.data_source.data = {"x": np.repeat(x[far], len(items)), "y": y[far].ravel()}
        gaps = np.flatnonzero(np.diff(steps) != 1) + 1
        self._lines.data_source.data = {
            "xs": [np.insert(x, gaps, np.nan)] * len(items),
            "ys": [np.insert(lane, gaps, np.nan) for lane in y.T],
        }
        self._dots.data_source.data = {
            "x": np.repeat(x, len(items)), "y": y.ravel(), "answer": answers.ravel()
        }  # fmt: skip
        is_dense = len(x) >= 300
        self._dots.glyph.size, self._far.glyph.size = (2, 5) if is_dense else (4, 8)
        self._far.glyph.line_width = self._levels.glyph.line_width = 1.3 if is_dense else 2.2
        self._levels.level = "annotation" if is_dense else "glyph"  # Or the dots would bury it.
        self._lanes.data_source.data = {"y0": middles - 0.45, "y1": middles + 0.45}
        self.figure.y_range.update(start=0, end=len(items))
        name_ticks(self.figure.yaxis[0], shorten(items, 24)[::-1])

    def _set_times(self, times: NDArray[Any]) -> Floats:
        axis = self.figure.xaxis[0]
        if times.dtype.kind == "M":
            times = times.astype("datetime64[ms]")
            dates = models.DatetimeTickFormatter(days="%d %b", hours="%H:%M", months="%b %Y")
            axis.update(ticker=models.DatetimeTicker(), formatter=dates)
        else:
            numbers = models.BasicTickFormatter(use_scientific=False)
            axis.update(ticker=models.BasicTicker(), formatter=numbers)
        x = times.astype(np.float64)
        margin = 0.01 * np.ptp(x) or 1
        self.figure.x_range.update(start=x.min() - margin, end=x.max() + margin)
        return x
