"""The state of a run by target, in plain words."""

import numpy as np

from mixbn.results.base import Explanation
from mixbn.results.explanation import BINDING_SHARE, NOT_THE_DATA, converged_headline, fan_in_note
from mixbn.results.nodewise.tables import NodewiseTables
from mixbn.run.status import Status
from mixbn.samplers.nodewise.enumeration import WEIGHED_SETS, count_sets
from mixbn.wording import counted, listing

_CHAINS_ONLY = ("tempering", "burn_in", "start", "iterations")


def explain(run: NodewiseTables) -> Explanation:
    if run.status is Status.FAILED:
        return Explanation("The run failed", f"{run.failure} The finished targets are kept.")
    if run.status is Status.COMPILING:
        detail = "The first start on a computer compiles it. The run follows by itself."
        return Explanation("Preparing the sampler", detail)
    if run.converged and run.exact:
        return Explanation("Solved exactly", f"Every set of parents was weighed. {NOT_THE_DATA}")
    if run.converged:
        return Explanation(
            converged_headline(run.status),
            f"Every edge score of every target is within {run.tolerance:g} of its true "
            f"value, in at least 19 runs of 20. {NOT_THE_DATA}",
        )
    headline = {
        Status.RUNNING: "Solving" if run.exact else "Sampling",
        Status.PAUSED: "Paused",
    }.get(run.status, "Not finished" if run.exact else "Not converged")
    settled = run.by_target("settled")
    parts = [f"{settled.sum():,} of {counted(len(settled), 'target')} are done."]
    if waiting := int((~run.finished).sum()):
        parts.append(f"There are no scores yet for {waiting:,}, whose links stay undecided.")
    if len(behind := np.flatnonzero(run.finished & ~settled)):
        worst = behind[np.argsort(-run.by_target("precision")[behind], kind="stable")]
        parts.append(
            f"The chains have not settled for {listing((run.items[at] for at in worst), 3)}: "
            f"scores may be off by {run.by_target('precision')[worst[0]]:.3f}, and the aim is "
            f"{run.tolerance:g}."
        )
    if run.status is Status.RUNNING and run.problem.settings.scheduler and not run.finished.any():
        parts.append("The jobs start once the cluster has workers.")
    if run.status.over:
        stuck = run.verdict and run.verdict.stuck
        parts.append("They may be stuck: run longer, or set a fan-in." if stuck else "Run longer.")
    return Explanation(headline, " ".join(parts))


def notes(run: NodewiseTables) -> list[str]:
    problem, settings = run.problem, run.problem.settings
    found, declared = [], settings.declared()
    unused = ("thinning", "candidates", *(_CHAINS_ONLY if run.exact else ()))
    if changed := settings.changed(unused):
        labels = ", ".join(declared[name].label for name in changed)
        found.append(f"This way of solving the network has no use for these settings: {labels}.")
    many = count_sets(len(problem.sources), len(problem.sources)) > WEIGHED_SETS
    if settings.prior == "uniform" and many and not settings.fan_in:
        found.append(
            "The uniform prior expects half of all possible parents to be real, which is slow and "
            "gives many false links. Set a fan-in, or use the sparse or the Poisson prior."
        )
    limited = (problem.priors.log_odds > -np.inf).sum(axis=1) > problem.fan_in
    if len(full := np.flatnonzero(limited & (run.by_target("at_fan_in") > BINDING_SHARE))):
        found.append(fan_in_note(problem.fan_in, listing(run.items[at] for at in full)))
    return found
