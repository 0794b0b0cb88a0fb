"""Closer looks at a result: heatmaps, every link, strengths and loops, and responses."""

import panel as pn
import panel_material_ui as pmui

import mixbn
from mixbn_dashboard import kinds, link_tables, networks, pictures, tables
from mixbn_dashboard.forms import labelled, select
from mixbn_dashboard.markup import explained, notes
from mixbn_dashboard.panels.part import toggle
from mixbn_dashboard.parts import heading, wide_card, wide_row
from mixbn_dashboard.views.network.part import NetworkPart
from mixbn_dashboard.workspace import Workspace

_MOST_ITEMS_THREE_ABREAST = 10


class Heatmaps(NetworkPart):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._maps, self._measure = self.canvas(), toggle(options=["Probability", "Weight"])
        self._cluster = pmui.Switch(
            label="Cluster linked items", size="small", margin=(0, 10), align="center"
        )
        self.follow(self._measure, self._cluster)
        title = heading("Heatmaps")
        self.layout = wide_card(wide_row(title, self._cluster, self._measure), self._maps)

    def present(self, result: mixbn.Result) -> None:
        weights = self._measure.value == "Weight"
        self.draw(self._maps, self._markup, result, weights, self._cluster.value)

    def _markup(self, result: mixbn.Result, weights: bool, cluster: bool) -> str:
        figures = "".join(
            self.figure(f"heatmap-{name}", pictures.heatmap(result, name, weights, cluster))
            for name in networks.names(result)
        )
        about = notes([tables.ABOUT_WEIGHTS if weights else tables.ABOUT_CELLS])
        count = len(result.items)
        kind = "maps" if count <= pictures.MOST_ITEMS_ABREAST else "stack"
        kind += " small" * (count <= _MOST_ITEMS_THREE_ABREAST)
        return f'{about}<div class="{kind}">{figures}</div>'


class Links(NetworkPart):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._table, self._network = self.canvas(), toggle(visible=False)
        self._evidence = toggle(options=["Likeliest", "Present", "Undecided", "Absent"])
        self.follow(self._network, self._evidence)
        controls = wide_row(heading("Links"), self._network, self._evidence, gap=10)
        self.layout = wide_card(controls, self._table)

    def present(self, result: mixbn.Result) -> None:
        options = {"All": ""} if len(networks.names(result)) > 1 else {}
        options |= {networks.TITLES[name]: name for name in networks.with_fitted(result)}
        network = self.choice(self._network, options)
        self.draw(self._table, _links, result, network, self._evidence.value.lower())


def _links(result: mixbn.Result, network: str, evidence: str) -> str:
    every = networks.links(result, network)
    rows = every[every["evidence"] == evidence]
    listed = link_tables.links(
        result, link_tables.likely(every) if evidence == "likeliest" else rows
    )
    about = [networks.in_words([network] if network else networks.names(result))]
    about.append(link_tables.ABOUT_LINKS)
    if network == networks.FITTED:
        about = [networks.about_fitted(result)]
    counts = f"<p>{link_tables.evidence_counts(every)}</p>"
    return counts + notes([" ".join(about), tables.ABOUT_EVIDENCE]) + listed


class Strengths(NetworkPart):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._strengths, self._loops = self.canvas(), self.canvas()
        self._explained, self._connectivity = self.canvas(), self.canvas()
        shares = heading(explained("[Predictability](predictability)"), "each item's R²")
        overall = heading(explained("[Connectivity](connectivity)"), "of each network as a whole")
        self.layout = wide_row(
            pn.Column(
                wide_card(heading("Strengths", "how much each item is linked"), self._strengths),
                wide_card(shares, self._explained),
                sizing_mode="stretch_width",
            ),
            pn.Column(
                wide_card(overall, self._connectivity),
                wide_card(heading("Feedback loops"), self._loops),
                width=420,
            ),
        )

    def present(self, result: mixbn.Result) -> None:
        self.draw(self._strengths, self._markup, result)
        self.draw(self._connectivity, _connectivity, result)
        self.draw(self._explained, _predictability, result)
        self.draw(self._loops, _loops, result)

    def _markup(self, result: mixbn.Result) -> str:
        figure = self.figure("strengths", pictures.strengths(result))
        return notes([tables.ABOUT_STRENGTHS]) + figure


def _loops(result: mixbn.Result) -> str:
    return f'<div class="tall">{link_tables.loops(result)}</div>'


def _connectivity(result: mixbn.Result) -> str:
    return notes([link_tables.ABOUT_CONNECTIVITY]) + link_tables.connectivity(result)


def _predictability(result: mixbn.Result) -> str:
    about = link_tables.about_predictability(networks.names(result))
    return notes([about]) + link_tables.predictability(result)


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
        names = list(labelled(kinds.labels(result)))
        if names != self._item.options:
            self._item.param.update(options=names, value=names[0])
        self.draw(self._response, self._markup, result, names.index(self._item.value))

    def _markup(self, result: mixbn.Result, item: int) -> str:
        table, assumptions = mixbn.what_if(result, result.items[item])
        return notes([assumptions], "caution") + self.figure(
            "what-if", pictures.response(result, table, result.items[item])
        )
