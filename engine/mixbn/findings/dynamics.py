"""What the network does as a whole: strengths, feedback loops and responses."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from mixbn.compiling import Floats
from mixbn.errors import InputError
from mixbn.findings.draws import (
    by_lag,
    carried,
    item_count,
    joint_draws,
    place_of,
    require_count,
    summarised,
)
from mixbn.model.settings import MODES
from mixbn.run.result import Result

LONGEST_LOOP = 4
_CLEAR_SIGN = 0.95
_LOOP_COLUMNS = ["loop", "items", "lags", "probability", "sign", "p_reinforcing", "gain"]
_Arrow = tuple[int, int]
"""Child and parent."""


class WhatIf(NamedTuple):
    table: pd.DataFrame
    """step (0 is now), item, and the change in standard deviations: estimate (the median), low
    and high (95%). The raised item is included. A static network has step 0 alone."""
    assumptions: str


def strengths(result: Result) -> pd.DataFrame:
    """Each item's summed absolute weights, without self-loops, in item order: this is no ranking.

    A covariate's links are its own "same time" strength, and add to no item's.

    item; measure: "in" and "out" for lagged links, and "same time" for the others, whose direction
    is seldom known (only those of the mode appear); estimate (the median), low and high (95%).
    """
    same_time, lagged = by_lag(np.abs(joint_draws(result).coefficients))
    mode, own = MODES[result.problem.settings.mode], lagged.diagonal(axis1=1, axis2=2)
    totals: dict[str, Floats] = {}
    if mode.lagged:
        totals |= {"in": lagged.sum(axis=2) - own, "out": lagged.sum(axis=1) - own}
    if mode.same_time or result.observations.covariates:
        incoming = same_time[..., : item_count(result)].sum(axis=2)
        totals["same time"] = same_time.sum(axis=1) + incoming
    tables = (
        pd.DataFrame({"item": result.items, "measure": measure, **summarised(draws)})
        for measure, draws in totals.items()
    )
    return pd.concat(tables, ignore_index=True)


def loops(result: Result, least: float = 0.1) -> pd.DataFrame:
    """Feedback loops through 2 to 4 items that are at least so probable, the likeliest first.

    loop: text with the labels, such as "A → B (next prompt) → A (same time)".
    items: a tuple of item names. lags: the lag of the arrow that leaves each of them.
    probability: that one network has all these arrows at once.
    sign: "reinforcing" or "dampening" if that is 95% probable given the loop, else "unclear".
    p_reinforcing: given the loop, the probability of a positive product of weights.
    gain: the median of that product.
    """
    if not isinstance(least, int | float) or not 0.01 <= least <= 1:
        raise InputError(f"'least' must be a probability from 0.01 to 1, not {least!r}.")
    coefficients = joint_draws(result).coefficients
    rows = [_loop_row(result, coefficients, cycle) for cycle in _cycles(coefficients, least)]
    table = pd.DataFrame(rows, columns=_LOOP_COLUMNS)
    numbers = dict.fromkeys(["probability", "p_reinforcing", "gain"], float)
    return table.astype(numbers).sort_values(
        "probability", ascending=False, kind="stable", ignore_index=True
    )


def _cycles(coefficients: Floats, least: float) -> Iterator[list[_Arrow]]:
    """Each cycle once, from its first item. A path ends as soon as too few draws have it."""
    draws, nodes, _ = coefficients.shape
    has = coefficients != 0
    leaving: list[list[tuple[_Arrow, int]]] = [[] for _ in range(nodes)]
    for child, parent in np.argwhere(has.sum(axis=0) >= least * draws).tolist():
        if child != parent % nodes:
            bits = int.from_bytes(np.packbits(has[:, child, parent]).tobytes())
            leaving[parent % nodes].append(((child, parent), bits))

    def extend(start: int, path: list[_Arrow], holders: int) -> Iterator[list[_Arrow]]:
        visited = [child for child, _ in path]
        for arrow, bits in leaving[visited[-1] if path else start]:
            if (shared := holders & bits).bit_count() < least * draws:
                continue
            if arrow[0] == start:
                yield [*path, arrow]
            elif arrow[0] > start and arrow[0] not in visited and len(path) + 1 < LONGEST_LOOP:
                yield from extend(start, [*path, arrow], shared)

    for start in range(nodes):
        yield from extend(start, [], -1)


def _loop_row(result: Result, coefficients: Floats, cycle: list[_Arrow]) -> tuple[object, ...]:
    children, parents = np.array(cycle).T
    products = coefficients[:, children, parents].prod(axis=1)
    gains = np.sort(products[products != 0])
    positive = np.count_nonzero(gains > 0) / len(gains)
    clear = max(positive, 1 - positive) >= _CLEAR_SIGN
    sign = ("reinforcing" if positive > 0.5 else "dampening") if clear else "unclear"
    lags, sources = np.divmod(parents, len(result.items))
    items, label = tuple(result.items[source] for source in sources), result.presentation.label
    stops = (
        f"{label(result.items[child])} ({'next prompt' if lag else 'same time'})"
        for child, lag in zip(children, lags, strict=True)
    )
    text, share = " → ".join([label(items[0]), *stops]), len(gains) / len(products)
    return text, items, tuple(lags.tolist()), share, sign, positive, gains[len(gains) // 2]


def what_if(result: Result, item: str, steps: int = 5) -> WhatIf:
    """The model's response, now and over `steps` prompts, to one standard deviation more `item`."""
    raised = place_of(result, item)
    require_count("steps", steps, 0, 100)
    spread, lagged = carried(joint_draws(result).coefficients)
    path = [spread[:, :, [raised]]]
    for _ in range(steps if MODES[result.problem.settings.mode].lagged else 0):
        path.append(spread @ (lagged @ path[-1]))
    index = pd.MultiIndex.from_product([range(len(path)), result.items], names=["step", "item"])
    table = pd.DataFrame(summarised(np.stack(path, axis=1)), index).reset_index()
    return WhatIf(table, _assumptions(result, item))


def _assumptions(result: Result, item: str) -> str:
    mode = MODES[result.problem.settings.mode]
    now = (
        "Same-time links pass the change on at once. Where the data leave their direction open, "
        "both directions count, which widens the bands."
        if mode.same_time
        else "This network has no same-time links, so nothing else moves until the next prompt."
    )
    if item in result.observations.covariates:
        at_once = (
            "An outside predictor (covariate) moves the items at once, and is back to normal a "
            "prompt later."
        )
        now = f"{at_once} {now}" if mode.same_time else at_once
    later = (
        "Nights and missed prompts are not modelled."
        if mode.lagged
        else "A network of same-time links alone (static) says nothing about later prompts."
    )
    return (
        f"The model sets {result.presentation.label(item)} one standard deviation higher, once: "
        "that is about one of its usual ups and downs. It assumes that links are straight lines, "
        f"that they stay as they were, and that nothing unmeasured moves two items together. {now} "
        f"{later} Bands hold 95% of the uncertainty about the links and their strengths. This "
        "describes the model: it does not forecast what a treatment would do."
    )
