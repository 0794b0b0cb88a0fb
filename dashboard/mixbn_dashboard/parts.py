"""Pieces that the views share."""

import html
from typing import Any

import panel as pn
import panel_material_ui as pmui

import mixbn_assets
from mixbn_dashboard.workspace import Workspace

STYLESHEET = (mixbn_assets.FOLDER / "text.css").read_text(encoding="utf-8")


class View(pn.viewable.Viewer):
    """Draws a workspace. The page calls `refresh` several times a second while it is visible."""

    layout: Any

    def __init__(self, workspace: Workspace) -> None:
        pn.viewable.Viewer.__init__(self)
        self.workspace = workspace
        self._drawn: dict[str, tuple[object, ...]] = {}

    def __panel__(self) -> Any:
        return self.layout

    def refresh(self) -> None:
        raise NotImplementedError

    def set_dark(self, dark: bool) -> None:
        """Follow the theme, where the page's own styling does not reach."""

    def changed(self, part: str, *sources: object) -> bool:
        """Whether any of these objects has been replaced since the part was last drawn."""
        before, self._drawn[part] = self._drawn.get(part), sources
        return before is None or not all(map(_same, before, sources))


def _same(one: object, other: object) -> bool:
    return one is other or (isinstance(one, str | int | float) and one == other)


class Text(pn.pane.HTML):
    """Markup from the program, with everything from the user escaped into it."""

    def __init__(self, markup: str = "", **params: Any) -> None:
        defaults = {"margin": 0, "sizing_mode": "stretch_width", "disable_math": True}
        pn.pane.HTML.__init__(self, markup, stylesheets=[STYLESHEET], **defaults | params)

    def write(self, template: str, *texts: object) -> None:
        self.object = fill(template, *texts)


def fill(template: str, *texts: object) -> str:
    return template.format(*(html.escape(str(text)) for text in texts))


def heading(title: str, explanation: str = "") -> Text:
    return Text(fill('<div class="heading"><b>{}</b> <span>{}</span></div>', title, explanation))


def card(*contents: Any, **params: Any) -> Any:
    defaults = {"sizing_mode": "stretch_both", "margin": 4, "sx": {"p": "8px 10px"}}
    return pmui.Paper(*contents, variant="outlined", elevation=0, **defaults | params)


def figure_pane(figure: Any, **params: Any) -> Any:
    return pn.pane.Bokeh(figure, **{"sizing_mode": "stretch_both", "margin": 0} | params)
