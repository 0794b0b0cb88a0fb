"""Each group's trace of β and the agreement of its chains, live."""

import math
import time

import numpy as np
import panel as pn

import mixbn
from mixbn_dashboard import group_pictures, group_tables, kinds
from mixbn_dashboard.figures.svg import to_svg
from mixbn_dashboard.look import DOUBTFUL, EDGE_COLOURS
from mixbn_dashboard.markup import explained, fill, notes
from mixbn_dashboard.parts import Text, card, colour_key, figure_pane, heading, wide_card, wide_row
from mixbn_dashboard.plots.scatter import ScoreScatter
from mixbn_dashboard.plots.traces import TracePlot
from mixbn_dashboard.privacy import Names
from mixbn_dashboard.views.groups.part import GroupsPart, page_from
from mixbn_dashboard.workspace import Workspace

_TITLE = '<div class="heading" title="{0}"><b>{0}</b> <span>{1}</span></div>'
_MOST_INTERVALS = 12
_FRAME_SECONDS = 0.4
"""Eight plots at the page's full rate would take the chains' share of the processor."""


class _Column:
    """One group's card."""

    def __init__(self, coupled: bool) -> None:
        self._title, self._trusted = Text(height=20), Text(height=18)
        self._trace, self._scatter = TracePlot("β" if coupled else "Fit"), ScoreScatter()
        self._trace.make_narrow()
        self._name: str | None = None
        self.layout = card(
            self._title,
            pn.Row(
                figure_pane(self._trace.figure), sizing_mode="stretch_width", height=120, margin=0
            ),
            figure_pane(self._scatter.figure),
            self._trusted,
        )

    def show(self, result: mixbn.GroupedResult, name: str) -> None:
        own = result.groups[name]
        if name != self._name:
            self._name = name
            self._title.write(
                _TITLE,
                Names(result.data, identifiers=True).group(name),
                kinds.rows_used(own.observations),
            )
            self._scatter.set_edges(own.items, own.pairs)
            # Half of the chains have half of the draws, and both halves bring their own error.
            self._scatter.set_axes("Half of the chains", "The other half", 2 * own.tolerance)
        if result.coupled:
            steps, values, warm_up = result.coupling_traces
            self._trace.show(steps, values[name], warm_up)
        else:
            steps, values, warm_up = own.traces
            self._trace.show(steps, values["log_posterior"], warm_up)
        one, other = (half.mean(axis=0) for half in np.array_split(own.chain_scores, 2))
        self._scatter.show(one, other, doubtful=~own.trusted if own.verdict else None)
        words = f"{own.trusted.sum():,} of {len(own.trusted):,} scores can be trusted"
        self._trusted.write('<span class="figures">{}</span>', words if own.draws else "Warming up")


class Live(GroupsPart):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._columns: list[_Column] = []
        self._row, self._intervals = wide_row(height=400), self.canvas()
        self._heading = wide_row(self.pager, margin=(4, 8, 0, 8))
        keys = [*EDGE_COLOURS.items(), ("Not trusted yet", DOUBTFUL)]
        self._coupling = wide_card(
            heading(explained("[Coupling](coupling)"), "how closely each group follows the rest"),
            self._intervals,
        )
        self.layout = pn.Column(
            self._heading,
            self._row,
            Text(colour_key(keys), margin=(0, 8, 2, 8)),
            self._coupling,
            sizing_mode="stretch_width",
        )

    def subject(self) -> mixbn.GroupedResult | None:
        result = self.workspace.result
        return result if isinstance(result, mixbn.GroupedResult) else None

    def present(self, result: mixbn.GroupedResult) -> None:
        start = self.turn_to_chosen(result)
        moment = time.monotonic() // _FRAME_SECONDS if result.status.busy else result
        if not self.changed("frame", moment, start):
            return
        if not self._columns:
            self._build(result)
        for column, name in zip(self._columns, page_from(result, start), strict=True):
            column.show(result, name)
        if result.coupled:
            figure, about = (
                self._interval_markup(result, start),
                notes([group_tables.ABOUT_COUPLING]),
            )
            self._intervals.markup = f'<div class="aside">{figure}{about}</div>'

    def _build(self, result: mixbn.GroupedResult) -> None:
        self._columns = [_Column(result.coupled) for _ in page_from(result, 0)]
        self._row[:] = [column.layout for column in self._columns]
        traced = "[β](coupling)" if result.coupled else "the [fit](log-posterior)"
        about = f"the [traces](trace) of {traced} should overlap, and the [scores](edge-score) "
        title = heading("Each group's chains", explained(f"{about}lie on the diagonal"))
        self._heading.insert(0, title)
        self._coupling.visible = result.coupled

    def _interval_markup(self, result: mixbn.GroupedResult, start: int) -> str:
        if not result.draws or math.isnan(result.coupling["mean"][0]):
            return fill('<p class="note">{}</p>', "β is estimated once the warm-up is over.")
        every = kinds.group_names(result)
        groups = every if len(every) <= _MOST_INTERVALS else page_from(result, start)
        if result.status.busy:
            scene = group_pictures.coupling(result, groups, Names(result.data, identifiers=True))
            return f"<figure>{to_svg(scene, live=True)}</figure>"
        return self.figure_of_groups(
            "coupling", result.data, lambda names: group_pictures.coupling(result, groups, names)
        )
