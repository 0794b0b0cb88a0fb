"""Coupled groups by enumeration, with β integrated numerically. No code is the engine's."""

import itertools
from typing import NamedTuple

import numpy as np

from tests import naive

_POINTS, _WEIGHTS = np.polynomial.legendre.leggauss(80)
BETAS, BETA_WEIGHTS = 15 * (_POINTS + 1), _WEIGHTS / 2


class Answer(NamedTuple):
    """Matrices are [parent, child]."""

    scores: list
    arrows: list
    couplings: list
    hypernetwork: np.ndarray


def posterior(moments, chances, fan_in=None, dag_weight=lambda dag: 1):
    """From each group's count, mean and scatter. A column with no scatter takes no edges there.

    `chances` is the hypernetwork's prior.
    """
    free = [tuple(edge) for edge in np.argwhere((chances > 0) & (chances < 1)).tolist()]
    hypers = np.array(list(itertools.product([0, 1], repeat=len(free))))
    odds = np.array([chances[edge] / (1 - chances[edge]) for edge in free])
    groups = [_Group(own, chances, free, hypers, fan_in, dag_weight) for own in moments]
    weights = np.prod(odds**hypers, axis=1) * np.prod([g.evidence for g in groups], axis=0)
    weights /= weights.sum()
    hypernetwork = (chances == 1) * 1.0
    hypernetwork[tuple(zip(*free, strict=True))] = weights @ hypers
    return Answer(*zip(*(group.average(weights) for group in groups), strict=True), hypernetwork)


class _Group:
    def __init__(self, moments, chances, free, hypers, fan_in, dag_weight):
        self.shape = columns, nodes = chances.shape
        rows, mean, scatter = moments
        required = {tuple(edge) for edge in np.argwhere(chances == 1).tolist()}
        own = [at for at, edge in enumerate(free) if scatter.diagonal()[list(edge)].all()]
        edges, hypers = [free[at] for at in own], hypers[:, own]

        def fits(graph):
            return all(
                sum(c == child for _, c in graph) <= (fan_in or columns) for child in range(nodes)
            )

        def evidence(*columns):
            return naive.moment_evidence(rows, mean[[*columns]], scatter[np.ix_(columns, columns)])

        def same_time(graph):
            return frozenset(edge for edge in graph if edge[0] < nodes)

        dags = set(naive.dags(nodes))
        every = (required | set(chosen) for chosen in naive.subsets(edges))
        self.graphs = [graph for graph in every if fits(graph) and same_time(graph) in dags]
        self.keep = lambda graph: required <= graph <= required | set(edges)
        families = {
            (child, parents): evidence(child, *parents) - evidence(*parents)
            for child in range(nodes)
            for parents in naive.subsets(p for p in range(columns) if p != child)
        }
        scores = np.array(
            [
                sum(
                    families[c, tuple(sorted(p for p, to in graph if to == c))]
                    for c in range(nodes)
                )
                for graph in self.graphs
            ]
        )
        likelihoods = np.exp(scores - scores.max()) * [
            dag_weight(same_time(g)) for g in self.graphs
        ]

        # The partition function counts each node's parent sets, whether or not they form a cycle.
        partition = np.ones((len(hypers), len(BETAS)))
        for child in range(nodes):
            into = [edge for edge in edges if edge[1] == child]
            sets = [s for s in naive.subsets(into) if fits(required | set(s))]
            apart = _distances(hypers[:, [edges.index(edge) for edge in into]], sets, into)
            partition *= np.exp(-apart[:, :, None] * BETAS).sum(axis=1)
        decays = np.exp(-np.outer(BETAS, range(len(edges) + 1)))
        apart = _distances(hypers, self.graphs, edges)
        self.joint, self.times_beta = (
            np.take_along_axis((BETA_WEIGHTS * factor / partition) @ decays, apart, 1) * likelihoods
            for factor in (1, BETAS)
        )
        self.evidence = self.joint.sum(axis=1)

    def average(self, hyper_weights):
        share = hyper_weights / self.evidence
        scores, arrows = np.zeros((2, *self.shape))
        for graph, weight in zip(self.graphs, share @ self.joint, strict=True):
            for edge in graph:
                arrows[edge] += weight
            for edge in naive.cpdag(graph, self.shape[1], self.keep):
                scores[edge] += weight
        return scores, arrows, (share @ self.times_beta).sum()


def _distances(hypers, graphs, edges):
    present = np.array([[edge in graph for edge in edges] for graph in graphs], int)
    return hypers @ (1 - present).T + (1 - hypers) @ present.T
