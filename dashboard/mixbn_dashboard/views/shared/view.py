"""What draws a workspace, and redraws only what has changed."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from functools import partial
from typing import Any

import panel_material_ui as pmui

from mixbn_dashboard.compat.material import FileInput
from mixbn_dashboard.workspace import Workspace
from mixbn_dashboard.workspace.inputs import Files


class View:
    """The page calls `refresh` several times a second while it is visible."""

    themed: Sequence[Any] = ()
    """Its plots that the page's own styling does not reach."""
    patience = 0.0
    """Seconds to wait for newly `computed` work, so that quick work needs no further frame."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._drawn: dict[str, tuple[object, ...]] = {}
        self._awaited: dict[str, Future[Any]] = {}
        self.layout: Any = self.build()

    def build(self) -> object:
        """Make the widgets, and give their layout."""
        raise NotImplementedError

    def refresh(self) -> None:
        raise NotImplementedError

    def set_dark(self, dark: bool) -> None:
        for plot in self.themed:
            plot.set_dark(dark)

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
        look = {"size": "small", "margin": (0, 4), "align": "center"} | look
        return pmui.Button(label=label, on_click=lambda _: self.workspace.submit(action), **look)

    def upload_button(self, label: str, action: Callable[[Files], None], **look: Any) -> Any:
        submit, refuse = self.workspace.submit, self.workspace.refuse
        look |= {"label": label, "uploaded_label": label, "variant": "outlined"}
        return FileInput(partial(submit, action), partial(submit, refuse), **look)


def _same(one: object, other: object) -> bool:
    return one is other or (isinstance(one, str | int | float) and one == other)
