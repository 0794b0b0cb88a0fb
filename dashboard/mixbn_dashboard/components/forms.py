"""Widgets that follow from the engine's declared options."""

import contextlib
import threading
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import panel_material_ui as pmui
import param

from mixbn_dashboard.markup import comma_separated, with_commas

_AS_LOW_AS_A_LIST = {"& input": {"py": "6px"}, "& label[data-shrink=false]": {"top": -3}}
_FIELD: dict[str, Any] = {"size": "small", "sizing_mode": "stretch_width", "margin": (7, 0)}
_THREE_STATES = {"where found": None, "always": True, "never": False}
switch = partial(pmui.Switch, size="small", margin=(0, 10), align="center")
text_input = partial(pmui.TextInput, **_FIELD)
toggle = partial(
    pmui.RadioButtonGroup,
    size="small",
    margin=0,
    align="center",
    sx={"& button": {"whiteSpace": "nowrap", "px": 1.1, "py": 0.5}},
)


class Form:
    """An edit calls `on_edit(name=value)`. Setting the widgets through `show` does not."""

    def __init__(self, declared: Mapping[str, Any], on_edit: Callable[..., None]) -> None:
        self._declared, self._on_edit = declared, on_edit
        self._showing_thread: int | None = None
        self._choices: dict[str, dict[str, Any]] = {}
        self.widgets: dict[str, Any] = {}

    def add(self, name: str, widget: Any = None) -> Any:
        """Bind a widget to an option, or make one from the option's declaration."""
        if widget is None:
            widget = _widget_for(self._declared[name])
            if _has_three_states(self._declared[name]):
                self._choices[name] = _THREE_STATES
        widget.param.watch(lambda event: self._edited(name, event.new), "value")
        self.widgets[name] = widget
        return widget

    def show(self, values: Mapping[str, Any], options: Mapping[str, Any] | None = None) -> None:
        """`options` has, for some of the lists, each choice under its label."""
        self._choices.update(options or {})
        self._showing_thread = threading.get_ident()
        try:
            for name, widget in self.widgets.items():
                changes = {"value": values[name]}
                if isinstance(widget, pmui.TextInput):
                    changes = {"value": _as_text(values[name])}
                if choices := self._choices.get(name):
                    labels = {value: label for label, value in choices.items()}
                    changes = {"value": labels[values[name]], "options": list(choices)}
                widget.param.update(**changes)
        finally:
            self._showing_thread = None

    def _edited(self, name: str, value: Any) -> None:
        # From Panel 1.12, a real edit can arrive on another thread in the middle of `show`.
        if self._showing_thread == threading.get_ident():
            return
        if isinstance(self.widgets[name], pmui.TextInput):
            value = _from_text(self._declared[name], value.strip())
        self._on_edit(**{name: self._choices[name][value] if name in self._choices else value})


def labelled(names: Iterable[str]) -> dict[str, str]:
    """Users' names as choices. An invisible space keeps ':material/home:' from being an icon."""
    return {name.replace(":material/", ":\u200bmaterial/"): name for name in names}


def select(label: str, description: str | None = None, **layout: Any) -> Any:
    """It fills its row, unless it is given a width."""
    look = _FIELD | ({"sizing_mode": None} if "width" in layout else {}) | layout
    return pmui.Select(label=label, description=description, **look)


def _has_three_states(parameter: Any) -> bool:
    """A switch that can also be left to the data."""
    return isinstance(parameter, param.Boolean) and bool(parameter.allow_None)


def _widget_for(parameter: Any) -> Any:
    common = {"label": parameter.label, "description": parameter.doc, **_FIELD}
    if _has_three_states(parameter):
        return pmui.Select(options=list(_THREE_STATES), **common)
    if isinstance(parameter, param.Boolean):
        return pmui.Switch(value=parameter.default, **common)
    if isinstance(parameter, param.Selector):
        return pmui.Select(value=parameter.default, options=list(parameter.objects), **common)
    # Numbers are typed as text too: a number field cannot be left empty for "no limit".
    return pmui.TextInput(value=_as_text(parameter.default), sx=_AS_LOW_AS_A_LIST, **common)


def _as_text(value: object) -> str:
    if isinstance(value, list | tuple):
        return with_commas(value)
    return "" if value is None else str(value).removesuffix(".0")


def _from_text(parameter: Any, text: str) -> object:
    """What cannot be converted is passed on, for the option's own check to name."""
    if isinstance(parameter, param.List):
        return comma_separated(text)
    if not text:
        return parameter.default
    with contextlib.suppress(ValueError):
        if isinstance(parameter, param.Number):
            return int(text) if isinstance(parameter, param.Integer) else float(text)
    return text
