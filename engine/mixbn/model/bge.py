"""The BGe score of a family: one node given its parents.

With p parents P and s the residual of the node on P in the gram matrix R, the score is
c(p) - logdet R[P] / 2 - (a + m + p + 1) / 2 * log s. R is kept divided by a + m, and c(p) makes up
for that, so that the kernels work on numbers near 1 however many rows there are.
"""

import math
from typing import NamedTuple

import numpy as np

from mixbn._numba.decorators import inlined_kernel, inner_kernel, view_kernel
from mixbn.arrays import Bools, Floats, Ints


class SufficientStatistics(NamedTuple):
    """All that the score needs of the data. For coupled groups, each field is a stack."""

    gram: Floats
    """The BGe posterior scale matrix R over all parents, divided by a + m."""
    degrees_of_freedom: float
    """a + m: the prior's spare degrees of freedom plus the number of observations."""
    size_score: Floats
    """c(p): the part of a family's score that depends only on its size, with the prior's."""


@view_kernel
def statistics_at(stack: SufficientStatistics, group: int) -> SufficientStatistics:
    dof = stack.degrees_of_freedom[group]  # type: ignore[index]
    return SufficientStatistics(stack.gram[group], dof, stack.size_score[group])


class BgePrior(NamedTuple):
    scale: float
    """t: the Wishart scale matrix is t times the identity."""
    mean_weight: float
    """v: how many observations the prior mean of 0 is worth."""
    dof: float
    """a: the degrees of freedom beyond the number of variables."""

    def gram(self, scatter: Floats, mean: Floats, count: float) -> Floats:
        shrinkage = self.mean_weight * count / (self.mean_weight + count)
        gram = self.scale * np.eye(len(mean)) + scatter + shrinkage * np.outer(mean, mean)
        return np.ascontiguousarray(gram / (self.dof + count))

    def size_score(self, parents: int, count: float) -> float:
        dof = self.dof + count
        return (
            math.log(self.mean_weight / (self.mean_weight + count)) / 2
            - count / 2 * math.log(math.pi)
            + math.lgamma((dof + parents + 1) / 2)
            - math.lgamma((self.dof + parents + 1) / 2)
            + (self.dof + 2 * parents + 1) / 2 * math.log(self.scale)
            - (dof + 2 * parents + 1) / 2 * math.log(dof)
        )


@inlined_kernel
def score_from(
    statistics: SufficientStatistics, parents: int, log_det: float, residual: float
) -> float:
    """A family's score from logdet R[P] and s."""
    fit = (statistics.degrees_of_freedom + parents + 1) * math.log(residual)
    return float(statistics.size_score[parents] - (log_det + fit) / 2)


@inner_kernel
def family_score(statistics: SufficientStatistics, family: Ints, factor: Floats) -> float:
    """The score of the last of `family` given the others. `factor` is left as their Cholesky."""
    parents = len(family) - 1
    log_det = residual = 0.0
    for row in range(parents + 1):
        for column in range(row + 1):
            residual = statistics.gram[family[row], family[column]]
            for earlier in range(column):
                residual -= factor[row, earlier] * factor[column, earlier]
            if column < row:
                factor[row, column] = residual / factor[column, column]
        factor[row, row] = math.sqrt(residual)
        if row < parents:
            log_det += math.log(residual)
    return score_from(statistics, parents, log_det, residual)


@inner_kernel
def list_parents(graph: Bools, child: int, parents: Ints) -> int:
    """Write the child's parents, in order, to the start of `parents`, and count them."""
    count = 0
    for parent in range(graph.shape[1]):
        parents[count] = parent
        count += graph[child, parent]
    return count
