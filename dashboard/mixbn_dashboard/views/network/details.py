"""Closer looks at a result: heatmaps, every link, strengths and loops, and responses."""

import panel_material_ui as pmui

import mixbn
from mixbn_dashboard import pictures, tables
from mixbn_dashboard.forms import labelled, select
from mixbn_dashboard.markup import notes
from mixbn_dashboard.panels.part import toggle
from mixbn_dashboard.parts import heading, wide_card, wide_row
from mixbn_dashboard.views.network.part import NetworkPart
from mixbn_dashboard.workspace import Workspace


class Heatmaps(NetworkPart):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._maps, self._measure = self.canvas(), toggle(options=["Probability", "Weight"])
        self._cluster = pmui.Switch(
            label="Cluster linked items", size="small", margin=(0, 10), align="center"
        )
        self.follow(self._measure, self._cluster)
        title = heading("Heatmaps", "rows are from, and columns are to")
        self.layout = wide_card(wide_row(title, self._cluster, self._measure), self._maps)

    def present(self, result: mixbn.Result) -> None:
        weights = self._measure.value == "Weight"
        self.draw(self._maps, self._markup, result, weights, self._cluster.value)

    def _markup(self, result: mixbn.Result, weights: bool, cluster: bool) -> str:
        figures = "".join(
            self.figure(f"heatmap-lag-{lag}", pictures.heatmap(result, lag, weights, cluster))
            for lag in pictures.lags(result)
        )
        about = notes([tables.ABOUT_WEIGHTS if weights else tables.ABOUT_CELLS])
        kind = "pair" if len(result.items) <= pictures.MOST_ITEMS_ABREAST else "stack"
        return f'{about}<div class="{kind}">{figures}</div>'


class Links(NetworkPart):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._table = self.canvas()
        self._evidence = toggle(options=["Likeliest", "Present", "Undecided", "Absent"])
        self.follow(self._evidence)
        title = heading("Links", "the edge table under Downloads has every one")
        self.layout = wide_card(wide_row(title, self._evidence), self._table)

    def present(self, result: mixbn.Result) -> None:
        self.draw(self._table, self._markup, result, self._evidence.value.lower())

    def _markup(self, result: mixbn.Result, evidence: str) -> str:
        every = tables.every_link(result)
        rows = every[every["evidence"] == evidence]
        listed = tables.links(
            result, tables.likely_links(result) if evidence == "likeliest" else rows
        )
        counts = f"<p>{tables.evidence_counts(result)}</p>"
        return counts + notes([tables.ABOUT_LINKS, tables.ABOUT_EVIDENCE]) + listed


class Strengths(NetworkPart):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._strengths, self._loops = self.canvas(), self.canvas()
        self.layout = wide_row(
            wide_card(heading("Strengths", "how much each item is linked"), self._strengths),
            wide_card(heading("Feedback loops"), self._loops, max_width=480),
        )

    def present(self, result: mixbn.Result) -> None:
        self.draw(self._strengths, self._markup, result)
        self.draw(self._loops, tables.loops, result)

    def _markup(self, result: mixbn.Result) -> str:
        figure = self.figure("strengths", pictures.strengths(result))
        return notes([tables.ABOUT_STRENGTHS]) + figure


class WhatIf(NetworkPart):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._response = self.canvas()
        self._item = select("Item", width=260)
        title = heading(
            "What if this item were higher now?",
            "the model's change in the others, in standard deviations; grey where it may be none",
        )
        title.align = "center"
        self.layout = wide_card(wide_row(title, self._item), self._response)

    def present(self, result: mixbn.Result) -> None:
        names = list(labelled(pictures.labels(result)))
        if names != self._item.options:
            self._item.param.update(options=names, value=names[0])
        self.draw(self._response, self._markup, result, names.index(self._item.value))

    def _markup(self, result: mixbn.Result, item: int) -> str:
        table, assumptions = mixbn.what_if(result, result.items[item])
        return notes([assumptions], "caution") + self.figure(
            "what-if", pictures.response(result, table, result.items[item])
        )
