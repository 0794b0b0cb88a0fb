"""The default sampler's moves on one graph, each made once."""

import numpy as np

from mixbn._numba.decorators import inner_kernel
from mixbn.model.graph_prior import GraphPrior
from mixbn.samplers.moves.gibbs import replace_parent, scan_node
from mixbn.samplers.moves.reallocation import Allocation
from mixbn.samplers.moves.reversal import reverse_edge
from mixbn.samplers.moves.scored_graph import ScoredGraph, Scorer, refresh


@inner_kernel
def sweep(
    prior: GraphPrior,
    scorer: Scorer,
    allocation: Allocation,
    network: ScoredGraph,
    rng: np.random.Generator,
    inverse_temperature: float,
    reversal_chance: float,
    scan_chance: float,
) -> None:
    """Only the score is tempered here, as `prior` is already. It leaves all scores fresh."""
    graph = network.dag.graph
    for node in range(len(graph)):
        refresh(scorer, network, node)
    for one in range(len(graph)):
        for other in range(one):
            if (graph[one, other] | graph[other, one]) and rng.random() < reversal_chance:
                if scorer.alarm[0]:
                    return
                tail, head = (other, one) if graph[one, other] else (one, other)
                reverse_edge(prior, allocation, network, rng, tail, head, inverse_temperature)
    for node in range(len(graph)):
        if scorer.alarm[0]:
            return
        if network.dag.parent_count[node] == prior.fan_in:
            replace_parent(prior, scorer, network, rng, node, inverse_temperature)
        refresh(scorer, network, node)
        if rng.random() < scan_chance:
            scan_node(prior, scorer, network, rng, node, inverse_temperature)
