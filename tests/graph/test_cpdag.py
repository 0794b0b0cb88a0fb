import itertools

import numpy as np
import pytest

from mixbn.graph.cpdag import cpdag
from tests import naive


def as_array(edges, nodes, columns):
    graph = np.zeros((nodes, columns), bool)
    for parent, child in edges:
        graph[child, parent] = True
    return graph


def as_edges(graph):
    return {(parent, child) for child, parent in np.argwhere(graph).tolist()}


def lagged_edges(nodes):
    return list(itertools.product(range(nodes, 2 * nodes), range(nodes)))


@pytest.mark.parametrize("nodes", [2, 3])
def test_every_small_mixed_graph(nodes):
    for dag, lags in itertools.product(naive.dags(nodes), naive.subsets(lagged_edges(nodes))):
        graph = dag | set(lags)
        assert as_edges(cpdag(as_array(graph, nodes, 2 * nodes))) == naive.cpdag(graph, nodes)


def test_every_four_node_dag_with_shared_lagged_parents():
    rng = np.random.default_rng(0)
    for dag, sets in itertools.product(naive.dags(4), [(), (4,), (4, 5), (4, 5, 6)]):
        graph = dag | {(p, child) for p in sets for child in range(4) if rng.random() < 0.8}
        assert as_edges(cpdag(as_array(graph, 4, 8))) == naive.cpdag(graph, 4)


def test_different_lagged_parents_compel_an_edge():
    graph = {(2, 0), (3, 1), (0, 1)}
    assert as_edges(cpdag(as_array(graph, 2, 4))) == graph


@pytest.mark.parametrize(("nodes", "tries"), [(4, 3000), (5, 1500)])
def test_prior_knowledge_directs_further_edges(nodes, tries):
    rng = np.random.default_rng(0)
    dags = naive.dags(nodes)
    for index in rng.integers(len(dags), size=tries):
        graph = dags[index]
        fixed = {edge for edge in sorted(graph) if rng.random() < 0.25}
        found = cpdag(as_array(graph, nodes, nodes), as_array(fixed, nodes, nodes))
        assert as_edges(found) == naive.cpdag(graph, nodes, keep=fixed.issubset)
