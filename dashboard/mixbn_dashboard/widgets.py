"""Controls that the widget library lacks."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

import panel_material_ui as pmui
import param
from panel.custom import JSComponent

import mixbn
from mixbn_dashboard.parts import STYLESHEET
from mixbn_dashboard.workspace import Files, Workspace

_TOO_LARGE = (
    f"The upload is larger than {mixbn.MOST_BYTES // 2**20} MB. Save only the columns you need."
)


class _Control(JSComponent):
    _stylesheets: ClassVar[list[Any]] = [STYLESHEET]

    def __init__(self, **params: Any) -> None:
        JSComponent.__init__(self, sizing_mode="stretch_width", margin=0, **params)


class Picker(_Control):
    """A searchable list of tick boxes. It holds back a choice of fewer than `least`."""

    options = param.List(default=[])
    value = param.List(default=[])
    hints: "param.Dict[Any]" = param.Dict(default={})
    least = param.Integer(default=2)
    ordered = param.Boolean(default=False, doc="Whether `value` follows the order of the clicks.")
    patience = param.Integer(default=500, doc="Milliseconds to wait for a further click.")

    _esm = Path(__file__).with_name("picker.js").read_text(encoding="utf-8")


class ClickableText(_Control):
    """Escaped markup. A click on an element with `data-key` sends that key to `on_msg`."""

    markup = param.String()

    _esm = """
    export function render({model}) {
      const box = document.createElement("div")
      const draw = () => { box.innerHTML = model.markup }
      box.onclick = ({target}) => target.dataset.key && model.send_msg(target.dataset.key)
      model.on("markup", draw)
      draw()
      return box
    }
    """


class FileInput(pmui.FileInput):
    """Says why nothing arrived, which its base does not. Its name finds the browser's half."""

    def __init__(self, refuse: Callable[[str], None], **params: Any) -> None:
        pmui.FileInput.__init__(self, **params)
        self._refuse = refuse

    def _handle_msg(self, msg: Any) -> None:
        if msg["status"] == "error":
            too_large = "exceed" in msg["error"]
            self._refuse(_TOO_LARGE if too_large else f"The upload failed: {msg['error']}")
            return
        if msg["status"] == "finished" and not self._buffer:
            self._refuse("The file is empty.")
        super()._handle_msg(msg)


def upload_button(
    workspace: Workspace, action: Callable[[Files], None], label: str, **look: Any
) -> Any:
    button: Any = FileInput(
        partial(workspace.submit, workspace.refuse),
        label=label,
        uploaded_label=label,
        multiple=True,
        variant="outlined",
        max_total_file_size=mixbn.MOST_BYTES,
        **look,
    )

    def uploaded(event: Any) -> None:
        if event.new:
            workspace.submit(action, dict(zip(button.filename, event.new, strict=True)))
            # Otherwise the same file, mended and sent again, might not count as a change.
            button.clear()

    button.param.watch(uploaded, "value")
    return button
