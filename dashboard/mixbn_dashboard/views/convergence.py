"""The Convergence tab: traces, the edge-score scatter and the heatmaps, all live."""

import itertools
import math
from typing import Any

import numpy as np
import panel as pn
import panel_material_ui as pmui
from numpy.typing import NDArray

import mixbn
from mixbn_dashboard.heatmaps import HeatmapPair
from mixbn_dashboard.look import CHAIN_COLOURS, EDGE_COLOURS, GREY
from mixbn_dashboard.markup import explained, notes
from mixbn_dashboard.parts import Text, View, card, colour_key, figure_pane, heading
from mixbn_dashboard.plots.scatter import ScoreScatter
from mixbn_dashboard.plots.traces import TracePlot
from mixbn_dashboard.workspace import Workspace

_TRACE_LABELS = {"log_posterior": "Fit", "edges": "Edges"}
_EXACT = "All against exact"
_MOST_CHAINS_PAIRED = 8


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
        self._cautions = Text(margin=(0, 4))
        self.layout = pn.Column(
            self._cautions,
            pn.Row(traces, scatter, sizing_mode="stretch_width", height=240),
            self._heatmaps.layout,
            sizing_mode="stretch_both",
        )

    def refresh(self) -> None:
        workspace, result = self.workspace, self.workspace.result
        if self.changed("problem", result and result.problem):
            chains = len(result.chains) if result else workspace.settings.chains
            pairs = itertools.combinations(range(1, min(chains, _MOST_CHAINS_PAIRED) + 1), 2)
            options = [f"Chain {one} and {other}" for one, other in pairs]
            self._pair.param.update(options=[*options, _EXACT], value=options[0])
            self._cautions.object = notes(result.problem.sampler.notes if result else [], "caution")
            if result:
                self._scatter.set_edges(result.items, result.pairs)
        if self.changed("frame", result or workspace.data, result or workspace.settings):
            self._show_traces(result)
            self._heatmaps.show(workspace, result)
        exact = workspace.exact_run.snapshot() if workspace.exact_run else None
        if self.changed("scatter", result, exact, self._pair.value, workspace.working):
            self._show_scatter(result, exact)

    def set_dark(self, dark: bool) -> None:
        self._heatmaps.set_dark(dark)

    def _compare(self, event: Any) -> None:
        if event.new == _EXACT:
            self.workspace.submit(self.workspace.find_exact)

    def _show_traces(self, result: mixbn.Result | None) -> None:
        if not result:
            for name, plot in self._traces.items():
                instead = "" if name == "edges" else "Each chain will draw a line here."
                plot.show(np.zeros(0, np.int64), np.zeros((0, 0)), 0, instead)
            return
        steps, values, warm_up = result.traces
        for name, plot in self._traces.items():
            plot.show(steps, values[name], warm_up)
        colours = CHAIN_COLOURS[: len(result.chains)] if len(result.chains) <= 6 else ()
        keys = [
            (explained("[Warm-up](burn-in)"), f"{GREY}55"),
            *zip("123456", colours, strict=False),
        ]
        self._trace_key.object = (
            f'<div class="line"><span>{colour_key(keys)}</span>'
            f'<span class="figures">{_mixing(result)}</span></div>'
        )

    def _show_scatter(self, result: mixbn.Result | None, exact: mixbn.Result | None) -> None:
        nothing: NDArray[np.float64] = np.zeros(0)
        tolerance = result.problem.tolerance if result else 0.0
        if self._pair.value == _EXACT:
            self._scatter.set_axes("Exact posterior", "All chains", tolerance)
            if result and exact and exact.status.over and exact.draws:
                self._scatter.show(exact.scores, result.scores)
            else:
                solving = self.workspace.working or (exact and exact.status.busy)
                self._scatter.show(nothing, nothing, "Solving…" if solving else "Not available")
            return
        _, one, _, other = self._pair.value.split()
        # One chain has a share of the draws, and two chains each bring their own error.
        width = tolerance * math.sqrt(2 * len(result.chains)) if result else 0.0
        self._scatter.set_axes(f"Chain {one}", f"Chain {other}", width)
        if result:
            self._scatter.show(*result.chain_scores[[int(one) - 1, int(other) - 1]])


def _mixing(result: mixbn.Result) -> str:
    verdict = result.verdict
    if not verdict or math.isnan(verdict.ess["edges"]):
        return ""
    return explained(
        f"[R-hat](r-hat) {max(verdict.r_hat.values()):.3f} · "
        f"[ESS](ess) {min(verdict.ess.values()):,.0f}"
    )
