"""Small data and checks that several test folders share."""

import time

import numpy as np
import pandas as pd
from scipy import special

import mixbn
from mixbn.model.building import bge_prior
from mixbn.sampler_registry import SAMPLERS
from tests import naive

TEXTBOOK = mixbn.PRESETS["textbook"]
"""The model that tests/naive.py works out from a table alone."""
COUPLED_SAMPLERS = [name for name, entry in SAMPLERS.items() if entry.make_coupled]


def small_series(nodes, rows=30, seed=0, strength=0.5):
    """Weak links and few rows, so that the posterior is spread over many graphs."""
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(rows, nodes))
    for row in range(1, rows):
        values[row, 0] += strength * values[row - 1, 0]
        values[row, 1] += strength * (values[row, 0] - values[row - 1, -1])
        for node in range(2, nodes):
            values[row, node] += strength * (values[row, node - 1] - values[row, node - 2] / 2)
    return pd.DataFrame(values, columns=[f"x{node}" for node in range(nodes)])


def diary_of(table):
    return mixbn.read(table, items=list(table.columns))


def by_edge(result, matrix):
    """A naive [parent, child] matrix, in the order of the result's edges."""
    place = {item: index for index, item in enumerate(result.observations.items)}
    pairs = result.pairs
    return matrix[pairs["from"].map(place) + len(place) * pairs["lag"], pairs["to"].map(place)]


def enumerated(table, mode="mixed", self_loops=True, prior="sparse", knowledge=(), **options):
    """The naive posterior under TEXTBOOK and the settings of the same names."""
    items = list(table.columns)
    chances = naive.prior_chances(len(items), mode, self_loops, prior)
    for parent, child, lag, chance in knowledge:
        chances[items.index(parent) + lag * len(items), items.index(child)] = chance
    return naive.posterior(naive.design(table, mode != "static"), chances, **options)


def prior_of(result):
    """The BGe prior that a result was scored with, as keywords for tests/naive.py."""
    prior = bge_prior(result.problem.settings, result.observations.unexplained)
    return {"scale": prior.scale, "mean_weight": prior.mean_weight, "freedom": prior.dof}


def enumerated_as_prepared(result):
    """The naive posterior, given the result's moments, effective size and odds of each edge."""
    seen, edges, prior = result.observations, result.problem.prior, prior_of(result)

    def evidence(*columns):
        moments = seen.mean[[*columns]], seen.scatter[np.ix_(columns, columns)]
        return naive.moment_evidence(seen.effective_count, *moments, **prior)

    def score(_, child, parents):
        return evidence(child, *parents) - evidence(*parents)

    chances = np.where(edges.required, 1, special.expit(edges.log_odds) * edges.allowed)
    return naive.posterior(None, chances.T, result.settings.fan_in, score=score)


def with_more_freedom(statistics):
    """Slightly wrong statistics, for a sampler that must then fail."""
    return statistics._replace(degrees_of_freedom=statistics.degrees_of_freedom + 2)


def assert_matches(result, scores, arrows, most_error=0.006):
    """Every edge lies within its own Monte Carlo error of the enumeration, and that is small."""
    edges = result.edges
    assert edges["mc_error"].max() < most_error
    assert by_edge(result, scores).sum() > scores.sum() - 1e-9, "an edge is missing"
    np.testing.assert_array_less(
        abs(edges["score"] - by_edge(result, scores)), 4.5 * edges["mc_error"] + 3e-4
    )
    np.testing.assert_allclose(edges["p_dag"], by_edge(result, arrows), atol=most_error / 0.3)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.005)
    return outcome
