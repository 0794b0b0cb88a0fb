"""The edge reversal alone, where node scans cannot hide a fault in it."""

from collections import Counter

import numpy as np
import pytest
from scipy import stats

import mixbn
from mixbn.problems.single import NetworkProblem
from mixbn.samplers.moves.reallocation import make_allocation
from mixbn.samplers.moves.reversal import reverse_edge
from mixbn.samplers.moves.scored_graph import Replica, make_scored, make_scorer, refresh
from tests import naive
from tests.helpers import TEXTBOOK, diary_of, small_series


@pytest.mark.slow
@pytest.mark.parametrize(
    ("inverse_temperature", "options"),
    [(1.0, {}), (0.4, {}), (1.0, {"fan_in": 2}), (1.0, {"self_loops": False})],
)
def test_it_keeps_the_posterior_over_the_graphs_that_it_joins(inverse_temperature, options):
    table = small_series(3, rows=20, strength=0.3)
    settings = mixbn.Settings(knowledge=[("x0", "x1", 0, 0.6)], **TEXTBOOK, **options)
    prior, statistics = NetworkProblem.build(diary_of(table), settings).posterior
    values = naive.design(table, lagged=True)
    chances = naive.prior_chances(3, self_loops=settings.self_loops)
    chances[0, 1] = 0.6

    weights = {}
    shared = {2, 3, 5}
    for tail, head in [(0, 1), (1, 0)]:
        for of_tail in naive.subsets(shared):
            for of_head in naive.subsets(shared):
                families = {tail: set(of_tail), head: {tail, *of_head}}
                if {*of_tail, *of_head} != shared or max(
                    map(len, families.values())
                ) > prior.fan_in:
                    continue
                graph = np.zeros((3, 6), bool)
                for child, parents in families.items():
                    graph[child, list(parents)] = True
                score = sum(naive.bge(values, child, families[child]) for child in families)
                odds = np.prod((chances / (1 - chances)).T[graph])
                if odds:
                    weights[graph.tobytes()] = odds * np.exp(inverse_temperature * score)

    # Start each move from an exact draw: an exact move leaves the frequencies as they are.
    rng, allocation, scorer = (
        np.random.default_rng(0),
        make_allocation(statistics),
        make_scorer(statistics),
    )
    graphs = list(weights)
    probabilities = np.array(list(weights.values())) / sum(weights.values())
    seen, accepted, moves = Counter(), 0, 10_000
    for index in rng.choice(len(graphs), moves, p=probabilities):
        network = make_scored(np.frombuffer(graphs[index], bool).reshape(3, 6))
        dag = network.dag
        for node in (0, 1):
            refresh(scorer, network, node)
        ends = (0, 1) if dag.graph[1, 0] else (1, 0)
        accepted += reverse_edge(
            Replica(prior, scorer, network, rng, inverse_temperature), allocation, *ends
        )
        seen[dag.graph.tobytes()] += 1
    assert set(seen) <= set(graphs)
    assert accepted > moves / 5
    assert stats.chisquare([seen[graph] for graph in graphs], moves * probabilities).pvalue > 0.001
