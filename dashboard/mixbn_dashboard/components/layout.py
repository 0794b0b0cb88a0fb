"""Text, cards and rows in the page's style."""

import threading
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import panel as pn
import panel_material_ui as pmui

import mixbn_assets
from mixbn_dashboard.markup import Html, fill, title_line

_UNBOUNDED = {"max-height": "none"}
"""Panel holds a box to its parent's height, and what follows would then cover the rest of it."""


def in_one_update() -> AbstractContextManager[object]:
    """Send the changes together, but not from a worker thread.

    There Panel 1.12 ends the hold late, and drops any edit that arrives meanwhile.
    """
    return pn.io.hold() if threading.current_thread() is threading.main_thread() else nullcontext()


def stylesheet(*names: str) -> str:
    return "".join((mixbn_assets.FOLDER / name).read_text(encoding="utf-8") for name in names)


STYLESHEET = stylesheet("findings.css", "text.css")


class Text(pn.pane.HTML):
    """Shows `Html` as markup, and any other text as it is."""

    def __init__(self, markup: str = "", **params: Any) -> None:
        defaults = {"margin": 0, "sizing_mode": "stretch_width", "disable_math": True}
        params = defaults | {"stylesheets": [STYLESHEET]} | params
        pn.pane.HTML.__init__(self, str(Html.escape(markup)), **params)

    def display(self, markup: str) -> None:
        self.object = str(Html.escape(markup))  # Panel's own escaping needs a plain string.

    def write(self, template: str, *texts: object) -> None:
        self.display(fill(template, *texts))


def heading(title: str, about: str = "", **params: Any) -> Text:
    """Both may point to the glossary."""
    return Text(title_line(title, about), **params)


def form_title(title: str, **params: Any) -> Text:
    return Text(fill('<h2 class="section">{}</h2>', title), **params)


def card(*contents: Any, **params: Any) -> Any:
    defaults = {"sizing_mode": "stretch_both", "margin": 4, "sx": {"p": "8px 10px"}}
    return pmui.Paper(*contents, variant="outlined", elevation=0, **defaults | params)


def wide_card(*contents: Any, **params: Any) -> Any:
    """As high as its contents."""
    look = {"sizing_mode": "stretch_width", "sx": {"p": "10px 14px"}, "styles": {**_UNBOUNDED}}
    return card(*contents, **look, **params)


def wide_row(*contents: Any, gap: int = 0, wrap: bool = False, **params: Any) -> Any:
    styles = {"gap": f"{gap}px", "flex-wrap": "wrap" if wrap else "nowrap", **_UNBOUNDED}
    return pn.Row(*contents, sizing_mode="stretch_width", styles=styles, **params)


def wide_column(*contents: Any, **params: Any) -> Any:
    return pn.Column(*contents, sizing_mode="stretch_width", **params)
