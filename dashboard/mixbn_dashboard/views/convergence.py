"""The Convergence tab: traces, the edge-score scatter and the heatmaps, all live."""

import itertools
import math
from typing import Any

import numpy as np
import pandas as pd
import panel as pn
import panel_material_ui as pmui

import mixbn
from mixbn_dashboard import kinds
from mixbn_dashboard.arrays import Floats
from mixbn_dashboard.components.layout import Text, card, heading, wide_card
from mixbn_dashboard.content import networks
from mixbn_dashboard.live_plots.scatter import ScoreScatter
from mixbn_dashboard.live_plots.traces import TracePlot
from mixbn_dashboard.look import CHAIN_COLOURS, EDGE_COLOURS, GREY
from mixbn_dashboard.markup import colour_key, empty, explained, notes
from mixbn_dashboard.views.shared.heatmaps import HeatmapPair
from mixbn_dashboard.views.shared.view import View

_TRACE_LABELS = {"log_posterior": "Fit", "edges": "Edges"}
_EXACT = "All against exact"
_MOST_CHAINS_PAIRED = 8
_KEY = '<div class="line"><span>{}</span><span class="figures">{}</span></div>'
_SHADE = f"{GREY}55"
_ABOUT_TRACES = (
    "[log posterior](log-posterior) and edge count at each step; the [chains](chain) should overlap"
)
_ABOUT_SCORES = "each [edge's score](edge-score) in two chains; they should lie on the diagonal"
_TOO_MANY = (
    "Too many items for a heatmap",
    "Choose Dynamic and press Start. The progress through the targets will appear here.",
)


class ConvergenceTab(View):
    def build(self) -> object:
        self._traces = {
            name: TracePlot(label, with_steps=name == "edges")
            for name, label in _TRACE_LABELS.items()
        }
        self._scatter, self._heatmaps = ScoreScatter(), HeatmapPair()
        self._trace_key, self.themed = Text(height=18), self._heatmaps.maps
        self._pair = pmui.Select(label="Compare", size="small", width=170, margin=(12, 0, 6, 0))
        self._pair.param.watch(self._compare, "value")
        keys = [*EDGE_COLOURS.items(), (explained("Gap within [tolerance](tolerance)"), _SHADE)]
        legend = Text(colour_key(keys, "<br>"))
        choice = pn.Column(self._pair, legend, width=170, margin=(0, 0, 0, 10))
        panes = (plot.pane() for plot in self._traces.values())
        traces = card(heading("[Traces](trace)", _ABOUT_TRACES), *panes, self._trace_key)
        beside = pn.Row(self._scatter.pane(), choice, sizing_mode="stretch_both")
        scatter = card(heading("[Agreement](convergence)", _ABOUT_SCORES), beside)
        self._cautions, self._done = Text(margin=(0, 4)), Text()
        self._chains = pn.Row(traces, scatter, sizing_mode="stretch_width", height=240)
        self._progress = wide_card(self._done, visible=False)
        self._too_many = Text(empty(*_TOO_MANY), margin=4, visible=False)
        self._shown: Any = None
        every = self._cautions, self._chains, self._progress, self._heatmaps.layout, self._too_many
        return pn.Column(*every, sizing_mode="stretch_both")

    def refresh(self) -> None:
        workspace, group = self.workspace, self.workspace.findings.group
        whole = kinds.for_tab(workspace.result, "Convergence")
        if self.changed("run", whole and whole.run_key):
            self._set_up(whole)
        if self.changed("frame", whole or workspace.data, whole or workspace.settings, group):
            self._shown = result = networks.of_group(whole, group)
            # In a network solved by target, the watched edges change as targets are finished.
            if result and self.changed("edges", pairs := result.pairs):
                self._scatter.set_edges(pairs)
            self._show_traces(result)
            self._heatmaps.show(workspace, result)
            self._too_many.visible = not (result or self._heatmaps.layout.visible)
            if result and (progress := kinds.of(result).progress):
                self._done.display(progress(result, not self._heatmaps.layout.visible))
        exact = workspace.exact_run.snapshot() if workspace.exact_run else None
        if self.changed("scatter", self._shown, exact, self._pair.value, workspace.working):
            self._show_scatter(self._shown, networks.of_group(exact, group))

    def _set_up(self, result: mixbn.AnyResult | None) -> None:
        chains = (result or self.workspace).settings.chains
        pairs = itertools.combinations(range(1, min(chains, _MOST_CHAINS_PAIRED) + 1), 2)
        self._pairs = {f"Chain {one} and {other}": (one, other) for one, other in pairs}
        self._pair.param.update(options=[*self._pairs, _EXACT], value=next(iter(self._pairs)))
        self.changed("edges", None)
        self._chains.visible = not result or kinds.of(result).has_chains(result)
        self._progress.visible = bool(result and kinds.of(result).progress)
        self._cautions.display(notes(result.sampler_notes if result else (), "caution"))

    def _compare(self, event: Any) -> None:
        if event.new == _EXACT:
            self.workspace.submit(self.workspace.find_exact)

    def _show_traces(self, result: Any) -> None:
        if not result:
            for name, plot in self._traces.items():
                plot.clear("" if name == "edges" else "Each chain will draw a line here.")
            return
        steps, values, warm_up = result.traces
        for name, plot in self._traces.items():
            plot.show(steps, values[name], warm_up)
        chains = result.settings.chains
        colours = CHAIN_COLOURS[:chains] if chains <= 6 else ()
        keys = [(explained("[Warm-up](burn-in)"), _SHADE), *zip("123456", colours, strict=False)]
        self._trace_key.write(_KEY, colour_key(keys), _mixing(result))

    def _show_scatter(self, result: Any, exact: Any) -> None:
        tolerance = result.tolerance if result else 0.0
        if self._pair.value == _EXACT:
            self._scatter.set_axes("Exact posterior", "All chains", tolerance)
            if result and exact and exact.status.over and kinds.has_findings(exact):
                self._scatter.show(_scores_at(exact, result), _scores_at(result, result))
            else:
                solving = self.workspace.working or (exact and exact.status.busy)
                self._scatter.clear("Solving…" if solving else "Not available")
            return
        one, other = self._pairs[self._pair.value]
        # One chain has a share of the draws, and two chains each bring their own error.
        width = tolerance * math.sqrt(2 * result.settings.chains) if result else 0.0
        self._scatter.set_axes(f"Chain {one}", f"Chain {other}", width)
        if result and len(result.chain_scores):
            self._scatter.show(*result.chain_scores[[one - 1, other - 1]])
        else:
            self._scatter.clear()


def _scores_at(result: Any, watched: Any) -> Floats:
    """For the edges in the `pairs` of `watched`."""
    pairs, scores = watched.pairs, pd.concat({lag: result.matrix(lag=lag) for lag in (0, 1)})
    rows = scores.index.get_indexer(pd.MultiIndex.from_frame(pairs[["lag", "from"]]))
    columns = scores.columns.get_indexer(pd.Index(pairs["to"]))
    return np.asarray(scores.to_numpy(float)[rows, columns])


def _mixing(result: mixbn.AnyResult) -> str:
    verdict = result.verdict
    if not verdict or any(map(math.isnan, verdict.ess.values())):
        return ""
    return explained(
        f"[R-hat](r-hat) {max(verdict.r_hat.values()):.3f} · "
        f"[ESS](ess) {min(verdict.ess.values()):,.0f}"
    )
