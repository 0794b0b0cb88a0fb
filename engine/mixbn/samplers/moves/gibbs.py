"""Gibbs moves on the parents of one node."""

import math

from mixbn._numba.decorators import inlined_kernel, inner_kernel
from mixbn._numba.vectors import vector_exp
from mixbn.arrays import Floats
from mixbn.graph.dag import is_marked, mark_descendants, toggle
from mixbn.model.bge import list_parents
from mixbn.samplers.moves.scored_graph import Replica, refresh


@inner_kernel
def scan_node(replica: Replica, child: int) -> None:
    """Redraw each edge into the child in turn, given all others.

    An edge that would close a cycle or pass the fan-in has probability 0, and so stays absent.
    """
    prior, scorer, network, rng, _ = replica
    dag, stay = network.dag, scorer.spare_row
    _chances_to_stay(replica, child, stay)
    marked = False
    # One uniform draw decides a whole run of edges that stay as they are.
    threshold, survival = rng.random(), 1.0
    for parent in range(dag.graph.shape[1]):
        survival *= stay[parent]
        if survival > threshold:
            continue
        threshold, survival = rng.random(), 1.0
        if not dag.graph[child, parent]:
            if dag.parent_count[child] >= prior.fan_in:
                continue
            if not marked and parent < len(dag.graph):
                mark_descendants(dag, child)
                marked = True
            if is_marked(dag, parent):
                continue
        toggle(dag, child, parent)
        network.stale[child] = True
        _chances_to_stay(replica, child, stay)


@inlined_kernel
def _chances_to_stay(replica: Replica, child: int, stay: Floats) -> None:
    prior, scorer, network, _, inverse_temperature = replica
    refresh(scorer, network, child)
    gains, present = network.gains[child], network.dag.graph[child]
    allowed, required = prior.allowed[child], prior.required[child]
    for parent in range(len(present)):
        log_odds = inverse_temperature * gains[parent] + prior.log_odds[child, parent]
        chance = 1 / (1 + vector_exp(-log_odds if present[parent] else log_odds))
        stay[parent] = chance if allowed[parent] & ~required[parent] else 1.0


@inner_kernel
def replace_parent(replica: Replica, child: int) -> None:
    """Drop a random parent and draw one in its place: the only way on for a node that is full.

    It is a Gibbs step given the parents that are kept, since every full set that holds them is
    equally likely to have dropped its other member.
    """
    prior, scorer, network, rng, inverse_temperature = replica
    dag, weights = network.dag, scorer.spare_row
    count = list_parents(dag.graph, child, scorer.parents)
    dropped = scorer.parents[int(rng.random() * count)]
    if prior.required[child, dropped]:
        return
    toggle(dag, child, dropped)
    network.stale[child] = True
    refresh(scorer, network, child)
    mark_descendants(dag, child)
    columns, largest = dag.graph.shape[1], -math.inf
    for parent in range(columns):
        taken = dag.graph[child, parent] | is_marked(dag, parent)
        log_odds = (
            inverse_temperature * network.gains[child, parent] + prior.log_odds[child, parent]
        )
        weights[parent] = log_odds if prior.allowed[child, parent] & ~taken else -math.inf
        largest = max(largest, weights[parent])
    for parent in range(columns):
        log_weight = weights[parent] - largest
        weights[parent] = vector_exp(log_weight) if log_weight > -700 else 0.0
    for parent in range(1, columns):
        weights[parent] += weights[parent - 1]
    point, chosen = rng.random() * weights[columns - 1], 0
    for parent in range(columns - 1):
        chosen += weights[parent] <= point
    toggle(dag, child, chosen)
    network.stale[child] = True
