"""The findings in words, whether the data suffice, and the drawn networks."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import panel as pn
import panel_material_ui as pmui

import mixbn
from mixbn_dashboard.components.forms import text_input, toggle
from mixbn_dashboard.components.layout import heading, wide_card, wide_column, wide_row
from mixbn_dashboard.content import checks, drawings, links, measures, networks, tables
from mixbn_dashboard.figures.svg import to_svg
from mixbn_dashboard.look import PRIMARY
from mixbn_dashboard.markup import Html, bold, div, fill, joined, note, notes, table
from mixbn_dashboard.views.shared.baselines import BaselinesCard
from mixbn_dashboard.views.shared.section import PLACING, NetworkSection

_HINTS = (
    "Click a link or an item for its details and data.",
    "Drag an item to move it, or click it to rename it. Both are kept for later runs, the report "
    "and the saved analysis.",
    links.ABOUT_EVIDENCE,
)
_ADJUSTED = (
    "Each dot is one {}, in standard deviations, less what the other probable links "
    "explain. The dashed line is the weight."
)


class OverviewSection(NetworkSection):
    def build(self) -> object:
        self._enough, self._details = self.canvas(), self.canvas()
        self._network = self.canvas(PLACING, on_move=partial(self.workspace.submit, self._move))
        self._views, self._view = toggle(visible=False), ""
        self._threshold = pmui.IntSlider(
            label="Least probability (%)",
            start=0,
            end=100,
            step=5,
            size="small",
            width=165,
            margin=(4, 10, 0, 10),
            stylesheets=[".MuiFormLabel-root {font-size: 12.5px !important}"],
        )
        self._name = text_input(label="Name shown", margin=(10, 0, 4, 0))
        self._name.param.watch(self._rename, "value")
        self.follow(self._views)
        self.follow(self._network, name="chosen")
        self._item: str | None = None
        afresh = partial(self.workspace.findings.arrange, True)
        arrange = self.button("Rearrange", afresh, variant="text", sx={"color": PRIMARY})
        controls = wide_row(self._views, pn.HSpacer(), self._threshold, arrange, wrap=True)
        self._baselines = BaselinesCard(self.workspace)
        columns = wide_row(
            wide_column(
                wide_card(heading("What the answers show"), self.bound(links.sentences)),
                wide_card(controls, self._network),
                styles={"flex": "1 1 560px"},
            ),
            pn.Column(
                wide_card(heading("Are the data enough?"), self._enough),
                wide_card(heading("Details"), self._name, self._details),
                width=370,
                # The details stay in sight of a link that lies far down the page.
                styles={"position": "sticky", "top": "0"},
            ),
            wrap=True,
        )
        return wide_column(columns, self._baselines.layout)

    def present(self, result: mixbn.Result) -> None:
        if self.changed("first", True):
            self._threshold.value = round(100 * result.presentation.threshold)
            self._threshold.param.watch(self._set_threshold, "value")
        view = self.choice(self._views, drawings.views(result), drawings.first_view(result))
        if view != self._view:
            # A chosen link may not be in the new drawing.
            self._view, edge = view, len(self._network.chosen) > 1
            self._network.chosen = [] if edge else self._network.chosen
        chosen = self._network.chosen
        if not self.workspace.working and self.changed("name", chosen, self.workspace.finished):
            self._offer_name(result, chosen)
        super().present(result)
        if self.is_arranged(result):
            self.draw(self._network, self._drawing, result, view)
        self.draw(self._details, self._describe, result, chosen)
        # The drawing comes first, as the two would share the processor.
        if self._network.markup == PLACING:
            return
        self._baselines.refresh()
        job = self.workspace.findings.begin(mixbn.sufficiency)
        self.show_job(self._enough, job, "sufficiency", "Find out", checks.verdict)

    def _drawing(self, result: mixbn.Result, view: str) -> Html:
        if view != drawings.SIDE_BY_SIDE:
            about = note(networks.about_fitted(result) * (view == networks.FITTED), "caution")
            return about + self.figure(drawings.file_name(view), drawings.figure(result, view))
        tiles = {name: drawings.titled(result, name, True) for name in networks.names(result)}
        figures = joined(
            self.figure(drawings.file_name(name), own.scene, partial(drawings.figure, result, name))
            for name, own in tiles.items()
        )
        width = next(iter(tiles.values())).scene.width * (len(tiles) % 2)
        key = to_svg(drawings.key(result, list(tiles.values()), width), live=True)
        legend = fill('<figure class="{}">{}</figure>', "" if width else "across", key)
        return div("tiles" if drawings.is_compact(result) else "stack", figures, legend)

    def _describe(self, result: mixbn.Result, chosen: Sequence[int]) -> Html:
        if len(chosen) == 1:
            return self._describe_item(result, result.items[chosen[0]])
        if chosen and (link := drawings.link_at(result, chosen)):
            return self._describe_link(result, link)
        counts = links.evidence_counts(networks.links(result))
        return note("Links: " + counts, "lead") + notes(_HINTS)

    def _describe_item(self, result: mixbn.Result, item: str) -> Html:
        likely = links.likely(networks.links(result))
        own = likely[(likely["from"] == item) | (likely["to"] == item)]

        def cells(link: tables.Row) -> list[str]:
            name = tables.link_label(result, link)
            return [name, tables.probability(link), tables.signed(link["weight"])]

        listed = tables.listing(("Link", "#Prob.", "#Weight"), own, cells, "No likely link.", 12)
        about = [f"Column: {item}", *filter(None, [result.data.labels.get(item)])]
        return notes(about) + listed + self.figure("answers", measures.answers(result, item))

    def _describe_link(self, result: mixbn.Result, link: tables.Row) -> Html:
        network = link["network"]
        of_items = link["from"] not in result.observations.covariates
        is_partial = of_items and network in ("contemporaneous", "between")
        weight = "Partial correlation" if is_partial else "Weight"
        facts = {
            "Probability": tables.probability(link),
            "Bayes factor": tables.bayes_factor(link["bayes_factor"]),
            f"{weight}, if the link exists": tables.signed(link["weight"]),
            "95% interval": tables.weight_interval(link),
        }
        if not link["lag"] and network != "between":
            facts["Direction"] = "supported" if link["directed"] else "not known"
        name, kind = tables.link_name(result, link)
        title = bold(name) + f", {kind} " + tables.graded(result, link)
        about = _ADJUSTED.format("person's average" if network == "between" else "observation")
        listed = div("facts", table(("", "#"), facts.items()))
        figure = self.figure("link", links.edge_points(result, link))
        return note(title, "lead") + listed + figure + note(about)

    def _offer_name(self, result: mixbn.Result, chosen: Sequence[int]) -> None:
        item = result.items[chosen[0]] if len(chosen) == 1 else None
        self._item = None  # So that filling the field renames nothing.
        self._name.param.update(value=result.presentation.label(item or ""), visible=bool(item))
        self._item = item

    def _rename(self, event: Any) -> None:
        if self._item:
            self.workspace.submit(self.workspace.findings.rename, self._item, event.new)

    def _set_threshold(self, event: Any) -> None:
        self.workspace.submit(self.workspace.findings.change, threshold=event.new / 100)

    def _move(self, node: int, by: Sequence[float]) -> None:
        if result := self.subject():
            place = drawings.moved(result, node, by, self._view)
            self.workspace.findings.place({result.items[node]: place})
