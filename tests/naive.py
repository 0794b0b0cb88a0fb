"""Slow, obvious twins of the engine's mathematics. They share no code with it.

Here a graph is a set of (parent, child) pairs, and a matrix is [parent, child]. With n nodes,
parent n + i is the lagged copy of node i.
"""

import functools
import itertools
from collections import defaultdict

import numpy as np
from scipy.special import multigammaln


def design(table, lagged):
    """One standardised series, as rows of [X(t)] or [X(t), X(t-1)]."""
    values = ((table - table.mean()) / table.std()).to_numpy()
    return np.hstack([values[1:], values[:-1]]) if lagged else values


def log_evidence(values, **prior):
    """The normal-Wishart marginal likelihood of some columns."""
    mean = values.mean(axis=0)
    return moment_evidence(len(values), mean, (values - mean).T @ (values - mean), **prior)


def moment_evidence(rows, mean, scatter, scale=0.5, mean_weight=1.0, freedom=2.0):
    size = len(mean)
    if size == 0:
        return 0.0
    prior = scale * np.eye(size)
    posterior = prior + scatter
    posterior += mean_weight * rows / (mean_weight + rows) * np.outer(mean, mean)
    degrees = freedom + size
    return (
        size / 2 * np.log(mean_weight / (mean_weight + rows))
        - size * rows / 2 * np.log(np.pi)
        + multigammaln((degrees + rows) / 2, size)
        - multigammaln(degrees / 2, size)
        + degrees / 2 * np.linalg.slogdet(prior)[1]
        - (degrees + rows) / 2 * np.linalg.slogdet(posterior)[1]
    )


def bge(values, child, parents, **prior):
    family, parents = values[:, [*parents, child]], values[:, list(parents)]
    return log_evidence(family, **prior) - log_evidence(parents, **prior)


@functools.cache
def dags(nodes):
    found = set()
    for order in itertools.permutations(range(nodes)):
        found.update(map(frozenset, subsets(itertools.combinations(order, 2))))
    return sorted(found, key=sorted)


def subsets(things):
    things = list(things)
    return [c for size in range(len(things) + 1) for c in itertools.combinations(things, size)]


def signature(graph):
    """Graphs are equivalent exactly when they share their skeleton and v-structures."""
    skeleton = frozenset(map(frozenset, graph))
    colliders = frozenset(
        (one, other, child)
        for (one, child), (other, same) in itertools.permutations(graph, 2)
        if child == same and frozenset((one, other)) not in skeleton
    )
    return skeleton, colliders


def cpdag(graph, nodes, keep=lambda graph: True):
    """The union of the equivalent graphs that pass `keep`."""
    lagged = {edge for edge in graph if edge[0] >= nodes}
    twins = [dag | lagged for dag in _classes(nodes)[signature(frozenset(graph) - lagged)]]
    return set().union(*(g for g in twins if signature(g) == signature(graph) and keep(g)))


@functools.cache
def _classes(nodes):
    classes = defaultdict(list)
    for dag in dags(nodes):
        classes[signature(dag)].append(dag)
    return classes


def prior_chances(nodes, mode="mixed", self_loops=True, prior="sparse"):
    """Each edge's chance before acyclicity, as docs/model.md states it; 0 where it is forbidden."""
    link, lagged = min(2 / (nodes - 1), 0.5), min(1 / (nodes - 1), 0.5)
    arrow = link / (2 - link)
    if prior == "uniform":
        arrow = lagged = 0.5
    same = np.eye(nodes, dtype=bool)
    blocks = [np.where(same, 0, arrow * (mode != "dynamic"))]
    if mode != "static":
        blocks.append(np.where(same, 0.5 * self_loops, lagged))
    return np.vstack(blocks)


def posterior(values, chances, fan_in=None, dag_weight=lambda dag: 1, score=bge):
    """CPDAG scores and DAG probabilities, by summing over every graph.

    `chances` is 0 for a forbidden edge and 1 for a required one. Each same-time DAG is handled with
    all its lagged completions at once: axis j of an array runs over node j's lagged parent sets.
    """
    columns, nodes = chances.shape
    lag_sets = subsets(range(nodes, columns))
    which_set = np.indices([len(lag_sets)] * nodes, sparse=True)
    membership = np.array([[p in chosen for p in range(nodes, columns)] for chosen in lag_sets])

    def prior(child, parents):
        if len(parents) > (fan_in or columns):
            return 0.0
        return np.prod([c if p in parents else 1 - c for p, c in enumerate(chances[:, child])])

    @functools.cache
    def log_weights(child, same_time):
        families = [same_time + lags for lags in lag_sets]
        chance = [prior(child, parents) for parents in families]
        scores = [score(values, child, parents) for parents in families]
        return np.array(
            [s + np.log(c) if c else -np.inf for s, c in zip(scores, chance, strict=True)]
        )

    def by_child(dag):
        parents = [tuple(sorted(p for p, c in dag if c == child)) for child in range(nodes)]
        return [log_weights(child, parents[child]) for child in range(nodes)]

    best = max(sum(row.max() for row in by_child(dag)) for dag in dags(nodes))

    def weights_of(dag):
        total = sum(row[which] for row, which in zip(by_child(dag), which_set, strict=True))
        return dag_weight(dag) * np.exp(total - best)

    def is_allowed(dag):
        required = {(p, c) for p, c in np.argwhere(chances[:nodes] == 1).tolist()}
        return required <= dag and all(chances[edge] > 0 for edge in dag)

    scores, arrows, total = np.zeros(chances.shape), np.zeros(chances.shape), 0.0
    for members in _classes(nodes).values():
        members = [dag for dag in members if is_allowed(dag)]
        for dag in members:
            weights = weights_of(dag)
            total += (weight := weights.sum())
            for child in range(nodes):
                by_set = weights.sum(axis=tuple(set(range(nodes)) - {child}))
                arrows[nodes:, child] += by_set @ membership
            reversible = dict.fromkeys(dag, False)
            for twin in members:
                # Turning an edge makes or breaks a v-structure unless its ends' lags are the same.
                agree = [which_set[p] == which_set[c] for p, c in dag - twin]
                for edge in dag - twin:
                    reversible[edge] = reversible[edge] | functools.reduce(np.logical_and, agree)
            for (parent, child), where in reversible.items():
                arrows[parent, child] += weight
                scores[child, parent] += (weights * where).sum()
    return (scores + arrows) / total, arrows / total
