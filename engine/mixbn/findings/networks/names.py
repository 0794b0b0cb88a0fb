"""Which networks a result has, and the estimate that holds each."""

from mixbn.errors import InputError
from mixbn.findings.draws import fitted_draws
from mixbn.findings.inputs import mode_of, once_for_chains, require_one_network
from mixbn.findings.networks.between import between, has_between
from mixbn.findings.networks.estimate import Estimate, of_graph
from mixbn.findings.networks.within import within
from mixbn.results.single import Result
from mixbn.wording import listing

NETWORKS = ("temporal", "contemporaneous", "between")


def network_names(result: Result) -> tuple[str, ...]:
    """The networks that its mode and its data allow. Covariates' links are contemporaneous."""
    require_one_network(result)
    mode = mode_of(result)
    has = mode.lagged, mode.same_time or bool(result.observations.covariates), has_between(result)
    return tuple(name for name, own in zip(NETWORKS, has, strict=True) if own)


def require_name(network: str | None) -> None:
    if network not in (None, *NETWORKS, "fitted"):
        choices = listing([*NETWORKS, "fitted"])
        raise InputError(f"There is no network {network!r}. The choices are {choices}.")


def of_network(result: Result, network: str | None) -> Estimate:
    require_name(network)
    return {"between": between, "fitted": _fitted}.get(network or "", within)(result)


@once_for_chains
def _fitted(result: Result) -> Estimate:
    return of_graph(result, fitted_draws(result).coefficients)
