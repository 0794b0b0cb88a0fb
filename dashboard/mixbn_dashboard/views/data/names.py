"""A list of columns, to tick or to paste."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import panel_material_ui as pmui

from mixbn_dashboard.components.forms import Form
from mixbn_dashboard.components.layout import wide_column
from mixbn_dashboard.components.widgets import Picker
from mixbn_dashboard.markup import comma_separated, with_commas

MOST_OFFERED = 500
"""No widget lists more columns than this."""
_FIELD = {"rows": 2, "size": "small", "sizing_mode": "stretch_width", "margin": (10, 0, 4, 0)}


class NameList:
    """Ticks and text show the same list. Among thousands of columns there is only the text."""

    def __init__(self, label: str, example: str, on_edit: Callable[[list[str]], None]) -> None:
        self._on_edit, self._unlisted = on_edit, list[str]()
        self._form = Form({}, self._edited)
        self._picker = self._form.add("ticked", Picker(least=0))
        text = pmui.TextAreaInput(label=label, placeholder=example, **_FIELD)
        self._form.add("text", text)
        self.layout = wide_column(self._picker, text)

    def show(self, names: Sequence[str], offered: Sequence[str] = ()) -> None:
        offered = offered if len(offered) <= MOST_OFFERED else ()
        self._picker.param.update(options=list(offered), visible=bool(offered))
        self._unlisted = [name for name in names if name not in offered]
        text = with_commas(names)
        self._form.show({"ticked": [name for name in names if name in offered], "text": text})

    def _edited(self, **change: Any) -> None:
        if "ticked" in change:
            self._on_edit([*change["ticked"], *self._unlisted])
        else:
            lines = re.split(r"[\r\n\t]+", change["text"])
            self._on_edit([name for line in lines for name in comma_separated(line)])
