"""The lessons' cards, and the plots that they share, which makes a change of lesson cheap."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import panel as pn
from bokeh.models.annotations.geometry import Span
from numpy.typing import ArrayLike

from mixbn_dashboard.components.layout import STYLESHEET, Text, stylesheet
from mixbn_dashboard.components.widgets import Canvas
from mixbn_dashboard.figures.network import Drawing, Link
from mixbn_dashboard.figures.svg import to_svg
from mixbn_dashboard.live_plots.plot import LivePlot
from mixbn_dashboard.live_plots.scatter import ScoreScatter
from mixbn_dashboard.live_plots.traces import TracePlot
from mixbn_dashboard.look import ORANGE
from mixbn_dashboard.markup import Html, colour_key, div, fill, joined, title_line

_LEARN = stylesheet("learn.css")
_GRID_STYLE = """
.scroll-button { display: none !important; }
:host(.stale) { opacity: 0.25; transition: opacity 0.2s 0.2s; }
"""
"""For a column that is laid out as a grid, where its unseen button would take a row."""
_FRAME = {
    "border": "1px solid var(--mui-palette-divider)",
    "border-radius": "10px",
    "padding": "6px 10px",
}


def placed(area: str, **styles: str) -> dict[str, str]:
    return {"grid-area": area, "min-width": "0", "min-height": "0", **styles}


def grid(*contents: Any) -> Any:
    return pn.Column(*contents, sizing_mode="stretch_both", stylesheets=[_GRID_STYLE])


def text_pane(**params: Any) -> Text:
    return Text(stylesheets=[STYLESHEET, _LEARN], **params)


def canvas(area: str, on_key: Any, **params: Any) -> Canvas:
    made = Canvas(on_key=on_key)
    made.param.update(stylesheets=[_LEARN], styles=placed(area), **params)
    return made


class Stage:
    """Its areas are named trace, curves, scatter0 to scatter2, upper and lower."""

    def __init__(self, on_key: Any) -> None:
        self.type_pixels = 14
        self.trace, self.scatters = TracePlot("Fit"), list[ScoreScatter]()
        self.upper = canvas("upper", on_key, sizing_mode="stretch_both")
        self.lower = canvas("lower", on_key, sizing_mode="stretch_both")
        self.line: Any = Span(dimension="height", line_color=ORANGE, line_width=5, editable=True)
        self.trace.figure.add_layout(self.line)
        self._plots: dict[str, LivePlot] = {}
        self._titles: dict[str, Text] = {}
        self._panes: dict[str, Any] = {"upper": self.upper, "lower": self.lower}
        self.layout = grid(self.upper, self.lower)
        self._add({"trace": self.trace})
        self.arrange([("upper", 1)])

    def complete(self) -> None:
        """Make the plots that the first lesson can start without."""
        if not self.scatters:
            self.curves, self.scatters = TracePlot("Value"), [ScoreScatter() for _ in range(3)]
            scatters = {f"scatter{at}": scatter for at, scatter in enumerate(self.scatters)}
            self._add({"curves": self.curves, **scatters})

    def arrange(self, rows: Sequence[tuple[str, float]]) -> None:
        """Each row names its areas, column by column, and has a share of the height."""
        areas = rows[0][0].split()
        template = " ".join(f'"{names}" minmax(0, {height}fr)' for names, height in rows)
        columns = "minmax(0, 1fr) " * len(areas)
        styles = {"display": "grid", "gap": "8px", "grid-template": f"{template} / {columns}"}
        self.layout.styles = placed("stage", **styles)
        for area, pane in self._panes.items():
            pane.visible = any(area in names.split() for names, _ in rows)
        self.line.visible = False
        for scatter in self.scatters:
            scatter.paint()

    def name(self, area: str, title: str, about: str = "", axes: Sequence[str] = ()) -> None:
        self._titles[area].display(title_line(title, about))
        for axis, label in zip(self._plots[area].figure.axis, axes, strict=False):
            axis.axis_label = label

    def enlarge(self, type_pixels: int) -> None:
        self.type_pixels = type_pixels
        for plot in self._plots.values():
            plot.enlarge(type_pixels)

    def _add(self, plots: Mapping[str, LivePlot]) -> None:
        for area, plot in plots.items():
            plot.enlarge(self.type_pixels)
            self._plots[area], self._titles[area] = plot, text_pane()
            self._panes[area] = pn.Column(
                self._titles[area],
                plot.pane(styles={"min-height": "0"}),
                sizing_mode="stretch_both",
                styles=placed(area, **_FRAME),
                visible=False,
            )
        self.layout.extend([self._panes[area] for area in plots])


def arrow(source: int, target: int, colour: str, lag: int = 0, weight: float = 0.4) -> Link:
    return Link(source, target, lag, weight, directed=True, certain=True, tip="", colour=colour)


def network(
    title: str,
    names: Sequence[str],
    places: ArrayLike,
    links: Sequence[Link],
    size: tuple[float, float],
    font: float,
) -> Html:
    """`places` are in the unit square. On the page it grows or shrinks to fit its card."""
    scene = Drawing(names, size, font).plain_scene(title, np.array(places, np.float64), links)
    return to_svg(scene, live=True)


def card(title: str, about: str, *contents: str, outline: str = "") -> Html:
    tone = fill(' style="--tone: {}"', outline) if outline else ""
    return fill('<div class="card"{}>{}{}</div>', tone, title_line(title, about), joined(contents))


cards = partial(div, "cards")
keys = partial(colour_key, between=" ")
