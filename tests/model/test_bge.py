import numpy as np
import pytest

import mixbn
from mixbn.model.bge import family_score
from mixbn.problems.single import NetworkProblem
from mixbn.samplers.moves.scored_graph import make_scored, make_scorer, refresh
from tests import naive
from tests.helpers import TEXTBOOK, diary_of, small_series

PRIORS = [{}, {"scale": 2.0, "mean_weight": 0.3, "freedom": 7.5}]


def built(table, **prior):
    settings = mixbn.Settings(**TEXTBOOK | {f"bge_{key}": prior[key] for key in prior})
    return NetworkProblem.build(diary_of(table), settings).posterior


@pytest.mark.parametrize("prior", PRIORS)
@pytest.mark.parametrize("rows", [8, 100, 5000])
def test_family_scores_are_ratios_of_marginal_likelihoods(prior, rows):
    table = small_series(6, rows)
    posterior, values = built(table, **prior), naive.design(table, lagged=True)
    for parents in [(), (1,), (6,), (2, 3, 7, 11), tuple(range(1, 12))]:
        score = family_score(posterior.statistics, np.array([*parents, 0]), np.empty((12, 12)))
        assert score == pytest.approx(naive.bge(values, 0, parents, **prior), abs=1e-8)


@pytest.mark.parametrize("nodes", [2, 4, 9])
def test_gains_are_differences_of_scores(nodes):
    table = small_series(nodes, 200)
    posterior, values = built(table), naive.design(table, lagged=True)
    network = make_scored(posterior.random_graph(np.random.default_rng(nodes), parents=6))
    for child in range(nodes):
        refresh(make_scorer(posterior.statistics), network, child)
        parents = set(np.flatnonzero(network.dag.graph[child]))
        assert network.scores[child] == pytest.approx(naive.bge(values, child, parents), abs=1e-8)
        for other in set(range(2 * nodes)) - {child}:
            gain = naive.bge(values, child, parents | {other})
            gain -= naive.bge(values, child, parents - {other})
            assert network.gains[child, other] == pytest.approx(gain, abs=1e-8)


def test_the_log_posterior_adds_the_prior_odds():
    table = small_series(5)
    posterior, values = built(table), naive.design(table, lagged=True)
    graph = posterior.random_graph(np.random.default_rng(0), parents=4)
    chances = naive.prior_chances(5).T[graph]
    expected = sum(naive.bge(values, child, np.flatnonzero(graph[child])) for child in range(5))
    expected += np.log(chances / (1 - chances)).sum()
    assert posterior.node_log_posteriors(graph[None]).sum() == pytest.approx(expected, abs=1e-8)
