"""Each group's trace of β and the agreement of its chains, live."""

import math
import time
from functools import partial
from typing import Any

import numpy as np
import panel as pn

import mixbn
from mixbn_dashboard import kinds
from mixbn_dashboard.components.layout import Text, card, heading, wide_card, wide_column, wide_row
from mixbn_dashboard.content import rows
from mixbn_dashboard.content.groups import side_by_side
from mixbn_dashboard.figures.svg import to_svg
from mixbn_dashboard.live_plots.scatter import ScoreScatter
from mixbn_dashboard.live_plots.traces import TracePlot
from mixbn_dashboard.look import DOUBTFUL, EDGE_COLOURS
from mixbn_dashboard.markup import Html, colour_key, div, fill, note
from mixbn_dashboard.privacy import Names
from mixbn_dashboard.views.groups.side_by_side import PagedSection, page_from

_TITLE = '<div class="heading" title="{0}"><b>{0}</b> <span>{1}</span></div>'
_MOST_INTERVALS = 12
_FRAME_SECONDS = 0.4
"""Eight plots at the page's full rate would take the chains' share of the processor."""


class _GroupCard:
    def __init__(self, coupled: bool) -> None:
        self._title, self._trusted = Text(height=20), Text(height=18)
        self._trace, self._scatter = TracePlot("β" if coupled else "Fit"), ScoreScatter()
        self._trace.make_narrow()
        self._name: str | None = None
        trace = pn.Row(self._trace.pane(), sizing_mode="stretch_width", height=120, margin=0)
        self.layout = card(self._title, trace, self._scatter.pane(), self._trusted)

    def show(self, result: mixbn.GroupedResult, name: str) -> None:
        own = result.groups[name]
        if name != self._name:
            self._name = name
            title = Names(result.data, identifiers=True).group(name)
            self._title.write(_TITLE, title, rows.used(own.observations))
            self._scatter.set_edges(own.pairs)
            # Half of the chains have half of the draws, and both halves bring their own error.
            self._scatter.set_axes("Half of the chains", "The other half", 2 * own.tolerance)
        steps, values, warm_up = result.coupling_traces if result.coupled else own.traces
        self._trace.show(steps, values[name if result.coupled else "log_posterior"], warm_up)
        one, other = (half.mean(axis=0) for half in np.array_split(own.chain_scores, 2))
        self._scatter.show(one, other, doubtful=~own.trusted if own.verdict else None)
        words = f"{own.trusted.sum():,} of {len(own.trusted):,} scores can be trusted"
        self._trusted.write('<span class="figures">{}</span>', words if own.draws else "Warming up")


class ChainsSection(PagedSection):
    def build(self) -> object:
        self._columns: list[_GroupCard] = []
        self._row, self._intervals = wide_row(height=400), self.canvas()
        self._heading = wide_row(self.pager, margin=(4, 8, 0, 8))
        keys = [*EDGE_COLOURS.items(), ("Not trusted yet", DOUBTFUL)]
        title = heading("[Coupling](coupling)", "how closely each group follows the rest")
        self._coupling = wide_card(title, self._intervals)
        key = Text(colour_key(keys), margin=(0, 8, 2, 8))
        return wide_column(self._heading, self._row, key, self._coupling)

    def subject(self) -> Any:
        return kinds.for_tab(self.workspace.result, "Groups")

    def present(self, result: mixbn.GroupedResult) -> None:
        start = self.turn_to_chosen(result)
        moment = time.monotonic() // _FRAME_SECONDS if result.status.busy else result
        if not self.changed("frame", moment, start):
            return
        if not self._columns:
            self._add_cards(result)
        for column, name in zip(self._columns, page_from(result, start), strict=True):
            column.show(result, name)
        if result.coupled:
            about = note(side_by_side.ABOUT_COUPLING)
            self._intervals.display(div("aside", self._interval_markup(result, start), about))

    def _add_cards(self, result: mixbn.GroupedResult) -> None:
        self._columns = [_GroupCard(result.coupled) for _ in page_from(result, 0)]
        self._row[:] = [column.layout for column in self._columns]
        traced = "[β](coupling)" if result.coupled else "the [fit](log-posterior)"
        about = f"the [traces](trace) of {traced} should overlap, and the [scores](edge-score) "
        title = heading("Each group's chains", f"{about}lie on the diagonal")
        self._heading.insert(0, title)
        self._coupling.visible = result.coupled

    def _interval_markup(self, result: mixbn.GroupedResult, start: int) -> Html:
        if not result.draws or math.isnan(result.coupling["mean"][0]):
            return note("β is estimated once the warm-up is over.")
        every = list(result.groups)
        groups = every if len(every) <= _MOST_INTERVALS else page_from(result, start)
        make = partial(side_by_side.coupling, result, groups)
        if result.status.busy:
            scene = make(Names(result.data, identifiers=True))
            return fill("<figure>{}</figure>", to_svg(scene, live=True))
        return self.named_figure("coupling", result.data, make)
