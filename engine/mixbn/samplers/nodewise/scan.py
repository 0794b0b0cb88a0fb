"""Given a base of parents, weigh every set that has one parent more.

The exact method and the chains both do little else. The base's Cholesky factor is carried across
all candidates, and is the same for every target.
"""

import math
from typing import NamedTuple

import numpy as np

from mixbn._numba.decorators import inlined_kernel, inner_kernel
from mixbn._numba.intrinsics import reassociated_add
from mixbn._numba.vectors import vector_exp, vector_log
from mixbn.arrays import Floats, Ints
from mixbn.model.nig import fit_of, look_up
from mixbn.samplers.nodewise.regression import Design

_COLLINEAR = 1e-9
"""A candidate with less than this share of its variance to spare adds nothing to the base."""
_NO_WEIGHT = -600.0
TOO_HEAVY = 1e150
"""Weights that sum to more are worked out again from a higher reference."""
_RECIPROCAL, _VOLUME, _CROSS, SCORE, WEIGHT, _BASE_MEAN, _BASE_SPREAD = range(7)
"""The rows of `lines`. Given the base: 1 / a candidate's variance, the part of its BGe score
that no target changes, and its covariance with the target. The last two are by member."""


class BaseSet(NamedTuple):
    """Entries at a depth describe the first so many members."""

    members: Ints
    ranks: Ints
    log_dets: Floats
    rows: Floats
    """[member, candidate]: the Cholesky factor, transposed."""
    inverse: Floats
    """[member, member]: its inverse. A member that adds nothing has a row of zeros."""
    spare: Floats
    """[depth, candidate]: the variance that the members leave unexplained."""
    lines: Floats
    """Numbers for each candidate, from the latest scan."""


def new_base(design: Design) -> BaseSet:
    depths, columns = design.fan_in + 1, len(design.gram)
    spare = np.zeros((depths, columns))
    spare[0] = design.gram.diagonal()
    return BaseSet(
        members=np.zeros(depths, np.int64),
        ranks=np.zeros(depths, np.int64),
        log_dets=np.zeros(depths),
        rows=np.zeros((depths, columns)),
        inverse=np.zeros((depths, depths)),
        spare=spare,
        lines=np.zeros((_BASE_SPREAD + 1, columns)),
    )


@inlined_kernel
def sum_of(values: Floats) -> float:
    total = 0.0
    for at in range(len(values)):
        total = reassociated_add(total, values[at])
    return total


@inlined_kernel
def add_multiple(into: Floats, start: Floats, factor: float, source: Floats) -> None:
    for at in range(len(into)):
        into[at] = start[at] + factor * source[at]


@inlined_kernel
def accumulate(into: Floats, factor: float, source: Floats) -> None:
    for at in range(len(into)):
        into[at] += factor * source[at]


@inlined_kernel
def _residualise(into: Floats, start: Floats, rows: Floats, along: Floats, first: int) -> None:
    """into = start - along @ rows, from the column `first` on."""
    factor = -along[0] if len(along) else 0.0
    add_multiple(into[first:], start[first:], factor, rows[0, first:] if len(along) else start)
    for depth in range(1, len(along)):
        accumulate(into[first:], -along[depth], rows[depth, first:])


@inner_kernel
def push(design: Design, base: BaseSet, depth: int, member: int, first: int) -> None:
    """Put a member at this depth. Only candidates from `first` on may follow it.

    This is one step of a Cholesky factorisation of the gram matrix, and of the factor's inverse.
    """
    spare = base.spare[depth, member]
    adds = spare > _least_share(design) * base.spare[0, member] and (
        base.ranks[depth] < design.most_rank
    )
    scale = 1 / math.sqrt(spare) if adds else 0.0
    base.members[depth] = member
    base.ranks[depth + 1] = base.ranks[depth] + adds
    base.log_dets[depth + 1] = base.log_dets[depth] + (0.0 if design.is_nig else math.log(spare))
    _residualise(base.rows[depth], design.gram[member], base.rows, base.rows[:depth, member], first)
    row = base.rows[depth, first:]
    before, after = base.spare[depth, first:], base.spare[depth + 1, first:]
    for at in range(len(row)):
        row[at] *= scale
        after[at] = before[at] - row[at] * row[at]
    for column in range(depth):
        total = 0.0
        for earlier in range(column, depth):
            total += base.rows[earlier, member] * base.inverse[earlier, column]
        base.inverse[depth, column] = -total * scale
    base.inverse[depth, depth] = scale


@inlined_kernel
def _least_share(design: Design) -> float:
    """BGe's prior keeps every candidate apart from the others."""
    return _COLLINEAR if design.is_nig else 0.0


@inner_kernel
def open_scan(design: Design, base: BaseSet, depth: int, first: int) -> None:
    """The part of a scan that all targets share."""
    spare, whole = base.spare[depth, first:], base.spare[0, first:]
    reciprocal = base.lines[_RECIPROCAL, first:]
    if design.is_nig:
        room = 1.0 if base.ranks[depth] < design.most_rank else 0.0
        for at in range(len(spare)):
            reciprocal[at] = room / spare[at] if spare[at] > _COLLINEAR * whole[at] else 0.0
        return
    volume, least = base.lines[_VOLUME, first:], design.least_residual
    constant = design.table[depth + 1, 0] - base.log_dets[depth] / 2
    for at in range(len(spare)):
        kept = max(spare[at], least)
        reciprocal[at] = 1 / kept
        volume[at] = constant - vector_log(kept) / 2


@inlined_kernel
def project(base: BaseSet, depth: int, cross: Floats, along: Floats) -> float:
    """Fill in a target's component along the member at this depth, and return its square."""
    member = base.members[depth]
    value = cross[member]
    for earlier in range(depth):
        value -= base.rows[earlier, member] * along[earlier]
    along[depth] = value * base.inverse[depth, depth]
    return float(along[depth] * along[depth])


@inlined_kernel
def base_score(design: Design, base: BaseSet, depth: int, residual: float) -> float:
    residual = max(residual, design.least_residual)
    if design.is_nig:
        return look_up(design.table[depth], design.shift, fit_of(design.dof, residual))
    fit = (design.dof + depth + 1) * math.log(residual)
    return float(design.table[depth, 0] - (base.log_dets[depth] + fit) / 2)


@inner_kernel
def score_additions(
    design: Design, base: BaseSet, first: int, cross: Floats, along: Floats, residual: float
) -> None:
    """Fill the line SCORE. `along` has one component for each member of the base.

    A candidate lowers the residual by the square of its covariance with the target, over its
    variance, both given the base.
    """
    size, least, dof = len(along) + 1, design.least_residual, design.dof
    _residualise(base.lines[_CROSS], cross, base.rows, along, first)
    left, reciprocal = base.lines[_CROSS, first:], base.lines[_RECIPROCAL, first:]
    scores = base.lines[SCORE, first:]
    if design.is_nig:
        for at in range(len(scores)):
            unexplained = max(residual - left[at] * left[at] * reciprocal[at], least)
            scores[at] = fit_of(dof, unexplained)
        row, shift = design.table[size], design.shift
        for at in range(len(scores)):
            scores[at] = look_up(row, shift, scores[at])
    else:
        volume, power = base.lines[_VOLUME, first:], (dof + size + 1) / 2
        for at in range(len(scores)):
            unexplained = max(residual - left[at] * left[at] * reciprocal[at], least)
            scores[at] = volume[at] - power * vector_log(unexplained)


@inner_kernel
def weigh(
    lines: Floats, first: int, inverse_temperature: float, odds: Floats, offset: float
) -> float:
    """Fill the line WEIGHT with exp(tempered score + odds + offset), and return its sum."""
    scores, weights, odds = lines[SCORE, first:], lines[WEIGHT, first:], odds[first:]
    total = 0.0
    for at in range(len(scores)):
        exponent = inverse_temperature * scores[at] + odds[at] + offset
        weight = vector_exp(exponent) if exponent > _NO_WEIGHT else 0.0
        weights[at] = weight
        total = reassociated_add(total, weight)
    return total


@inner_kernel
def heaviest(
    lines: Floats, first: int, inverse_temperature: float, odds: Floats
) -> tuple[int, float]:
    """The candidate with the highest tempered score + odds, and that number."""
    best, highest = first, -np.inf
    for candidate in range(first, len(odds)):
        value = inverse_temperature * lines[SCORE, candidate] + odds[candidate]
        if value > highest:
            best, highest = candidate, value
    return best, highest


@inner_kernel
def add_moments(
    design: Design,
    base: BaseSet,
    first: int,
    along: Floats,
    residual: float,
    shares: tuple[float, float, float],
    gap: float,
    moments: Floats,
) -> float:
    """Add the scanned sets' coefficients to `moments`, [mass | first | second, candidate].

    `shares` are the base's own weight, the weight below which sets are sampled systematically,
    and the factor on all weights. `gap` is the way to the next such sample, and is returned.
    """
    own, grain, factor = shares
    depth, lines = len(along), base.lines
    if base.ranks[depth] < depth:  # Collinear parents have no coefficients of their own.
        return gap
    for member in range(depth):
        mean = spread = 0.0
        for later in range(member, depth):
            mean += base.inverse[later, member] * along[later]
            spread += base.inverse[later, member] ** 2
        lines[_BASE_MEAN, member], lines[_BASE_SPREAD, member] = mean, spread
    for candidate in range(first, lines.shape[1] + 1):
        added = candidate < lines.shape[1]
        weight = lines[WEIGHT, candidate] if added else own
        if weight < grain:
            gap -= weight / grain
            if gap > 0:
                continue
            gap, weight = gap + 1, grain
        reciprocal = lines[_RECIPROCAL, candidate] if added else 0.0
        if weight == 0 or (added and reciprocal == 0):
            continue
        left = lines[_CROSS, candidate] if added else 0.0
        slope, weight = left * reciprocal, weight * factor
        once, twice, noise = _shrinkage(design, depth + added, residual - left * slope)
        for member in range(depth + added):
            column, mean, spread = candidate, slope, reciprocal
            if member < depth:
                overlap = 0.0
                for later in range(member, depth if added else 0):
                    overlap += base.inverse[later, member] * base.rows[later, candidate]
                column, mean = base.members[member], lines[_BASE_MEAN, member] - overlap * slope
                spread = lines[_BASE_SPREAD, member] + overlap * overlap * reciprocal
            moments[0, column] += weight
            moments[1, column] += weight * once * mean
            moments[2, column] += weight * (twice * mean * mean + noise * spread)
    return gap


@inlined_kernel
def _shrinkage(design: Design, size: int, residual: float) -> tuple[float, float, float]:
    """E[w], E[w²] and E[w σ²], where w shrinks the fitted coefficients: δ² / (1 + δ²) for NIG."""
    residual = max(residual, design.least_residual)
    if not design.is_nig:
        return 1.0, 1.0, residual / (design.dof + size - 1)
    fit = fit_of(design.dof, residual)
    score = look_up(design.table[size], design.shift, fit)
    lost = math.exp(look_up(design.table[size + 2], design.shift, fit) - score)
    lost_twice = math.exp(look_up(design.table[size + 4], design.shift, fit) - score)
    once, twice = 1 - lost, 1 - 2 * lost + lost_twice
    return once, twice, (once - (1 - residual) * twice) / (2 * design.dof - 2)
