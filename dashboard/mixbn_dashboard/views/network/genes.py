"""The sections of the Network tab for a network solved by target, such as one of genes."""

import mixbn
from mixbn_dashboard.components.forms import switch, text_input, toggle
from mixbn_dashboard.components.layout import heading, wide_card, wide_column, wide_row
from mixbn_dashboard.content import genes
from mixbn_dashboard.markup import Html, fill, joined, note
from mixbn_dashboard.views.shared.section import Section

EXPLORE = "Genes"
_MOST_FOUND = 12
_BESIDE = 20


class _GeneSection(Section):
    def press(self, action: str, argument: str) -> None:
        if result := self.subject():
            self.workspace.gene = genes.every_gene(result)[int(argument)]
            self.workspace.sections["Network"] = EXPLORE
            self.refresh()


class ExploreSection(_GeneSection):
    def build(self) -> object:
        self._found, self._drawing = self.canvas(), self.canvas()
        self._search = text_input(label="Find a gene", margin=(6, 0, 2, 0))
        self.follow(self._search, name="value_input")
        self._search.param.watch(self._take_first, "enter_pressed")
        edges = self.bound(lambda own: genes.edges(own, own.strongest(_BESIDE), brief=True))
        return wide_row(
            wide_column(wide_card(self._search, self._found), wide_card(self._drawing)),
            wide_card(heading("Strongest edges", "click a gene"), edges, max_width=430),
        )

    def present(self, result: mixbn.TargetResult) -> None:
        self.draw(self._drawing, self._neighbourhood, result, self.workspace.gene)
        self.draw(self._found, _matches, result, self._search.value_input or "")
        super().present(result)

    def _take_first(self, _: object) -> None:
        result, text = self.subject(), self._search.value_input or ""
        if result and text.strip() and (found := result.search(text, 1)):
            self.workspace.gene = found[0]

    def _neighbourhood(self, result: mixbn.TargetResult, gene: str) -> Html:
        gene = gene if gene in genes.every_gene(result) else genes.leading_gene(result)
        title = fill(
            '<div class="heading"><b class="gene-name">{}</b> <span>{}</span></div>',
            result.presentation.label(gene),
            "its likeliest edges in and out, with their probabilities; click a gene to move on",
        )
        figure = self.figure("neighbourhood", genes.neighbourhood(result, gene))
        return title + figure + genes.edges(result, genes.neighbours(result, gene))


def _matches(result: mixbn.TargetResult, text: str) -> Html:
    if not text.strip():
        return note(f"Type part of a name to search all {len(genes.every_gene(result)):,}.")
    found = joined((genes.button(result, name) for name in result.search(text, _MOST_FOUND)), " ")
    return note(found or "No name contains that.", "note found")


class StrongestSection(_GeneSection):
    def build(self) -> object:
        controls = switch(label="With self-loops"), toggle(options=[30, 100, 300], value=100)
        title = heading("Strongest edges", "the edge table under Downloads has every one")
        return wide_card(wide_row(title, *controls), self.bound(self._markup, *controls))

    def _markup(self, result: mixbn.TargetResult, self_loops: bool, most: int) -> Html:
        edges = result.strongest(most, self_loops=self_loops)
        return note(genes.ABOUT_EDGES) + genes.edges(result, edges)


class RegulatorsSection(_GeneSection):
    def build(self) -> object:
        title = heading("[Regulators](regulator)", "ranked by their number of targets")
        figure, listed = self.bound(self._markup), self.bound(genes.regulator_table)
        targets = wide_card(heading("Targets", "click a regulator"), listed, max_width=440)
        return wide_row(wide_card(title, figure), targets)

    def _markup(self, result: mixbn.TargetResult) -> Html:
        figure = self.figure("regulators", genes.regulator_intervals(result))
        return note(genes.ABOUT_REGULATORS) + figure


class GeneHeatmapSection(_GeneSection):
    def build(self) -> object:
        title = heading("Heatmap", "rows are regulators and covariates, and columns are targets")
        return wide_card(title, self.bound(lambda own: self.figure("heatmap", genes.heatmap(own))))
