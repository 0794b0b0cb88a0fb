"""The Accuracy tab: a run's ranking of edges against the true network."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import panel_material_ui as pmui

import mixbn
from mixbn_dashboard import kinds
from mixbn_dashboard.arrays import Floats
from mixbn_dashboard.components.layout import Text, card, heading, wide_card, wide_column, wide_row
from mixbn_dashboard.live_plots.curves import COLOURS, CurvePlot
from mixbn_dashboard.markup import Html, colour_key, note, notes, table
from mixbn_dashboard.views.shared.view import View

_MOST_POINTS = 4000
_HEADERS = "", "#Possible edges", "#True edges", "#AUROC", "#AUPRC"
_MEANING = (
    "1 is perfect. Guessing gives an AUROC of 0.5, and an AUPRC and precision equal to the share "
    "of edges that are true. A same-time link whose direction no data can tell counts both ways."
)
_NO_TRUTH = (
    "The true network of these data is not known. Upload it, or choose an example or "
    "Simulate… in the sidebar."
)


class Judgement(NamedTuple):
    markup: Html
    roc: dict[str, Floats]
    precision_recall: dict[str, Floats]


class AccuracyTab(View):
    def build(self) -> object:
        self._summary = Text()
        self._top = pmui.IntInput(
            label="Top edges", value=10, start=1, size="small", width=120, margin=(4, 0)
        )
        upload = self.upload_button(
            "Upload the true network",
            self.workspace.open_truth,
            description="A table with the columns from, to and lag (0 if left out), or a matrix.",
            margin=(4, 0),
            align="center",
        )
        self._roc = CurvePlot("Share of false edges taken", "Share of true edges found", True)
        self._precision = CurvePlot(
            "Share of true edges found", "Share of taken edges that are true"
        )
        title = heading("Accuracy", "how well the edge scores recover the true network")
        plots = [
            card(heading(*words), plot.pane())
            for plot, *words in (
                (self._roc, "ROC", "the nearer the top left, the better"),
                (self._precision, "Precision and recall", "the nearer the top right, the better"),
            )
        ]
        return wide_column(
            wide_card(wide_row(title, self._top, upload, gap=10), self._summary),
            wide_row(*plots, height=450),
        )

    def refresh(self) -> None:
        workspace = self.workspace
        sources = (
            kinds.for_tab(workspace.network or workspace.settled, "Accuracy"),
            workspace.truth_of_run,
            self._top.value,
            workspace.truth is not None,
            workspace.example is None,
        )
        judgement = self.computed("judgement", _judge, *sources)
        if isinstance(judgement, Exception):
            judgement = Judgement(note(judgement, "alert"), {}, {})
        if judgement:
            self._summary.display(judgement.markup)
            self._roc.show(judgement.roc)
            self._precision.show(judgement.precision_recall)


def _judge(
    result: mixbn.AnyResult | None,
    truth: pd.DataFrame | None,
    top: int | None,
    known: bool,
    uploaded: bool,
) -> Judgement:
    if not result or truth is None:
        waiting = "The true network is known. A run on these data is judged here once it ends."
        return Judgement(note(waiting if known else _NO_TRUTH, "lead"), {}, {})
    top = max(top or 1, 1)
    edges, remarks = kinds.of(result).edge_scores(result), []
    items = [*result.items, *result.observations.covariates]
    if uploaded and result.settings.mode == "dynamic" and not truth["lag"].any():
        truth = truth.assign(lag=(~truth["from"].isin(result.observations.covariates)).astype(int))
        remarks.append("The true network has no lags, so its edges are taken as lagged.")
        if not (truth["from"] == truth["to"]).any():
            edges = edges[edges["from"] != edges["to"]]
            remarks.append("It has no self-loops, so those are left out of the ranking.")
    fitted = truth["from"].isin(items) & truth["to"].isin(items)
    whole = mixbn.evaluate(edges, truth[fitted])
    parts = dict(zip(COLOURS, (whole, whole.same_time, whole.lagged), strict=True))
    if whole.edges["lag"].nunique() == 1:
        parts = {"All edges": whole}
    headers = *_HEADERS, f"#Precision in the top {top}"
    listed = table(headers, (_row(kind, part, top) for kind, part in parts.items()))
    cautions = notes([*remarks, *_cautions(result, whole, int((~fitted).sum()))], "caution")
    drawn = {kind: part for kind, part in parts.items() if not np.isnan(part.auroc)}
    return Judgement(
        listed + cautions + note(_MEANING),
        {kind: _thinned(part.roc.iloc[:, 1:].to_numpy()) for kind, part in drawn.items()},
        {kind: _thinned(_steps(part.precision_recall)) for kind, part in drawn.items()},
    )


def _thinned(curve: Floats) -> Floats:
    """Of a genome's million points, one for each spot that the eye can tell from the last."""
    if len(curve) <= _MOST_POINTS:
        return curve
    moves = np.diff(np.rint(curve * _MOST_POINTS / 4), axis=0, prepend=-1).any(axis=1)
    return np.asarray(curve[moves])


def _row(kind: str, part: mixbn.Evaluation, top: int) -> list[str]:
    counts = len(part.edges), part.edges["true"].sum()
    precision = part.precision_at(top) if top <= counts[0] else np.nan
    measures = ("–" if np.isnan(x) else f"{x:.3f}" for x in (part.auroc, part.auprc, precision))
    return [colour_key([(kind, COLOURS[kind])]), *(f"{count:,}" for count in counts), *measures]


def _cautions(result: mixbn.AnyResult, whole: mixbn.Evaluation, left_out: int) -> list[str]:
    groups, ruled_out = whole.edges["group"].nunique(), whole.out_of_reach
    cautions: dict[str, Any] = {
        "The run has not converged, so these figures may change.": not result.converged,
        "Prior knowledge went into these scores.": result.settings.knowledge,
        f"True edges ignored, as their items were not fitted: {left_out:,}.": left_out,
        f"True edges that the settings rule out, counted as missed: {ruled_out:,}.": ruled_out,
        "The true same-time edges form a cycle, so their directions count as given.": whole.cyclic,
        f"The fit is held against each of {groups} groups' networks, and pooled.": groups > 1,
    }
    return [text for text, applies in cautions.items() if applies]


def _steps(curve: pd.DataFrame) -> Floats:
    """Each precision holds back to the previous recall."""
    curve = curve[np.diff(curve["recall"], prepend=0) > 0]
    recall = np.repeat(np.r_[0, curve["recall"]], 2)[1:-1]
    return np.column_stack([recall, np.repeat(curve["precision"].to_numpy(), 2)])
