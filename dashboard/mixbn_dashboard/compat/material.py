"""panel-material-ui's upload, and its page's hold on Panel's global state."""

from collections.abc import Callable, Mapping
from typing import Any

import panel as pn
import panel_material_ui as pmui
from panel_material_ui.template.base import Page

import mixbn

_TOO_LARGE = (
    f"The upload is larger than {mixbn.MOST_BYTES // 2**20} MB. Save only the columns you need."
)


class FileInput(pmui.FileInput):
    """Says why nothing arrived, which its base does not. Its name finds the browser's half."""

    def __init__(
        self,
        accept: Callable[[Mapping[str, bytes]], None],
        refuse: Callable[[str], None],
        **params: Any,
    ) -> None:
        # Before 0.18 the widget counts each file twice. The engine checks the true total.
        limits = {"max_file_size": mixbn.MOST_BYTES, "max_total_file_size": 2 * mixbn.MOST_BYTES}
        pmui.FileInput.__init__(self, multiple=True, **limits, **params)
        self._accept, self._refuse = accept, refuse

    def _update_file(self, filename: Any, mime_type: Any, value: Any) -> None:
        """Hand the files over and keep none, so that the same file can be sent again."""
        if value:
            self._accept(dict(zip(filename, value, strict=True)))

    def _handle_msg(self, msg: Any) -> None:
        if msg["status"] == "error":
            too_large = "exceed" in msg["error"]
            self._refuse(_TOO_LARGE if too_large else f"The upload failed: {msg['error']}")
            return
        if msg["status"] == "finished" and not self._buffer:
            self._refuse("The file is empty.")
        super()._handle_msg(msg)


def page(**params: Any) -> Any:
    """Before 0.18 a Material page follows Panel's busy flag, which then keeps it alive for good."""
    template = Page(**params)
    for watcher in list(pn.state.param.watchers.get("busy", {}).get("value", [])):
        if getattr(getattr(watcher.fn, "__self__", None), "self", None) is template:
            pn.state.param.unwatch(watcher)
    return template
