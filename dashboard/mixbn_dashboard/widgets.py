"""Controls that the widget library lacks."""

import asyncio
import base64
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

import panel as pn
import panel_material_ui as pmui
import param
from panel.custom import JSComponent

import mixbn
from mixbn_assets.texts import GLOSSARY
from mixbn_dashboard.markup import explained, fill
from mixbn_dashboard.parts import STYLESHEET, stylesheet
from mixbn_dashboard.workspace import Files, Workspace
from mixbn_dashboard.workspace.actions import in_words

_TOO_LARGE = (
    f"The upload is larger than {mixbn.MOST_BYTES // 2**20} MB. Save only the columns you need."
)


class _Control(JSComponent):
    _stylesheets: ClassVar[list[Any]] = [STYLESHEET]

    def __init__(self, **params: Any) -> None:
        JSComponent.__init__(self, **{"sizing_mode": "stretch_width", "margin": 0} | params)


class Picker(_Control):
    """A searchable list of tick boxes. It holds back a choice of fewer than `least`."""

    options = param.List(default=[])
    value = param.List(default=[])
    hints: "param.Dict[Any]" = param.Dict(default={})
    least = param.Integer(default=2)
    ordered = param.Boolean(default=False, doc="Whether `value` follows the order of the clicks.")
    patience = param.Integer(default=500, doc="Milliseconds to wait for a further click.")

    _esm = Path(__file__).with_name("picker.js").read_text(encoding="utf-8")


class Canvas(_Control):
    """Escaped markup whose buttons and figures answer to the pointer.

    A click on `data-key` calls `on_key`, and one on `data-file` downloads what `make_file` gives.
    A slider sends its key and value as "key=value". `data-link` copies an address.
    """

    markup = param.String()
    chosen = param.List(default=[], doc="A node as [position], or the `edge` of a scene's group.")

    _esm = Path(__file__).with_name("canvas.js").read_text(encoding="utf-8")

    def __init__(self, **handlers: Callable[..., Any]) -> None:
        """The handlers are on_key(key), on_move(node, by) and make_file(name)."""
        _Control.__init__(self)
        self._handlers = handlers

    def _handle_msg(self, message: Any) -> None:
        if "file" in message:
            pn.state.execute(partial(self._download, message["file"]))
        else:
            self._handlers["on_key" if "key" in message else "on_move"](**message)

    async def _download(self, name: str) -> None:
        try:
            content = await asyncio.to_thread(self._handlers["make_file"], name)
            self._send_msg({"name": name, "content": base64.b64encode(content).decode()})
        except Exception as error:
            self._send_msg({"name": name, "failure": in_words(error)})


class Glossary(_Control):
    """A button for the whole glossary. It also opens at any `explained` term on the page."""

    markup = param.String(
        "".join(
            fill('<section id="{}"><h3>{}</h3><p>{}</p></section>', key, title, explained(words))
            for key, (title, words, _) in GLOSSARY.items()
        )
    )

    _esm = Path(__file__).with_name("glossary.js").read_text(encoding="utf-8")
    _stylesheets: ClassVar[list[Any]] = [STYLESHEET, stylesheet("glossary.css")]


class Address(_Control):
    """Sets the address bar's query. `key` is kept out of it, where only a reload finds it again."""

    query = param.String()
    key = param.String()

    _esm = """
    export function render({model}) {
      const write = () => history.replaceState({key: model.key}, "", model.query || null)
      model.key ||= history.state?.key ?? ""
      model.on("query", write)
      model.on("key", write)
      write()
    }
    """


class FileInput(pmui.FileInput):
    """Says why nothing arrived, which its base does not. Its name finds the browser's half."""

    def __init__(
        self, accept: Callable[[Files], None], refuse: Callable[[str], None], **params: Any
    ) -> None:
        pmui.FileInput.__init__(self, **params)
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


def upload_button(
    workspace: Workspace, action: Callable[[Files], None], label: str, **look: Any
) -> Any:
    return FileInput(
        partial(workspace.submit, action),
        partial(workspace.submit, workspace.refuse),
        label=label,
        uploaded_label=label,
        multiple=True,
        variant="outlined",
        max_file_size=mixbn.MOST_BYTES,
        # Before 0.18 the widget counts each file twice. The engine checks the true total.
        max_total_file_size=2 * mixbn.MOST_BYTES,
        **look,
    )
