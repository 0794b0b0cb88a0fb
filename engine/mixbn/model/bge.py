"""The BGe score of a family: one node given its parents.

With p parents P and s the residual of the node on P in the gram matrix R, the score is
c(p) - logdet R[P] / 2 - (a + m + p + 1) / 2 * log s.
"""

import math

import numpy as np

from mixbn.compiling import Bools, Floats, Ints, inner_kernel, kernel
from mixbn.model.target import Target


def gram_matrix(scatter: Floats, mean: Floats, count: int, scale: float, weight: float) -> Floats:
    """R, for a prior with scale matrix `scale` * I and `weight` observations at mean 0."""
    shrinkage = weight * count / (weight + count)
    gram = scale * np.eye(len(mean)) + scatter + shrinkage * np.outer(mean, mean)
    return np.ascontiguousarray(gram)


def size_scores(most: int, count: int, scale: float, weight: float, spare: float) -> Floats:
    """c(p) for p from 0 to `most`."""
    shared = -count / 2 * math.log(math.pi) + math.log(weight / (weight + count)) / 2
    return shared + np.array(
        [
            math.lgamma((spare + count + parents + 1) / 2)
            - math.lgamma((spare + parents + 1) / 2)
            + (spare + 2 * parents + 1) / 2 * math.log(scale)
            for parents in range(most + 1)
        ]
    )


@inner_kernel
def score_from(target: Target, parents: int, log_det: float, residual: float) -> float:
    """A family's score from logdet R[P] and s."""
    fit = (target.freedom + parents + 1) * math.log(residual)
    return float(target.size_score[parents] - (log_det + fit) / 2)


@inner_kernel
def family_score(target: Target, family: Ints, factor: Floats) -> float:
    """The score of the last of `family` given the others. `factor` is left as their Cholesky."""
    parents = len(family) - 1
    log_det = residual = 0.0
    for row in range(parents + 1):
        for column in range(row + 1):
            residual = target.gram[family[row], family[column]]
            for earlier in range(column):
                residual -= factor[row, earlier] * factor[column, earlier]
            if column < row:
                factor[row, column] = residual / factor[column, column]
        factor[row, row] = math.sqrt(residual)
        if row < parents:
            log_det += math.log(residual)
    return score_from(target, parents, log_det, residual)


@inner_kernel
def list_parents(graph: Bools, child: int, parents: Ints) -> int:
    """Write the child's parents, in order, to the start of `parents`, and count them."""
    count = 0
    for parent in range(graph.shape[1]):
        parents[count] = parent
        count += graph[child, parent]
    return count


@kernel
def log_posteriors(target: Target, graphs: Bools) -> Floats:
    """Each graph's log score plus its log prior, up to a constant."""
    columns = graphs.shape[2]
    family = np.empty(columns + 1, np.int64)
    factor = np.empty((columns, columns))
    totals = np.zeros(len(graphs))
    for index, graph in enumerate(graphs):
        for child in range(len(graph)):
            count = list_parents(graph, child, family)
            family[count] = child
            totals[index] += family_score(target, family[: count + 1], factor)
            for parent in family[:count]:
                totals[index] += target.log_odds[child, parent]
    return totals
