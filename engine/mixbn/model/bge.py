"""The BGe score of a family: one node given its parents.

With p parents P and s the residual of the node on P in the gram matrix R, the score is
c(p) - logdet R[P] / 2 - (a + m + p + 1) / 2 * log s. R is kept divided by a + m, and c(p) makes up
for that, so that the kernels work on numbers near 1 however many rows there are.
"""

import math
from typing import NamedTuple

import numpy as np

from mixbn._numba.decorators import inlined_kernel, inner_kernel, kernel
from mixbn.arrays import Bools, Floats, Ints
from mixbn.model.target import Target


class BgePrior(NamedTuple):
    scale: float
    """t: the Wishart scale matrix is t times the identity."""
    mean_weight: float
    """v: how many observations the prior mean of 0 is worth."""
    freedom: float
    """a: the degrees of freedom beyond the number of variables."""

    def gram(self, scatter: Floats, mean: Floats, count: float) -> Floats:
        shrinkage = self.mean_weight * count / (self.mean_weight + count)
        gram = self.scale * np.eye(len(mean)) + scatter + shrinkage * np.outer(mean, mean)
        return np.ascontiguousarray(gram / (self.freedom + count))

    def size_score(self, parents: int, count: float) -> float:
        freedom = self.freedom + count
        return (
            math.log(self.mean_weight / (self.mean_weight + count)) / 2
            - count / 2 * math.log(math.pi)
            + math.lgamma((freedom + parents + 1) / 2)
            - math.lgamma((self.freedom + parents + 1) / 2)
            + (self.freedom + 2 * parents + 1) / 2 * math.log(self.scale)
            - (freedom + 2 * parents + 1) / 2 * math.log(freedom)
        )


@inlined_kernel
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
def family_log_posteriors(target: Target, graphs: Bools) -> Floats:
    """[graph, node]: each family's log score plus its log prior, up to a constant."""
    columns = graphs.shape[2]
    family = np.empty(columns + 1, np.int64)
    factor = np.empty((columns, columns))
    totals = np.zeros(graphs.shape[:2])
    for index in range(len(graphs)):
        graph = graphs[index]
        for child in range(len(graph)):
            count = list_parents(graph, child, family)
            family[count] = child
            totals[index, child] += family_score(target, family[: count + 1], factor)
            for parent in family[:count]:
                totals[index, child] += target.log_odds[child, parent]
    return totals
