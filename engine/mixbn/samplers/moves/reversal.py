"""Edge reversal with parent reallocation: the two ends share out their other parents afresh.

One pass of the reallocation draws the proposal. A second, in the old direction, replays the present
graph for the Hastings ratio. The scores in that ratio are exact, so a pass's rough weights cost a
few rejections and no accuracy.
"""

import math

import numpy as np

from mixbn._numba.decorators import inlined_kernel, inner_kernel
from mixbn.arrays import Ints
from mixbn.graph.dag import Dag, is_only_path, toggle
from mixbn.model.graph_prior import GraphPrior
from mixbn.samplers.moves import reallocation
from mixbn.samplers.moves.reallocation import FIRST_PARENT, HEAD, KEEP_BOTH, TAIL, Allocation
from mixbn.samplers.moves.scored_graph import Replica, ScoredGraph


@inlined_kernel
def reverse_edge(replica: Replica, allocation: Allocation, tail: int, head: int) -> bool:
    """Try to reverse tail -> head, and say whether it was. Both scores must be up to date.

    The edge must be the only path between its ends, and each of their other parents stays a parent
    of at least one. So no cycle can form, and the way back is a reversal of the same parents. In
    one order of them, it is accepted with posterior ratio × P(replay) / P(proposal).
    """
    prior, _, network, rng, _ = replica
    graph, members = network.dag.graph, allocation.members
    if not can_reverse(prior, network.dag, tail, head):
        return False
    size = FIRST_PARENT
    for column in range(graph.shape[1]):
        members[size] = column
        size += (graph[tail, column] | graph[head, column]) & (column != tail)
    shuffle(members[FIRST_PARENT:size], rng)
    reallocation.set_up(allocation, graph, tail, head, size)
    forward = _allocate(replica, allocation, size, HEAD)
    if forward == 0:
        return False
    log_ratio = reallocation.proposal_gain(replica, allocation, size)
    # Most proposals would fail even if the way back were certain, and then need no replay.
    least_backward = rng.random() * forward * math.exp(-log_ratio)
    if not (least_backward < 1 and least_backward < _allocate(replica, allocation, size, TAIL)):
        return False
    apply_reversal(allocation, network, size)
    return True


@inlined_kernel
def can_reverse(prior: GraphPrior, dag: Dag, tail: int, head: int) -> bool:
    if prior.required[head, tail] or not prior.allowed[tail, head]:
        return False
    return is_only_path(dag, tail, head)


@inner_kernel
def apply_reversal(allocation: Allocation, network: ScoredGraph, size: int) -> None:
    """Carry out the proposal."""
    dag, members, choices = network.dag, allocation.members, allocation.choices
    toggle(dag, members[HEAD], members[TAIL])
    toggle(dag, members[TAIL], members[HEAD])
    for end in (TAIL, HEAD):
        for position in range(FIRST_PARENT, size):
            if (choices[HEAD, position] == end) != (choices[TAIL, position] == end):
                toggle(dag, members[end], members[position])
        network.scores[members[end]] = allocation.scores[end]
        network.stale[members[end]] = True


@inlined_kernel
def shuffle(values: Ints, rng: np.random.Generator) -> None:
    for position in range(1, len(values)):
        other = int(rng.random() * (position + 1))
        values[position], values[other] = values[other], values[position]


@inlined_kernel
def _allocate(replica: Replica, allocation: Allocation, size: int, source: int) -> float:
    """Make a pass with the edge leaving the `source` end, and return its choices' probability.

    From the head it draws the choices; from the tail it replays them.
    """
    reallocation.begin_pass(allocation, size, source)
    choices, probability = allocation.choices[source], 1.0
    for position in range(size - 1, FIRST_PARENT - 1, -1):
        weights = reallocation.weigh_choices(replica, allocation, position)
        total = weights[TAIL] + weights[HEAD] + weights[KEEP_BOTH]
        if total == 0:
            return 0.0
        if source == HEAD:
            choices[position] = reallocation.pick(weights, replica.rng.random() * total)
        probability *= weights[choices[position]] / total
        reallocation.make_choice(allocation, position, choices[position])
    return probability
