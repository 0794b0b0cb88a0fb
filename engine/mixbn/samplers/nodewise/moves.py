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
from mixbn.samplers.nodewise.scan import Base

POINTS_A_BATCH = 4
_WORK_AT_ONCE = 2**25
_STEPS_BETWEEN_WEIGHTS = 4
_WEIGHT_GRAIN = 1 / 8
_CHUNK = 64


class Family(NamedTuple):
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


class Walkers(NamedTuple):
    """A walker is one heated copy of one chain."""

    members: Ints
    sizes: Ints
    scores: Floats
    priors: Floats
    ladders: Ints
    """[chain, rung]: the walker at each heat."""
    heats: Floats


class Counts(NamedTuple):
    batches: Floats
    """[chain, batch, candidate]"""
    moments: Floats
    full: Floats
    """[chain]: the steps at the fan-in."""
    traces: Floats
    """[quantity of TRACES, chain, point]"""


@inner_kernel
def _set_base(design: Design, family: Family, base: Base, members: Ints) -> tuple[float, float]:
    """Returns the residual, and the log odds of the members that are not required."""
    residual, odds = family.own, 0.0
    for depth in range(len(members)):
        scan.push(design, base, depth, members[depth], 0)
        residual -= scan.project(base, depth, family.cross, family.along)
        odds += family.log_odds[members[depth]] if depth >= family.required else 0.0
    return residual, odds


@kernel
def score_walkers(design: Design, family: Family, base: Base, walkers: Walkers) -> None:
    for walker in range(len(walkers.sizes)):
        size = walkers.sizes[walker]
        residual, odds = _set_base(design, family, base, walkers.members[walker, :size])
        walkers.scores[walker] = scan.base_score(design, base, size, residual)
        walkers.priors[walker] = odds + family.size_prior[size]


@kernel
def best_partners(
    design: Design, family: Family, base: Base, required: Ints, partners: Ints, values: Floats
) -> None:
    """For each candidate, the later one that makes the best pair with it, and how good that is."""
    root = len(required)
    residual, _ = _set_base(design, family, base, required)
    for member in range(len(partners) - 1):
        first = member + 1
        scan.push(design, base, root, member, first)
        left = residual - scan.project(base, root, family.cross, family.along)
        scan.open_scan(design, base, root + 1, first)
        scan.score_additions(design, base, first, family.cross, family.along[: root + 1], left)
        partners[member], value = scan.heaviest(base.lines, first, 1.0, family.log_odds)
        values[member] = value + family.log_odds[member]


@inlined_kernel
def _choices(family: Family, size: int) -> int:
    """A set's bases are equally likely: each parent dropped, and none unless the set is full."""
    return max(size - family.required + (size < family.most), 1)


@inner_kernel
def _move(
    design: Design,
    family: Family,
    base: Base,
    walkers: Walkers,
    walker: int,
    heat: float,
    uniforms: tuple[float, float],
) -> tuple[int, float, float, float]:
    """Draw a base from the walker's set, and then a set given that base.

    A set's weight is its heated posterior times its chance of giving this base, 1 / `_choices`.
    Returns the base's size, residual and own weight, and the weight of all the sets.
    """
    members, depth, lines = walkers.members[walker], walkers.sizes[walker], base.lines
    dropped = family.required + int(uniforms[0] * _choices(family, depth))
    if dropped < depth:
        depth -= 1
        members[dropped] = members[depth]
    residual, odds = _set_base(design, family, base, members[:depth])
    score, prior = scan.base_score(design, base, depth, residual), odds + family.size_prior[depth]
    staying = heat * score + prior - math.log(_choices(family, depth))
    reference = max(staying, heat * walkers.scores[walker] + walkers.priors[walker])
    total = 0.0
    if depth < family.most:
        scan.open_scan(design, base, depth, 0)
        scan.score_additions(design, base, 0, family.cross, family.along[:depth], residual)
        for at in range(depth):
            family.open_odds[members[at]] = -np.inf
        adding = odds + family.size_prior[depth + 1] - math.log(_choices(family, depth + 1))
        total = scan.weigh(lines, 0, heat, family.open_odds, adding - reference)
        if total > scan.TOO_HEAVY:
            reference = adding + scan.heaviest(lines, 0, heat, family.open_odds)[1]
            total = scan.weigh(lines, 0, heat, family.open_odds, adding - reference)
        for at in range(depth):
            family.open_odds[members[at]] = family.log_odds[members[at]]
    own = math.exp(staying - reference)
    point = uniforms[1] * (own + total) - own
    added = _pick(lines[scan.WEIGHT], point) if point >= 0 else -1
    if added >= 0:
        members[depth], score = added, lines[scan.SCORE, added]
        prior = odds + family.log_odds[added] + family.size_prior[depth + 1]
    walkers.sizes[walker] = depth + (added >= 0)
    walkers.scores[walker], walkers.priors[walker] = score, prior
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
    family: Family,
    base: Base,
    walkers: Walkers,
    counts: Counts,
    rng: np.random.Generator,
    plan: tuple[int, int, int],
    step: int,
    stop: int,
) -> int:
    """Advance all chains towards `stop`, and return the step reached. Warm-up steps are negative.

    Only the score is heated, so only the scores decide an exchange between two rungs.
    `plan` is the warm-up, the length of a batch, and the heated moves in each step.
    """
    warm_up, length, heated_moves = plan
    chains, rungs = walkers.ladders.shape
    columns, work = len(family.cross), 0
    while step < stop and work < _WORK_AT_ONCE:
        for chain in range(chains):
            ladder = walkers.ladders[chain]
            for move in range(heated_moves + 1):
                # The cold move comes last, so its scan is the one that is counted.
                rung = 1 + (step * heated_moves + move) % (rungs - 1) if move < heated_moves else 0
                uniforms = rng.random(), rng.random()
                depth, residual, own, total = _move(
                    design, family, base, walkers, ladder[rung], walkers.heats[rung], uniforms
                )
                work += (columns + 32) * (depth * depth // 2 + 32)
            if step >= 0:
                batch = counts.batches[chain, step // length]
                scan.accumulate(batch, 1 / total, base.lines[scan.WEIGHT])
                for at in range(depth):
                    batch[base.members[at]] += 1.0
                counts.full[chain] += walkers.sizes[ladder[0]] == design.fan_in
            if step >= 0 and step % _STEPS_BETWEEN_WEIGHTS == 0:
                shares, along = (own, _WEIGHT_GRAIN * total, 1 / total), family.along[:depth]
                gap = rng.random()
                scan.add_moments(design, base, 0, along, residual, shares, gap, counts.moments)
            point = WARM_UP_POINTS + (
                step * POINTS_A_BATCH // length if step >= 0 else step * WARM_UP_POINTS // warm_up
            )
            cold = ladder[0]
            counts.traces[0, chain, point] = walkers.scores[cold] + walkers.priors[cold]
            counts.traces[1, chain, point] = walkers.sizes[cold]
            for lower in range(step % 2, rungs - 1, 2):
                colder, hotter = ladder[lower], ladder[lower + 1]
                cooling = walkers.heats[lower] - walkers.heats[lower + 1]
                gain = cooling * (walkers.scores[hotter] - walkers.scores[colder])
                if rng.random() < math.exp(min(gain, 0.0)):
                    ladder[lower], ladder[lower + 1] = hotter, colder
        step += 1
    return step
