"""The Knowledge tab: what is known about single edges before the data are seen."""

import json
from functools import partial
from typing import Any

import panel as pn
import panel_material_ui as pmui

from mixbn_dashboard.components.layout import Text, heading, wide_card, wide_column, wide_row
from mixbn_dashboard.components.widgets import Canvas
from mixbn_dashboard.live_plots.heatmap import COLOURS, SIGNS, BeliefMap
from mixbn_dashboard.markup import Html, colour_key, div, fill, note, table
from mixbn_dashboard.views.shared.heatmaps import MOST_ITEMS, HeatmapPair
from mixbn_dashboard.views.shared.view import View
from mixbn_dashboard.workspace import beliefs

_MOST_ROWS = 500
_REMOVE = '<button data-key="{}">Remove</button>'
_HOW = (
    '<p class="note">Click a cell to set the edge from its row to its column to <b>{}</b>.<br>'
    "To rule out a same-time link, forbid both of its directions.</p>"
)
_TOO_MANY = '<p class="note">There are too many items for a heatmap. Upload a table of edges.</p>'


class KnowledgeTab(View):
    def build(self) -> object:
        words = {word.title(): word for word in (*COLOURS, "none")}
        self._brush = pmui.RadioButtonGroup(options=words, value="required", size="small", margin=0)
        self._maps = HeatmapPair(partial(BeliefMap, on_click=self._paint))
        self.themed = self._maps.maps
        self._maps.layout.param.update(sizing_mode="stretch_width", height=450)
        self._how, self._contradiction = Text(), Text(margin=(0, 4))
        self._list = Canvas(on_key=lambda key: self._paint(tuple(json.loads(key)), "none"))
        clear = partial(self.workspace.use_knowledge, [])
        self._clear = self.button("Remove all", clear, variant="text")
        upload = self.upload_button(
            "Upload a table",
            self.workspace.use_knowledge,
            description="Columns: from, to, lag (0 or 1) and belief, a word or a probability. "
            "It replaces what is set.",
            size="small",
            margin=0,
        )
        keys = [(f"{sign} {word}", COLOURS[word]) for word, sign in SIGNS.items()]
        title = heading("Prior knowledge", "optional; what you know before seeing the data")
        brush = pn.Column(self._brush, Text(colour_key(keys), margin=(6, 0, 0, 0)), width=310)
        return wide_column(
            self._contradiction,
            wide_card(wide_row(wide_column(title, self._how), brush, gap=24)),
            self._maps.layout,
            wide_card(wide_row(heading("What is set"), self._clear, upload), self._list),
        )

    def refresh(self) -> None:
        data, settings = self.workspace.data, self.workspace.settings
        roles, items = data.roles, data.roles.columns
        has_maps = self._maps.layout.visible = len(items) <= MOST_ITEMS
        self._how.write(_HOW if has_maps else _TOO_MANY, self._brush.value)
        if self.changed("maps", data, settings):
            if has_maps:
                codes = beliefs.matrices(items, settings, roles.covariates, roles.regulators)
                self._maps.draw(items, settings.mode, codes, "", bool(roles.covariates))
            self._list.display(_listing(settings.knowledge))
            self._clear.disabled = not settings.knowledge
        # A change of mode or fan-in can contradict knowledge that was fine when it was set.
        reason = self.computed("check", beliefs.contradiction, data, settings)
        if reason is not None:
            self._contradiction.display(note(reason, "alert"))

    def _paint(self, edge: Any, word: str = "") -> None:
        """With the brush, unless a word is given."""
        word = word or self._brush.value
        self.workspace.submit(self.workspace.believe, edge, None if word == "none" else word)


def _listing(knowledge: list[Any]) -> Html:
    if not knowledge:
        return note("Nothing. The data decide every edge.")
    lines = (
        [
            *edge[:2],
            "next prompt" if edge[2] else "same time",
            belief,
            fill(_REMOVE, json.dumps(edge)),
        ]
        for *edge, belief in knowledge[::-1][:_MOST_ROWS]
    )
    cut = f"The last {_MOST_ROWS} of {len(knowledge):,} are listed." * (len(knowledge) > _MOST_ROWS)
    return div("scroll", table(("From", "To", "When", "Belief", "#"), lines)) + note(cut)
