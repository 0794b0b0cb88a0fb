"""One browser page: the sidebar and tabs over a workspace, kept up to date by polling."""

import time
from collections.abc import Callable
from typing import Any

import panel as pn
import panel_material_ui as pmui

import mixbn_assets
from mixbn_dashboard import kinds
from mixbn_dashboard.compat import material
from mixbn_dashboard.components.layout import in_one_update, wide_column, wide_row
from mixbn_dashboard.components.widgets import Address, Glossary
from mixbn_dashboard.look import FONT, NARROWING
from mixbn_dashboard.views.accuracy import AccuracyTab
from mixbn_dashboard.views.convergence import ConvergenceTab
from mixbn_dashboard.views.data.tab import DataTab
from mixbn_dashboard.views.groups.tab import GroupsTab
from mixbn_dashboard.views.knowledge import KnowledgeTab
from mixbn_dashboard.views.learn.tab import LearnTab
from mixbn_dashboard.views.network.tab import NetworkTab
from mixbn_dashboard.views.shared.view import View
from mixbn_dashboard.views.sidebar import Sidebar
from mixbn_dashboard.views.status import GroupChoice, StatusStrip
from mixbn_dashboard.workspace import Workspace

TABS: dict[str, type[View]] = {
    "Data": DataTab,
    "Knowledge": KnowledgeTab,
    "Convergence": ConvergenceTab,
    "Network": NetworkTab,
    "Groups": GroupsTab,
    "Accuracy": AccuracyTab,
}
LEARN = "Learn"
_NAMES = [*TABS, LEARN]
_QUIET_FRAMES = 2
_MOST_ITEMS_AHEAD = 60
_LOGO = mixbn_assets.FOLDER / "logo.svg"
_COMMON_THEME: dict[str, Any] = {
    "shape": {"borderRadius": 8},
    "typography": {
        "fontFamily": FONT,
        "button": {"textTransform": "none", "fontWeight": 600},
    },
    "components": {"MuiButton": {"defaultProps": {"disableElevation": True}}},
}
_THEME = {
    "light": {"palette": {"primary": {"main": "#17558f"}}, **_COMMON_THEME},
    "dark": {"palette": {"primary": {"main": "#7db9ee"}}, **_COMMON_THEME},
}
_PAGE_STYLE = {
    "& .MuiToolbar-root": {"minHeight": "48px"},
    "& .header": {"boxShadow": "none", "background": "#123a61", "color": "white"},
    "& .logo": {"height": "28px !important"},
    "& .title": {"fontSize": "1.25rem", "fontWeight": 700},
}
_MENU_STYLE = {
    "& .MuiTab-root": {"color": "#ffffffb8", "fontSize": "0.95rem", "px": NARROWING, "minWidth": 0},
    "& .MuiTab-root.Mui-selected": {"color": "white !important"},
    "& .MuiTabs-indicator": {"background": "#ffb44d", "height": "3px"},
}
_NO_SIDEBAR = {"& [aria-label='Open drawer']": {"visibility": "hidden"}}


class Page:
    """A page that opens on a lesson has no workspace until another tab is chosen."""

    def __init__(self, open_workspace: Callable[[str], tuple[str, Workspace]]) -> None:
        """`open_workspace` takes the key that the browser tab had before a reload, if any."""
        self.key, self.attached = "", False
        self._open_workspace = open_workspace
        self._workspace: Workspace | None = None
        self._learn: LearnTab | None = None
        self._fixed: list[View] = []
        self._tabs: dict[str, View] = {}
        self._open, self._quiet_frames, self._had_sidebar = "", 0, True
        self._sidebar, self._status = wide_column(), wide_row()
        self._body = pn.Column(sizing_mode="stretch_both", styles={"overflow-y": "auto"})
        self._address = Address(sizing_mode="fixed", width=0, height=0)
        self._menu = pmui.TabMenu(items=_NAMES, margin=(0, 0, 0, 130), sx=_MENU_STYLE)
        self._menu.param.watch(self._choose_tab, "active")
        self.template = material.page(
            title="mixbn",
            logo=_LOGO,
            favicon=_LOGO,
            meta_apple_touch_icon=str(_LOGO),
            header=[self._menu, self._address, Glossary(align="center")],
            sidebar=[self._sidebar],
            main=[pn.Column(self._status, self._body, sizing_mode="stretch_both", margin=4)],
            sidebar_width=290,
            sidebar_resizable=False,
            busy_indicator=None,
            theme_config=_THEME,
            sx=_PAGE_STYLE,
        )
        self.template.param.watch(self._follow_theme, "dark_theme")

    def show_lesson(self, number: int, projector: bool = False) -> None:
        self._learn = LearnTab(number, projector, in_a_hurry=self.attached)
        self._body.append(self._learn.layout)
        self._turn_to(LEARN)
        self.refresh()

    def show_workspace(self, key: str, workspace: Workspace) -> None:
        self.key, self._workspace = key, workspace
        self._fixed = [Sidebar(workspace), StatusStrip(workspace), GroupChoice(workspace)]
        sidebar, *strip = (view.layout for view in self._fixed)
        self._sidebar[:], self._status[:] = [sidebar], strip
        self.refresh()

    def tick(self, connected: bool) -> None:
        if connected:
            self.refresh()
        elif self._learn:
            self._learn.leave()

    def refresh(self) -> None:
        if self._workspace:
            self._workspace.last_seen = time.monotonic()
        with in_one_update():
            if self._learn and self._open == LEARN:
                self._learn.refresh()
                # Whoever is handed this address gets the lesson, and not the workspace.
                query = self._learn.query
            elif self._workspace:
                for view in (*self._fixed, self._visible_tab(self._workspace)):
                    view.refresh()
                self._draw_findings_ahead(self._workspace)
                query = f"?workspace={self.key}"
            else:
                return
            if self.attached:
                self._address.param.update(query=query, key=self.key or self._address.key)

    def _draw_findings_ahead(self, workspace: Workspace) -> None:
        """Users open Network next, so it is drawn unseen once the run's last frame is out."""
        result = workspace.result
        is_large = result and kinds.whole(result) and len(result.items) > _MOST_ITEMS_AHEAD
        is_due = result and result.status.over and not is_large
        self._quiet_frames = self._quiet_frames + 1 if is_due else 0
        if self._quiet_frames > _QUIET_FRAMES and self._open != "Network":
            self._tab(workspace, "Network").refresh()

    def _visible_tab(self, workspace: Workspace) -> View:
        """Tabs are built when first needed."""
        if workspace.tab != self._open:
            self._turn_to(workspace.tab)
        return self._tab(workspace, self._open)

    def _turn_to(self, name: str) -> None:
        """Show one tab alone. The lessons have no use for the sidebar and the status strip."""
        was_learning, learning, self._open = self._open == LEARN, name == LEARN, name
        self._menu.active = _NAMES.index(name)
        for other, tab in self._tabs.items():
            tab.layout.visible = other == name
        if self._learn and learning != was_learning:
            self._had_sidebar = self.template.sidebar_open if learning else self._had_sidebar
            self.template.param.update(
                sidebar_open=self._had_sidebar and not learning,
                sx=_PAGE_STYLE | (_NO_SIDEBAR if learning else {}),
            )
            self._sidebar.visible = self._status.visible = not learning
            self._learn.layout.visible = learning
            if was_learning:
                self._learn.leave()

    def _tab(self, workspace: Workspace, name: str) -> View:
        if name not in self._tabs:
            self._tabs[name] = tab = TABS[name](workspace)
            tab.set_dark(self.template.dark_theme)
            tab.refresh()
            tab.layout.visible = name == self._open
            self._body.append(tab.layout)
        return self._tabs[name]

    def _choose_tab(self, event: Any) -> None:
        if (name := _NAMES[event.new]) == self._open:
            return
        with in_one_update():
            if name == LEARN and not self._learn:
                self.show_lesson(1)
            elif name != LEARN and not self._workspace:
                key, workspace = self._open_workspace(self._address.key)
                workspace.tab = name
                self._turn_to(name)
                self.show_workspace(key, workspace)
            else:
                if self._workspace and name != LEARN:
                    self._workspace.tab = name
                self._turn_to(name)
                self.refresh()

    def _follow_theme(self, event: Any) -> None:
        with in_one_update():
            for tab in self._tabs.values():
                tab.set_dark(event.new)
