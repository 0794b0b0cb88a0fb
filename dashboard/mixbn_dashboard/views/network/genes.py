"""The parts of the Network tab for a network solved by target, such as one of genes."""

import panel as pn
import panel_material_ui as pmui

import mixbn
from mixbn_dashboard import gene_pictures, gene_tables
from mixbn_dashboard.markup import explained, fill, notes
from mixbn_dashboard.panels.part import Part, toggle
from mixbn_dashboard.parts import heading, wide_card, wide_row
from mixbn_dashboard.workspace import Workspace

EXPLORE = "Genes"
_MOST_FOUND = 12
_BESIDE = 20


class _GenePart(Part):
    def press(self, action: str, argument: str) -> None:
        if result := self.subject():
            self.workspace.gene = gene_tables.genes(result)[int(argument)]
            self.workspace.parts["Network"] = EXPLORE
            self.refresh()


class Explore(_GenePart):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._found, self._drawing, self._strongest = self.canvas(), self.canvas(), self.canvas()
        self._search = pmui.TextInput(
            label="Find a gene", size="small", sizing_mode="stretch_width", margin=(6, 0, 2, 0)
        )
        self.follow(self._search, name="value_input")
        self._search.param.watch(self._take_first, "enter_pressed")
        self.layout = wide_row(
            pn.Column(
                wide_card(self._search, self._found),
                wide_card(self._drawing),
                sizing_mode="stretch_width",
            ),
            wide_card(heading("Strongest edges", "click a gene"), self._strongest, max_width=430),
        )

    def present(self, result: mixbn.TargetResult) -> None:
        self.draw(self._drawing, self._neighbourhood, result, self.workspace.gene)
        self.draw(self._found, _matches, result, self._search.value_input or "")
        self.draw(self._strongest, _beside, result)

    def _take_first(self, _: object) -> None:
        result, text = self.subject(), self._search.value_input or ""
        if result and text.strip() and (found := result.search(text, 1)):
            self.workspace.gene = found[0]

    def _neighbourhood(self, result: mixbn.TargetResult, gene: str) -> str:
        gene = gene if gene in gene_tables.genes(result) else gene_pictures.leading_gene(result)
        title = fill(
            '<div class="heading"><b class="gene-name">{}</b> <span>{}</span></div>',
            result.presentation.label(gene),
            "its likeliest edges in and out, with their probabilities; click a gene to move on",
        )
        figure = self.figure("neighbourhood", gene_pictures.neighbourhood(result, gene))
        edges = gene_pictures.neighbours(result, gene)
        return title + figure + gene_tables.edges(result, edges)


def _matches(result: mixbn.TargetResult, text: str) -> str:
    if not text.strip():
        return notes([f"Type part of a name to search all {len(gene_tables.genes(result)):,}."])
    found = " ".join(gene_tables.button(result, name) for name in result.search(text, _MOST_FOUND))
    return f'<p class="note found">{found or "No name contains that."}</p>'


def _beside(result: mixbn.TargetResult) -> str:
    return gene_tables.edges(result, result.strongest(_BESIDE), brief=True)


class Strongest(_GenePart):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._table, self._count = self.canvas(), toggle(options=[30, 100, 300], value=100)
        self._loops = pmui.Switch(
            label="With self-loops", size="small", margin=(0, 10), align="center"
        )
        self.follow(self._count, self._loops)
        title = heading("Strongest edges", "the edge table under Downloads has every one")
        self.layout = wide_card(wide_row(title, self._loops, self._count), self._table)

    def present(self, result: mixbn.TargetResult) -> None:
        self.draw(self._table, self._markup, result, self._count.value, self._loops.value)

    def _markup(self, result: mixbn.TargetResult, most: int, self_loops: bool) -> str:
        rows = result.strongest(most, self_loops=self_loops)
        return notes([gene_tables.ABOUT_EDGES]) + gene_tables.edges(result, rows)


class Regulators(_GenePart):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._figure, self._table = self.canvas(), self.canvas()
        title = heading(explained("[Regulators](regulator)"), "ranked by their number of targets")
        self.layout = wide_row(
            wide_card(title, self._figure),
            wide_card(heading("Targets", "click a regulator"), self._table, max_width=440),
        )

    def present(self, result: mixbn.TargetResult) -> None:
        self.draw(self._figure, self._markup, result)
        self.draw(self._table, gene_tables.regulators, result)

    def _markup(self, result: mixbn.TargetResult) -> str:
        figure = self.figure("regulators", gene_pictures.regulators(result))
        return notes([gene_tables.ABOUT_REGULATORS]) + figure


class Heatmap(_GenePart):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._map = self.canvas()
        title = heading("Heatmap", "rows are regulators and covariates, and columns are targets")
        self.layout = wide_card(title, self._map)

    def present(self, result: mixbn.TargetResult) -> None:
        self.draw(self._map, self._markup, result)

    def _markup(self, result: mixbn.TargetResult) -> str:
        return self.figure("heatmap", gene_pictures.heatmap(result))
