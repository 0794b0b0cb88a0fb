"""What a finding asks of its result and its arguments, and for how long it is kept."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

import numpy as np

from mixbn.errors import InputError
from mixbn.results.base import BaseResult
from mixbn.results.nodewise.result import TargetResult
from mixbn.results.single import Result
from mixbn.settings import MODES, Mode
from mixbn.wording import listing

_Finding = TypeVar("_Finding", bound=Callable[..., Any])


def cached_by(key: Callable[..., object]) -> Callable[[_Finding], _Finding]:
    """Keep each outcome while the object lives that `key` picks from the same arguments."""

    def decorate(make: _Finding) -> _Finding:
        made: WeakKeyDictionary[object, object] = WeakKeyDictionary()

        @functools.wraps(make)
        def cached(result: Result, *others: object) -> object:
            require_one_network(result)
            if (owner := key(result, *others)) not in made:
                made[owner] = make(result, *others)
            return made[owner]

        return cast(_Finding, cached)

    return decorate


once_for_chains = cached_by(lambda result: result.chains[0])
"""What it makes outlives a change of presentation, but not further sampling."""
once_for_data = cached_by(lambda result: result.problem)
"""What it makes outlives further sampling too."""


def require_one_network(result: BaseResult[Any, Any]) -> None:
    if result.groups:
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


def require_draws(result: Result) -> None:
    require_one_network(result)
    if not len(result.graphs):
        raise InputError("No network has been sampled yet. Run longer.")


def require_count(name: str, value: object, least: int, most: int) -> None:
    if not isinstance(value, int | np.integer) or not least <= value <= most:
        raise InputError(f"'{name}' must be a whole number from {least} to {most}, not {value!r}.")


def place_of(result: Result, item: str) -> int:
    require_one_network(result)
    if item not in result.items:
        raise InputError(f"'{item}' is not one of the items: {listing(result.items)}.")
    return result.items.index(item)


def item_count(result: Result) -> int:
    """The nodes that are not covariates. They come first."""
    return len(result.observations.rows.timeline.items)


def mode_of(result: Result) -> Mode:
    return MODES[result.problem.settings.mode]
