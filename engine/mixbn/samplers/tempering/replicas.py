"""The default sampler's step: a sweep of each of a chain's graphs, then exchanges between them."""

from typing import NamedTuple

import numpy as np

from mixbn._numba.cancellation import check_cancelled
from mixbn._numba.decorators import inner_kernel, kernel
from mixbn.arrays import Bools, Floats
from mixbn.graph.dag import Dag, copy_graph, make_dag
from mixbn.model.target import Target
from mixbn.samplers.moves.gibbs import replace_parent, scan_node
from mixbn.samplers.moves.reallocation import Dealer, make_dealer
from mixbn.samplers.moves.reversal import resplit
from mixbn.samplers.moves.scored_graph import (
    Network,
    Scorer,
    make_network,
    make_scorer,
    network_at,
    refresh,
)
from mixbn.samplers.tempering.reference import Heating, fill_heated_odds
from mixbn.samplers.tempering.swap import exchange
from mixbn.samplers.tempering.swap_statistics import Tallies, count_turnover, count_useful


class Plan(NamedTuple):
    """The draws to make."""

    heats: Floats
    """[draw, rung]"""
    efforts: Floats
    """[rung, move]: the chance of a re-split for each edge, and of a scan for each node."""
    heating: Heating
    thinning: int


class _Space(NamedTuple):
    scorer: Scorer
    dealer: Dealer
    union: Dag


def sweep_all(
    target: Target,
    graphs: Bools,
    plan: Plan,
    tallies: Tallies,
    rng: np.random.Generator,
    draws: Bools,
) -> None:
    """Advance each rung's graph in place, and fill `draws` with the first."""
    space = _Space(make_scorer(target), make_dealer(len(target.gram)), make_dag(graphs[0]))
    networks, heated = make_network(graphs), target._replace(log_odds=target.log_odds.copy())
    _draw(heated, space, networks, plan, tallies, rng, draws)
    check_cancelled()
    graphs[:] = networks.dag.graph


@kernel
def _draw(
    target: Target,
    space: _Space,
    networks: Network,
    plan: Plan,
    tallies: Tallies,
    rng: np.random.Generator,
    draws: Bools,
) -> None:
    rejections = tallies.rejections
    for step in range(len(draws) * plan.thinning):
        draw = step // plan.thinning
        heats = plan.heats[draw]
        for rung, heat in enumerate(heats):
            network = network_at(networks, rung)
            fill_heated_odds(plan.heating, heat, target.log_odds)
            turning, scanning = plan.efforts[rung, 0], plan.efforts[rung, 1]
            sweep(target, space.scorer, space.dealer, network, rng, heat, turning, scanning)
            if space.scorer.alarm[0]:
                return
            count_useful(network.dag.graph, network.gains, tallies.useful)
        # Even pairs, then odd: a cluster that is climbing or falling keeps its direction.
        for parity in range(2):
            for lower in range(parity, len(rejections), 2):
                cold, hot = network_at(networks, lower), network_at(networks, lower + 1)
                gap = heats[lower] - heats[lower + 1]
                exchange(plan.heating, space.union, cold, hot, gap, rng, rejections[lower])
        if len(rejections):
            count_turnover(networks.dag.graph, tallies)
        copy_graph(networks.dag.graph[0], draws[draw])


@inner_kernel
def sweep(
    target: Target,
    scorer: Scorer,
    dealer: Dealer,
    network: Network,
    rng: np.random.Generator,
    heat: float,
    resplit_chance: float,
    scan_chance: float,
) -> None:
    """Only the score is heated here; `target` has the odds for this heat. It leaves all fresh."""
    graph = network.dag.graph
    for node in range(len(graph)):
        refresh(target, scorer, network, node)
    for one in range(len(graph)):
        for other in range(one):
            if (graph[one, other] | graph[other, one]) and rng.random() < resplit_chance:
                if scorer.alarm[0]:
                    return
                tail, head = (other, one) if graph[one, other] else (one, other)
                resplit(target, dealer, network, rng, tail, head, heat)
    for node in range(len(graph)):
        if scorer.alarm[0]:
            return
        if network.dag.parent_count[node] == target.fan_in:
            replace_parent(target, scorer, network, rng, node, heat)
        refresh(target, scorer, network, node)
        if rng.random() < scan_chance:
            scan_node(target, scorer, network, rng, node, heat)
