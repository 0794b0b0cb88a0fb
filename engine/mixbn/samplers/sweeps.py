"""The default sampler's step: a sweep of each of a chain's graphs, then exchanges between them."""

from typing import NamedTuple

import numpy as np

from mixbn.compiling import Bools, Floats, Ints, inner_kernel, kernel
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
    holders: Ints
    """[before and after a step, child, parent]: how many rungs have each edge."""


class Tallies(NamedTuple):
    """What a ladder learns about itself. Without exchanges, both are empty."""

    rejections: Floats
    """A row for each two neighbouring rungs; see `exchange`."""
    turnover: Ints
    """[arrow or link, child, parent]: how often the number of rungs that have it has changed."""


NO_EXCHANGES = Tallies(np.zeros((0, 2)), np.zeros((0, 0, 0), np.int64))


def sweep_all(
    target: Target,
    graphs: Bools,
    heats: Floats,
    tallies: Tallies,
    rng: np.random.Generator,
    thinning: int,
    draws: Bools,
) -> None:
    """Advance `graphs` in place at `heats` [draw, graph], and fill `draws` with the first."""
    holders = np.array([graphs.sum(axis=0, dtype=np.int64)] * 2)
    space = _Space(make_scorer(target), make_dealer(target), make_dag(graphs[0]), holders)
    networks = make_network(graphs)
    _draw(target, space, networks, np.ascontiguousarray(heats), tallies, rng, thinning, draws)
    graphs[:] = networks.dag.graph


@kernel
def _draw(
    target: Target,
    space: _Space,
    networks: Network,
    heats: Floats,
    tallies: Tallies,
    rng: np.random.Generator,
    thinning: int,
    draws: Bools,
) -> None:
    rejections = tallies.rejections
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
        if len(rejections):
            _count_turnover(networks.dag.graph, space.holders, tallies.turnover)
        copy_graph(networks.dag.graph[0], draws[draw])


@inner_kernel
def _count_turnover(graphs: Bools, holders: Ints, turnover: Ints) -> None:
    """Exchanges only move edges between rungs, so this sees the other moves alone."""
    rungs, nodes, columns = graphs.shape
    before, after = holders[0], holders[1]
    for child in range(nodes):
        for parent in range(columns):
            before[child, parent], after[child, parent] = after[child, parent], 0
        for rung in range(rungs):
            for parent in range(columns):
                after[child, parent] += graphs[rung, child, parent]
    for child in range(nodes):
        for parent in range(columns):
            change = after[child, parent] - before[child, parent]
            turnover[0, child, parent] += change != 0
            if parent < nodes:
                change += after[parent, child] - before[parent, child]
            turnover[1, child, parent] += change != 0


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
