"""The default sampler's step: a sweep of each of a chain's graphs, then exchanges between them."""

from typing import NamedTuple

import numpy as np

from mixbn.compiling import Bools, Floats, inner_kernel, kernel
from mixbn.model.target import Target
from mixbn.samplers.dag import Dag, copy_graph, make_dag
from mixbn.samplers.exchange import exchange
from mixbn.samplers.families import Network, Scorer, make_network, make_scorer, refresh
from mixbn.samplers.resplit import Dealer, make_dealer, resplit
from mixbn.samplers.scan import replace_parent, scan_node

_RESPLIT_CHANCE = 0.8
"""Below 1, so that edges that always turn do not turn in lockstep."""
_HOT_SCAN_CHANCE = 0.35
"""Hot rungs are there to turn edges, so they spend less on scans."""


class _Space(NamedTuple):
    scorer: Scorer
    dealer: Dealer
    union: Dag


def sweep_all(
    target: Target,
    graphs: Bools,
    heats: Floats,
    rejections: Floats,
    rng: np.random.Generator,
    thinning: int,
    draws: Bools,
) -> None:
    """Advance `graphs` in place, and fill `draws` with the first of them.

    `heats` is [draw, graph]. `rejections` has a row for each two neighbours that are to exchange.
    """
    space = _Space(make_scorer(target), make_dealer(target), make_dag(graphs[0]))
    networks = make_network(graphs)
    _draw(target, space, networks, np.ascontiguousarray(heats), rejections, rng, thinning, draws)
    graphs[:] = networks.dag.graph


@kernel
def _draw(
    target: Target,
    space: _Space,
    networks: Network,
    heats: Floats,
    rejections: Floats,
    rng: np.random.Generator,
    thinning: int,
    draws: Bools,
) -> None:
    for step in range(len(draws) * thinning):
        draw = step // thinning
        for rung, heat in enumerate(heats[draw]):
            scan_chance = _HOT_SCAN_CHANCE if rung and len(rejections) else 1.0
            _sweep(target, space, _rung(networks, rung), rng, heat, scan_chance)
        # Even pairs, then odd: a cluster that is climbing or falling keeps its direction.
        for parity in range(2):
            for lower in range(parity, len(rejections), 2):
                cold, hot = _rung(networks, lower), _rung(networks, lower + 1)
                exchange(
                    target, space.union, cold, hot, heats[draw, lower:], rng, rejections[lower]
                )
        copy_graph(networks.dag.graph[0], draws[draw])


@kernel
def _rung(networks: Network, rung: int) -> Network:
    graph, parent_count, children, reached, stack = networks.dag
    dag = Dag(graph[rung], parent_count[rung], children[rung], reached[rung], stack[rung])
    return Network(dag, networks.scores[rung], networks.gains[rung], networks.stale[rung])


@inner_kernel
def _sweep(
    target: Target,
    space: _Space,
    network: Network,
    rng: np.random.Generator,
    heat: float,
    scan_chance: float,
) -> None:
    graph, scorer = network.dag.graph, space.scorer
    for node in range(len(graph)):
        refresh(target, scorer, network, node)
    for one in range(len(graph)):
        for other in range(one):
            if (graph[one, other] | graph[other, one]) and rng.random() < _RESPLIT_CHANCE:
                tail, head = (other, one) if graph[one, other] else (one, other)
                resplit(target, space.dealer, network, rng, tail, head, heat)
    for node in range(len(graph)):
        if network.dag.parent_count[node] == target.fan_in:
            replace_parent(target, scorer, network, rng, node, heat)
        refresh(target, scorer, network, node)
        if rng.random() < scan_chance:
            scan_node(target, scorer, network, rng, node, heat)
