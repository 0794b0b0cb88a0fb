"""The Knowledge tab: what is known about single edges before the data are seen."""

import json
from functools import partial
from typing import Any

import panel as pn
import panel_material_ui as pmui

from mixbn_dashboard import beliefs
from mixbn_dashboard.heatmaps import MOST_ITEMS, HeatmapPair
from mixbn_dashboard.markup import fill, notes
from mixbn_dashboard.parts import Text, View, colour_key, heading, wide_card, wide_row
from mixbn_dashboard.plots.beliefs import COLOURS, SIGNS, BeliefMap
from mixbn_dashboard.widgets import Canvas, upload_button
from mixbn_dashboard.workspace import Workspace

_MOST_ROWS = 500
_HEADER = "<tr><th>From</th><th>To</th><th>When</th><th>Belief</th><th></th></tr>"
_ROW = (
    "<tr><td>{}</td><td>{}</td><td>{}</td><td>{}</td>"
    '<td class="number"><button data-key="{}">Remove</button></td></tr>'
)
_HOW = (
    '<p class="note">Click a cell to set the edge from its row to its column to <b>{}</b>.<br>'
    "To rule out a same-time link, forbid both of its directions.</p>"
)
_TOO_MANY = '<p class="note">There are too many items for a heatmap. Upload a table of edges.</p>'


class KnowledgeTab(View):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        words = {word.title(): word for word in (*COLOURS, "none")}
        self._brush = pmui.RadioButtonGroup(options=words, value="required", size="small", margin=0)
        self._maps = HeatmapPair(partial(BeliefMap, on_click=self._paint))
        self._maps.layout.param.update(sizing_mode="stretch_width", height=450)
        self._how, self._contradiction = Text(), Text(margin=(0, 4))
        self._list = Canvas(on_key=lambda key: self._set(tuple(json.loads(key)), "none"))
        self._clear = self.button("Remove all", lambda: workspace.use_knowledge([]), variant="text")
        upload = upload_button(
            workspace,
            workspace.use_knowledge,
            "Upload a table",
            description="Columns: from, to, lag (0 or 1) and belief, a word or a probability. "
            "It replaces what is set.",
            size="small",
            margin=0,
        )
        keys = [
            (f"{sign} {word}", COLOURS[word]) for sign, word in zip(SIGNS, COLOURS, strict=True)
        ]
        how = pn.Column(
            heading("Prior knowledge", "optional; what you know before seeing the data"),
            self._how,
            sizing_mode="stretch_width",
        )
        brush = pn.Column(self._brush, Text(colour_key(keys), margin=(6, 0, 0, 0)), width=310)
        self.layout = pn.Column(
            self._contradiction,
            wide_card(wide_row(how, brush, gap=24)),
            self._maps.layout,
            wide_card(wide_row(heading("What is set"), self._clear, upload), self._list),
            sizing_mode="stretch_width",
        )

    def refresh(self) -> None:
        data, settings = self.workspace.data, self.workspace.settings
        roles = data.roles
        has_maps = self._maps.layout.visible = len(roles.columns) <= MOST_ITEMS
        self._how.write(_HOW if has_maps else _TOO_MANY, self._brush.value)
        if self.changed("maps", data, settings):
            if has_maps:
                codes = beliefs.matrices(
                    roles.columns, settings, roles.covariates, roles.regulators
                )
                self._maps.draw(roles.columns, settings.mode, codes, "", bool(roles.covariates))
            self._list.markup = _listing(settings.knowledge)
            self._clear.disabled = not settings.knowledge
        # A change of mode or fan-in can contradict knowledge that was fine when it was set.
        reason = self.computed("check", beliefs.contradiction, data, settings)
        if reason is not None:
            self._contradiction.object = notes([reason] if reason else [], "alert")

    def set_dark(self, dark: bool) -> None:
        self._maps.set_dark(dark)

    def _paint(self, edge: beliefs.Edge) -> None:
        self._set(edge, self._brush.value)

    def _set(self, edge: Any, word: str) -> None:
        self.workspace.submit(self.workspace.believe, edge, None if word == "none" else word)


def _listing(knowledge: list[Any]) -> str:
    if not knowledge:
        return notes(["Nothing. The data decide every edge."])
    rows = "".join(
        fill(_ROW, *edge[:2], "next prompt" if edge[2] else "same time", belief, json.dumps(edge))
        for *edge, belief in knowledge[::-1][:_MOST_ROWS]
    )
    cut = [f"The last {_MOST_ROWS} of {len(knowledge):,} are listed."] * (
        len(knowledge) > _MOST_ROWS
    )
    return f'<div class="scroll"><table>{_HEADER}{rows}</table></div>{notes(cut)}'
