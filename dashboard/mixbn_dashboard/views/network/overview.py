"""The findings in words, whether the data suffice, and the drawn networks."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import panel as pn
import panel_material_ui as pmui

import mixbn
from mixbn_dashboard import checks, drawings, link_tables, networks, pictures, tables
from mixbn_dashboard.figures.svg import to_svg
from mixbn_dashboard.markup import fill, notes, table
from mixbn_dashboard.panels.part import PLACING, toggle
from mixbn_dashboard.panels.patterns import Patterns
from mixbn_dashboard.parts import PRIMARY, heading, wide_card, wide_row
from mixbn_dashboard.views.network.part import NetworkPart
from mixbn_dashboard.workspace import Workspace

_HINTS = (
    "Click a link or an item for its details and data.",
    "Drag an item to move it, or click it to rename it. Both are kept for later runs, the report "
    "and the saved analysis.",
    tables.ABOUT_EVIDENCE,
)
_ADJUSTED = (
    "Each dot is one {}, in standard deviations, less what the other probable links "
    "explain. The dashed line is the weight."
)


class Overview(NetworkPart):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        findings = workspace.findings
        self._sentences, self._enough, self._details = self.canvas(), self.canvas(), self.canvas()
        self._network = self.canvas(on_move=partial(workspace.submit, self._move))
        self._network.markup = PLACING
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
        self._name = pmui.TextInput(
            label="Name shown", size="small", sizing_mode="stretch_width", margin=(10, 0, 4, 0)
        )
        self._name.param.watch(self._rename, "value")
        self.follow(self._views)
        self.follow(self._network, name="chosen")
        self._item: str | None = None
        arrange = self.button(
            "Rearrange", partial(findings.arrange, True), variant="text", sx={"color": PRIMARY}
        )
        controls = wide_row(self._views, pn.HSpacer(), self._threshold, arrange, wrap=True)
        self._patterns = Patterns(workspace)
        links = wide_row(
            pn.Column(
                wide_card(heading("What the answers show"), self._sentences),
                wide_card(controls, self._network),
                sizing_mode="stretch_width",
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
        self.layout = pn.Column(links, self._patterns.layout, sizing_mode="stretch_width")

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
        self.draw(self._sentences, link_tables.sentences, result)
        if self.is_arranged(result):
            self.draw(self._network, self._drawing, result, view)
        self.draw(self._details, self._describe, result, chosen)
        # The drawing comes first, as the two would share the processor.
        if self._network.markup == PLACING:
            return
        self._patterns.refresh()
        self.workspace.findings.begin(mixbn.sufficiency)
        if self.changed("enough", self.state_of("sufficiency")):
            self._enough.markup = self.check("sufficiency", "Find out", checks.verdict)

    def _drawing(self, result: mixbn.Result, view: str) -> str:
        if view != drawings.SIDE_BY_SIDE:
            about = notes([networks.about_fitted(result)] * (view == networks.FITTED), "caution")
            return about + self.figure(drawings.file_name(view), drawings.figure(result, view))
        tiles = {name: drawings.titled(result, name, True) for name in networks.names(result)}
        figures = "".join(
            self.figure(drawings.file_name(name), own.scene, partial(drawings.figure, result, name))
            for name, own in tiles.items()
        )
        is_compact = drawings.drawing(result, compact=True).compact
        width = next(iter(tiles.values())).scene.width * (len(tiles) % 2)
        key = to_svg(drawings.key(result, list(tiles.values()), width), live=True)
        legend = f'<figure class="{"" if width else "across"}">{key}</figure>'
        return f'<div class="{"tiles" if is_compact else "stack"}">{figures}{legend}</div>'

    def _describe(self, result: mixbn.Result, chosen: Sequence[int]) -> str:
        if len(chosen) == 1:
            return self._describe_item(result, result.items[chosen[0]])
        if chosen and (link := drawings.link_at(result, chosen)):
            return self._describe_link(result, link)
        counts = link_tables.evidence_counts(networks.links(result))
        return f'<p class="lead">Links: {counts}</p>{notes(_HINTS)}'

    def _describe_item(self, result: mixbn.Result, item: str) -> str:
        links = link_tables.likely(networks.links(result))
        own = links[(links["from"] == item) | (links["to"] == item)]

        def cells(link: tables.Row) -> list[str]:
            name = "{} ({})".format(*tables.link_name(result, link))
            share = tables.probability(link["probability"], link["evidence"])
            return [name, share, tables.signed(link["weight"])]

        listed = tables.listing(("Link", "#Prob.", "#Weight"), own, cells, "No likely link.", 12)
        about = [f"Column: {item}", *filter(None, [result.data.labels.get(item)])]
        return notes(about) + listed + self.figure("answers", pictures.answers(result, item))

    def _describe_link(self, result: mixbn.Result, link: tables.Row) -> str:
        network = link["network"]
        of_items = link["from"] not in result.observations.covariates
        is_partial = of_items and network in ("contemporaneous", "between")
        weight = "Partial correlation" if is_partial else "Weight"
        facts = {
            "Probability": tables.probability(link["probability"], link["evidence"]),
            "Bayes factor": tables.bayes_factor(link["bayes_factor"]),
            f"{weight}, if the link exists": tables.signed(link["weight"]),
            "95% interval": tables.interval(link["weight_low"], link["weight_high"]),
        }
        if not link["lag"] and network != "between":
            facts["Direction"] = "supported" if link["directed"] else "not known"
        title = fill('<p class="lead"><b>{}</b>, {} ', *tables.link_name(result, link))
        about = _ADJUSTED.format("person's average" if network == "between" else "observation")
        return (
            f'{title}{tables.graded(result, link)}</p><div class="facts">'
            f"{table(('', '#'), facts.items())}</div>"
            f"{self.figure('link', pictures.edge_points(result, link))}{notes([about])}"
        )

    def _offer_name(self, result: mixbn.Result, chosen: Sequence[int]) -> None:
        item = result.items[chosen[0]] if len(chosen) == 1 else None
        self._item = None  # So that filling the field renames nothing.
        self._name.param.update(value=result.presentation.label(item or ""), visible=bool(item))
        self._item = item

    def _rename(self, event: Any) -> None:
        if self._item:
            self.workspace.submit(self.workspace.findings.rename, self._item, event.new)

    def _set_threshold(self, event: Any) -> None:
        self.workspace.submit(self.workspace.findings.set_threshold, event.new / 100)

    def _move(self, node: int, by: Sequence[float]) -> None:
        if result := self.subject():
            place = drawings.moved(result, node, by, self._view)
            self.workspace.findings.place({result.items[node]: place})
