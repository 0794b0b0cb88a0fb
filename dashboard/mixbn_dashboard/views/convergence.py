"""The Convergence tab: traces, the edge-score scatter and the heatmaps, all live."""

import itertools
import math
from typing import Any

import numpy as np
import pandas as pd
import panel as pn
import panel_material_ui as pmui
from numpy.typing import NDArray

import mixbn
from mixbn_dashboard import gene_tables, kinds
from mixbn_dashboard.heatmaps import HeatmapPair
from mixbn_dashboard.look import CHAIN_COLOURS, EDGE_COLOURS, GREY
from mixbn_dashboard.markup import empty, explained, fill, notes
from mixbn_dashboard.parts import Text, View, card, colour_key, figure_pane, heading, wide_card
from mixbn_dashboard.plots.scatter import ScoreScatter
from mixbn_dashboard.plots.traces import TracePlot
from mixbn_dashboard.workspace import Workspace

_TRACE_LABELS = {"log_posterior": "Fit", "edges": "Edges"}
_EXACT = "All against exact"
_MOST_CHAINS_PAIRED = 8
_Shown = mixbn.Result | mixbn.TargetResult | None
_TOO_MANY = (
    "Too many items for a heatmap",
    "Choose Dynamic and press Start. The progress through the targets will appear here.",
)
_TARGETS = (
    '<div class="heading"><b>{} of {} targets are done</b> <span>{}</span></div>'
    '<div class="job"><progress value="{}" aria-label="Targets done"></progress></div>'
)
_METHODS = {
    True: "[exact](exact): every set of parents is weighed, so there are no chains to watch",
    False: "each has chains of its own; the traces are summed over the finished ones",
}


class ConvergenceTab(View):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._traces = {
            name: TracePlot(label, with_steps=name == "edges")
            for name, label in _TRACE_LABELS.items()
        }
        self._scatter, self._heatmaps = ScoreScatter(), HeatmapPair()
        self._trace_key = Text(height=18)
        self._pair = pmui.Select(label="Compare", size="small", width=170, margin=(12, 0, 6, 0))
        self._pair.param.watch(self._compare, "value")
        keys = [
            *EDGE_COLOURS.items(),
            (explained("Gap within [tolerance](tolerance)"), f"{GREY}55"),
        ]
        legend = Text(colour_key(keys, "<br>"))
        traces = card(
            heading(
                explained("[Traces](trace)"),
                explained(
                    "[log posterior](log-posterior) and edge count at each step; "
                    "the [chains](chain) should overlap"
                ),
            ),
            *(figure_pane(plot.figure) for plot in self._traces.values()),
            self._trace_key,
        )
        scatter = card(
            heading(
                explained("[Agreement](convergence)"),
                explained(
                    "each [edge's score](edge-score) in two chains; they should lie on the diagonal"
                ),
            ),
            pn.Row(
                figure_pane(self._scatter.figure),
                pn.Column(self._pair, legend, width=170, margin=(0, 0, 0, 10)),
                sizing_mode="stretch_both",
            ),
        )
        self._cautions, self._targets = Text(margin=(0, 4)), Text()
        self._chains = pn.Row(traces, scatter, sizing_mode="stretch_width", height=240)
        self._progress = wide_card(self._targets, visible=False)
        self._too_many = Text(empty(*_TOO_MANY), margin=4, visible=False)
        self.layout = pn.Column(
            self._cautions,
            self._chains,
            self._progress,
            self._heatmaps.layout,
            self._too_many,
            sizing_mode="stretch_both",
        )
        self._shown: _Shown = None

    def refresh(self) -> None:
        workspace, whole = self.workspace, self.workspace.result
        group = workspace.findings.group
        if self.changed("run", whole and whole.problem):
            self._set_up(whole)
        if self.changed("frame", whole or workspace.data, whole or workspace.settings, group):
            self._shown = result = _of_group(whole, group)
            if isinstance(result, mixbn.TargetResult):
                # The edges that are watched change as targets are finished.
                genes = pd.unique(result.pairs[["from", "to"]].to_numpy().ravel())
                self._scatter.set_edges(genes.tolist(), result.pairs)
            elif result and self.changed("edges", result.problem):
                self._scatter.set_edges(result.items, result.pairs)
            self._show_traces(result)
            self._heatmaps.show(workspace, result)
            self._too_many.visible = not (result or self._heatmaps.layout.visible)
            if isinstance(result, mixbn.TargetResult):
                self._targets.object = _targets(result, not self._heatmaps.layout.visible)
        exact = workspace.exact_run.snapshot() if workspace.exact_run else None
        if self.changed("scatter", self._shown, exact, self._pair.value, workspace.working):
            self._show_scatter(self._shown, _of_group(exact, group))

    def _set_up(self, result: mixbn.AnyResult | None) -> None:
        chains = (result or self.workspace).settings.chains
        pairs = itertools.combinations(range(1, min(chains, _MOST_CHAINS_PAIRED) + 1), 2)
        options = [f"Chain {one} and {other}" for one, other in pairs]
        self._pair.param.update(options=[*options, _EXACT], value=options[0])
        self.changed("edges", None)
        if isinstance(result, mixbn.TargetResult):
            self._chains.visible, self._progress.visible = not result.exact, True
            self._cautions.object = ""
        else:
            self._chains.visible, self._progress.visible = True, False
            cautions = kinds.one_network(result).sampler_notes if result else []
            self._cautions.object = notes(cautions, "caution")

    def set_dark(self, dark: bool) -> None:
        self._heatmaps.set_dark(dark)

    def _compare(self, event: Any) -> None:
        if event.new == _EXACT:
            self.workspace.submit(self.workspace.find_exact)

    def _show_traces(self, result: _Shown) -> None:
        if not result:
            for name, plot in self._traces.items():
                instead = "" if name == "edges" else "Each chain will draw a line here."
                plot.show(np.zeros(0, np.int64), np.zeros((0, 0)), 0, instead)
            return
        steps, values, warm_up = result.traces
        for name, plot in self._traces.items():
            plot.show(steps, values[name], warm_up)
        chains = result.settings.chains
        colours = CHAIN_COLOURS[:chains] if chains <= 6 else ()
        keys = [
            (explained("[Warm-up](burn-in)"), f"{GREY}55"),
            *zip("123456", colours, strict=False),
        ]
        self._trace_key.object = (
            f'<div class="line"><span>{colour_key(keys)}</span>'
            f'<span class="figures">{_mixing(result)}</span></div>'
        )

    def _show_scatter(self, result: _Shown, exact: _Shown) -> None:
        nothing: NDArray[np.float64] = np.zeros(0)
        tolerance = result.tolerance if result else 0.0
        if self._pair.value == _EXACT:
            self._scatter.set_axes("Exact posterior", "All chains", tolerance)
            if result and exact and exact.status.over and kinds.has_findings(exact):
                self._scatter.show(_scores_of(exact, result), _scores_of(result, result))
            else:
                solving = self.workspace.working or (exact and exact.status.busy)
                self._scatter.show(nothing, nothing, "Solving…" if solving else "Not available")
            return
        _, one, _, other = self._pair.value.split()
        # One chain has a share of the draws, and two chains each bring their own error.
        width = tolerance * math.sqrt(2 * result.settings.chains) if result else 0.0
        self._scatter.set_axes(f"Chain {one}", f"Chain {other}", width)
        if result and len(result.chain_scores):
            self._scatter.show(*result.chain_scores[[int(one) - 1, int(other) - 1]])
        else:
            self._scatter.show(nothing, nothing)


def _of_group(result: mixbn.AnyResult | None, group: str) -> _Shown:
    return kinds.one_network(result, group) if isinstance(result, mixbn.GroupedResult) else result


def _scores_of(
    result: mixbn.Result | mixbn.TargetResult, watched: mixbn.Result | mixbn.TargetResult
) -> NDArray[np.float64]:
    """For the edges in the `pairs` of `watched`."""
    if isinstance(result, mixbn.Result):
        return result.scores
    scores = pd.concat([result.matrix(lag=lag) for lag in (0, 1)])
    ends = (pd.Index(watched.pairs[end]) for end in ("from", "to"))
    cells = tuple(axis.get_indexer(end) for axis, end in zip(scores.axes, ends, strict=True))
    return np.asarray(scores.to_numpy(float)[cells])


def _targets(result: mixbn.TargetResult, with_edges: bool) -> str:
    total, share = len(result.items), result.share_done
    counts = f"{round(share * total):,}", f"{total:,}"
    markup = fill(_TARGETS, *counts, explained(_METHODS[result.exact]), f"{share:.3f}")
    if with_edges and kinds.has_scores(result):
        markup += notes([f"The strongest edges{' so far' * (share < 1)}:"])
        markup += gene_tables.edges(result, result.strongest(10), live=False)
    return markup


def _mixing(result: mixbn.Result | mixbn.TargetResult) -> str:
    verdict = result.verdict
    if not verdict or any(map(math.isnan, verdict.ess.values())):
        return ""
    return explained(
        f"[R-hat](r-hat) {max(verdict.r_hat.values()):.3f} · "
        f"[ESS](ess) {min(verdict.ess.values()):,.0f}"
    )
