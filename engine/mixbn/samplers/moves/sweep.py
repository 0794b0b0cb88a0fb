"""The default sampler's moves on one graph, each made once."""

from mixbn._numba.decorators import inner_kernel
from mixbn.samplers.moves.gibbs import replace_parent, scan_node
from mixbn.samplers.moves.reallocation import Allocation
from mixbn.samplers.moves.reversal import reverse_edge
from mixbn.samplers.moves.scored_graph import Replica, refresh


@inner_kernel
def sweep(replica: Replica, allocation: Allocation, reversing: float, scanning: float) -> None:
    """Each edge and node gets its move with the given chance. All scores are left fresh."""
    prior, scorer, network, rng, _ = replica
    graph = network.dag.graph
    for node in range(len(graph)):
        refresh(scorer, network, node)
    for one in range(len(graph)):
        for other in range(one):
            if (graph[one, other] | graph[other, one]) and rng.random() < reversing:
                if scorer.alarm[0]:
                    return
                tail, head = (other, one) if graph[one, other] else (one, other)
                reverse_edge(replica, allocation, tail, head)
    for node in range(len(graph)):
        if scorer.alarm[0]:
            return
        if network.dag.parent_count[node] == prior.fan_in:
            replace_parent(replica, node)
        refresh(scorer, network, node)
        if rng.random() < scanning:
            scan_node(replica, node)
