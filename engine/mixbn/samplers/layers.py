"""Sums over all DAGs, by their root layers (after Talvitie, Vuoksenmaa and Koivisto, 2019).

Peeling off a DAG's roots again and again splits it into layers in exactly one way: each node has
its parents among the nodes placed before its layer, and at least one in the last layer of those.
So a sum over DAGs is one over chains of (placed, last layer), with 4^n terms. All are positive,
unlike those of inclusion-exclusion. Sets of nodes are bit masks.

Weights span thousands of nats, so every sum is divided by the weight of the best order for the
nodes still to place. Then no factor of a term exceeds 1, the total is at least 1, and whatever
underflows is negligible.
"""

import math
from typing import NamedTuple

import numpy as np

from mixbn.compiling import Bools, Floats, Ints, inlined_kernel, inner_kernel, kernel
from mixbn.samplers.parent_sets import ParentSets, draw_family

MOST_NODES = 16
"""Two tables of 3^16 numbers take 0.7 GB."""


class Layers(NamedTuple):
    log_within: Floats
    """[placed, node]: the log weight of the node's parent sets among the placed nodes."""
    log_scale: Floats
    """[placed]: the log weight of the best order of the other nodes."""
    bounds: Ints
    """[placed]: where its part of `onward` starts. A part is indexed by subsets of the others."""
    onward: Floats
    """The weight of that next layer, with any placed parents, and of all layers after it."""


def make_layers(table: ParentSets) -> Layers:
    nodes = len(table.required)
    log_weights = np.full((2**nodes, nodes), -np.inf)
    log_weights[_cells(table)] = table.log_weights
    unplaced = nodes - np.bitwise_count(np.arange(2**nodes)).astype(np.int64)
    bounds = np.append(0, np.cumsum(2**unplaced))
    layers = Layers(_sum_subsets(log_weights), np.zeros(2**nodes), bounds, np.zeros(3**nodes))
    _find_best_orders(layers)
    _sum_backward(layers)
    return layers


def parent_set_chances(table: ParentSets, layers: Layers) -> Floats:
    """The posterior probability of each parent set in the table."""
    outside = np.zeros_like(layers.log_within)
    _sum_forward(layers, outside)
    outside /= outside.sum(axis=0)
    # Given the nodes that do not descend from it, a node chooses its parents freely among them.
    possible = outside > 0
    log_shares = np.full_like(outside, -np.inf)
    log_shares[possible] = np.log(outside[possible]) - layers.log_within[possible]
    over_supersets = _sum_subsets(log_shares[::-1])[::-1]
    return np.asarray(np.exp(table.log_weights + over_supersets[_cells(table)]))


def _cells(table: ParentSets) -> tuple[Ints, Ints]:
    nodes = np.repeat(np.arange(len(table.required)), np.diff(table.bounds))
    return table.members[:, 0].astype(np.int64), nodes


def _sum_subsets(log_weights: Floats) -> Floats:
    """[set, node]: the log of the sum over all subsets of the set."""
    sums, nodes = log_weights.copy(), log_weights.shape[1]
    for member in range(nodes):
        halves = sums.reshape(-1, 2, nodes << member)
        np.logaddexp(halves[:, 0], halves[:, 1], out=halves[:, 1])
    return sums


@kernel
def _find_best_orders(layers: Layers) -> None:
    sets, nodes = layers.log_within.shape
    for placed in range(sets - 2, -1, -1):
        best = -math.inf
        for node in range(nodes):
            if not placed >> node & 1:
                rest = layers.log_scale[placed | 1 << node]
                best = max(best, layers.log_within[placed, node] + rest)
        layers.log_scale[placed] = best


@kernel
def _sum_backward(layers: Layers) -> None:
    sets, nodes = layers.log_within.shape
    hits, sums = np.zeros(nodes), np.zeros(2 * sets)
    layers.onward[-1] = 1.0
    for placed in range(sets - 1, 0, -1):
        last = placed
        while last:
            _sum_next_layers(layers, placed, last, hits, sums)
            index, weight = _layer(layers, placed ^ last, last)
            layers.onward[index] = weight * sums[1]
            last = (last - 1) & placed


@kernel
def _sum_forward(layers: Layers, outside: Floats) -> None:
    """Fill in [placed, node]: the weight of DAGs in which just the unplaced descend from the node.

    Such a DAG is any DAG on the placed nodes, the node as a layer of its own, and all that follows.
    """
    sets, nodes = outside.shape
    hits, products = np.zeros(nodes), np.zeros(sets)
    # Laid out as `onward`. The empty next layer collects the weight of all DAGs on the placed.
    arriving = np.zeros(len(layers.onward))
    for placed in range(sets - 1):
        part = arriving[layers.bounds[placed] : layers.bounds[placed + 1]]
        last = placed
        while True:
            index, weight = _layer(layers, placed ^ last, last)
            weight *= arriving[index] if placed else 1.0
            unplaced = _fill_hits(layers, placed, last, hits)
            _add_products(weight, hits[:unplaced], products, part)
            last = (last - 1) & placed
            if not last:
                break
        for node in range(nodes):
            if not placed >> node & 1:
                index, _ = _layer(layers, placed, 1 << node)
                outside[placed, node] = part[0] * layers.onward[index]


@inner_kernel
def _add_products(weight: float, hits: Floats, products: Floats, totals: Floats) -> None:
    """Add to each subset's total the weight times its members' hits."""
    products[0] = weight
    for member, hit in enumerate(hits):
        including = products[1 << member :]
        for subset in range(1 << member):
            including[subset] = hit * products[subset]
    for subset in range(len(totals)):
        totals[subset] += products[subset]


@inner_kernel
def _layer(layers: Layers, placed: int, layer: int) -> tuple[int, float]:
    """A next layer's index in `onward`, and its scaled weight with any placed parents."""
    index, digit = layers.bounds[placed], 1
    log_weight = layers.log_scale[placed | layer] - layers.log_scale[placed]
    for node in range(layers.log_within.shape[1]):
        if layer >> node & 1:
            index += digit
            log_weight += layers.log_within[placed, node]
        digit <<= ~placed >> node & 1
    return index, math.exp(log_weight)


@inner_kernel
def _fill_hits(layers: Layers, placed: int, last: int, hits: Floats) -> int:
    """For each unplaced node in turn, the chance that its placed parents touch the last layer."""
    count = 0
    for node in range(len(hits)):
        if not placed >> node & 1:
            hits[count] = _hit(layers, placed, last, node)
            count += 1
    return count


@inlined_kernel
def _hit(layers: Layers, placed: int, last: int, node: int) -> float:
    # The one subtraction. Its rounding error e can only count a DAG again with this node in a wrong
    # layer, so it moves a probability by at most about e times the square of the number of nodes.
    missing = layers.log_within[placed ^ last, node]
    if not placed or missing == -math.inf:
        return 1.0
    return max(-math.expm1(missing - layers.log_within[placed, node]), 0.0)


@inner_kernel
def _sum_next_layers(layers: Layers, placed: int, last: int, hits: Floats, sums: Floats) -> None:
    """Leave in sums[2^k + s] the weight of next layers whose first k choices are the bits of s."""
    unplaced = _fill_hits(layers, placed, last, hits)
    onward, level = layers.onward[layers.bounds[placed] :], sums[1 << unplaced :]
    for subset in range(1 << unplaced):
        level[subset] = onward[subset]
    for member in range(unplaced - 1, -1, -1):
        half, hit = 1 << member, hits[member]
        level, without, including = sums[half:], sums[2 * half :], sums[3 * half :]
        for subset in range(half):
            level[subset] = without[subset] + hit * including[subset]


@kernel
def draw_dags(table: ParentSets, layers: Layers, rng: np.random.Generator, graphs: Bools) -> None:
    """Fill `graphs` with independent draws, each layer by layer."""
    sets, nodes = layers.log_within.shape
    hits, sums = np.zeros(nodes), np.zeros(2 * sets)
    for draw in range(len(graphs)):
        placed = last = 0
        while placed < sets - 1:
            _sum_next_layers(layers, placed, last, hits, sums)
            layer, choices, digit = 0, 0, 1
            for node in range(nodes):
                if placed >> node & 1:
                    continue
                if rng.random() >= sums[2 * digit + choices] / sums[digit + choices]:
                    layer, choices = layer | 1 << node, choices | digit
                    entry = _draw_parent_set(table, layers, placed, last, node, rng)
                    draw_family(table, node, entry, rng, graphs[draw])
                digit *= 2
            placed, last = placed | layer, layer


@inner_kernel
def _draw_parent_set(
    table: ParentSets, layers: Layers, placed: int, last: int, node: int, rng: np.random.Generator
) -> int:
    left, chosen = rng.random() * _hit(layers, placed, last, node), -1
    for entry in range(table.bounds[node], table.bounds[node + 1]):
        members = np.int64(table.members[entry, 0])
        if not members & ~placed and (members & last or not placed):
            chosen = entry
            left -= math.exp(table.log_weights[entry] - layers.log_within[placed, node])
            if left < 0:
                break
    return chosen
