"""Joint draws of graph and coefficients, and the small checks that findings share."""

import functools
from collections.abc import Callable
from typing import TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from mixbn.compiling import Bools, Floats
from mixbn.errors import InputError
from mixbn.groups.result import GroupedResult
from mixbn.model.weights import Draws, draw_parameters
from mixbn.regulation.result import TargetResult
from mixbn.run.problem import Problem
from mixbn.run.result import Result
from mixbn.wording import listing

_MOST_COEFFICIENTS = 6_000_000
MOST_DRAWS = 1000
_FEWEST_DRAWS = 40
"""Fewer would have no 95% interval, however large the network."""
_Found = TypeVar("_Found")


def _once(
    key: Callable[[Result], object], make: Callable[[Result], _Found]
) -> Callable[[Result], _Found]:
    made: WeakKeyDictionary[object, _Found] = WeakKeyDictionary()

    @functools.wraps(make)
    def cached(result: Result) -> _Found:
        require_one_network(result)
        if key(result) not in made:
            made[key(result)] = make(result)
        return made[key(result)]

    return cached


def once_for_chains(make: Callable[[Result], _Found]) -> Callable[[Result], _Found]:
    """What it makes outlives a change of presentation, but not further sampling."""
    return _once(lambda result: result.chains[0], make)


def once_for_data(make: Callable[[Result], _Found]) -> Callable[[Result], _Found]:
    """What it makes outlives further sampling too."""
    return _once(lambda result: result.problem, make)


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
    """Of the fitted model. The same result always gives the same draws."""
    graphs = sampled_graphs(result)
    thinned = evenly(graphs, draw_count(graphs, len(graphs)))
    rng = np.random.default_rng(result.problem.settings.seed)
    return draw_parameters(result.problem.target, thinned, rng)


def parameter_draws(problem: Problem, graphs: Bools, seed: int, most: int = MOST_DRAWS) -> Draws:
    """As many for every fit of this size, each link as uncertain as its own effective size."""
    if not len(graphs):
        graphs = np.zeros((1, *problem.target.allowed.shape), np.bool_)
    # Groups that shared their random numbers would seem to differ more surely than they do.
    rng = np.random.default_rng([seed, *problem.group.encode()])
    graphs = evenly(graphs, draw_count(graphs, most))
    return draw_parameters(problem.target, graphs, rng, problem.observations.shares)


def draw_count(graphs: Bools, most: int) -> int:
    return min(max(_MOST_COEFFICIENTS // int(graphs[0].size), _FEWEST_DRAWS), most)


def evenly(graphs: Bools, count: int) -> Bools:
    """So many, spread over all. They are repeated if there are too few."""
    return graphs[np.arange(count) * len(graphs) // count]


def sampled_graphs(result: Result) -> Bools:
    require_one_network(result)
    if not len(result.graphs):
        raise InputError("No network has been sampled yet. Run longer.")
    return result.graphs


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
