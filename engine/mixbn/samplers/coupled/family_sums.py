"""Each group's families, summed with a penalty for their mismatches with a hypernetwork.

A sum runs over the families that have no `blocked` member, and counts mismatches with `shared`.
As in order.py, weights are relative to the heaviest family that fits.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mixbn._numba.decorators import inlined_kernel, inner_kernel
from mixbn._numba.intrinsics import count_bits, lowest_bit
from mixbn._numba.vectors import vector_exp
from mixbn.arrays import Bits, Floats, Ints
from mixbn.model.coupling import COUPLINGS, MOST_COUPLING, SLACKS
from mixbn.model.posterior import GraphPosterior
from mixbn.samplers.order import NEGLIGIBLE, decays
from mixbn.samplers.parent_sets import list_families

_LARGEST_POWER = 600.0


class Families(NamedTuple):
    bounds: Ints
    """Of each part, which is one node of one group. Its families run heaviest first."""
    members: Bits
    """[family, word], with lagged and required parents."""
    log_weights: Floats
    decay: Floats


def make_families(groups: Sequence[GraphPosterior]) -> Families:
    parts = [list_families(own, node) for own in groups for node in range(own.shape[0])]
    members, log_weights = (np.concatenate(column) for column in zip(*parts, strict=True))
    bounds = np.cumsum([0, *(len(weights) for _, weights in parts)])
    return Families(bounds, members, log_weights, decays(log_weights))


@inner_kernel
def sum_by_mismatches(
    table: Families, part: int, blocked: Bits, shared: Bits, sums: Floats
) -> float:
    """Fill in the weight of each number of mismatches, for any β. Returns the log of their unit."""
    for count in range(len(sums)):
        sums[count] = 0.0
    heaviest, its_mismatches = _heaviest(table, part, blocked, shared)
    if heaviest < 0:
        return -math.inf
    members, decay = table.members[heaviest:], table.decay[heaviest : table.bounds[part + 1]]
    weight, least = 1.0, NEGLIGIBLE * vector_exp(-MOST_COUPLING * its_mismatches)
    for entry in range(len(decay)):
        fits, mismatches = _compare(members, entry, blocked, shared)
        sums[np.uint64(mismatches)] += weight * fits
        weight *= decay[entry]
        if weight <= least:
            break
    return float(table.log_weights[heaviest])


@inlined_kernel
def log_penalised(sums: Floats, fan_in: int, level: int) -> float:
    """The log of the total of those sums at this level of β."""
    fewest, total = 0, 0.0
    while fewest < len(sums) and sums[fewest] == 0:
        fewest += 1
    # Two families differ in at most twice the fan-in.
    for count in range(min(fewest + 2 * fan_in, len(sums) - 1), fewest - 1, -1):
        total = total * SLACKS[level] + sums[count]
    return float(math.log(total) - fewest * COUPLINGS[level])


@inner_kernel
def add_up(
    table: Families,
    part: int,
    blocked: Bits,
    shared: Bits,
    coupling: float,
    goal: float,
    scratch: Floats,
) -> tuple[float, int]:
    """Sum the penalised weights until the total passes the goal. Returns it and the last family.

    Leaves in scratch[0], for each parent, the part of the total that is mismatched there.
    """
    apart, penalties = scratch[0], scratch[1]
    heaviest, its_mismatches = _heaviest(table, part, blocked, shared)
    for count in range(len(apart)):
        apart[count] = 0.0
        penalties[count] = vector_exp(min(coupling * (its_mismatches - count), _LARGEST_POWER))
    members, decay = table.members[heaviest:], table.decay[heaviest : table.bounds[part + 1]]
    # Low enough for the sum to hold also once an edge of the hypernetwork has changed.
    least = NEGLIGIBLE * vector_exp(-coupling * (its_mismatches + 1))
    total, weight, last = 0.0, 1.0, 0
    for entry in range(len(decay)):
        fits, mismatches = _compare(members, entry, blocked, shared)
        if fits:
            term, last = weight * penalties[mismatches], entry
            total += term
            for word in range(len(shared)):
                differing = members[entry, word] ^ shared[word]
                while differing:
                    apart[64 * word + lowest_bit(differing)] += term
                    differing &= differing - np.uint64(1)
        weight *= decay[entry]
        if total > goal or weight <= least:
            break
    return total, heaviest + last


@inlined_kernel
def _heaviest(table: Families, part: int, blocked: Bits, shared: Bits) -> tuple[int, int]:
    """The first family that fits and its mismatches, or -1 if a required parent is blocked."""
    for entry in range(table.bounds[part], table.bounds[part + 1]):
        fits, mismatches = _compare(table.members, entry, blocked, shared)
        if fits:
            return entry, mismatches
    return -1, 0


@inlined_kernel
def _compare(members: Bits, entry: int, blocked: Bits, shared: Bits) -> tuple[bool, int]:
    """Whether the family has no blocked member, and its mismatches."""
    outside, mismatches = members[entry, 0] & blocked[0], count_bits(members[entry, 0] ^ shared[0])
    for word in range(1, len(shared)):
        outside |= members[entry, word] & blocked[word]
        mismatches += count_bits(members[entry, word] ^ shared[word])
    return bool(outside == 0), mismatches
