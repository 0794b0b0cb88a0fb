"""A run's state and verdict in plain words, the same on the page and at the command line."""

from typing import NamedTuple

import numpy as np

from mixbn.run.convergence import MOST_R_HAT, STUCK_GAP, Verdict
from mixbn.run.posterior import Posterior, Status

_EDGES_NAMED = 3
_BINDING_SHARE = 0.5


class Explanation(NamedTuple):
    headline: str
    detail: str


def explain(run: Posterior) -> Explanation:
    verdict = run.verdict
    if run.status is Status.FAILED:
        return Explanation("The run failed", f"{run.failure} The draws made until then are kept.")
    if run.status is Status.COMPILING:
        detail = "The first start on a computer compiles it. Sampling follows by itself."
        return Explanation("Preparing the sampler", detail)
    if verdict and verdict.converged:
        detail = (
            f"Every edge score is within {verdict.tolerance:g} of its true value, in at least 19 "
            "runs of 20. That is about the computation: it does not say that the data suffice."
        )
        state = {Status.RUNNING: ", still sampling", Status.PAUSED: ", paused"}.get(run.status, "")
        return Explanation(f"Converged{state}", detail)
    headline = {
        Status.RUNNING: "Sampling" if run.draws else "Warming up",
        Status.PAUSED: "Paused",
    }.get(run.status, "Not converged")
    if not run.draws:
        detail = "The chains are still leaving their starting points, so no score counts yet."
    elif not verdict or np.isnan(verdict.errors).any():
        detail = "There are too few draws to judge the scores."
    else:
        detail = _shortfall(run, verdict)
    return Explanation(headline, f"{detail} {_advice(run)}".strip())


def _shortfall(run: Posterior, verdict: Verdict) -> str:
    if verdict.precision > verdict.tolerance or verdict.gap >= STUCK_GAP:
        worst = np.argsort(-verdict.errors[run.problem.cells], kind="stable")[:_EDGES_NAMED]
        return (
            f"Scores may be off by {verdict.precision:.3f}; the aim is {verdict.tolerance:g}. "
            f"The chains differ most on {', '.join(_disagreement(run, edge) for edge in worst)}."
        )
    if max(verdict.r_hat.values()) >= MOST_R_HAT:
        return "The scores agree, but the chains' traces do not overlap yet."
    return "The scores agree so far, but on too few draws to be sure."


def _disagreement(run: Posterior, edge: int) -> str:
    source, destination, lag = run.pairs.iloc[edge]
    scores = run.chain_scores[:, edge]
    kind = "next prompt" if lag else "same time"
    return f"{source} → {destination} ({kind}, {scores.min():.2f} to {scores.max():.2f})"


def _advice(run: Posterior) -> str:
    if not run.status.over:
        return ""
    if not run.verdict or run.verdict.gap < STUCK_GAP:
        return "Run longer."
    if run.problem.settings.sampler != "auto":
        return "They may be stuck: try the auto sampler."
    if _items_at_fan_in(run):
        return "They may be stuck: run longer, or raise the fan-in."
    return "They may be stuck: run longer, or choose fewer items."


def notes(run: Posterior) -> list[str]:
    """What else a reader of the results should know."""
    found = [*run.data.notes, *run.observations.notes, *run.problem.sampler.notes]
    if limited := _items_at_fan_in(run):
        found.append(
            f"The fan-in of {run.problem.target.fan_in} binds for {', '.join(limited)}: "
            "links into them may be missed. Raise it, or leave it empty."
        )
    return found


def _items_at_fan_in(run: Posterior) -> list[str]:
    target = run.problem.target
    limited = target.allowed.sum(axis=1) > target.fan_in
    if not run.draws or not limited.any():
        return []
    full = (run.graphs.sum(axis=2) >= target.fan_in).mean(axis=0)
    return [run.items[node] for node in np.flatnonzero(limited & (full > _BINDING_SHARE))]
