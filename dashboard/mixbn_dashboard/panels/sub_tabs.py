"""A tab whose parts lie behind a row of sub-tabs."""

from collections.abc import Mapping
from typing import Any

import panel as pn
import panel_material_ui as pmui

from mixbn_dashboard import exports
from mixbn_dashboard.markup import file_button
from mixbn_dashboard.panels.part import Part
from mixbn_dashboard.parts import NARROWING, PRIMARY, Text, in_one_update, wide_row
from mixbn_dashboard.workspace import Workspace

# After a change of theme the menu's own colours stay as they were until it is next clicked.
_MENU = {
    "minHeight": 38,
    "& .MuiTab-root": {"minHeight": 38, "minWidth": 0, "py": 0, "px": NARROWING},
    "& .MuiTab-root.Mui-selected": {"color": f"{PRIMARY} !important"},
    "& .MuiTabs-indicator": {"background": PRIMARY},
}
NO_DRAWS = "Nothing to show yet", "The run halted before any draw counted. Let it run longer."


class SubTabs(Part):
    title: str

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._parts: dict[str, Part] = {}
        self._names: list[str] = []
        self._menu_place = pn.Row(margin=0)
        self._report_button = self.canvas()
        self._report_button.min_width = 140
        button = file_button(exports.REPORT, "Download report", "filled")
        self._report_button.markup = f'<div class="formats">{button}</div>'
        self._bar = wide_row(self._menu_place, self._report_button, wrap=True, margin=(0, 4))
        self._message, self._body = Text(margin=(0, 4)), pn.Column(sizing_mode="stretch_width")
        self.layout = pn.Column(self._bar, self._message, self._body, sizing_mode="stretch_width")

    def offered(self) -> Mapping[str, type[Part]]:
        """The parts that there are now, by name."""
        raise NotImplementedError

    def message(self, is_empty: bool) -> str:
        """Markup to stand above the open part, or in its place if it has nothing to show."""
        raise NotImplementedError

    def source(self) -> object:
        """The parts are made afresh when this is replaced."""
        raise NotImplementedError

    def has_report(self) -> bool:
        return bool(self.workspace.settled)

    def refresh(self) -> None:
        offered, workspace = self.offered(), self.workspace
        # A hidden part would keep an earlier run alive, and show it for a moment when opened.
        if self.changed("source", self.source()):
            self._parts, self._body.objects = {}, []
        name = workspace.parts.get(self.title, "")
        name = name if name in offered else next(iter(offered), "")
        if offered:
            self._show_menu(list(offered), name)
            if name not in self._parts:
                self._parts[name] = offered[name](workspace)
                self._body.append(self._parts[name].layout)
        is_empty = not (offered and self._parts[name].subject())
        self._bar.visible, self._report_button.visible = bool(offered), self.has_report()
        self._message.object = self.message(is_empty)
        for other, part in self._parts.items():
            part.layout.visible = other == name and not is_empty
        if not is_empty:
            self._parts[name].refresh()

    def _show_menu(self, names: list[str], name: str) -> None:
        if names != self._names:
            self._names = names
            self._menu = pmui.TabMenu(items=names, active=names.index(name), margin=0, sx=_MENU)
            self._menu.param.watch(self._choose, "active")
            self._menu_place[:] = [self._menu]
        elif self.changed("open", name):
            self._menu.active = names.index(name)

    def _choose(self, event: Any) -> None:
        if self.workspace.parts.get(self.title) != self._names[event.new]:
            self.workspace.parts[self.title] = self._names[event.new]
            with in_one_update():
                self.refresh()
