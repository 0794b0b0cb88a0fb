"""One browser page: the sidebar and tabs over a workspace, kept up to date by polling."""

import time
from typing import Any

import panel as pn
import panel_material_ui as pmui
from panel_material_ui.template.base import Page as MaterialPage

import mixbn_assets
from mixbn_dashboard.look import FONT
from mixbn_dashboard.parts import View
from mixbn_dashboard.views.accuracy import AccuracyTab
from mixbn_dashboard.views.convergence import ConvergenceTab
from mixbn_dashboard.views.data.tab import DataTab
from mixbn_dashboard.views.knowledge import KnowledgeTab
from mixbn_dashboard.views.network.tab import NetworkTab
from mixbn_dashboard.views.sidebar import Sidebar
from mixbn_dashboard.views.status import StatusStrip
from mixbn_dashboard.workspace import Workspace

TABS: dict[str, type[View]] = {
    "Data": DataTab,
    "Knowledge": KnowledgeTab,
    "Convergence": ConvergenceTab,
    "Network": NetworkTab,
    "Accuracy": AccuracyTab,
}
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


class Page:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._fixed = [Sidebar(workspace), StatusStrip(workspace)]
        self._tabs: dict[str, View] = {}
        self._open, self._quiet_frames = workspace.tab, 0
        self._body = pn.Column(sizing_mode="stretch_both", styles={"overflow-y": "auto"})
        self._menu = pmui.TabMenu(
            items=list(TABS),
            active=list(TABS).index(workspace.tab),
            margin=(0, 0, 0, 130),
            sx={
                "& .MuiTab-root": {"color": "#ffffffb8", "fontSize": "0.95rem"},
                "& .MuiTab-root.Mui-selected": {"color": "white !important"},
                "& .MuiTabs-indicator": {"background": "#ffb44d", "height": "3px"},
            },
        )
        self._menu.param.watch(self._choose_tab, "active")
        sidebar, status = self._fixed
        self.template = MaterialPage(
            title="mixbn",
            logo=_LOGO,
            favicon=_LOGO,
            meta_apple_touch_icon=str(_LOGO),
            header=[self._menu],
            sidebar=[sidebar],
            main=[pn.Column(status, self._body, sizing_mode="stretch_both", margin=4)],
            sidebar_width=290,
            sidebar_resizable=False,
            busy_indicator=None,
            theme_config=_THEME,
            sx=_PAGE_STYLE,
        )
        _detach_from_global_state(self.template)
        self.template.param.watch(self._follow_theme, "dark_theme")
        self.refresh()

    def refresh(self) -> None:
        self._workspace.last_seen = time.monotonic()
        with pn.io.hold():
            for view in (*self._fixed, self._visible_tab()):
                view.refresh()
            self._draw_findings_ahead()

    def _draw_findings_ahead(self) -> None:
        """Users open Network next, so it is drawn unseen once the run's last frame is out."""
        result = self._workspace.result
        is_over = result and result.status.over and len(result.items) <= _MOST_ITEMS_AHEAD
        self._quiet_frames = self._quiet_frames + 1 if is_over else 0
        if self._quiet_frames > _QUIET_FRAMES and self._open != "Network":
            self._tab("Network").refresh()

    def _visible_tab(self) -> View:
        """Show the workspace's tab alone. Tabs are built when first needed."""
        name = self._workspace.tab
        if name != self._open:
            self._open = name
            self._menu.active = list(TABS).index(name)
        shown = self._tab(name)
        for tab in self._tabs.values():
            tab.layout.visible = tab is shown
        return shown

    def _tab(self, name: str) -> View:
        if name not in self._tabs:
            self._tabs[name] = tab = TABS[name](self._workspace)
            tab.set_dark(self.template.dark_theme)
            tab.refresh()
            tab.layout.visible = name == self._open
            self._body.append(tab.layout)
        return self._tabs[name]

    def _choose_tab(self, event: Any) -> None:
        if (name := list(TABS)[event.new]) != self._open:
            self._workspace.tab = self._open = name
            self.refresh()

    def _follow_theme(self, event: Any) -> None:
        with pn.io.hold():
            for tab in self._tabs.values():
                tab.set_dark(event.new)


def _detach_from_global_state(template: MaterialPage) -> None:
    """Before 0.18 a Material page follows Panel's busy flag, which then keeps it alive for good."""
    for watcher in list(pn.state.param.watchers.get("busy", {}).get("value", [])):
        if getattr(getattr(watcher.fn, "__self__", None), "self", None) is template:
            pn.state.param.unwatch(watcher)
