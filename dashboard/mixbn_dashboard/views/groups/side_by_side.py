"""The groups' networks and heatmaps side by side, and the hypernetwork."""

from functools import partial

import panel as pn

import mixbn
from mixbn_dashboard import group_pictures, group_tables, pictures, tables
from mixbn_dashboard.markup import explained, notes
from mixbn_dashboard.panels.part import PLACING, toggle
from mixbn_dashboard.panels.patterns import Patterns
from mixbn_dashboard.parts import heading, wide_card, wide_row
from mixbn_dashboard.views.groups.part import GroupsPart, page_from
from mixbn_dashboard.workspace import Workspace


class Networks(GroupsPart):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._figure, self._lags = self.canvas(), toggle(options=list(pictures.LAG_CHOICES))
        self._figure.markup = PLACING
        self.follow(self._lags)
        title = heading("Networks", "move or rename an item on the Network tab, for all groups")
        networks = wide_card(wide_row(title, self.pager, self._lags, gap=10), self._figure)
        self._patterns = Patterns(workspace)
        self.layout = pn.Column(networks, self._patterns.layout, sizing_mode="stretch_width")

    def present(self, result: mixbn.GroupedResult) -> None:
        self._lags.visible = len(pictures.lags(result)) > 1
        start = self.turn_to_chosen(result)
        if self.is_arranged(result):
            self.draw(self._figure, self._markup, result, start, self._lags.value)
        self._patterns.refresh()

    def _markup(self, result: mixbn.GroupedResult, start: int, lags: str) -> str:
        page = page_from(result, start)
        make = partial(group_pictures.networks, result, page, pictures.LAG_CHOICES[lags])
        figure = self.figure_of_groups("networks", result.data, make)
        return notes([group_tables.ABOUT_NETWORKS]) + figure


class Heatmaps(GroupsPart):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._figure, self._measure = self.canvas(), toggle(options=["Probability", "Weight"])
        self._lag = toggle(options=list(pictures.LAG_TITLES))
        self.follow(self._measure, self._lag)
        title = heading("Heatmaps", "on one scale")
        controls = wide_row(title, self.pager, self._lag, self._measure, gap=10)
        self.layout = wide_card(controls, self._figure)

    def present(self, result: mixbn.GroupedResult) -> None:
        lags, weights = pictures.lags(result), self._measure.value == "Weight"
        self._lag.visible = len(lags) > 1
        lag = pictures.LAG_TITLES.index(self._lag.value) if len(lags) > 1 else lags[0]
        self.draw(self._figure, self._markup, result, self.turn_to_chosen(result), lag, weights)

    def _markup(self, result: mixbn.GroupedResult, start: int, lag: int, weights: bool) -> str:
        make = partial(group_pictures.heatmaps, result, page_from(result, start), lag, weights)
        about = notes([tables.ABOUT_WEIGHTS if weights else tables.ABOUT_CELLS])
        return about + self.figure_of_groups(f"heatmaps-lag-{lag}", result.data, make)


class Hypernetwork(GroupsPart):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._drawing, self._maps = self.canvas(), self.canvas()
        self._drawing.markup = PLACING
        self.layout = pn.Column(
            wide_card(heading(explained("[Hypernetwork](hypernetwork)")), self._drawing),
            wide_card(heading("Its arrows", "rows are from, and columns are to"), self._maps),
            sizing_mode="stretch_width",
        )

    def present(self, result: mixbn.GroupedResult) -> None:
        if self.is_arranged(result):
            self.draw(self._drawing, self._network, result)
            self.draw(self._maps, self._heatmaps, result)

    def _network(self, result: mixbn.GroupedResult) -> str:
        figure = self.figure("hypernetwork", group_pictures.hypernetwork(result))
        return notes([group_tables.ABOUT_HYPERNETWORK]) + figure

    def _heatmaps(self, result: mixbn.GroupedResult) -> str:
        return self.figure("hypernetwork-heatmaps", group_pictures.hypernetwork_heatmaps(result))
