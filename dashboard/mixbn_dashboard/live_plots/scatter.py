"""Two estimates of every edge score against each other."""

import holoviews as hv
import numpy as np
import pandas as pd
from bokeh.models import ColumnDataSource, CustomJSHover
from bokeh.transform import linear_cmap

from mixbn_dashboard.arrays import Bools, Floats
from mixbn_dashboard.live_plots.plot import LivePlot
from mixbn_dashboard.look import DOUBTFUL, EDGE_COLOURS, GREY

_MOST_POINTS = 1200
_NAME = """
const items = names.data.item, size = items.length
const [lag, source, target] = [value / size ** 2, value / size % size, value % size].map(Math.floor)
return `${items[source]} → ${items[target]} (${lag ? "next prompt" : "same time"})`
"""


class ScoreScatter(LivePlot):
    def __init__(self) -> None:
        axes = [hv.Dimension(name, range=(-0.03, 1.03)) for name in ("x", "y")]
        band = hv.Area([(0, 0, 0), (1, 1, 1)], axes[0], [axes[1], "top"])
        diagonal = hv.Curve([(0, 0), (1, 1)], *axes)
        points = hv.Points([], axes)
        super().__init__(
            band.opts(color=GREY, alpha=0.18, line_alpha=0, backend="bokeh")
            * diagonal.opts(color=GREY, line_width=1, backend="bokeh")
            * points.opts(size=6, alpha=0.75, line_alpha=0, backend="bokeh")
        )
        self._band, _, self._points = self.figure.renderers
        self._points.data_source.data = {"x": [], "y": [], "kind": [], "edge": []}
        self._by_kind = linear_cmap("kind", [*EDGE_COLOURS.values(), DOUBTFUL], 0, 3)
        self.paint()
        self._names = ColumnDataSource({"item": []})
        name = CustomJSHover(args={"names": self._names}, code=_NAME)
        tip = "@edge{custom}: @x{0.00} against @y{0.00}"
        self.hover_over(self._points, tip, formatters={"@edge": name}, limit=4)
        self.figure.axis.ticker = [0, 0.5, 1]
        self._kinds = self._edges = np.zeros(0, np.int32)
        self._width = -1.0

    def set_edges(self, pairs: pd.DataFrame) -> None:
        """Name the points. `pairs` has from, to and lag for each."""
        codes, items = pd.concat([pairs["from"], pairs["to"]]).factorize()
        source, target = codes.reshape(2, -1)
        lag = pairs["lag"].to_numpy()
        self._names.data = {"item": list(items)}
        self._kinds = (lag + (source == target)).astype(np.int32)
        self._edges = ((lag * len(items) + source) * len(items) + target).astype(np.int32)

    def paint(self, colour: str = "") -> None:
        """Give all points one colour, or else each that of its kind of edge."""
        self._points.glyph.fill_color = colour or self._by_kind

    def enlarge(self, type_pixels: int) -> None:
        super().enlarge(type_pixels)
        self._points.glyph.size = 0.55 * type_pixels
        self.placeholder.text_font_size = f"{type_pixels}px"

    def set_axes(self, x_label: str, y_label: str, band_width: float) -> None:
        self.figure.xaxis.axis_label, self.figure.yaxis.axis_label = x_label, y_label
        if band_width != self._width:
            self._width = band_width
            self._band.data_source.data = {
                "x": [-1, 2, 2, -1],
                "y": [-1 - band_width, 2 - band_width, 2 + band_width, -1 + band_width],
            }

    def clear(self, instead: str = "") -> None:
        self.show(np.zeros(0), np.zeros(0), instead)

    def show(self, x: Floats, y: Floats, instead: str = "", doubtful: Bools | None = None) -> None:
        self.placeholder.text = instead
        kinds = self._kinds if doubtful is None else np.where(doubtful, np.int32(3), self._kinds)
        shown = np.flatnonzero(~np.isnan(x + y))
        if len(shown) > _MOST_POINTS:
            # Thousands of edges pile up at zero: one point stands for all on the same spot.
            spots = (np.rint(x[shown] * 200) * 201 + np.rint(y[shown] * 200)) * 4 + kinds[shown]
            shown = shown[np.unique(spots, return_index=True)[1]]
        self._points.data_source.data = {
            "x": x[shown].astype(np.float32),
            "y": y[shown].astype(np.float32),
            "kind": kinds[shown],
            "edge": self._edges[shown],
        }
