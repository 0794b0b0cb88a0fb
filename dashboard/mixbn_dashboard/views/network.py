"""The Network tab: the heatmaps, the strongest edges, and downloads."""

import io
from collections.abc import Callable
from typing import Any

import pandas as pd
import panel as pn
import panel_material_ui as pmui

import mixbn
from mixbn_dashboard.heatmaps import HeatmapPair
from mixbn_dashboard.parts import Text, View, card, fill, heading
from mixbn_dashboard.workspace import Workspace

_MOST_ROWS = 200
_LEAST_LINK = 0.25


class NetworkTab(View):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._heatmaps = HeatmapPair()
        self._heatmaps.layout.param.update(sizing_mode="stretch_width", height=520)
        self._table, self._notes = Text(), Text()
        self._downloads = [
            self._download("Edge table", "edges.csv", lambda result: result.edges_csv().encode()),
            self._download("Save analysis", f"analysis{mixbn.SUFFIX}", mixbn.Result.to_bytes),
        ]
        title = heading("Likeliest links", "the download has every edge")
        links = card(
            pn.Row(title, *self._downloads, sizing_mode="stretch_width"),
            self._table,
            self._notes,
            sizing_mode="stretch_width",
        )
        self.layout = pn.Column(self._heatmaps.layout, links, sizing_mode="stretch_width")

    def refresh(self) -> None:
        workspace, result = self.workspace, self.workspace.result
        if self.changed("frame", result or workspace.data, result or workspace.settings):
            self._heatmaps.show(workspace, result)
        settled = result if result and result.draws and not result.status.busy else None
        if self.changed("table", settled):
            for download in self._downloads:
                download.disabled = not settled
            waiting = '<p class="note">The links are listed when a run has ended or is paused.</p>'
            self._table.object = _link_table(settled.edges) if settled else waiting
            notes = settled.notes if settled else []
            self._notes.object = "".join(fill('<p class="note">{}</p>', note) for note in notes)

    def set_dark(self, dark: bool) -> None:
        self._heatmaps.set_dark(dark)

    def _download(self, label: str, name: str, content: Callable[[mixbn.Result], bytes]) -> Any:
        def make() -> io.BytesIO:
            result = self.workspace.result
            return io.BytesIO(content(result) if result else b"")

        return pmui.FileDownload(
            callback=make,
            filename=name,
            label=label,
            variant="outlined",
            size="small",
            margin=(0, 4),
        )


def _link_table(edges: pd.DataFrame) -> str:
    likely = edges[edges["p_link"] >= _LEAST_LINK].assign(size=edges["weight"].abs())
    likely = likely.sort_values("p_dag", ascending=False)
    ends = [repr(sorted(pair)) for pair in zip(likely["from"], likely["to"], strict=True)]
    # A same-time link is listed once, under its likelier direction.
    likely = likely[(likely["lag"] == 1) | ~likely.assign(ends=ends).duplicated(["ends", "lag"])]
    likely = likely.round({"p_link": 2}).sort_values(["p_link", "size"], ascending=False)
    if likely.empty:
        return f'<p class="note">No link has a probability of {_LEAST_LINK} or more.</p>'
    rows = likely.head(_MOST_ROWS)
    table = pd.DataFrame(
        {
            "From": rows["from"],
            "To": rows["to"],
            "When": rows["lag"].map({0: "same time", 1: "next prompt"}),
            "Evidence": rows["evidence"],
            "Link": rows["p_link"],
            "This direction": rows["p_dag"],
            "Weight": rows["weight"],
            "95% from": rows["weight_low"],
            "95% to": rows["weight_high"],
        }
    )
    return table.to_html(index=False, border=0, float_format="{:.2f}".format, na_rep="")
