"""Controls that the widget library lacks."""

import asyncio
import base64
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

import panel as pn
import param

from mixbn_assets.texts import GLOSSARY
from mixbn_dashboard.compat.panel import ScriptComponent
from mixbn_dashboard.components.layout import STYLESHEET, stylesheet
from mixbn_dashboard.markup import Html, explained, fill
from mixbn_dashboard.workspace.jobs import in_words


class _Control(ScriptComponent):
    sheets: ClassVar[list[str]] = [STYLESHEET]

    def __init__(self, **params: Any) -> None:
        params = {"sizing_mode": "stretch_width", "margin": 0} | params
        super().__init__(**params)  # type: ignore[no-untyped-call]


class Picker(_Control):
    """A searchable list of tick boxes. It holds back a choice of fewer than `least`."""

    options = param.List(default=[])
    value = param.List(default=[])
    hints: "param.Dict[Any]" = param.Dict(default={})
    least = param.Integer(default=2)
    ordered = param.Boolean(default=False, doc="Whether `value` follows the order of the clicks.")
    patience = param.Integer(default=500, doc="Milliseconds to wait for a further click.")

    script = Path(__file__).with_name("picker.js").read_text(encoding="utf-8")


class Canvas(_Control):
    """Escaped markup whose buttons and figures answer to the pointer.

    A click on `data-key` calls `on_key`, and one on `data-file` downloads what `make_file` gives.
    A slider sends its key and value as "key=value". `data-link` copies an address.
    """

    markup = param.String()
    chosen = param.List(default=[], doc="A node as [position], or the `edge` of a scene's group.")

    script = Path(__file__).with_name("canvas.js").read_text(encoding="utf-8")

    def __init__(self, markup: str = "", **handlers: Callable[..., Any]) -> None:
        """The handlers are on_key(key), on_move(node, by) and make_file(name)."""
        super().__init__(markup=str(Html.escape(markup)))
        self._handlers = handlers

    def display(self, markup: str) -> None:
        self.markup = str(Html.escape(markup))

    def receive(self, message: Any) -> None:
        if "file" in message:
            pn.state.execute(partial(self._download, message["file"]))
        else:
            self._handlers["on_key" if "key" in message else "on_move"](**message)

    async def _download(self, name: str) -> None:
        try:
            content = await asyncio.to_thread(self._handlers["make_file"], name)
            self.send({"name": name, "content": base64.b64encode(content).decode()})
        except Exception as error:
            self.send({"name": name, "failure": in_words(error)})


class Glossary(_Control):
    """A button for the whole glossary. It also opens at any `explained` term on the page."""

    markup = param.String(
        "".join(
            fill('<section id="{}"><h3>{}</h3><p>{}</p></section>', key, title, explained(words))
            for key, (title, words, _) in GLOSSARY.items()
        )
    )

    script = Path(__file__).with_name("glossary.js").read_text(encoding="utf-8")
    sheets: ClassVar[list[str]] = [STYLESHEET, stylesheet("glossary.css")]


class Address(_Control):
    """Sets the address bar's query. `key` is kept out of it, where only a reload finds it again."""

    query = param.String()
    key = param.String()

    script = """
    export function render({model}) {
      const write = () => history.replaceState({key: model.key}, "", model.query || null)
      model.key ||= history.state?.key ?? ""
      model.on("query", write)
      model.on("key", write)
      write()
    }
    """
