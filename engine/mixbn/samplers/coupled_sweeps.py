"""The default sampler's step for coupled groups: moves of all groups at once, and of each alone."""

from typing import NamedTuple

import numpy as np

from mixbn.compiling import Bools, Floats, Ints, inlined_kernel, inner_kernel, kernel
from mixbn.model.coupling import SLACKS, STRENGTHS, Coupling, group_target
from mixbn.samplers.dag import copy_graph
from mixbn.samplers.dealing import dealer_at
from mixbn.samplers.families import (
    Network,
    Scorer,
    make_network,
    make_scorer,
    network_at,
    scorer_at,
)
from mixbn.samplers.heat import Heating, fill_heated_odds, heated_prior
from mixbn.samplers.hypernetwork import (
    Cohort,
    draw_strengths,
    make_weights,
    passed_on,
    refresh_group,
    scan_hypernetwork,
)
from mixbn.samplers.joint_resplit import Table, joint_resplit, make_table
from mixbn.samplers.sweeps import Plan, sweep
from mixbn.samplers.tallies import Tallies, count_turnover, count_useful, is_swapped

_LOOSE_STRENGTH = 6.0
"""A group that is held more strongly can seldom turn an edge alone, so it tries less often."""


class _Space(NamedTuple):
    scorers: Scorer
    table: Table
    levels: Ints
    weights: Floats
    odds: Floats
    """[the hypernetwork's prior, the pull of the groups on it, one group's prior, child, parent]"""
    places: Ints
    """[rung]: which stack of graphs it holds. Exchanges swap these, and not the graphs."""
    energies: Floats
    """[stack]: the part of its log posterior that the heat multiplies."""


def sweep_coupled(
    coupling: Coupling,
    graphs: Bools,
    plan: Plan,
    tallies: Tallies,
    rng: np.random.Generator,
    draws: Bools,
) -> Floats:
    """Advance each rung's stack in place, fill `draws` with the first, and return its β's."""
    rungs, layers, *shape = graphs.shape
    space = _Space(
        scorers=make_scorer(coupling),
        table=make_table(coupling),
        levels=np.zeros(layers - 1, np.int64),
        weights=make_weights(coupling),
        odds=np.zeros((3, *shape)),
        places=np.arange(rungs, dtype=np.int64),
        energies=np.zeros(rungs),
    )
    networks, strengths = (
        make_network(graphs.reshape(-1, *shape)),
        np.zeros((len(draws), layers - 1)),
    )
    _draw(coupling, space, networks, plan, tallies, rng, draws, strengths)
    graphs[:] = networks.dag.graph.reshape(graphs.shape)[space.places]
    return strengths


@kernel
def _draw(
    coupling: Coupling,
    space: _Space,
    networks: Network,
    plan: Plan,
    tallies: Tallies,
    rng: np.random.Generator,
    draws: Bools,
    strengths: Floats,
) -> None:
    layers, places, rejections = draws.shape[1], space.places, tallies.rejections
    for step in range(len(draws) * plan.thinning):
        draw = step // plan.thinning
        heats = plan.heats[draw]
        for rung in range(len(heats) - 1, -1, -1):
            stack = network_at(networks, slice(places[rung] * layers, (places[rung] + 1) * layers))
            cohort = Cohort(stack, space.scorers, space.levels, space.odds[0], space.weights)
            fill_heated_odds(plan.heating, heats[rung], cohort.log_odds)
            _step(coupling, space, cohort, rng, heats[rung], plan.efforts[rung])
            if len(rejections):
                space.energies[places[rung]] = _energy(plan.heating, stack)
                _count_useful(cohort, space.odds[1], tallies.useful)
        for group, level in enumerate(space.levels):
            strengths[draw, group] = STRENGTHS[level]
        for parity in range(2):
            for lower in range(parity, len(rejections), 2):
                lead = space.energies[places[lower + 1]] - space.energies[places[lower]]
                if is_swapped((heats[lower] - heats[lower + 1]) * lead, 1, rng, rejections[lower]):
                    places[lower], places[lower + 1] = places[lower + 1], places[lower]
        if len(rejections):
            count_turnover(networks.dag.graph, tallies)
        for layer in range(layers):
            copy_graph(networks.dag.graph[places[0] * layers + layer], draws[draw, layer])


@inner_kernel
def _step(
    coupling: Coupling,
    space: _Space,
    cohort: Cohort,
    rng: np.random.Generator,
    heat: float,
    effort: Floats,
) -> None:
    graphs, (turning, scanning) = cohort.networks.dag.graph, (effort[0], effort[1])
    shared = graphs[-1]
    draw_strengths(coupling, graphs, rng, cohort.levels, cohort.weights)
    for group in range(len(cohort.levels)):
        for node in range(len(shared)):
            refresh_group(coupling, cohort, group, node)
    for one in range(len(shared)):
        for other in range(one):
            if shared[one, other] != shared[other, one] and rng.random() < turning:
                tail, head = (other, one) if shared[one, other] else (one, other)
                joint_resplit(coupling, space.table, cohort, rng, tail, head, heat)
    _sweep_each_group(coupling, space, cohort, rng, heat, turning, scanning)
    for node in range(len(shared)):
        scan_hypernetwork(coupling, cohort, rng, node, heat, False)
        if rng.random() < scanning:
            scan_hypernetwork(coupling, cohort, rng, node, heat, True)


@inner_kernel
def _sweep_each_group(
    coupling: Coupling,
    space: _Space,
    cohort: Cohort,
    rng: np.random.Generator,
    heat: float,
    turning: float,
    scanning: float,
) -> None:
    """Unless a fan-in limit binds, the hypernetwork is summed out and must be redrawn next."""
    pull, log_odds, shared = space.odds[1], space.odds[2], cohort.networks.dag.graph[-1]
    summed_out = not len(coupling.log_partitions)
    for child in range(pull.shape[0]):
        for parent in range(pull.shape[1]):
            pull[child, parent] = cohort.log_odds[child, parent]
    for group in range(len(cohort.levels)):
        _add_pull(coupling, cohort, group, 1.0, pull)
    for group, level in enumerate(cohort.levels):
        _add_pull(coupling, cohort, group, -1.0, pull)
        for child in range(pull.shape[0]):
            row, others = log_odds[child], pull[child]
            if summed_out:
                for parent in range(len(row)):
                    row[parent] = passed_on(others[parent], SLACKS[level])
            else:
                for parent in range(len(row)):
                    row[parent] = STRENGTHS[level] if shared[child, parent] else -STRENGTHS[level]
        target, network = (
            group_target(coupling, group, log_odds),
            network_at(cohort.networks, group),
        )
        scorer, dealer = scorer_at(cohort.scorers, group), dealer_at(space.table.dealers, group)
        alone = turning * min(_LOOSE_STRENGTH / STRENGTHS[level], 1.0) ** 3
        sweep(target, scorer, dealer, network, rng, heat, alone, scanning)
        _add_pull(coupling, cohort, group, 1.0, pull)


@inner_kernel
def _add_pull(coupling: Coupling, cohort: Cohort, group: int, sign: float, pull: Floats) -> None:
    strength = sign * STRENGTHS[cohort.levels[group]]
    for child in range(pull.shape[0]):
        own, free = cohort.networks.dag.graph[group, child], coupling.free[group, child]
        for parent in range(pull.shape[1]):
            pull[child, parent] += (strength if own[parent] else -strength) * free[parent]


@inlined_kernel
def _energy(heating: Heating, stack: Network) -> float:
    total = 0.0
    for node in range(stack.scores.shape[1]):
        total += heated_prior(heating, stack.dag.graph[-1], node)
        for group in range(len(stack.scores) - 1):
            total += stack.scores[group, node]
    return total


@inner_kernel
def _count_useful(cohort: Cohort, gains: Floats, useful: Ints) -> None:
    """An edge of the hypernetwork earns what it adds in the groups that have it."""
    graphs = cohort.networks.dag.graph
    for child in range(gains.shape[0]):
        for parent in range(gains.shape[1]):
            gains[child, parent] = 0.0
        for group in range(len(cohort.levels)):
            own = cohort.networks.gains[group, child]
            for parent in range(gains.shape[1]):
                gains[child, parent] += own[parent] if graphs[group, child, parent] else 0.0
    count_useful(graphs[-1], gains, useful)
