"""A result's networks, each worked out once."""

from dataclasses import replace

import numpy as np

from mixbn.errors import InputError
from mixbn.findings.draws import (
    MOST_DRAWS,
    item_count,
    once_for_chains,
    once_for_data,
    require_one_network,
)
from mixbn.findings.networks.between import between_fit, has_between, person_means
from mixbn.findings.networks.borrowing import on_own_evidence
from mixbn.findings.networks.contemporaneous import contemporaneous
from mixbn.findings.networks.directions import replicable
from mixbn.findings.networks.estimate import Estimate
from mixbn.findings.networks.fitted import fitted_draws, of_graph
from mixbn.findings.networks.pooling import pooling_factors
from mixbn.findings.networks.temporal import reduced_form
from mixbn.model.settings import MODES
from mixbn.run.result import Result
from mixbn.wording import listing

NETWORKS = ("temporal", "contemporaneous", "between")


def network_names(result: Result) -> tuple[str, ...]:
    """The networks that its mode and its data allow. Covariates' links are contemporaneous."""
    require_one_network(result)
    mode = MODES[result.problem.settings.mode]
    has = mode.lagged, mode.same_time or bool(result.observations.covariates), has_between(result)
    return tuple(name for name, own in zip(NETWORKS, has, strict=True) if own)


def require_name(network: str | None) -> None:
    if network not in (None, *NETWORKS, "fitted"):
        choices = listing([*NETWORKS, "fitted"])
        raise InputError(f"There is no network {network!r}. The choices are {choices}.")


def of_network(result: Result, network: str | None) -> Estimate:
    """The estimate that holds it."""
    require_name(network)
    return {"between": between, "fitted": fitted}.get(network or "", within)(result)


@once_for_chains
def fitted(result: Result) -> Estimate:
    return of_graph(result, fitted_draws(result).coefficients)


@once_for_chains
def within(result: Result) -> Estimate:
    """The temporal and the contemporaneous network, whose false links are bounded together."""
    estimate = of_chains(result)
    if result.problem.is_coupled_group:
        estimate = on_own_evidence(estimate)
    if needs_reduced_form(result):
        estimate = _reduced_form(result).with_same_time(estimate, item_count(result))
    factors = pooling_factors(result.observations, len(estimate.draws))
    draws = estimate.draws * factors[:, None, None]
    partials = draws[:, : item_count(result), : item_count(result)]
    partials.clip(-1, 1, out=partials)
    return replace(estimate, draws=draws)


def of_chains(result: Result, count: int = MOST_DRAWS) -> Estimate:
    """What the result's own chains say, with at most so many draws."""
    draws = fitted_draws(result, count)
    if not MODES[result.problem.settings.mode].same_time:
        return of_graph(result, draws.coefficients)
    estimate = contemporaneous(result, draws)
    return replace(estimate, directed=replicable(result, estimate.directed & estimate.listed))


def needs_reduced_form(result: Result) -> bool:
    """Whether the chains hold same-time answers fixed in lagged links, or in covariates'."""
    has_predictors = result.problem.target.allowed[:, item_count(result) :].any()
    return bool(MODES[result.problem.settings.mode].same_time and has_predictors and result.steps)


@once_for_data
def between_chains(result: Result) -> Result:
    return between_fit(result, person_means(result))


@once_for_data
def between(result: Result) -> Estimate:
    return between_of(between_chains(result))


def between_of(fit: Result, count: int = MOST_DRAWS) -> Estimate:
    estimate = contemporaneous(fit, fitted_draws(fit, count))
    return replace(
        estimate,
        decisive_shares=np.ones_like(estimate.prior),
        directed=np.zeros_like(estimate.directed),
    )


@once_for_data
def _reduced_form(result: Result) -> Estimate:
    return reduced_form(result.problem)
