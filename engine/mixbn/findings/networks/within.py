"""The temporal and the contemporaneous network, whose false links are bounded together."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import special

from mixbn.arrays import Floats
from mixbn.findings.draws import MOST_DRAWS, fitted_draws
from mixbn.findings.inputs import item_count, mode_of, once_for_chains, once_for_data
from mixbn.findings.networks.contemporaneous import contemporaneous, replicable
from mixbn.findings.networks.estimate import USUAL_WEIGHT, Estimate, of_graph, sparsified
from mixbn.findings.networks.temporal import reduced_form
from mixbn.model.evidence import normal_log_bayes_factor
from mixbn.preprocess.observations import Observations
from mixbn.results.single import Result

MOST_BORROWED = 0.8
"""The other groups make a link at most so probable, before the group's own answers are seen."""
_ROBUST_LOSS = 0.02
_MOST_SHARE = 0.08
"""A design effect has other causes too, such as rare answers, which add up over many items."""
_kept_reduced_form = once_for_data(reduced_form)


@once_for_chains
def within(result: Result) -> Estimate:
    estimate = combined(result, MOST_DRAWS, _kept_reduced_form, result.problem.is_coupled_group)
    factors = pooling_factors(result.observations, len(estimate.draws))
    draws = estimate.draws * factors[:, None, None]
    partials = draws[:, : item_count(result), : item_count(result)]
    partials.clip(-1, 1, out=partials)
    return replace(estimate, draws=draws)


def combined(
    result: Result, count: int, temporal: Callable[[Result], Estimate], borrows: bool = False
) -> Estimate:
    """What the chains say, in at most so many draws.

    Where they hold same-time answers fixed in lagged links or in covariates', `temporal` has those.
    """
    draws, items = fitted_draws(result, count), item_count(result)
    if same_time := mode_of(result).same_time:
        estimate = contemporaneous(result, draws)
        directed = replicable(result, estimate.directed & estimate.listed)
        estimate = replace(estimate, directed=directed)
    else:
        estimate = of_graph(result, draws.coefficients)
    if borrows:
        estimate = _with_limited_borrowing(estimate)
    if same_time and result.steps and result.problem.prior.allowed[:, items:].any():
        return temporal(result).with_same_time(estimate, items)
    return estimate


def _with_limited_borrowing(estimate: Estimate) -> Estimate:
    """Tight coupling gives every group the links that most have, whatever its own answers say."""
    squares = np.sum(estimate.draws**2, axis=0) / estimate.draw_counts
    errors = np.sqrt((squares - estimate.weight**2).clip(1e-12))
    own = normal_log_bayes_factor(estimate.weight, errors, USUAL_WEIGHT)
    most = special.expit(own + special.logit(MOST_BORROWED))
    borrowed = (most < estimate.probability) & ~estimate.required
    kept = np.divide(most, estimate.probability, out=np.ones_like(most), where=borrowed)
    return replace(
        estimate,
        draws=sparsified(estimate.draws, kept),
        probability=estimate.probability * kept,
        prior=np.where(borrowed, MOST_BORROWED, estimate.prior),
    )


def pooling_factors(seen: Observations, count: int) -> Floats:
    """[draw]: what to multiply each draw's weights by. They come in pairs with a mean of 1.

    A weight of all rows pooled is not that of the average person. Where people's lagged weights
    differ, pooling counts their differences as shocks. That weakens the other links, and
    strengthens self-loops, by about the share of the variance that it is. Robust weights take a
    little from every link too. More people cure neither, so intervals allow for both.
    """
    rows, share = seen.rows, 0.0
    if rows.lagged and len(seen.people) > 1 and rows.preparation.effective_size:
        items = len(rows.timeline.items)
        sizes = rows.sizes[1].by_link[:items, :items].clip(1)
        share = len(seen.people) * np.sum(1 / sizes - 1 / len(rows.whole)) / items
    spread = np.hypot(min(share, _MOST_SHARE), _ROBUST_LOSS * rows.preparation.robust)
    errors = np.random.default_rng(0).normal(0, spread, (count, 1)) * [1, -1]
    return np.asarray(1 + errors.ravel()[:count])
