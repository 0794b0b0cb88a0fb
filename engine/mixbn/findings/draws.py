"""Joint draws of graph and coefficients, and the small checks that findings share."""

from weakref import WeakKeyDictionary

import numpy as np

from mixbn.analysis.weights import Draws, draw_parameters
from mixbn.compiling import Bools, Floats
from mixbn.data.wording import listing
from mixbn.errors import InputError
from mixbn.groups.result import GroupedResult
from mixbn.regulation.result import TargetResult
from mixbn.run.chain import Chain
from mixbn.run.result import Result

_MOST_COEFFICIENTS = 6_000_000
_FEWEST_DRAWS = 40
"""Fewer would have no 95% interval, however large the network."""
# Keyed on a chain, which outlives a change of presentation but not further sampling.
_DRAWN: WeakKeyDictionary[Chain, Draws] = WeakKeyDictionary()


def require_one_network(result: object) -> None:
    if isinstance(result, GroupedResult):
        raise InputError(
            "This needs one network, so choose a group, as in result.groups[name]. The groups are "
            f"{listing(result.groups)}.",
            option="group",
        )
    if isinstance(result, TargetResult):
        raise InputError(
            "This needs samples of the whole network, and this one was solved target by target. "
            "Read its edges, strongest, neighbourhood and regulators instead."
        )


def item_count(result: Result | GroupedResult) -> int:
    """The nodes that are not covariates. They come first."""
    return len(result.items) - len(result.observations.covariates)


def joint_draws(result: Result) -> Draws:
    """The same result always gives the same draws."""
    require_one_network(result)
    if result.chains[0] not in _DRAWN:
        graphs = sampled_graphs(result)
        affordable = max(_MOST_COEFFICIENTS // graphs[0].size, _FEWEST_DRAWS)
        thinned = evenly(graphs, min(affordable, len(graphs)))
        rng = np.random.default_rng(result.problem.settings.seed)
        _DRAWN[result.chains[0]] = draw_parameters(result.problem.target, thinned, rng)
    return _DRAWN[result.chains[0]]


def evenly(graphs: Bools, count: int) -> Bools:
    """So many, spread over all. They are repeated if there are too few."""
    return graphs[np.arange(count) * len(graphs) // count]


def sampled_graphs(result: Result) -> Bools:
    require_one_network(result)
    if not len(result.graphs):
        raise InputError("No network has been sampled yet. Run longer.")
    return result.graphs


def by_lag(coefficients: Floats) -> tuple[Floats, Floats]:
    """The same-time and the lagged [draw, child, parent]. A static network's lagged ones are 0."""
    nodes = coefficients.shape[1]
    same_time, lagged = coefficients[..., :nodes], coefficients[..., nodes:]
    return same_time, lagged if lagged.size else np.zeros_like(same_time)


def carried(coefficients: Floats) -> tuple[Floats, Floats]:
    """How a change spreads within a prompt, and how one prompt's values reach the next."""
    same_time, lagged = by_lag(coefficients)
    return np.asarray(np.linalg.inv(np.eye(same_time.shape[1]) - same_time), np.float64), lagged


def summarised(draws: Floats) -> dict[str, Floats]:
    """The median and 95% interval over the first axis, as flat columns."""
    # Weibull's rule covers 95% on average also with few draws, where the usual one is too narrow.
    flat = draws.reshape(len(draws), -1)
    levels = np.quantile(flat, [0.5, 0.025, 0.975], axis=0, method="weibull")
    return dict(zip(("estimate", "low", "high"), levels, strict=True))


def place_of(result: Result, item: str) -> int:
    require_one_network(result)
    if item not in result.items:
        raise InputError(f"'{item}' is not one of the items: {listing(result.items)}.")
    return result.items.index(item)


def require_count(name: str, value: object, least: int, most: int) -> None:
    if not isinstance(value, int | np.integer) or not least <= value <= most:
        raise InputError(f"'{name}' must be a whole number from {least} to {most}, not {value!r}.")
