"""The groups' networks and heatmaps side by side, and the hypernetwork."""

from functools import partial

import panel as pn

import mixbn
from mixbn_dashboard import drawings, group_pictures, group_tables, networks, tables
from mixbn_dashboard.markup import explained, notes
from mixbn_dashboard.panels.part import PLACING, toggle
from mixbn_dashboard.panels.patterns import Patterns
from mixbn_dashboard.parts import heading, wide_card, wide_row
from mixbn_dashboard.views.groups.part import GroupsPart, page_from
from mixbn_dashboard.workspace import Workspace

_TO_MOVE = "Move or rename an item on the Network tab."


class Networks(GroupsPart):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._figure, self._views = self.canvas(), toggle(visible=False)
        self._figure.markup = PLACING
        self.follow(self._views)
        controls = wide_row(self._views, pn.HSpacer(), self.pager, wrap=True)
        drawn = wide_card(controls, self._figure)
        self._patterns = Patterns(workspace)
        self.layout = pn.Column(drawn, self._patterns.layout, sizing_mode="stretch_width")

    def present(self, result: mixbn.GroupedResult) -> None:
        views = group_pictures.views(result)
        view = self.choice(self._views, views, group_pictures.first_view(result))
        start = self.turn_to_chosen(result)
        if self.is_arranged(result):
            self.draw(self._figure, self._markup, result, start, view)
        self._patterns.refresh()

    def _markup(self, result: mixbn.GroupedResult, start: int, view: str) -> str:
        make = partial(group_pictures.drawn, result, page_from(result, start), view)
        figure = self.figure_of_groups(drawings.file_name(view), result.data, make)
        meaning = (
            networks.about_fitted(result) if view == networks.FITTED else networks.in_words([view])
        )
        return notes([f"{meaning} {group_tables.ABOUT_NETWORKS} {_TO_MOVE}"]) + figure


class Heatmaps(GroupsPart):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._figure, self._measure = self.canvas(), toggle(options=["Probability", "Weight"])
        self._network = toggle(visible=False)
        self.follow(self._measure, self._network)
        title = heading("Heatmaps", "on one scale")
        controls = wide_row(title, self.pager, self._network, self._measure, gap=10)
        self.layout = wide_card(controls, self._figure)

    def present(self, result: mixbn.GroupedResult) -> None:
        options = {networks.TITLES[name]: name for name in networks.names(result)}
        network, weights = self.choice(self._network, options), self._measure.value == "Weight"
        self.draw(self._figure, self._markup, result, self.turn_to_chosen(result), network, weights)

    def _markup(self, result: mixbn.GroupedResult, start: int, network: str, weights: bool) -> str:
        make = partial(group_pictures.heatmaps, result, page_from(result, start), network, weights)
        cells = tables.ABOUT_WEIGHTS if weights else tables.ABOUT_CELLS
        about = notes([f"{networks.in_words([network])} {cells}"])
        return about + self.figure_of_groups(f"heatmaps-{network}", result.data, make)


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
