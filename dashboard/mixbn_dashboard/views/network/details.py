"""Closer looks at a result: heatmaps, every link, strengths and loops, and responses."""

import panel as pn

import mixbn
from mixbn_dashboard.components.forms import labelled, select, switch, toggle
from mixbn_dashboard.components.layout import heading, wide_card, wide_column, wide_row
from mixbn_dashboard.content import links, measures, networks
from mixbn_dashboard.markup import Html, div, fill, note, notes
from mixbn_dashboard.views.shared.section import NetworkSection

_MOST_ITEMS_THREE_ABREAST = 10
_RESPONSE = "the model's change in the others, in standard deviations; grey where it may be none"


class HeatmapsSection(NetworkSection):
    def build(self) -> object:
        controls = switch(label="Cluster linked items"), toggle(options=["Probability", "Weight"])
        maps = self.bound(self._markup, *controls)
        return wide_card(wide_row(heading("Heatmaps"), *controls), maps)

    def _markup(self, result: mixbn.Result, cluster: bool, measure: str) -> Html:
        weights, count = measure == "Weight", len(result.items)
        figures = (
            self.figure(f"heatmap-{name}", links.heatmap(result, name, weights, cluster))
            for name in networks.names(result)
        )
        kind = "maps" if count <= links.MOST_ITEMS_ABREAST else "stack"
        kind += " small" * (count <= _MOST_ITEMS_THREE_ABREAST)
        return note(links.ABOUT_WEIGHTS if weights else links.ABOUT_CELLS) + div(kind, *figures)


class LinksSection(NetworkSection):
    def build(self) -> object:
        self._table, self._network = self.canvas(), toggle(visible=False)
        self._evidence = toggle(options=["Likeliest", "Present", "Undecided", "Absent"])
        self.follow(self._network, self._evidence)
        controls = wide_row(heading("Links"), self._network, self._evidence, gap=10)
        return wide_card(controls, self._table)

    def present(self, result: mixbn.Result) -> None:
        options = {"All": ""} if len(networks.names(result)) > 1 else {}
        options |= networks.by_title(networks.with_fitted(result))
        network = self.choice(self._network, options)
        self.draw(self._table, _links, result, network, self._evidence.value.lower())


def _links(result: mixbn.Result, network: str, evidence: str) -> Html:
    every = networks.links(result, network)
    shown = links.likely(every) if evidence == "likeliest" else every[every["evidence"] == evidence]
    meanings = networks.in_words([network] if network else networks.names(result))
    is_fitted = network == networks.FITTED
    about = networks.about_fitted(result) if is_fitted else f"{meanings} {links.ABOUT_LINKS}"
    counts = fill("<p>{}</p>", links.evidence_counts(every))
    return counts + notes([about, links.ABOUT_EVIDENCE]) + links.listing(result, shown)


class StrengthsSection(NetworkSection):
    def build(self) -> object:
        strengths = heading("Strengths", "how much each item is linked"), self.bound(self._markup)
        shares = heading("[Predictability](predictability)", "each item's R²")
        overall = heading("[Connectivity](connectivity)", "of each network as a whole")
        loops = self.bound(lambda result: div("tall", measures.loops(result)))
        return wide_row(
            wide_column(wide_card(*strengths), wide_card(shares, self.bound(_predictability))),
            pn.Column(
                wide_card(overall, self.bound(_connectivity)),
                wide_card(heading("Feedback loops"), loops),
                width=420,
            ),
        )

    def _markup(self, result: mixbn.Result) -> Html:
        return note(measures.ABOUT_STRENGTHS) + self.figure("strengths", measures.strengths(result))


def _connectivity(result: mixbn.Result) -> Html:
    return note(measures.ABOUT_CONNECTIVITY) + measures.connectivity(result)


def _predictability(result: mixbn.Result) -> Html:
    return note(measures.about_predictability(result)) + measures.predictability(result)


class WhatIfSection(NetworkSection):
    def build(self) -> object:
        self._response, self._item = self.canvas(), select("Item", width=260)
        title = heading("What if this item were higher now?", _RESPONSE, align="center")
        return wide_card(wide_row(title, self._item), self._response)

    def present(self, result: mixbn.Result) -> None:
        options = dict(zip(labelled(networks.labels(result)), result.items, strict=True))
        self.draw(self._response, self._markup, result, self.choice(self._item, options))

    def _markup(self, result: mixbn.Result, item: str) -> Html:
        changes, assumptions = mixbn.what_if(result, item)
        figure = self.figure("what-if", measures.response(result, changes, item))
        return note(assumptions, "caution") + figure
