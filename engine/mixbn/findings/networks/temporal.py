"""What the previous prompt and the covariates predict, with no other answer held fixed.

That is the reduced form of the fitted model. A graph that is sparse in one form is not sparse in
the other, so the reduced form gets chains of its own: those of the dynamic model.
"""

from dataclasses import replace

import numpy as np

from mixbn.compiling import Bools
from mixbn.findings.draws import MOST_DRAWS
from mixbn.findings.networks.empirical_prior import empirical_prior
from mixbn.findings.networks.estimate import Estimate
from mixbn.findings.networks.fitted import of_graph, parameter_draws
from mixbn.findings.reruns import MOST_STEPS, refit
from mixbn.model import knowledge
from mixbn.run.problem import Problem


def reduced_form(problem: Problem, steps: int = MOST_STEPS, draws: int = MOST_DRAWS) -> Estimate:
    target, seen = problem.target, problem.observations
    predictors = np.arange(target.allowed.shape[1]) >= len(seen.items) - len(seen.covariates)
    target = target._replace(
        allowed=target.allowed & predictors, required=target.required & predictors
    )
    problem = replace(problem, target=target)
    learnt = _learnt(problem)
    log_odds, prior = empirical_prior(problem, learnt)
    fit = refit(problem, target._replace(log_odds=log_odds), steps)
    estimate = of_graph(replace(fit, problem=problem), parameter_draws(fit, draws).coefficients)
    return replace(estimate, prior=np.where(learnt, prior, estimate.prior))


def _learnt(problem: Problem) -> Bools:
    """The lagged links between items that have the sparse prior, and no belief of their own."""
    settings, allowed = problem.settings, problem.target.allowed
    child, parent = np.indices(allowed.shape)
    nodes = len(allowed)
    learnt: Bools = allowed & (parent >= nodes) & (parent != nodes + child)
    learnt &= settings.prior == "sparse"
    for belief in knowledge.parse_beliefs(settings.knowledge):
        if belief.lag and (edge := knowledge.locate(belief, problem.observations.items, allowed)):
            learnt[edge] = False
    return learnt
