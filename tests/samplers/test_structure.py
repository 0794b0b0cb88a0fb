"""Structure MCMC against enumeration."""

import graphlib

import numba
import numpy as np
import pytest

import mixbn
from mixbn.graph.dag import make_dag
from mixbn.problems.single import NetworkProblem
from mixbn.samplers import structure
from tests.helpers import TEXTBOOK, assert_matches, diary_of, enumerated, small_series
from tests.samplers.cases import KNOWLEDGE, every_case

RUN = {"sampler": "structure", **TEXTBOOK, "tolerance": 0, "seed": 1, "burn_in": 2000}
# Single-edge moves mix slowly under a fan-in that binds, unless the links are weak.
WEAK = small_series(4, rows=15, seed=0, strength=0.2)


def check(table, **settings):
    result = mixbn.fit(diary_of(table), iterations=1_000_000, thinning=100, **RUN, **settings)
    assert_matches(result, *enumerated(table, **settings))


@pytest.mark.slow
@every_case
def test_matches_enumeration(settings):
    check(WEAK, **settings)


@pytest.mark.slow
def test_fails_without_the_hastings_ratio(monkeypatch):
    @numba.njit
    def move_without_counting(moves, dag, fan_in, child, parent, reverse, neighbours):
        move(dag, child, parent, reverse)
        return neighbours

    move = structure._move
    monkeypatch.setattr(structure, "_move_and_count", move_without_counting)
    for caller in ("step", "_draw"):
        monkeypatch.setattr(structure, caller, numba.njit(getattr(structure, caller).py_func))
    with pytest.raises(AssertionError, match="not strictly ordered"):
        check(WEAK, prior="uniform", fan_in=2)


def is_valid(prior, graph):
    parents = {child: np.flatnonzero(row[: len(graph)]) for child, row in enumerate(graph)}
    try:
        graphlib.TopologicalSorter(parents).prepare()
    except graphlib.CycleError:
        return False
    within = (prior.required <= graph).all() and (graph <= prior.allowed).all()
    return within and graph.sum(axis=1).max() <= prior.fan_in


def neighbours(prior, graph):
    for child, parent in np.argwhere(prior.allowed):
        changed = graph.copy()
        changed[child, parent] ^= True
        if is_valid(prior, changed):
            yield changed.copy()
        if graph[child, parent] and parent < len(graph):
            changed[parent, child] = True
            if is_valid(prior, changed):
                yield changed


@pytest.mark.parametrize(
    ("nodes", "graphs", "settings"),
    [
        (6, 10, {"knowledge": KNOWLEDGE, "fan_in": 3}),
        (8, 10, {"mode": "static"}),
        (66, 1, {"mode": "static", "fan_in": 3}),
    ],
)
def test_neighbourhood_sizes(nodes, graphs, settings):
    prior = NetworkProblem.build(diary_of(small_series(nodes)), mixbn.Settings(**settings)).prior
    moves, rng = structure.make_moves(prior), np.random.default_rng(0)

    def count(graph):
        return structure.count_neighbours(moves, make_dag(graph), prior.fan_in)

    for _ in range(graphs):
        graph = prior.random_graph(rng, 2.0)
        sizes = [count(neighbour) for neighbour in neighbours(prior, graph)]
        assert count(graph) == len(sizes)
        assert len(sizes) - min(sizes) <= structure.most_neighbours_lost(make_dag(graph))


def test_a_graph_with_no_neighbours_stays():
    knowledge = [("x0", "x1", 0, "required"), ("x1", "x0", 0, "forbidden")]
    data = diary_of(small_series(2))
    result = mixbn.fit(data, mode="static", knowledge=knowledge, iterations=10_000, **RUN)
    assert result.edges["p_dag"].tolist() == [1.0]
