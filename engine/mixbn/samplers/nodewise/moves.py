"""Tempered chains over one target's parent sets.

A move drops one parent or none, and then draws from all ways to add one or none. That is a Gibbs
step on the set and its base, so it adds, deletes and swaps without ever being rejected. The
chances that it draws from are what is counted (Rao-Blackwellisation).
"""

import math
from typing import NamedTuple

import numpy as np

from mixbn._numba.decorators import inlined_kernel, inner_kernel, kernel
from mixbn.arrays import Floats, Ints
from mixbn.samplers.nodewise import scan
from mixbn.samplers.nodewise.block import WARM_UP_POINTS
from mixbn.samplers.nodewise.regression import Design
from mixbn.samplers.nodewise.scan import BaseSet

POINTS_A_BATCH = 4
_WORK_AT_ONCE = 2**25
_STEPS_BETWEEN_WEIGHTS = 4
_WEIGHT_GRAIN = 1 / 8
_CHUNK = 64


class Regression(NamedTuple):
    """One target's choice of parents."""

    cross: Floats
    own: float
    log_odds: Floats
    size_prior: Floats
    required: int
    """They are the first members of every set."""
    most: int
    along: Floats
    """Scratch."""
    open_odds: Floats
    """Scratch: equal to `log_odds` between moves."""


class Replicas(NamedTuple):
    """Each is one tempered copy of one chain."""

    members: Ints
    sizes: Ints
    scores: Floats
    priors: Floats
    ladders: Ints
    """[chain, level]: the replica at each temperature."""
    inverse_temperatures: Floats


class Totals(NamedTuple):
    batches: Floats
    """[chain, batch, candidate]"""
    moments: Floats
    full: Floats
    """[chain]: the steps at the fan-in."""
    traces: Floats
    """[quantity of TRACES, chain, point]"""


@inner_kernel
def _set_base(
    design: Design, regression: Regression, base: BaseSet, members: Ints
) -> tuple[float, float]:
    """Returns the residual, and the log odds of the members that are not required."""
    residual, odds = regression.own, 0.0
    for depth in range(len(members)):
        scan.push(design, base, depth, members[depth], 0)
        residual -= scan.project(base, depth, regression.cross, regression.along)
        odds += regression.log_odds[members[depth]] if depth >= regression.required else 0.0
    return residual, odds


@kernel
def score_replicas(
    design: Design, regression: Regression, base: BaseSet, replicas: Replicas
) -> None:
    for replica in range(len(replicas.sizes)):
        size = replicas.sizes[replica]
        residual, odds = _set_base(design, regression, base, replicas.members[replica, :size])
        replicas.scores[replica] = scan.base_score(design, base, size, residual)
        replicas.priors[replica] = odds + regression.size_prior[size]


@kernel
def best_partners(
    design: Design,
    regression: Regression,
    base: BaseSet,
    required: Ints,
    partners: Ints,
    values: Floats,
) -> None:
    """For each candidate, the later one that makes the best pair with it, and how good that is."""
    root = len(required)
    residual, _ = _set_base(design, regression, base, required)
    for member in range(len(partners) - 1):
        first = member + 1
        scan.push(design, base, root, member, first)
        left = residual - scan.project(base, root, regression.cross, regression.along)
        scan.open_scan(design, base, root + 1, first)
        scan.score_additions(
            design, base, first, regression.cross, regression.along[: root + 1], left
        )
        partners[member], value = scan.heaviest(base.lines, first, 1.0, regression.log_odds)
        values[member] = value + regression.log_odds[member]


@inlined_kernel
def _choices(regression: Regression, size: int) -> int:
    """A set's bases are equally likely: each parent dropped, and none unless the set is full."""
    return max(size - regression.required + (size < regression.most), 1)


@inner_kernel
def _move(
    design: Design,
    regression: Regression,
    base: BaseSet,
    replicas: Replicas,
    replica: int,
    inverse_temperature: float,
    uniforms: tuple[float, float],
) -> tuple[int, float, float, float]:
    """Draw a base from the replica's set, and then a set given that base.

    A set's weight is its tempered posterior times its chance of giving this base, 1 / `_choices`.
    Returns the base's size, residual and own weight, and the weight of all the sets.
    """
    members, depth, lines = replicas.members[replica], replicas.sizes[replica], base.lines
    dropped = regression.required + int(uniforms[0] * _choices(regression, depth))
    if dropped < depth:
        depth -= 1
        members[dropped] = members[depth]
    residual, odds = _set_base(design, regression, base, members[:depth])
    score, prior = (
        scan.base_score(design, base, depth, residual),
        odds + regression.size_prior[depth],
    )
    staying = inverse_temperature * score + prior - math.log(_choices(regression, depth))
    reference = max(
        staying, inverse_temperature * replicas.scores[replica] + replicas.priors[replica]
    )
    total = 0.0
    if depth < regression.most:
        scan.open_scan(design, base, depth, 0)
        scan.score_additions(design, base, 0, regression.cross, regression.along[:depth], residual)
        for at in range(depth):
            regression.open_odds[members[at]] = -np.inf
        adding = odds + regression.size_prior[depth + 1] - math.log(_choices(regression, depth + 1))
        total = scan.weigh(lines, 0, inverse_temperature, regression.open_odds, adding - reference)
        if total > scan.TOO_HEAVY:
            reference = (
                adding + scan.heaviest(lines, 0, inverse_temperature, regression.open_odds)[1]
            )
            total = scan.weigh(
                lines, 0, inverse_temperature, regression.open_odds, adding - reference
            )
        for at in range(depth):
            regression.open_odds[members[at]] = regression.log_odds[members[at]]
    own = math.exp(staying - reference)
    point = uniforms[1] * (own + total) - own
    added = _pick(lines[scan.WEIGHT], point) if point >= 0 else -1
    if added >= 0:
        members[depth], score = added, lines[scan.SCORE, added]
        prior = odds + regression.log_odds[added] + regression.size_prior[depth + 1]
    replicas.sizes[replica] = depth + (added >= 0)
    replicas.scores[replica], replicas.priors[replica] = score, prior
    return depth, residual, own, own + total


@inlined_kernel
def _pick(weights: Floats, point: float) -> int:
    """Where the running sum passes the point. If rounding keeps it short, -1."""
    for start in range(0, len(weights), _CHUNK):
        chunk = weights[start : start + _CHUNK]
        total = scan.sum_of(chunk)
        if point >= total:
            point -= total
            continue
        for at in range(len(chunk)):
            point -= chunk[at]
            if point < 0:
                return start + at
    return -1


@kernel
def advance(
    design: Design,
    regression: Regression,
    base: BaseSet,
    replicas: Replicas,
    totals: Totals,
    rng: np.random.Generator,
    plan: tuple[int, int, int],
    step: int,
    stop: int,
) -> int:
    """Advance all chains towards `stop`, and return the step reached. Warm-up steps are negative.

    Only the score is tempered, so only the scores decide a swap between two levels.
    `plan` is the warm-up, the length of a batch, and the tempered moves in each step.
    """
    warm_up, length, tempered_moves = plan
    chains, levels = replicas.ladders.shape
    columns, work = len(regression.cross), 0
    while step < stop and work < _WORK_AT_ONCE:
        for chain in range(chains):
            ladder = replicas.ladders[chain]
            for move in range(tempered_moves + 1):
                # The cold move comes last, so its scan is the one that is counted.
                level = (
                    1 + (step * tempered_moves + move) % (levels - 1)
                    if move < tempered_moves
                    else 0
                )
                uniforms = rng.random(), rng.random()
                depth, residual, own, total = _move(
                    design,
                    regression,
                    base,
                    replicas,
                    ladder[level],
                    replicas.inverse_temperatures[level],
                    uniforms,
                )
                work += (columns + 32) * (depth * depth // 2 + 32)
            if step >= 0:
                batch = totals.batches[chain, step // length]
                scan.accumulate(batch, 1 / total, base.lines[scan.WEIGHT])
                for at in range(depth):
                    batch[base.members[at]] += 1.0
                totals.full[chain] += replicas.sizes[ladder[0]] == design.fan_in
            if step >= 0 and step % _STEPS_BETWEEN_WEIGHTS == 0:
                shares, along = (own, _WEIGHT_GRAIN * total, 1 / total), regression.along[:depth]
                gap = rng.random()
                scan.add_moments(design, base, 0, along, residual, shares, gap, totals.moments)
            point = WARM_UP_POINTS + (
                step * POINTS_A_BATCH // length if step >= 0 else step * WARM_UP_POINTS // warm_up
            )
            cold = ladder[0]
            totals.traces[0, chain, point] = replicas.scores[cold] + replicas.priors[cold]
            totals.traces[1, chain, point] = replicas.sizes[cold]
            for lower in range(step % 2, levels - 1, 2):
                colder, hotter = ladder[lower], ladder[lower + 1]
                cooling = (
                    replicas.inverse_temperatures[lower] - replicas.inverse_temperatures[lower + 1]
                )
                gain = cooling * (replicas.scores[hotter] - replicas.scores[colder])
                if rng.random() < math.exp(min(gain, 0.0)):
                    ladder[lower], ladder[lower + 1] = hotter, colder
        step += 1
    return step
