"""Pieces that the views share."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import panel as pn
import panel_material_ui as pmui

import mixbn_assets
from mixbn_dashboard.markup import fill
from mixbn_dashboard.workspace import Workspace

PRIMARY = "var(--mui-palette-primary-main)"
_UNBOUNDED = {"max-height": "none"}
"""Panel holds a box to its parent's height, and what follows would then cover the rest of it."""
NARROWING = "clamp(6px, 3vw - 26px, 16px)"
"""The padding of a tab, which gives way in a small window."""


def in_one_update() -> AbstractContextManager[object]:
    """Send the changes together, but not from a worker thread.

    There Panel 1.12 ends the hold late, and drops any edit that arrives meanwhile.
    """
    return pn.io.hold() if threading.current_thread() is threading.main_thread() else nullcontext()


def stylesheet(*names: str) -> str:
    return "".join((mixbn_assets.FOLDER / name).read_text(encoding="utf-8") for name in names)


STYLESHEET = stylesheet("findings.css", "text.css")


class View(pn.viewable.Viewer):
    """Draws a workspace. The page calls `refresh` several times a second while it is visible."""

    layout: Any
    patience = 0.0
    """Seconds to wait for newly `computed` work, so that quick work needs no further frame."""

    def __init__(self, workspace: Workspace) -> None:
        pn.viewable.Viewer.__init__(self)
        self.workspace = workspace
        self._drawn: dict[str, tuple[object, ...]] = {}
        self._awaited: dict[str, Future[Any]] = {}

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

    def computed(self, part: str, work: Callable[..., Any], *sources: object) -> Any:
        """What `work` makes of the sources, off the server's thread. It is handed over once.

        That is None until it is ready and afterwards, and an exception if the work failed.
        """
        if self.changed(part, *sources):
            if earlier := self._awaited.get(part):
                earlier.cancel()
            self._awaited[part] = self.workspace.compute(work, *sources)
            wait([self._awaited[part]], self.patience)
        if part not in self._awaited or not self._awaited[part].done():
            return None
        future = self._awaited.pop(part)
        return future.exception() or future.result()

    def button(self, label: str, action: Callable[[], object], **look: Any) -> Any:
        defaults = {"size": "small", "margin": (0, 4), "align": "center"}
        return pmui.Button(
            label=label, on_click=lambda _: self.workspace.submit(action), **defaults | look
        )


def _same(one: object, other: object) -> bool:
    return one is other or (isinstance(one, str | int | float) and one == other)


class Text(pn.pane.HTML):
    """Markup from the program, with everything from the user escaped into it."""

    def __init__(self, markup: str = "", **params: Any) -> None:
        defaults = {"margin": 0, "sizing_mode": "stretch_width", "disable_math": True}
        pn.pane.HTML.__init__(self, markup, **defaults | {"stylesheets": [STYLESHEET]} | params)

    def write(self, template: str, *texts: object) -> None:
        self.object = fill(template, *texts)


def colour_key(colours: Iterable[tuple[str, str]], between: str = "") -> str:
    """A legend from labels and their colours."""
    template = '<span class="key"><i style="background: {}"></i>{}</span>'
    return between.join(fill(template, colour, label) for label, colour in colours)


def heading(title: str, explanation: str = "") -> Text:
    return Text(fill('<div class="heading"><b>{}</b> <span>{}</span></div>', title, explanation))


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


def figure_pane(figure: Any, **params: Any) -> Any:
    return pn.pane.Bokeh(figure, **{"sizing_mode": "stretch_both", "margin": 0} | params)
