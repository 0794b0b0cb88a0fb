"""The default sampler: sweeps of node scans and re-splits, annealed during the warm-up."""

import numpy as np

from mixbn.compiling import Bools, Floats, inner_kernel, kernel
from mixbn.model.target import Target
from mixbn.samplers.base import Sampler, State
from mixbn.samplers.dag import copy_graph
from mixbn.samplers.families import Network, Scorer, make_network, make_scorer
from mixbn.samplers.resplit import Dealer, make_dealer, resplit
from mixbn.samplers.scan import replace_parent, scan_node

_FIRST_HEAT = 0.2
_ANNEALED_SHARE = 0.75
_RESPLIT_CHANCE = 0.75


class AutoSampler(Sampler):
    default_burn_in = 400
    default_thinning = 1

    def advance(self, state: State, rng: np.random.Generator, first: int, graphs: Bools) -> None:
        target = self.target
        annealed = _ANNEALED_SHARE * self.warm_up_draws
        left = np.maximum(annealed - first - np.arange(len(graphs)), 0) / max(annealed, 1)
        network = make_network(state["graph"])
        space = make_scorer(target), make_dealer(target)
        _draw(target, *space, network, rng, _FIRST_HEAT**left, self.thinning, graphs)
        state["graph"] = network.dag.graph


@kernel
def _draw(
    target: Target,
    scorer: Scorer,
    dealer: Dealer,
    network: Network,
    rng: np.random.Generator,
    heats: Floats,
    thinning: int,
    graphs: Bools,
) -> None:
    for draw, heat in enumerate(heats):
        for _ in range(thinning):
            sweep(target, scorer, dealer, network, rng, heat)
        copy_graph(network.dag.graph, graphs[draw])


@inner_kernel
def sweep(
    target: Target,
    scorer: Scorer,
    dealer: Dealer,
    network: Network,
    rng: np.random.Generator,
    heat: float,
) -> None:
    graph = network.dag.graph
    for one in range(len(graph)):
        for other in range(one):
            # Skipping at random keeps edges that always turn from turning in lockstep.
            if (graph[one, other] | graph[other, one]) and rng.random() < _RESPLIT_CHANCE:
                tail, head = (other, one) if graph[one, other] else (one, other)
                if resplit(target, dealer, network.dag, rng, tail, head, heat):
                    network.stale[one] = network.stale[other] = True
    for child in range(len(graph)):
        if network.dag.parent_count[child] == target.fan_in:
            replace_parent(target, scorer, network, rng, child, heat)
        scan_node(target, scorer, network, rng, child, heat)
