"""A run's state and verdict in plain words, the same on the page and at the command line."""

import itertools
import math
from collections.abc import Mapping

import numpy as np

from mixbn.diagnostics.convergence import MOST_R_HAT, STUCK_GAP, Verdict
from mixbn.results.base import Explanation
from mixbn.results.network import NetworkTables
from mixbn.run.status import Status
from mixbn.run.workers import CORES
from mixbn.sampler_registry import SAMPLERS
from mixbn.wording import listing

_EDGES_NAMED = 3
BINDING_SHARE = 0.5
"""A fan-in binds for an item that has so many parents in more than this share of the networks."""
NOT_THE_DATA = "That is about the computation: it does not say that the data suffice."


def explain(run: NetworkTables) -> Explanation:
    verdict = run.verdict
    if run.status is Status.FAILED:
        return Explanation("The run failed", f"{run.failure} The draws made until then are kept.")
    if run.status is Status.COMPILING:
        detail = "The first start on a computer compiles it. Sampling follows by itself."
        return Explanation("Preparing the sampler", detail)
    if verdict and verdict.converged:
        bias = SAMPLERS[run.problem.settings.sampler].bias
        value = f"its value under {bias}" if bias else "its true value"
        detail = (
            f"Every edge score is within {verdict.tolerance:g} of {value}, in at least 19 runs of "
            f"20. {NOT_THE_DATA}"
        )
        return Explanation(converged_headline(run.status), detail)
    restarted = len(run.chains[0].discarded) > 1
    warming_up = not run.draws and (restarted or run.tasks[0].sampler.warm_up_draws > 0)
    headline = {
        Status.RUNNING: "Warming up" if warming_up else "Sampling",
        Status.PAUSED: "Paused",
    }.get(run.status, "Not converged")
    if restarted and not run.draws:
        detail = (
            "These data allow networks that lie far apart. Each chain is starting again with "
            "heated copies of itself (tempering), which carry it between them."
        )
    elif warming_up:
        detail = "The chains are still leaving their starting points, so no score counts yet."
    elif not run.draws:
        detail = "No network has been drawn yet."
    elif not verdict or np.isnan(verdict.errors).any():
        detail = "There are too few draws to judge the scores."
    else:
        detail = _shortfall(run, verdict)
    return Explanation(headline, f"{detail} {_advice(run)}".strip())


def converged_headline(status: Status) -> str:
    state = {Status.RUNNING: ", still sampling", Status.PAUSED: ", paused"}.get(status, "")
    return f"Converged{state}"


def _shortfall(run: NetworkTables, verdict: Verdict) -> str:
    if verdict.precision > verdict.tolerance or verdict.gap >= STUCK_GAP:
        worst = np.argsort(-verdict.errors[run.problem.cells], kind="stable")[:_EDGES_NAMED]
        return (
            f"Scores may be off by {verdict.precision:.3f}; the aim is {verdict.tolerance:g}. "
            f"The chains differ most on {', '.join(_disagreement(run, edge) for edge in worst)}. "
            f"{run.trusted.sum():,} of the {len(run.pairs):,} scores can be trusted already."
        )
    if verdict.modes_in_doubt:
        return "The chains agree, but there are good networks that they do not yet travel between."
    if max(verdict.r_hat.values()) >= MOST_R_HAT:
        return "The scores agree, but the chains' traces do not overlap yet."
    return "The scores agree so far, but on too few draws to be sure."


def _disagreement(run: NetworkTables, edge: int) -> str:
    source, destination, lag = run.pairs.iloc[edge]
    scores = run.chain_scores[:, edge]
    kind = "next prompt" if lag else "same time"
    return f"{source} → {destination} ({kind}, {scores.min():.2f} to {scores.max():.2f})"


def _advice(run: NetworkTables) -> str:
    settings = run.problem.settings
    if not run.status.over:
        idle = run.replicas > 1 and len(run.chains) < CORES <= (settings.threads or CORES)
        return f"With {CORES} chains, all {CORES} cores would share the work." if idle else ""
    if not run.verdict or not run.verdict.stuck:
        return "Run longer."
    if settings.sampler != "auto" or settings.tempering == "never":
        return "They may be stuck: try the auto sampler, with tempering."
    if _items_at_fan_in(run):
        return "They may be stuck: run longer, or raise the fan-in."
    return "They may be stuck: run longer, or choose fewer items."


def fan_in_notes(runs: Mapping[str, NetworkTables]) -> list[str]:
    """One note for all the groups in which the fan-in binds, if there are any."""
    limited = {name: items for name, run in runs.items() if (items := _items_at_fan_in(run))}
    if not limited:
        return []
    fan_in = runs[next(iter(limited))].problem.prior.fan_in
    names = ", ".join(dict.fromkeys(itertools.chain(*limited.values())))
    return [fan_in_note(fan_in, names + (f" in {listing(limited)}" if any(limited) else ""))]


def fan_in_note(fan_in: int, items: str) -> str:
    return (
        f"The fan-in of {fan_in} binds for {items}: links into them may be missed. Raise it, or "
        "leave it empty."
    )


def _items_at_fan_in(run: NetworkTables) -> list[str]:
    prior = run.problem.prior
    limited = prior.allowed.sum(axis=1) > prior.fan_in
    if not run.draws or not limited.any():
        return []
    full = (run.graphs.sum(axis=2) >= prior.fan_in).mean(axis=0)
    return [run.items[node] for node in np.flatnonzero(limited & (full > BINDING_SHARE))]


def describe_time_left(seconds: float | None) -> str:
    """Rounded, as the estimate is good to about a factor of two."""
    if seconds is None:
        return ""
    if seconds < 60:
        return f"about {math.ceil(seconds) if seconds < 10 else 5 * round(seconds / 5)} s left"
    return f"about {round(seconds / 60)} min left" if seconds < 5400 else "hours left"
