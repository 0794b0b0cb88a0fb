"""Structure MCMC (Madigan and York): add, delete or reverse one edge at a time.

A proposal is uniform over the graph's neighbourhood, so its Hastings ratio is that of the sizes of
the two neighbourhoods.
"""

import copy
import math
from typing import NamedTuple

import numpy as np

from mixbn._numba.decorators import inlined_kernel, inner_kernel, kernel
from mixbn._numba.intrinsics import count_bits, lowest_bit
from mixbn.arrays import Bits, Bools, Ints
from mixbn.graph.bitsets import to_bits
from mixbn.graph.dag import (
    Dag,
    copy_graph,
    is_marked,
    is_only_path,
    make_dag,
    mark_descendants,
    toggle,
)
from mixbn.model.graph_prior import GraphPrior
from mixbn.model.posterior import Draws, GraphPosterior
from mixbn.samplers.base import Sampler, State
from mixbn.samplers.moves.scored_graph import (
    Replica,
    ScoredGraph,
    Scorer,
    make_scored,
    make_scorer,
    refresh,
)
from mixbn.settings import Settings


class PossibleMoves(NamedTuple):
    """What the prior permits, whatever the graph."""

    possible: Ints
    """Rows of child, parent, and 1 to reverse that edge or 0 to add or delete it."""
    allowed_count: Ints
    required_count: Ints
    allowed_parents: Bits
    """[node, word]: the same-time parents that it may have."""
    reversible_children: Bits
    """[node, word]: the children whose edge from it may be turned around."""


def make_moves(prior: GraphPrior) -> PossibleMoves:
    nodes = len(prior.allowed)
    same_time = prior.allowed[:, :nodes]
    reversible = np.zeros_like(prior.allowed)
    reversible[:, :nodes] = same_time & ~prior.one_way()
    return PossibleMoves(
        possible=np.argwhere(np.dstack([prior.allowed & ~prior.required, reversible])).copy("C"),
        allowed_count=prior.allowed.sum(axis=1, dtype=np.int64),
        required_count=prior.required.sum(axis=1, dtype=np.int64),
        allowed_parents=to_bits(same_time),
        reversible_children=to_bits(reversible[:, :nodes].T),
    )


class Proposal(NamedTuple):
    graph: Bools
    neighbours: tuple[int, int]
    """The valid moves from the present graph, and from the proposed one."""
    draw: float
    """The uniform number that decides."""


class StructureSampler(Sampler[GraphPosterior]):
    default_burn_in = 500_000
    default_thinning = 200

    def __init__(self, posterior: GraphPosterior, settings: Settings) -> None:
        super().__init__(posterior, settings)
        self._moves = make_moves(self.prior)

    def advance(self, state: State, rng: np.random.Generator, first: int, draws: Draws) -> None:
        scorer, network = make_scorer(self.posterior.statistics), make_scored(state["graph"])
        _draw(self.prior, self._moves, scorer, network, rng, self.thinning, draws.graphs)
        state["graph"] = network.dag.graph

    def foresee(self, state: State, rng: np.random.Generator) -> Proposal:
        """What the next step will weigh. It changes neither the state nor the generator."""
        twin, dag = np.random.Generator(copy.copy(rng.bit_generator)), make_dag(state["graph"])
        neighbours = _make_proposed_move(self._moves, dag, self.prior.fan_in, twin)
        return Proposal(dag.graph, neighbours, twin.random())


@kernel
def _make_proposed_move(
    moves: PossibleMoves, dag: Dag, fan_in: int, rng: np.random.Generator
) -> tuple[int, int]:
    before = count_neighbours(moves, dag, fan_in)
    child, parent, reverse = _propose(moves, dag, fan_in, rng)
    return before, _move_and_count(moves, dag, fan_in, child, parent, reverse, before)


@kernel
def _draw(
    prior: GraphPrior,
    moves: PossibleMoves,
    scorer: Scorer,
    network: ScoredGraph,
    rng: np.random.Generator,
    thinning: int,
    graphs: Bools,
) -> None:
    replica = Replica(prior, scorer, network, rng, 1.0)
    for node in range(len(network.stale)):
        refresh(scorer, network, node)
    neighbours = count_neighbours(moves, network.dag, prior.fan_in)
    for draw in range(len(graphs)):
        for _ in range(thinning if neighbours else 0):
            if scorer.alarm[0]:
                return
            neighbours = step(replica, moves, neighbours)
        copy_graph(network.dag.graph, graphs[draw])


@inlined_kernel
def step(replica: Replica, moves: PossibleMoves, neighbours: int) -> int:
    """Make one Metropolis-Hastings step, and return the size of the neighbourhood after it.

    Each move has just one inverse, so it is accepted with the posterior ratio times the number of
    neighbours before, over their number after.
    """
    prior, scorer, network, rng, _ = replica
    dag = network.dag
    child, parent, reverse = _propose(moves, dag, prior.fan_in, rng)
    log_ratio = network.gains[child, parent] + prior.log_odds[child, parent]
    if dag.graph[child, parent]:
        log_ratio = -log_ratio
    if reverse:
        log_ratio += network.gains[parent, child] + prior.log_odds[parent, child]
    # The move is accepted if it leaves fewer neighbours than this, so most need no count.
    limit = neighbours * math.exp(log_ratio) / rng.random()
    if limit <= max(neighbours - most_neighbours_lost(dag), 1):
        return neighbours
    proposed = _move_and_count(moves, dag, prior.fan_in, child, parent, reverse, neighbours)
    if not proposed < limit:
        _move(dag, child, parent, reverse)
        return neighbours
    network.stale[child] = True
    refresh(scorer, network, child)
    if reverse:
        network.stale[parent] = True
        refresh(scorer, network, parent)
    return proposed


@inlined_kernel
def _propose(
    moves: PossibleMoves, dag: Dag, fan_in: int, rng: np.random.Generator
) -> tuple[int, int, int]:
    """A uniform choice among the valid moves: draw from all possible ones until one is.

    There must be a valid move.
    """
    while True:
        child, parent, reverse = moves.possible[int(rng.random() * len(moves.possible))]
        if dag.graph[child, parent]:
            if not reverse:
                break
            if dag.parent_count[parent] < fan_in and is_only_path(dag, parent, child):
                break
        elif not reverse and dag.parent_count[child] < fan_in:
            if parent >= len(dag.graph):
                break
            mark_descendants(dag, child)
            if not is_marked(dag, parent):
                break
    return child, parent, reverse


@inlined_kernel
def _move(dag: Dag, child: int, parent: int, reverse: int) -> None:
    """Make a move or, the second time, undo it."""
    toggle(dag, child, parent)
    if reverse:
        toggle(dag, parent, child)


@inlined_kernel
def _move_and_count(
    moves: PossibleMoves,
    dag: Dag,
    fan_in: int,
    child: int,
    parent: int,
    reverse: int,
    neighbours: int,
) -> int:
    if parent < len(dag.graph):
        _move(dag, child, parent, reverse)
        return count_neighbours(moves, dag, fan_in)
    # A lagged edge lies on no cycle, so it matters only to its own child.
    others = neighbours - _count_moves_into(moves, dag, fan_in, child)
    toggle(dag, child, parent)
    return others + _count_moves_into(moves, dag, fan_in, child)


@inlined_kernel
def most_neighbours_lost(dag: Dag) -> int:
    """A bound on what one move can take from a neighbourhood.

    A new edge blocks one move for each pair of a node above it and a node below it, and may fill
    its child. An edge that goes takes its own deletion and reversal with it.
    """
    nodes, columns = dag.graph.shape
    return int(nodes * nodes // 4 + columns + 2)


@inner_kernel
def count_neighbours(moves: PossibleMoves, dag: Dag, fan_in: int) -> int:
    count = 0
    for node in range(len(dag.graph)):
        count += _count_moves_into(moves, dag, fan_in, node)
    return count


@inlined_kernel
def _count_moves_into(moves: PossibleMoves, dag: Dag, fan_in: int, node: int) -> int:
    """The valid deletions of the node's parents, and additions and reversals that give it one."""
    if dag.parent_count[node] >= fan_in:
        return int(dag.parent_count[node] - moves.required_count[node])
    count = moves.allowed_count[node] - moves.required_count[node]
    mark_descendants(dag, node)
    for word in range(len(dag.reached)):
        count -= count_bits(dag.reached[word] & moves.allowed_parents[node, word])
        reversible = dag.children[node, word] & moves.reversible_children[node, word]
        if reversible:
            count += count_bits(reversible & ~_children_of_marked(dag, word))
    return int(count)


@inlined_kernel
def _children_of_marked(dag: Dag, word: int) -> np.uint64:
    children = np.uint64(0)
    for marked_word in range(len(dag.reached)):
        marked = dag.reached[marked_word]
        while marked:
            children |= dag.children[64 * marked_word + lowest_bit(marked), word]
            marked &= marked - np.uint64(1)
    return children
