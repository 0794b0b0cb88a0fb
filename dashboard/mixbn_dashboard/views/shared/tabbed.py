"""A tab whose sections lie behind a row of sub-tabs."""

from collections.abc import Mapping
from typing import Any, ClassVar

import panel as pn
import panel_material_ui as pmui

from mixbn_dashboard.components.layout import Text, in_one_update, wide_column, wide_row
from mixbn_dashboard.content import exports
from mixbn_dashboard.look import NARROWING, PRIMARY
from mixbn_dashboard.markup import Html, div, file_button
from mixbn_dashboard.views.shared.section import Section

# After a change of theme the menu's own colours stay as they were until it is next clicked.
_MENU = {
    "minHeight": 38,
    "& .MuiTab-root": {"minHeight": 38, "minWidth": 0, "py": 0, "px": NARROWING},
    "& .MuiTab-root.Mui-selected": {"color": f"{PRIMARY} !important"},
    "& .MuiTabs-indicator": {"background": PRIMARY},
}
NO_DRAWS = "Nothing to show yet", "The run halted before any draw counted. Let it run longer."


class TabbedView(Section):
    title: ClassVar[str]
    sections: ClassVar[Mapping[str, type[Section]]]
    """All that it can show, under the keys by which a row of `kinds.KINDS` names them."""

    def build(self) -> object:
        self._made: dict[str, Section] = {}
        self._names: list[str] = []
        self._menu_place = pn.Row(margin=0)
        button = file_button(exports.REPORT, "Download report", "filled")
        self._report_button = self.canvas(div("formats", button))
        self._report_button.min_width = 140
        self._bar = wide_row(self._menu_place, self._report_button, wrap=True, margin=(0, 4))
        self._message, self._body = Text(margin=(0, 4)), wide_column()
        return wide_column(self._bar, self._message, self._body)

    def offered(self) -> list[str]:
        """The keys of the sections that there are now."""
        raise NotImplementedError

    def message(self, is_empty: bool) -> Html:
        """Markup to stand above the open section, or in its place if it has nothing to show."""
        raise NotImplementedError

    def source(self) -> object:
        """The sections are made afresh when this is replaced."""
        raise NotImplementedError

    def has_report(self) -> bool:
        return bool(self.workspace.settled)

    def refresh(self) -> None:
        offered, workspace = self.offered(), self.workspace
        # A hidden section would keep an earlier run alive, and show it for a moment when opened.
        if self.changed("source", self.source()):
            self._made, self._body.objects = {}, []
        name = workspace.sections.get(self.title, "")
        name = name if name in offered else next(iter(offered), "")
        if offered:
            self._show_menu(offered, name)
            if name not in self._made:
                self._made[name] = self.sections[name](workspace)
                self._body.append(self._made[name].layout)
        is_empty = not (offered and self._made[name].subject())
        self._bar.visible, self._report_button.visible = bool(offered), self.has_report()
        self._message.display(self.message(is_empty))
        for other, section in self._made.items():
            section.layout.visible = other == name and not is_empty
        if not is_empty:
            self._made[name].refresh()

    def _show_menu(self, names: list[str], name: str) -> None:
        if names != self._names:
            self._names = names
            self._menu = pmui.TabMenu(items=names, active=names.index(name), margin=0, sx=_MENU)
            self._menu.param.watch(self._choose, "active")
            self._menu_place[:] = [self._menu]
        elif self.changed("open", name):
            self._menu.active = names.index(name)

    def _choose(self, event: Any) -> None:
        if self.workspace.sections.get(self.title) != self._names[event.new]:
            self.workspace.sections[self.title] = self._names[event.new]
            with in_one_update():
                self.refresh()
