"""What all live plots have in common."""

import json
from typing import Any

import holoviews as hv
import holoviews.plotting.bokeh
import panel as pn
from bokeh.models import CustomJS, CustomJSTickFormatter, FixedTicker, HoverTool, Node
from bokeh.models.annotations.labels import Label

from mixbn_dashboard.look import GREY


class LivePlot:
    """Rendered once. Later frames go straight to its data sources, which is far faster."""

    def __init__(self, element: Any) -> None:
        element = element.opts(responsive=True, toolbar=None, backend="bokeh")
        self.figure = figure = hv.Store.renderers["bokeh"].get_plot(element).state
        # WebGL is slower for plots this small, and far slower on a computer without a GPU.
        figure.update(output_backend="canvas", outline_line_color=None)
        figure.title.visible = False
        figure.toolbar.active_drag = figure.toolbar.active_scroll = None
        figure.background_fill_alpha = figure.border_fill_alpha = 0
        for axis in figure.axis:
            axis.update(major_tick_out=0, minor_tick_out=0, major_label_standoff=4)
            set_label_size(axis, 11)
        figure.min_border_bottom = figure.min_border_left = 0
        middle = {axis: Node(target="frame", symbol="center") for axis in "xy"}
        self.placeholder = Label(text_align="center", text_baseline="middle", text_color=GREY)
        """A line in the middle, for when there is nothing to show."""
        self.placeholder.update(text_font_size="13px", **middle)
        figure.add_layout(self.placeholder)

    def pane(self, **params: Any) -> Any:
        return pn.pane.Bokeh(self.figure, **{"sizing_mode": "stretch_both", "margin": 0} | params)

    def enlarge(self, type_pixels: int) -> None:
        for axis in self.figure.axis:
            set_label_size(axis, type_pixels - 2, type_pixels)

    def hover_over(self, renderer: Any, tooltips: str, **options: Any) -> None:
        self.figure.tools = [HoverTool(renderers=[renderer], tooltips=tooltips, **options)]


def set_label_size(axis: Any, pixels: int, title_pixels: int = 13) -> None:
    """Size an axis's labels. The page's theme resets them to a size that has no room for 40."""
    sizes = {
        "major_label_text_font_size": f"{pixels}px",
        "axis_label_text_font_size": f"{title_pixels}px",
        "axis_label_standoff": 2,
    }
    if not axis.tags:
        for name in sizes:
            axis.js_on_change(name, CustomJS(code="cb_obj.setv(JSON.parse(cb_obj.tags[0]))"))
    axis.update(tags=[json.dumps(sizes)], **sizes)


def name_ticks(axis: Any, labels: list[str], every: int = 1) -> None:
    """Label the middle of each unit of an axis."""
    axis.ticker = FixedTicker(ticks=[at + 0.5 for at in range(0, len(labels), every)])
    # A formatter's labels are plain text, where an override's may be read as TeX.
    axis.formatter = CustomJSTickFormatter(
        args={"labels": labels}, code="return labels[Math.floor(tick)] ?? ''"
    )
