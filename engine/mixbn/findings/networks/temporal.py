"""What the previous prompt and the covariates predict, with no other answer held fixed.

That is the reduced form of the fitted model. A graph that is sparse in one form is not sparse in
the other, so the reduced form gets chains of its own. Their seeds are fixed: it depends on the data
and the model alone.
"""

from dataclasses import replace

import numpy as np

from mixbn import knowledge
from mixbn.arrays import Bools, Floats
from mixbn.findings.draws import MOST_DRAWS, parameter_draws
from mixbn.findings.inputs import item_count
from mixbn.findings.networks.empirical_prior import empirical_prior
from mixbn.findings.networks.estimate import Estimate
from mixbn.graph.edge_index import at_lag
from mixbn.model.evidence import prior_links
from mixbn.model.posterior import GraphPosterior
from mixbn.problems.single import NetworkProblem
from mixbn.results.network import TRUSTED_ERRORS
from mixbn.results.single import Result
from mixbn.run import workers
from mixbn.samplers.nodewise.gibbs import NodewiseChain

_CHAINS = 4
_SCANS = 32 * 2 ** np.arange(7)
"""Of each round. The rounds before it are its warm-up."""
_KEPT_EDGES = 200_000


def reduced_form(result: Result, most_draws: int = MOST_DRAWS, tolerance: float = 0) -> Estimate:
    """Without a tolerance, it has the result's."""
    problem, seen = result.problem, result.observations
    whole = problem.prior
    predictors = np.arange(whole.allowed.shape[1]) >= item_count(result)
    allowed, required = whole.allowed & predictors, whole.required & predictors
    # A covariate that is meant for one item reaches the others through it. Left out of their
    # regressions, it would pass for lagged links.
    reached = np.outer(whole.allowed.any(axis=1), allowed.any(axis=0))
    at_lag(reached, 1)[:] = at_lag(allowed, 1)
    posterior = problem.posterior.with_prior(allowed=reached, required=required)
    problem = replace(problem, posterior=posterior)
    log_odds, prior = empirical_prior(problem, learnt := _learnt(problem))
    posterior = posterior.with_prior(log_odds=log_odds)
    tolerance = tolerance or result.tolerance
    graphs, chances, trusted = _sampled(posterior, most_draws, tolerance, problem.settings.threads)
    return Estimate(
        listed=allowed,
        draws=parameter_draws(problem, graphs, 0, most_draws).coefficients,
        probability=chances,
        prior=np.where(learnt, prior, prior_links(problem.prior)),
        decisive_shares=seen.decisive_shares,
        required=required,
        trusted=trusted,
        p_direction=np.ones_like(chances),
        directed=np.ones_like(allowed),
        is_sampled=True,
    )


def _sampled(
    posterior: GraphPosterior, most_draws: int, tolerance: float, threads: int | None
) -> tuple[Bools, Floats, Bools]:
    """Graphs, each edge's probability, and whether that is within the tolerance.

    A node's scans double until all its edges are, as batch means from all the chains show.
    """
    fewest = min(_KEPT_EDGES / posterior.prior.allowed.size, most_draws / _CHAINS)
    rounds = _SCANS[fewest <= _SCANS]
    chains = [NodewiseChain(posterior, seed, int(rounds[0])) for seed in range(_CHAINS)]
    children = np.arange(posterior.shape[0])

    def scan(scans: int) -> None:
        workers.run_all(lambda chain: chain.scan(children, scans), chains, threads)

    scan(16)
    for scans in rounds.tolist():
        scan(scans)
        means = np.concatenate([chain.means for chain in chains])
        trusted = TRUSTED_ERRORS * means.std(axis=0, ddof=1) <= tolerance * len(means) ** 0.5
        if not len(children := np.flatnonzero(~trusted.all(axis=1))):
            break
    graphs = np.concatenate([chain.graphs for chain in chains])
    return graphs, means.mean(axis=0).clip(0, 1), trusted


def _learnt(problem: NetworkProblem) -> Bools:
    """The lagged links between items that have the sparse prior, and no belief of their own."""
    settings, allowed = problem.settings, problem.prior.allowed
    learnt: Bools = allowed & (settings.prior == "sparse")
    at_lag(learnt, 0)[:] = False
    np.fill_diagonal(at_lag(learnt, 1), False)
    for belief in knowledge.parse_beliefs(settings.knowledge):
        if belief.lag and (edge := knowledge.locate(belief, problem.observations.items, allowed)):
            learnt[edge] = False
    return learnt
