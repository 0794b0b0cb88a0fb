"""The groups side by side, a page at a time: networks and heatmaps, and the hypernetwork."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

import panel as pn

import mixbn
from mixbn_dashboard import kinds
from mixbn_dashboard.components.forms import toggle
from mixbn_dashboard.components.layout import heading, wide_card, wide_column, wide_row
from mixbn_dashboard.components.widgets import Canvas
from mixbn_dashboard.content import drawings, links, networks
from mixbn_dashboard.content.groups import side_by_side
from mixbn_dashboard.content.groups.side_by_side import PAGE
from mixbn_dashboard.markup import Html, fill, note
from mixbn_dashboard.views.shared.baselines import BaselinesCard
from mixbn_dashboard.views.shared.section import PLACING, Section

_PAGER = (
    '<div class="pager"><button data-key="turn -1">Previous</button>'
    '<span>Groups {} to {} of {}</span><button data-key="turn 1">Next</button></div>'
)
_TO_MOVE = "Move or rename an item on the Network tab."


class PagedSection(Section):
    """The page is the one that holds the chosen group, so the selector finds any of 200."""

    @cached_property
    def pager(self) -> Canvas:
        pager = self.canvas()
        pager.param.update(sizing_mode="fixed", width=270, height=26, align="center")
        return pager

    def subject(self) -> Any:
        """While the run goes on, a recent moment of it."""
        result = kinds.for_tab(self.workspace.settled or self.workspace.result, "Groups")
        if result and result.status.busy:
            return self.workspace.findings.preview(result)
        return result if result and result.draws else None

    def turn_to_chosen(self, result: mixbn.GroupedResult) -> int:
        """Show the pager, and give the place of the page's first group. The last page is full."""
        count = len(result.groups)
        start = min(self._page(result) * PAGE, max(count - PAGE, 0))
        self.pager.visible = count > PAGE
        self.pager.display(fill(_PAGER, start + 1, start + PAGE, count))
        return start

    def press(self, action: str, argument: str) -> None:
        if result := self.subject():
            firsts, page = list(result.groups)[::PAGE], self._page(result) + int(argument)
            self.workspace.findings.choose(firsts[page % len(firsts)])
            self.refresh()

    def _page(self, result: mixbn.GroupedResult) -> int:
        names, chosen = list(result.groups), self.workspace.findings.group
        return names.index(chosen) // PAGE if chosen in names else 0


def page_from(result: mixbn.GroupedResult, start: int) -> Sequence[str]:
    return list(result.groups)[start : start + PAGE]


class GroupNetworksSection(PagedSection):
    def build(self) -> object:
        self._figure, self._views = self.canvas(PLACING), toggle(visible=False)
        self.follow(self._views)
        controls = wide_row(self._views, pn.HSpacer(), self.pager, wrap=True)
        self._baselines = BaselinesCard(self.workspace)
        return wide_column(wide_card(controls, self._figure), self._baselines.layout)

    def present(self, result: mixbn.GroupedResult) -> None:
        views = side_by_side.views(result)
        view = self.choice(self._views, views, side_by_side.first_view(result))
        start = self.turn_to_chosen(result)
        if self.is_arranged(result):
            self.draw(self._figure, self._markup, result, start, view)
        self._baselines.refresh()

    def _markup(self, result: mixbn.GroupedResult, start: int, view: str) -> Html:
        make = partial(side_by_side.drawn, result, view, page_from(result, start))
        figure = self.named_figure(drawings.file_name(view), result.data, make)
        is_fitted = view == networks.FITTED
        meaning = networks.about_fitted(result) if is_fitted else networks.in_words([view])
        return note(f"{meaning} {side_by_side.ABOUT_NETWORKS} {_TO_MOVE}") + figure


class GroupHeatmapsSection(PagedSection):
    def build(self) -> object:
        self._figure, self._measure = self.canvas(), toggle(options=["Probability", "Weight"])
        self._network = toggle(visible=False)
        self.follow(self._measure, self._network)
        title = heading("Heatmaps", "on one scale")
        controls = wide_row(title, self.pager, self._network, self._measure, gap=10)
        return wide_card(controls, self._figure)

    def present(self, result: mixbn.GroupedResult) -> None:
        options = networks.by_title(networks.names(result))
        network, weights = self.choice(self._network, options), self._measure.value == "Weight"
        self.draw(self._figure, self._markup, result, self.turn_to_chosen(result), network, weights)

    def _markup(self, result: mixbn.GroupedResult, start: int, network: str, weights: bool) -> Html:
        make = partial(side_by_side.heatmaps, result, network, weights, page_from(result, start))
        cells = links.ABOUT_WEIGHTS if weights else links.ABOUT_CELLS
        about = note(f"{networks.in_words([network])} {cells}")
        return about + self.named_figure(f"heatmaps-{network}", result.data, make)


class HypernetworkSection(PagedSection):
    def build(self) -> object:
        drawing, maps = self.bound(self._network), self.bound(self._heatmaps)
        drawing.display(PLACING)
        return wide_column(
            wide_card(heading("[Hypernetwork](hypernetwork)"), drawing),
            wide_card(heading("Its arrows", "rows are from, and columns are to"), maps),
        )

    def present(self, result: mixbn.GroupedResult) -> None:
        if self.is_arranged(result):
            super().present(result)

    def _network(self, result: mixbn.GroupedResult) -> Html:
        figure = self.figure("hypernetwork", side_by_side.hypernetwork(result))
        return note(side_by_side.ABOUT_HYPERNETWORK) + figure

    def _heatmaps(self, result: mixbn.GroupedResult) -> Html:
        return self.figure("hypernetwork-heatmaps", side_by_side.hypernetwork_heatmaps(result))
