"""Sums over all DAGs, by their root layers (after Talvitie, Vuoksenmaa and Koivisto, 2019).

Peeling off a DAG's roots again and again splits it into layers in exactly one way: each node has
its parents among the nodes placed before its layer, and at least one in the last layer of those.
Sets of nodes are bit masks.

Inclusion-exclusion turns the chance that some nodes are roots into the chance that just they are.
Weights span thousands of nats, but these 3^n terms are probabilities, and each enters the result
times another. So what cancels costs a probability no more than the rounding errors of the terms.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mixbn._numba.cancellation import check_cancelled
from mixbn._numba.decorators import inlined_kernel, inner_kernel, kernel
from mixbn._numba.vectors import vector_exp, vector_log
from mixbn.arrays import Bools, Floats, Ints
from mixbn.samplers.parent_sets import ParentSets, draw_family

MOST_NODES = 16
"""A table of 3^16 numbers takes 0.35 GB."""
_NEGLIGIBLE = -60.0
_SETS_AT_ONCE = 4096
_Masks = NDArray[np.uint32]


class Layers(NamedTuple):
    nodes: Ints
    """Those that need an order. The other arrays know a node by its place here."""
    others: Ints
    """The rest, which have one parent set each."""
    masks: Ints
    """The members of each parent set in the table."""
    log_within: Floats
    """[placed, node]: the log weight of the node's parent sets among the placed nodes."""
    log_rest: Floats
    """[placed]: the log weight of all ways to give the other nodes their parents."""
    bounds: Ints
    """[placed]: where its part of `onward` starts. A part is indexed by subsets of the others."""
    onward: Floats
    """The share of those ways in which just this subset has all its parents among the placed."""


def make_layers(table: ParentSets, ordered: Bools) -> Layers:
    nodes, sets = np.flatnonzero(ordered), 2 ** int(ordered.sum())
    members = np.unpackbits(table.members.view(np.uint8), axis=1, bitorder="little")[:, nodes]
    unplaced = len(nodes) - np.bitwise_count(np.arange(sets)).astype(np.int64)
    layers = Layers(
        nodes=nodes,
        others=np.flatnonzero(~ordered),
        masks=members @ (1 << np.arange(len(nodes))),
        log_within=np.full((sets, len(nodes)), -np.inf),
        log_rest=np.zeros(sets),
        bounds=np.append(0, np.cumsum(1 << unplaced)),
        onward=np.zeros(3 ** len(nodes)),
    )
    entries, cells = _cells(table, layers)
    layers.log_within[cells] = table.log_weights[entries]
    _sum_subsets(layers.log_within)
    for stop in range(sets - 1, 0, -_SETS_AT_ONCE):
        check_cancelled()
        _sum_backward(layers, max(stop - _SETS_AT_ONCE, 0), stop)
    return layers


def parent_set_chances(table: ParentSets, layers: Layers) -> Floats:
    """The posterior probability of each parent set in the table."""
    outside = np.zeros_like(layers.log_within)
    closed, last = np.zeros(len(outside)), len(outside) - 1
    closed[0] = 1.0
    for start in range(0, last, _SETS_AT_ONCE):
        check_cancelled()
        _sum_forward(layers, start, min(start + _SETS_AT_ONCE, last), closed, outside)
    outside /= outside.sum(axis=0)
    # Given the nodes that do not descend from it, a node chooses its parents freely among them.
    possible = outside > 0
    log_shares = np.full(outside.shape, -np.inf)
    log_shares[::-1][possible] = np.log(outside[possible]) - layers.log_within[possible]
    _sum_subsets(log_shares)
    chances, (entries, cells) = np.ones(len(table.log_weights)), _cells(table, layers)
    chances[entries] = np.exp(table.log_weights[entries] + log_shares[::-1][cells])
    return chances


def _cells(table: ParentSets, layers: Layers) -> tuple[Bools, tuple[Ints, Ints]]:
    """The parent sets of the nodes that need an order, and where they lie in `log_within`."""
    places = np.full(len(table.required), -1)
    places[layers.nodes] = np.arange(len(layers.nodes))
    owners = np.repeat(places, np.diff(table.bounds))
    entries = owners >= 0
    return entries, (layers.masks[entries], owners[entries])


@kernel
def _sum_subsets(log_weights: Floats) -> None:
    """[set, node]: replace each by the log of the sum over all subsets of the set."""
    flat, nodes = log_weights.reshape(log_weights.size), log_weights.shape[1]
    for member in range(nodes):
        _add_halves(flat, nodes << member)


@inner_kernel
def _add_halves(logs: Floats, half: int) -> None:
    for start in range(0, len(logs), 2 * half):
        without, including = logs[start:], logs[start + half :]
        for at in range(half):
            low, high = min(without[at], including[at]), max(without[at], including[at])
            gap = low - high if low > -math.inf else _NEGLIGIBLE
            including[at] = high + vector_log(1 + vector_exp(gap))


@kernel
def _sum_backward(layers: Layers, start: int, stop: int) -> None:
    sets = len(layers.log_rest)
    unions, scratch = np.zeros(sets, np.uint32), np.zeros((2, sets))
    for placed in range(stop - 1, start - 1, -1):
        _sum_rest(layers, placed, unions, scratch)


@inner_kernel
def _sum_rest(layers: Layers, placed: int, unions: _Masks, scratch: Floats) -> None:
    # No term exceeds the likeliest root's, so that serves as the scale until the total is known.
    scale, unplaced = -math.inf, 0
    for node in range(len(layers.nodes)):
        if not placed >> node & 1:
            scale = max(
                scale, layers.log_within[placed, node] + layers.log_rest[placed | 1 << node]
            )
            unplaced += 1
    layers.log_rest[placed] = scale
    size = _fill_root_chances(layers, placed, unions, scratch[0])
    scratch[0, 0], half = 0.0, size // 2
    for turn in range(unplaced):
        # Each turn settles the lowest bit, and moves it to the top.
        source, without, including = (
            scratch[turn & 1],
            scratch[~turn & 1],
            scratch[~turn & 1, half:],
        )
        for subset in range(half):
            without[subset] = source[2 * subset] - source[2 * subset + 1]
            including[subset] = source[2 * subset + 1]
    # Every DAG has a root, so the term left out for the empty set would have cancelled this.
    found, onward = scratch[unplaced & 1], layers.onward[layers.bounds[placed] :]
    share = -1 / found[0]
    layers.log_rest[placed] -= math.log(share)
    for subset in range(size):
        onward[subset] = max(found[subset], 0.0) * share


@inner_kernel
def _fill_root_chances(layers: Layers, placed: int, unions: _Masks, chances: Floats) -> int:
    """For each subset of the others, the chance that its parents are all placed. Counts them."""
    unions[0], chances[0], size = placed, -layers.log_rest[placed], 1
    for node in range(len(layers.nodes)):
        if not placed >> node & 1:
            log_weight, with_node, joined = (
                layers.log_within[placed, node],
                chances[size:],
                unions[size:],
            )
            for subset in range(size):
                with_node[subset] = chances[subset] + log_weight
                joined[subset] = unions[subset] | 1 << node
            size *= 2
    for subset in range(size):
        chances[subset] += layers.log_rest[unions[subset]]
    for subset in range(size):
        chances[subset] = vector_exp(chances[subset]) * (chances[subset] > _NEGLIGIBLE)
    return size


@kernel
def _sum_forward(layers: Layers, start: int, stop: int, closed: Floats, outside: Floats) -> None:
    """Fill in [placed, node]: the chance that just the unplaced descend from the node.

    `closed` gathers, for each set, the chance that it holds all its members' parents.
    """
    sets, nodes = outside.shape
    unions, chances, signs = np.zeros(sets, np.uint32), np.zeros(sets), np.full(sets, -1.0)
    for subset in range(1, sets):
        signs[subset] = -signs[subset & (subset - 1)]
    for placed in range(start, stop):
        chance, digit = closed[placed], 1
        for subset in range(1, _fill_root_chances(layers, placed, unions, chances)):
            closed[unions[subset]] += signs[subset] * chance * chances[subset]
        for node in range(nodes):
            if not placed >> node & 1:
                outside[placed, node] = chance * layers.onward[layers.bounds[placed] + digit]
                digit *= 2


@kernel
def draw_dags(table: ParentSets, layers: Layers, rng: np.random.Generator, graphs: Bools) -> None:
    """Fill `graphs` with independent draws, each layer by layer."""
    sets, nodes = layers.log_within.shape
    # The first of each is for the first layer, and is the same in every draw.
    hits, sums = np.ones((2, nodes)), np.zeros((2, sets))
    _sum_next_layers(layers.onward, hits[0], sums[0])
    for draw in range(len(graphs)):
        _draw_dag(table, layers, rng, hits, sums, graphs[draw])


@inner_kernel
def _draw_dag(
    table: ParentSets,
    layers: Layers,
    rng: np.random.Generator,
    all_hits: Floats,
    all_sums: Floats,
    graph: Bools,
) -> None:
    for node in layers.others:
        draw_family(table, node, table.bounds[node], rng, graph)
    placed = last = 0
    while placed < len(layers.log_rest) - 1:
        hits, sums = all_hits[min(placed, 1)], all_sums[min(placed, 1)]
        onward = layers.onward[layers.bounds[placed] : layers.bounds[placed + 1]]
        if placed:
            _sum_next_layers(onward, hits[: _fill_hits(layers, placed, last, hits)], sums)
        if not sums[1] > 0:
            # Only a rounding error can lead where nothing follows.
            placed = last = 0
            continue
        layer = choices = member = 0
        for node in range(len(layers.nodes)):
            if placed >> node & 1:
                continue
            digit = 1 << member
            without = sums[2 * digit + choices] if 2 * digit < len(onward) else onward[choices]
            if rng.random() >= without / sums[digit + choices]:
                layer, choices = layer | 1 << node, choices | digit
                goal = rng.random() * hits[member]
                entry = _find_parent_set(table, layers, placed, last, node, goal)
                draw_family(table, layers.nodes[node], entry, rng, graph)
            member += 1
        placed, last = placed | layer, layer


@inlined_kernel
def _fill_hits(layers: Layers, placed: int, last: int, hits: Floats) -> int:
    """For each unplaced node in turn, the chance that its placed parents touch the last layer."""
    missing, within, count = layers.log_within[placed ^ last], layers.log_within[placed], 0
    for node in range(len(hits)):
        hits[count] = missing[node] - within[node] if missing[node] > -math.inf else _NEGLIGIBLE
        count += ~placed >> node & 1
    for member in range(count):
        hits[member] = max(1 - vector_exp(hits[member]), 0.0)
    return count


@inlined_kernel
def _sum_next_layers(onward: Floats, hits: Floats, sums: Floats) -> None:
    """Leave in sums[2^k + s] the weight of next layers whose first k choices are the bits of s."""
    without = onward
    for member in range(len(hits) - 1, -1, -1):
        half, hit = 1 << member, hits[member]
        level, including = sums[half:], without[half:]
        for subset in range(half):
            level[subset] = without[subset] + hit * including[subset]
        without = level


@inlined_kernel
def _find_parent_set(
    table: ParentSets, layers: Layers, placed: int, last: int, node: int, goal: float
) -> int:
    """The one at which the chances of those that fit add up to the goal."""
    own, chosen = layers.nodes[node], -1
    for entry in range(table.bounds[own], table.bounds[own + 1]):
        members = layers.masks[entry]
        if (members & ~placed == 0) & ((members & last != 0) | (placed == 0)):
            chosen = entry
            goal -= math.exp(table.log_weights[entry] - layers.log_within[placed, node])
            if goal < 0:
                break
    return chosen
