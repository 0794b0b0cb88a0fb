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


class TargetRegression(NamedTuple):
    """One target's choice of parents."""

    design: Design
    base: BaseSet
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
def _set_base(target: TargetRegression, members: Ints) -> tuple[float, float]:
    """Returns the residual, and the log odds of the members that are not required."""
    design, base = target.design, target.base
    residual, odds = target.own, 0.0
    for depth in range(len(members)):
        scan.push(design, base, depth, members[depth], 0)
        residual -= scan.project(base, depth, target.cross, target.along)
        odds += target.log_odds[members[depth]] if depth >= target.required else 0.0
    return residual, odds


@kernel
def score_replicas(target: TargetRegression, replicas: Replicas) -> None:
    for replica in range(len(replicas.sizes)):
        size = replicas.sizes[replica]
        residual, odds = _set_base(target, replicas.members[replica, :size])
        replicas.scores[replica] = scan.base_score(target.design, target.base, size, residual)
        replicas.priors[replica] = odds + target.size_prior[size]


@kernel
def best_partners(target: TargetRegression, required: Ints, partners: Ints, values: Floats) -> None:
    """For each candidate, the later one that makes the best pair with it, and how good that is."""
    design, base, root = target.design, target.base, len(required)
    residual, _ = _set_base(target, required)
    for member in range(len(partners) - 1):
        first = member + 1
        scan.push(design, base, root, member, first)
        left = residual - scan.project(base, root, target.cross, target.along)
        scan.open_scan(design, base, root + 1, first)
        scan.score_additions(design, base, first, target.cross, target.along[: root + 1], left)
        partners[member], value = scan.heaviest(base.lines, first, 1.0, target.log_odds)
        values[member] = value + target.log_odds[member]


@inlined_kernel
def _choices(target: TargetRegression, size: int) -> int:
    """A set's bases are equally likely: each parent dropped, and none unless the set is full."""
    return max(size - target.required + (size < target.most), 1)


@inner_kernel
def _move(
    target: TargetRegression, replicas: Replicas, replica: int, level: int, rng: np.random.Generator
) -> tuple[int, float, float, float]:
    """Draw a base from the replica's set, and then a set given that base.

    A set's weight is its tempered posterior times its chance of giving this base, 1 / `_choices`.
    Returns the base's size, residual and own weight, and the weight of all the sets.
    """
    design, base = target.design, target.base
    members, depth, lines = replicas.members[replica], replicas.sizes[replica], base.lines
    inverse_temperature, uniforms = (
        replicas.inverse_temperatures[level],
        (rng.random(), rng.random()),
    )
    dropped = target.required + int(uniforms[0] * _choices(target, depth))
    if dropped < depth:
        depth -= 1
        members[dropped] = members[depth]
    residual, odds = _set_base(target, members[:depth])
    score, prior = scan.base_score(design, base, depth, residual), odds + target.size_prior[depth]
    staying = inverse_temperature * score + prior - math.log(_choices(target, depth))
    reference = max(
        staying, inverse_temperature * replicas.scores[replica] + replicas.priors[replica]
    )
    total = 0.0
    if depth < target.most:
        scan.open_scan(design, base, depth, 0)
        scan.score_additions(design, base, 0, target.cross, target.along[:depth], residual)
        for at in range(depth):
            target.open_odds[members[at]] = -np.inf
        adding = odds + target.size_prior[depth + 1] - math.log(_choices(target, depth + 1))
        total = scan.weigh(lines, 0, inverse_temperature, target.open_odds, adding - reference)
        if total > scan.TOO_HEAVY:
            reference = adding + scan.heaviest(lines, 0, inverse_temperature, target.open_odds)[1]
            total = scan.weigh(lines, 0, inverse_temperature, target.open_odds, adding - reference)
        for at in range(depth):
            target.open_odds[members[at]] = target.log_odds[members[at]]
    own = math.exp(staying - reference)
    point = uniforms[1] * (own + total) - own
    added = _pick(lines[scan.WEIGHT], point) if point >= 0 else -1
    if added >= 0:
        members[depth], score = added, lines[scan.SCORE, added]
        prior = odds + target.log_odds[added] + target.size_prior[depth + 1]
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
    target: TargetRegression,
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
    design, base = target.design, target.base
    warm_up, length, tempered_moves = plan
    chains, levels = replicas.ladders.shape
    columns, work = len(target.cross), 0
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
                depth, residual, own, total = _move(target, replicas, ladder[level], level, rng)
                work += (columns + 32) * (depth * depth // 2 + 32)
            if step >= 0:
                batch = totals.batches[chain, step // length]
                scan.accumulate(batch, 1 / total, base.lines[scan.WEIGHT])
                for at in range(depth):
                    batch[base.members[at]] += 1.0
                totals.full[chain] += replicas.sizes[ladder[0]] == design.fan_in
            if step >= 0 and step % _STEPS_BETWEEN_WEIGHTS == 0:
                shares, along = (own, _WEIGHT_GRAIN * total, 1 / total), target.along[:depth]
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
