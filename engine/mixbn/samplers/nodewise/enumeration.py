"""The exact posterior: every parent set is visited once, for a block of targets together."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from mixbn._numba.cancellation import Stepwise
from mixbn._numba.decorators import inner_kernel, kernel
from mixbn.arrays import Floats, Ints
from mixbn.model.size_prior import log_choose
from mixbn.samplers.nodewise import scan
from mixbn.samplers.nodewise.block import Block, Estimates
from mixbn.samplers.nodewise.regression import Design
from mixbn.samplers.nodewise.scan import BaseSet

WEIGHED_SETS = 2**14
"""With more sets, those below this fraction of the posterior are sampled for the weights."""
_BASE_COST = 60
"""What it costs to begin a scan, in sets scored."""
_WORK_AT_ONCE = 2**22


class _Sums(NamedTuple):
    """Each field has a row for each target. Weights are relative to exp(reference)."""

    along: Floats
    residual: Floats
    """[target, depth]"""
    log_odds: Floats
    """[target, depth]: summed over the base."""
    reference: Floats
    by_size: Floats
    total: Floats
    arrows: Floats
    moments: Floats
    gap: Floats


def count_sets(candidates: int, fan_in: int) -> float:
    return float(np.exp(min(special.logsumexp(log_choose(candidates, fan_in)), 700)))


def enumeration_cost(candidates: int, fan_in: int) -> float:
    """For one target, in sets scored."""
    return count_sets(candidates, fan_in) + _BASE_COST * count_sets(candidates - 1, fan_in - 1)


def solve(block: Block, design: Design) -> Stepwise[Estimates]:
    found = Estimates.empty(block.cross.shape, chains=0)
    patterns, pattern_of = np.unique(block.required, axis=0, return_inverse=True)
    for index, pattern in enumerate(patterns):
        rows = np.flatnonzero(pattern_of == index)
        sums = yield from _enumerate_sets(block.take(rows), design, np.flatnonzero(pattern))
        shares = np.minimum(sums.arrows / sums.total[:, None], 1)
        found.probability[rows] = np.where(pattern, 1, shares)
        found.at_fan_in[rows] = sums.by_size[:, -1] / sums.total
        found.set_weights(rows, sums.moments, block.unit[rows, None])
    return found


def _enumerate_sets(block: Block, design: Design, required: Ints) -> Stepwise[_Sums]:
    (targets, columns), depths = block.cross.shape, design.fan_in + 1
    sums = _Sums(
        along=np.zeros((targets, depths)),
        residual=np.repeat(block.own[:, None], depths, axis=1),
        log_odds=np.zeros((targets, depths)),
        reference=np.zeros(targets),
        by_size=np.zeros((targets, depths)),
        total=np.zeros(targets),
        arrows=np.zeros((targets, columns)),
        moments=np.zeros((targets, 3, columns)),
        gap=np.full(targets, 0.5),
    )
    base = scan.new_base(design)
    grain = 1 / WEIGHED_SETS if count_sets(columns, design.fan_in) > WEIGHED_SETS else 0.0
    _begin(design, block, base, sums, required)
    depth = len(required) if len(required) < design.fan_in else -1
    while depth >= 0:
        depth = _walk(design, block, base, sums, len(required), depth, grain)
        yield
    return sums


@kernel
def _begin(design: Design, block: Block, base: BaseSet, sums: _Sums, required: Ints) -> None:
    """Count the set of the required parents alone."""
    root, columns = len(required), len(design.gram)
    for depth in range(root):
        _push(design, block, base, sums, depth, required[depth], 0)
    for target in range(len(block.own)):
        residual = sums.residual[target, root]
        score = scan.base_score(design, base, root, residual)
        sums.reference[target] = score + block.size_prior[target, root]
        sums.total[target] = sums.by_size[target, root] = 1.0
        sums.log_odds[target, root] = 0.0
        along, moments = sums.along[target, :root], sums.moments[target]
        scan.add_moments(design, base, columns, along, residual, (1.0, 0.0, 1.0), 0.0, moments)


@inner_kernel
def _push(
    design: Design, block: Block, base: BaseSet, sums: _Sums, depth: int, member: int, first: int
) -> None:
    scan.push(design, base, depth, member, first)
    for target in range(len(block.own)):
        explained = scan.project(base, depth, block.cross[target], sums.along[target])
        sums.residual[target, depth + 1] = sums.residual[target, depth] - explained
        odds = block.log_odds[target, member]
        sums.log_odds[target, depth + 1] = sums.log_odds[target, depth] + odds


@kernel
def _walk(
    design: Design, block: Block, base: BaseSet, sums: _Sums, root: int, depth: int, grain: float
) -> int:
    """Go on through the bases, depth first. Returns the depth to go on at, or -1 at the end."""
    columns, work = len(design.gram), 0
    while work < _WORK_AT_ONCE:
        first = base.members[depth - 1] + 1 if depth > root else 0
        scan.open_scan(design, base, depth, first)
        _count_additions(design, block, base, sums, depth, first, grain)
        work += len(block.own) * (columns - first + _BASE_COST)
        member = first if depth + 1 < design.fan_in else columns
        while member >= columns - 1:
            if depth == root:
                return -1
            depth -= 1
            member = base.members[depth] + 1
        _push(design, block, base, sums, depth, member, member + 1)
        depth += 1
    return depth


@inner_kernel
def _count_additions(
    design: Design, block: Block, base: BaseSet, sums: _Sums, depth: int, first: int, grain: float
) -> None:
    lines = base.lines
    for target in range(len(block.own)):
        prior = sums.log_odds[target, depth] + block.size_prior[target, depth + 1]
        if prior == -np.inf:
            continue
        along, residual = sums.along[target, :depth], sums.residual[target, depth]
        odds = block.log_odds[target]
        scan.score_additions(design, base, first, block.cross[target], along, residual)
        total = scan.weigh(lines, first, 1.0, odds, prior - sums.reference[target])
        if total > scan.TOO_HEAVY:
            _raise_reference(sums, target, prior + scan.heaviest(lines, first, 1.0, odds)[1])
            total = scan.weigh(lines, first, 1.0, odds, prior - sums.reference[target])
        sums.total[target] += total
        sums.by_size[target, depth + 1] += total
        scan.accumulate(sums.arrows[target, first:], 1.0, lines[scan.WEIGHT, first:])
        for member in range(depth):
            sums.arrows[target, base.members[member]] += total
        least, gap = grain * sums.total[target], sums.gap[target]
        if total < gap * least:
            sums.gap[target] -= total / least
        else:
            sums.gap[target] = scan.add_moments(
                design, base, first, along, residual, (0.0, least, 1.0), gap, sums.moments[target]
            )


@inner_kernel
def _raise_reference(sums: _Sums, target: int, reference: float) -> None:
    factor = math.exp(sums.reference[target] - reference)
    sums.reference[target] = reference
    sums.total[target] *= factor
    for size in range(sums.by_size.shape[1]):
        sums.by_size[target, size] *= factor
    for column in range(sums.arrows.shape[1]):
        sums.arrows[target, column] *= factor
        for order in range(3):
            sums.moments[target, order, column] *= factor
