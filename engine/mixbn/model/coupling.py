"""Coupled groups: each group's graph is drawn towards a hypernetwork, with a strength β of its own.

A group's prior is exp(-β × mismatches) / Z, where Z counts every node's parent sets as if no cycle
could form. Graphs come in stacks [layer, child, parent]: the groups, then the hypernetwork.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from mixbn._numba.decorators import inlined_kernel, inner_kernel, view_kernel
from mixbn.arrays import Bools, Floats, Ints
from mixbn.model.size_prior import log_choose
from mixbn.model.target import Target

MOST_STRENGTH = 30.0
_LEVELS = 1024
STRENGTHS = (np.arange(_LEVELS) + 0.5) * MOST_STRENGTH / _LEVELS
"""β is uniform over these levels. On a grid it can be drawn exactly, also under a fan-in limit."""
SLACKS = np.exp(-STRENGTHS)
"""The weight of a mismatch."""
EDGE_LOG_PARTITIONS = np.log1p(SLACKS)
"""Without a fan-in limit, log Z is this for each edge that a group is free to have."""


class Coupling(NamedTuple):
    """Arrays have the group as their first axis, and otherwise the meaning they have in Target."""

    hyper: Target
    """The graph prior, which the hypernetwork has, and the fan-in, which only the groups have."""
    gram: Floats
    freedom: Floats
    size_score: Floats
    allowed: Bools
    free: Bools
    """Allowed and not required: the edges on which a group can differ from the hypernetwork."""
    kinds: Ints
    """[group, node]: its part of `log_partitions`."""
    log_partitions: Floats
    """[kind, free parents in the hypernetwork, level]: a node's log Z. Empty if no limit binds."""


def couple(hyper: Target, groups: Sequence[Target]) -> Coupling:
    allowed = np.array([group.allowed for group in groups])
    free = allowed & ~hyper.required
    rooms = np.broadcast_to(hyper.fan_in - hyper.required.sum(axis=1), free.shape[:2])
    sizes = np.column_stack([free.sum(axis=2).ravel(), rooms.ravel()])
    distinct, kinds = np.unique(sizes, axis=0, return_inverse=True)
    limited = (sizes[:, 0] > sizes[:, 1]).any()
    log_partitions = np.zeros((len(distinct) * limited, sizes[:, 0].max() + 1, _LEVELS))
    for table, (candidates, room) in zip(log_partitions, distinct.tolist(), strict=False):
        for held in range(candidates + 1):
            table[held] = _log_partition(candidates, held, room)
    return Coupling(
        hyper=hyper,
        gram=np.array([group.gram for group in groups]),
        freedom=np.array([group.freedom for group in groups]),
        size_score=np.array([group.size_score for group in groups]),
        allowed=allowed,
        free=free,
        kinds=kinds.reshape(rooms.shape).astype(np.int64),
        log_partitions=log_partitions,
    )


def _log_partition(candidates: int, held: int, room: int) -> Floats:
    """[level]: sets are counted by the shared parents that they keep, and the others they add."""
    kept, added = np.arange(min(held, room) + 1), np.arange(min(candidates - held, room) + 1)
    keeping = log_choose(held, kept[-1])[:, None] - np.outer(held - kept, STRENGTHS)
    adding = log_choose(candidates - held, added[-1])[:, None] - np.outer(added, STRENGTHS)
    adding_at_most = np.logaddexp.accumulate(adding)[np.minimum(room - kept, added[-1])]
    return np.asarray(np.logaddexp.reduce(keeping + adding_at_most))


def marginal_log_odds(hyper: Target) -> Floats:
    """An edge's prior odds in one group, with β and the hypernetwork averaged out."""
    mismatch, chance = np.mean(SLACKS / (1 + SLACKS)), special.expit(hyper.log_odds)
    return np.asarray(special.logit(chance + mismatch * (1 - 2 * chance)))


@view_kernel
def group_target(coupling: Coupling, group: int, log_odds: Floats) -> Target:
    hyper = coupling.hyper
    return Target(
        coupling.gram[group],
        coupling.freedom[group],
        coupling.size_score[group],
        log_odds,
        coupling.allowed[group],
        hyper.required,
        hyper.fan_in,
        hyper.size_prior,
    )


@inlined_kernel
def count_mismatches(coupling: Coupling, graphs: Bools, group: int, node: int) -> int:
    own, shared, free = graphs[group, node], graphs[-1, node], coupling.free[group, node]
    count = 0
    for parent in range(len(own)):
        count += (own[parent] != shared[parent]) & free[parent]
    return count


@inlined_kernel
def count_held(coupling: Coupling, graphs: Bools, group: int, node: int) -> int:
    """The node's parents in the hypernetwork that this group is free to have."""
    shared, free = graphs[-1, node], coupling.free[group, node]
    count = 0
    for parent in range(len(shared)):
        count += shared[parent] & free[parent]
    return count


@inner_kernel
def node_log_prior(
    coupling: Coupling, log_odds: Floats, graphs: Bools, levels: Ints, node: int
) -> float:
    """Of the node's parents in every layer, up to a constant for these levels of β."""
    total = 0.0
    for parent in range(graphs.shape[2]):
        total += log_odds[node, parent] * graphs[-1, node, parent]
    for group, level in enumerate(levels):
        total -= STRENGTHS[level] * count_mismatches(coupling, graphs, group, node)
        if len(coupling.log_partitions):
            held = count_held(coupling, graphs, group, node)
            total -= coupling.log_partitions[coupling.kinds[group, node], held, level]
    return total
