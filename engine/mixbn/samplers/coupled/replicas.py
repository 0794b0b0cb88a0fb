"""The default sampler's step for coupled groups: moves of all groups at once, and of each alone."""

from typing import NamedTuple

import numpy as np

from mixbn._numba.cancellation import check_cancelled
from mixbn._numba.decorators import inner_kernel, kernel, view_kernel
from mixbn.arrays import Bools, Floats, Ints
from mixbn.graph.dag import copy_graph
from mixbn.model.coupling import SLACKS, STRENGTHS, Coupling, group_target, node_log_prior
from mixbn.samplers.coupled.hypernetwork import (
    Cohort,
    draw_strengths,
    make_weights,
    passed_on,
    refresh_group,
    scan_hypernetwork,
)
from mixbn.samplers.coupled.joint_reversal import Table, joint_resplit, make_table
from mixbn.samplers.moves.reallocation import dealer_at
from mixbn.samplers.moves.scored_graph import (
    Network,
    Scorer,
    make_network,
    make_scorer,
    network_at,
    scorer_at,
)
from mixbn.samplers.tempering.reference import fill_heated_odds, heated_prior
from mixbn.samplers.tempering.replicas import Plan, sweep
from mixbn.samplers.tempering.swap_statistics import (
    Tallies,
    count_turnover,
    count_useful,
    is_swapped,
)

_LOOSE_STRENGTH = 6.0
"""A group that is held more strongly can seldom turn an edge alone, so it tries less often."""


class Loosening(NamedTuple):
    """How a ladder weakens the coupling on its hot rungs, and what it puts in its place."""

    levels: Ints
    """[rung, group]: the β of a fixed group, and 0 for others. The first rung's is still drawn."""
    fixed: Bools
    """[group]. Any other group draws its β on every rung, and takes it along in an exchange."""
    shares: Floats
    """[rung, group]: how much of the group's reference it gets."""
    references: Floats
    """[group, child, parent]"""
    joint_efforts: Floats
    """[rung]: the chance of a joint re-split for each edge."""


class _Space(NamedTuple):
    scorers: Scorer
    table: Table
    levels: Ints
    weights: Floats
    odds: Floats
    """[the hypernetwork's prior, the pull of the groups on it, one group's prior, child, parent]"""
    no_odds: Floats
    fields: Floats
    places: Ints
    """[rung]: which stack of graphs it holds. Exchanges swap these, and not the graphs."""


def sweep_coupled(
    coupling: Coupling,
    graphs: Bools,
    plan: Plan,
    loosening: Loosening,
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
        no_odds=np.zeros(shape),
        fields=np.zeros(coupling.free.shape),
        places=np.arange(rungs, dtype=np.int64),
    )
    networks = make_network(graphs.reshape(-1, *shape))
    levels = np.zeros((len(draws), layers - 1), np.int64)
    _draw(coupling, space, networks, plan, loosening, tallies, rng, draws, levels)
    check_cancelled()
    graphs[:] = networks.dag.graph.reshape(graphs.shape)[space.places]
    return STRENGTHS[levels]


@kernel
def _draw(
    coupling: Coupling,
    space: _Space,
    networks: Network,
    plan: Plan,
    loosening: Loosening,
    tallies: Tallies,
    rng: np.random.Generator,
    draws: Bools,
    drawn_levels: Ints,
) -> None:
    """On each rung: draw β, turn edges jointly, sweep each group, and redraw the hypernetwork.

    Then neighbouring rungs offer to exchange their whole stacks.
    """
    layers, places, rejections = draws.shape[1], space.places, tallies.rejections
    for step in range(len(draws) * plan.thinning):
        draw = step // plan.thinning
        heats = plan.heats[draw]
        for rung, heat in enumerate(heats):
            stack, levels = _stack_at(networks, places[rung], layers), space.levels
            cohort = Cohort(
                stack, space.scorers, levels, space.odds[0], space.weights, space.fields
            )
            fill_heated_odds(plan.heating, heat, cohort.log_odds)
            draw_strengths(coupling, stack.dag.graph, rng, levels, cohort.weights)
            for group, fixed in enumerate(loosening.fixed):
                if not rung:
                    drawn_levels[draw, group] = levels[group]
                    loosening.levels[0, group] = fixed * levels[group]
                elif fixed:
                    levels[group] = loosening.levels[rung, group]
            if len(rejections):
                _fill_fields(loosening, rung, cohort.fields)
            _turn_jointly(coupling, space.table, cohort, rng, heat, loosening.joint_efforts[rung])
            turning, scanning = plan.efforts[rung, 0], plan.efforts[rung, 1]
            _sweep_each_group(coupling, space, cohort, rng, heat, turning, scanning)
            if space.scorers.alarm[0]:
                return
            for node in range(draws.shape[2]):
                for groups_follow in range(1 + (rng.random() < scanning)):
                    scan_hypernetwork(coupling, cohort, rng, node, heat, bool(groups_follow))
            if len(rejections):
                _count_useful(stack, space.odds[1], tallies.useful)
        for parity in range(2):
            for lower in range(parity, len(rejections), 2):
                log_ratio = 0.0
                for side in range(2):
                    stack = _stack_at(networks, places[lower + side], layers)
                    colder = _colder_log_ratio(coupling, space, plan, loosening, stack, draw, lower)
                    log_ratio += colder if side else -colder
                if is_swapped(log_ratio, 1, rng, rejections[lower]):
                    places[lower], places[lower + 1] = places[lower + 1], places[lower]
        if len(rejections):
            count_turnover(networks.dag.graph, tallies)
        for layer in range(layers):
            copy_graph(networks.dag.graph[places[0] * layers + layer], draws[draw, layer])


@view_kernel
def _stack_at(networks: Network, place: int, layers: int) -> Network:
    return network_at(networks, slice(place * layers, (place + 1) * layers))


@inner_kernel
def _fill_fields(loosening: Loosening, rung: int, fields: Floats) -> None:
    for group, share in enumerate(loosening.shares[rung]):
        for child in range(fields.shape[1]):
            row, reference = fields[group, child], loosening.references[group, child]
            for parent in range(len(row)):
                row[parent] = share * reference[parent]


@inner_kernel
def _turn_jointly(
    coupling: Coupling,
    table: Table,
    cohort: Cohort,
    rng: np.random.Generator,
    heat: float,
    chance: float,
) -> None:
    """Offer each one-way edge a joint re-split. A turned edge is still one-way."""
    shared = cohort.networks.dag.graph[-1]
    for group in range(len(cohort.levels)):
        for node in range(len(shared)):
            refresh_group(coupling, cohort, group, node)
    for one in range(len(shared)):
        for other in range(one):
            if shared[one, other] != shared[other, one] and rng.random() < chance:
                if cohort.scorers.alarm[0]:
                    return
                tail, head = (other, one) if shared[one, other] else (one, other)
                joint_resplit(coupling, table, cohort, rng, tail, head, heat)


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
    """Give each group the sweep of a single network, with the coupling as its edges' prior odds.

    Unless a fan-in limit binds, the hypernetwork is summed out and must be redrawn next. `pull` is
    then its log odds given the other groups. Under a limit it stays, and the odds are ±β.
    """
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
            row, others, fields = log_odds[child], pull[child], cohort.fields[group, child]
            if summed_out:
                for parent in range(len(row)):
                    row[parent] = fields[parent] + passed_on(others[parent], SLACKS[level])
            else:
                for parent in range(len(row)):
                    sign = 1.0 if shared[child, parent] else -1.0
                    row[parent] = fields[parent] + sign * STRENGTHS[level]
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
    """Add or take away what one group says of the hypernetwork's log odds."""
    strength = sign * STRENGTHS[cohort.levels[group]]
    for child in range(pull.shape[0]):
        own, free = cohort.networks.dag.graph[group, child], coupling.free[group, child]
        for parent in range(pull.shape[1]):
            pull[child, parent] += (strength if own[parent] else -strength) * free[parent]


@inner_kernel
def _colder_log_ratio(
    coupling: Coupling,
    space: _Space,
    plan: Plan,
    loosening: Loosening,
    stack: Network,
    draw: int,
    rung: int,
) -> float:
    """The stack's log density on this rung, less that on the next hotter one."""
    graphs, levels, shares = stack.dag.graph, loosening.levels, loosening.shares
    heated = total = 0.0
    for node in range(graphs.shape[1]):
        heated += heated_prior(plan.heating, graphs[-1], node)
        total += node_log_prior(coupling, space.no_odds, graphs, levels[rung], node)
        total -= node_log_prior(coupling, space.no_odds, graphs, levels[rung + 1], node)
        for group in range(len(graphs) - 1):
            heated += stack.scores[group, node]
            own, reference = graphs[group, node], loosening.references[group, node]
            field = 0.0
            for parent in range(len(own)):
                if own[parent]:
                    field += reference[parent]
            total += (shares[rung, group] - shares[rung + 1, group]) * field
    return float(total + (plan.heats[draw, rung] - plan.heats[draw, rung + 1]) * heated)


@inner_kernel
def _count_useful(stack: Network, summed: Floats, useful: Ints) -> None:
    """An edge of the hypernetwork earns what it adds in the groups that have it."""
    graphs, nodes = stack.dag.graph, len(summed)
    for layer in range(len(graphs)):
        gains = stack.gains[layer] if layer < len(graphs) - 1 else summed
        count_useful(graphs[layer], gains, useful[layer * nodes : (layer + 1) * nodes])
        for child in range(nodes):
            for parent in range(summed.shape[1]):
                own = gains[child, parent] if graphs[layer, child, parent] else 0.0
                summed[child, parent] = own + (summed[child, parent] if layer else 0.0)
