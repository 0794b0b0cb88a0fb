"""What the networks do over time: feedback loops and responses."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from mixbn.arrays import Floats
from mixbn.errors import InputError
from mixbn.findings.draws import summarised
from mixbn.findings.inputs import item_count, mode_of, place_of, require_count, require_draws
from mixbn.findings.links import largest_first
from mixbn.findings.networks.within import pooling_factors, within
from mixbn.graph.edge_index import at_lag
from mixbn.results.single import Result

LONGEST_LOOP = 4
_CLEAR_SIGN = 0.95
_LOOP_COLUMNS = ["loop", "items", "lags", "probability", "sign", "p_reinforcing", "gain"]


class WhatIf(NamedTuple):
    table: pd.DataFrame
    """step (0 is now), item, and the change in standard deviations: estimate (the median), low
    and high (95%). The raised item is included. A static network has step 0 alone."""
    assumptions: str


def loops(result: Result, least: float = 0.1) -> pd.DataFrame:
    """The temporal network's loops through 2 to 4 items that are so probable, the likeliest first.

    loop: text with the labels, such as "A → B → A".
    items: a tuple of item names. lags: of the arrow that leaves each of them, all 1.
    probability: that one network has all these arrows at once.
    sign: "reinforcing" or "dampening" if that is 95% probable given the loop, else "unclear".
    p_reinforcing: given the loop, the probability of a positive product of weights.
    gain: the median of that product.
    """
    if not isinstance(least, int | float) or not 0.01 <= least <= 1:
        raise InputError(f"'least' must be a probability from 0.01 to 1, not {least!r}.")
    coefficients = _temporal_draws(result)
    rows = [_loop_row(result, coefficients, cycle) for cycle in _cycles(coefficients, least)]
    numbers = dict.fromkeys(["probability", "p_reinforcing", "gain"], float)
    table = pd.DataFrame(rows, columns=_LOOP_COLUMNS).astype(numbers)
    return largest_first(table, table["probability"].round(2), table["gain"].abs())


def _temporal_draws(result: Result) -> Floats:
    """[draw, child, parent]. A static network has no parents."""
    require_draws(result)
    return at_lag(within(result).draws, 1)


def _cycles(coefficients: Floats, least: float) -> Iterator[list[int]]:
    """Each cycle once, from its first item. A path ends as soon as too few draws have it."""
    draws, nodes, _ = coefficients.shape
    has = coefficients != 0
    leaving: list[dict[int, int]] = [{} for _ in range(nodes)]
    for child, parent in np.argwhere(has.sum(axis=0) >= least * draws).tolist():
        if child != parent:
            leaving[parent][child] = int.from_bytes(np.packbits(has[:, child, parent]).tobytes())

    def extend(path: list[int], holders: int) -> Iterator[list[int]]:
        for child, bits in leaving[path[-1]].items():
            if (shared := holders & bits).bit_count() < least * draws:
                continue
            if child == path[0]:
                yield path
            elif child > path[0] and child not in path and len(path) < LONGEST_LOOP:
                yield from extend([*path, child], shared)

    for start in range(nodes):
        yield from extend([start], -1)


def _loop_row(result: Result, coefficients: Floats, cycle: list[int]) -> tuple[object, ...]:
    products = coefficients[:, np.roll(cycle, -1), cycle].prod(axis=1)
    gains = np.sort(products[products != 0])
    positive = np.count_nonzero(gains > 0) / len(gains)
    clear = max(positive, 1 - positive) >= _CLEAR_SIGN
    sign = ("reinforcing" if positive > 0.5 else "dampening") if clear else "unclear"
    items = tuple(result.items[node] for node in cycle)
    text = " → ".join(map(result.presentation.label, (*items, items[0])))
    share, lags = len(gains) / len(products), (1,) * len(items)
    return text, items, lags, share, sign, positive, gains[len(gains) // 2]


def what_if(result: Result, item: str, steps: int = 5) -> WhatIf:
    """What to expect, now and over `steps` prompts, when `item` is one standard deviation higher.

    It is a generalised impulse response (Pesaran and Shin 1998), which needs no same-time arrows.
    """
    raised = place_of(result, item)
    require_count("steps", steps, 0, 100)
    lagged = _temporal_draws(result)
    path = [_impact(result, raised)[..., None]]
    for _ in range(steps if lagged.size else 0):
        path.append(lagged @ path[-1])
    index = pd.MultiIndex.from_product([range(len(path)), result.items], names=["step", "item"])
    table = pd.DataFrame(summarised(np.stack(path, axis=1)), index).reset_index()
    return WhatIf(table, _assumptions(result, item))


def _impact(result: Result, raised: int) -> Floats:
    """[draw, node]: the change at the same prompt."""
    estimate, items = within(result), item_count(result)
    impact = np.zeros(estimate.draws.shape[:2])
    if raised >= items:
        impact += estimate.draws[..., raised]
    elif mode_of(result).same_time:
        # Each item's shock is regressed on the raised one's, so no graph has a say.
        statistics = result.problem.statistics
        to_shocks = np.hstack([np.eye(items), -estimate.averaged_weight[:items, items:]])
        shocks = to_shocks @ statistics.gram @ to_shocks.T
        slopes = shocks[raised] / shocks[raised, raised]
        spread = shocks / shocks[raised, raised] - np.outer(slopes, slopes)
        spread /= statistics.degrees_of_freedom
        rng, shares = np.random.default_rng(0), result.observations.shares[:items, raised]
        noise = rng.multivariate_normal(0 * slopes, spread, len(impact), method="eigh")
        pooled = np.outer(pooling_factors(result.observations, len(impact)), slopes)
        impact[:, :items] = pooled + noise / np.sqrt(shares)
    impact[:, raised] = 1
    return impact


def _assumptions(result: Result, item: str) -> str:
    mode = mode_of(result)
    now = (
        "The other items move with it at once, as far as they usually do, whichever is the cause."
        if mode.same_time
        else "This network has no same-time links, so nothing else moves until the next prompt."
    )
    if item in result.observations.covariates:
        now = (
            "An outside predictor (covariate) moves the items at once, and is back to normal a "
            "prompt later."
        )
    later = (
        "Nights and missed prompts are not modelled."
        if mode.lagged
        else "A network of same-time links alone (static) says nothing about later prompts."
    )
    return (
        f"Suppose that {result.presentation.label(item)} is one standard deviation higher than "
        "expected, once: that is about one of its usual ups and downs. "
        f"{now} {later} Links are taken to be straight lines that stay as they were. Bands hold "
        "95% of the uncertainty about the links and their strengths. This is what usually goes "
        "with such a moment: it does not forecast what a treatment would do."
    )
