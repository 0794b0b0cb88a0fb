"""A graph with, for each node, its score and what adding or dropping each parent would change."""

from typing import NamedTuple

import numpy as np

from mixbn._numba.cancellation import current_alarm
from mixbn._numba.decorators import inner_kernel, view_kernel
from mixbn._numba.vectors import padded, padded_zeros, subtract_multiple, vector_log
from mixbn.arrays import Bools, Floats, Ints
from mixbn.graph.dag import Dag, make_dag
from mixbn.model.bge import SufficientStatistics, list_parents, score_from, statistics_at
from mixbn.model.graph_prior import GraphPrior


class ScoredGraph(NamedTuple):
    dag: Dag
    scores: Floats
    gains: Floats
    """[child, parent]: the score with that parent minus the score without, present or not."""
    stale: Bools
    """Set where a node's parents have changed since its last `refresh`."""


def make_scored(graph: Bools) -> ScoredGraph:
    nodes = graph.shape[:-1]
    return ScoredGraph(
        make_dag(graph), np.zeros(nodes), padded_zeros(*graph.shape), np.ones(nodes, np.bool_)
    )


@view_kernel
def scored_at(networks: ScoredGraph, at: int | slice) -> ScoredGraph:
    """Part of a stack, sharing its memory."""
    graph, parent_count, children, reached, stack = networks.dag
    dag = Dag(graph[at], parent_count[at], children[at], reached[at], stack[at])
    return ScoredGraph(dag, networks.scores[at], networks.gains[at], networks.stale[at])


class Scorer(NamedTuple):
    """One chain's working space for `refresh`. Rows are padded to whole blocks."""

    statistics: SufficientStatistics
    gram_diagonal: Floats
    parents: Ints
    rows: Floats
    diagonal: Floats
    spare_row: Floats
    alarm: Bools
    """See `current_alarm`. One sweep of a large, dense graph can take minutes."""


def make_scorer(statistics: SufficientStatistics) -> Scorer:
    columns = statistics.gram.shape[-1]
    return Scorer(
        statistics=statistics._replace(gram=padded(statistics.gram)),
        gram_diagonal=padded(statistics.gram.diagonal(axis1=-2, axis2=-1)),
        parents=np.zeros(columns + 1, np.int64),
        rows=padded_zeros(columns + 1, columns),
        diagonal=padded_zeros(columns),
        spare_row=padded_zeros(columns),
        alarm=current_alarm(),
    )


@view_kernel
def scorer_at(scorers: Scorer, group: int) -> Scorer:
    """Coupled groups differ in their statistics, and share the rest."""
    statistics, gram_diagonals, parents, rows, diagonal, spare_row, alarm = scorers
    own = statistics_at(statistics, group)
    return Scorer(own, gram_diagonals[group], parents, rows, diagonal, spare_row, alarm)


class Replica(NamedTuple):
    """One copy of a chain's graph, with all that a move on it needs."""

    prior: GraphPrior
    """Already tempered, so moves temper only the score."""
    scorer: Scorer
    network: ScoredGraph
    rng: np.random.Generator
    inverse_temperature: float


@inner_kernel
def refresh(scorer: Scorer, network: ScoredGraph, child: int) -> None:
    """Bring the child's score and gains up to date, unless all work is being dropped."""
    if not network.stale[child] or scorer.alarm[0]:
        return
    gains = network.gains[child]
    count = list_parents(network.dag.graph, child, scorer.parents)
    scorer.parents[count] = child
    log_det = _sweep(scorer, count)
    cross, diagonal = scorer.rows[count], scorer.diagonal
    residual = cross[child]
    size = scorer.statistics.size_score
    log_residual = vector_log(residual)
    adding = size[count + 1] - size[count] - log_residual / 2
    dropping = size[count] - size[max(count - 1, 0)] - log_residual / 2
    power = scorer.statistics.degrees_of_freedom + count + 1
    for column in range(len(gains)):
        # After the sweep, the diagonal is negative at the parents and positive elsewhere.
        pivot = diagonal[column]
        sign = -1.0 if pivot < 0 else 1.0
        residual_ratio = 1 - cross[column] * cross[column] / (pivot * residual)
        cost = vector_log(abs(pivot)) + (power + sign) * vector_log(abs(residual_ratio))
        gains[column] = (dropping if pivot < 0 else adding) - sign * cost / 2
    network.scores[child] = score_from(scorer.statistics, count, log_det, residual)
    network.stale[child] = False


@inner_kernel
def _sweep(scorer: Scorer, count: int) -> float:
    """Sweep the gram matrix on the parents and return their log determinant.

    Only the diagonal and the child's row are finished: at other columns they hold the variance and
    the covariance with the child given the parents; at parents, -inverse[x, x] and the coefficient.
    """
    statistics, gram_diagonal, parents, rows, diagonal, _, _ = scorer
    width = len(diagonal)
    subtract_multiple(diagonal, gram_diagonal, 0.0, gram_diagonal, width)
    for position in range(count + 1):
        source = statistics.gram[parents[position]]
        subtract_multiple(rows[position], source, 0.0, source, width)
    log_det = 0.0
    for position in range(count):
        parent, row = parents[position], rows[position]
        pivot = row[parent]
        inverse = 1 / pivot
        log_det += vector_log(pivot)
        for column in range(width):
            diagonal[column] -= row[column] * row[column] * inverse
        diagonal[parent] = -inverse
        # With this entry, the row operations below also leave the coefficients in its column.
        row[parent] = pivot - 1
        for later in range(position + 1, count + 1):
            subtract_multiple(rows[later], rows[later], rows[later, parent] * inverse, row, width)
    return log_det
