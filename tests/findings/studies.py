"""Simulated studies with a known truth, for the quick tests and the larger benchmark."""

from dataclasses import replace

import numpy as np
import pandas as pd

import mixbn
from mixbn.model.building import bge_prior, build_posterior
from mixbn.problems.single import NetworkProblem
from tests import naive
from tests.helpers import diary_of


def named(values):
    return pd.DataFrame(values, columns=[f"x{node}" for node in range(values.shape[1])])


def noise(seed, items=10, rows=60):
    return diary_of(named(np.random.default_rng(seed).normal(size=(rows, items))))


def prior_network(rng, nodes, settings):
    """[parent, child] coefficients and each node's noise, from the priors of the settings."""
    chances, prior = naive.prior_chances(nodes, settings.mode), bge_prior(settings)
    while True:
        graph = rng.random(chances.shape) < chances
        if not np.linalg.matrix_power(graph[:nodes], nodes).any():
            break
    spread = np.sqrt(prior.scale / rng.chisquare(prior.dof + graph.sum(axis=0) + 1))
    return graph * rng.normal(size=graph.shape) * spread / np.sqrt(prior.scale), spread


def from_the_model(seed, mode, nodes=5, rows=30, **changes):
    """Exactly the model's assumptions: independent pairs, which are fitted unstandardised."""
    rng, settings = np.random.default_rng(seed), mixbn.Settings(mode=mode, seed=seed, **changes)
    weights, spread = prior_network(rng, nodes, settings)
    before = rng.normal(size=(rows, len(weights) - nodes))
    shocks = (
        rng.normal(size=nodes) / np.sqrt(settings.bge_mean_weight) + rng.normal(size=(rows, nodes))
    ) * spread
    now = (before @ weights[nodes:] + shocks) @ np.linalg.inv(np.eye(nodes) - weights[:nodes])
    values = np.hstack([now, before])
    stand_in = NetworkProblem.build(noise(0, nodes), settings)
    scatter, mean = np.cov(values.T) * (rows - 1), values.mean(axis=0)
    seen = replace(
        stand_in.observations,
        scatter=scatter,
        mean=mean,
        effective_count=rows,
        shares=np.ones(weights.T.shape),
        unexplained=1.0,
    )
    problem = NetworkProblem.build(
        stand_in.data, settings, [build_posterior(seen, settings, stand_in.data.roles)]
    )
    run = mixbn.Run(mixbn.Result(problem.new_tasks(), problem=problem))
    run.resume()
    return judged(run.wait(), weights)


def series_of(rng, weights, spread, rows):
    nodes = len(spread)
    within = np.linalg.inv(np.eye(nodes) - weights[:nodes])
    values = rng.normal(size=(rows + 50, nodes)) * spread @ within
    if len(weights) > nodes:
        for row in range(1, len(values)):
            values[row] += values[row - 1] @ weights[nodes:] @ within
    return values[50:]


def from_the_prior(seed, mode, nodes=6, rows=60):
    """A real series from a stable network of the prior, fitted with every default."""
    rng = np.random.default_rng(seed)
    while True:
        weights, spread = prior_network(rng, nodes, mixbn.Settings(mode=mode))
        step = weights[nodes:] @ np.linalg.inv(np.eye(nodes) - weights[:nodes])
        if mode == "static" or np.abs(np.linalg.eigvals(step)).max() < 0.9:
            break
    table = named(series_of(rng, weights, spread, rows))
    return judged(mixbn.fit(diary_of(table), mode=mode, seed=seed), standardised(weights, table))


def from_the_simulator(seed, mode, **options):
    """The diary-like networks of `mixbn.simulate`, fitted with every default."""
    made = mixbn.simulate(mode=mode, seed=seed, **options)
    result = mixbn.fit(made.table, mode=mode, seed=seed)
    place, nodes = result.items.index, len(result.items)
    weights = np.zeros((2 * nodes, nodes))
    for _, source, target, lag, weight in made.truth.itertuples(index=False):
        weights[place(source) + lag * nodes, place(target)] = weight
    answers = made.table[list(result.items)].astype(float)
    if "id" in made.table:
        answers -= answers.groupby(made.table["id"]).transform("mean")
    return judged(result, standardised(weights, answers))


def standardised(weights, table):
    scale = table.std().to_numpy()
    return weights * np.resize(scale, len(weights))[:, None] / scale


def judged(result, weights, network="fitted"):
    """The links, with the true weight of each and whether its interval and arrowhead are right."""
    table, nodes = mixbn.links(result, network), len(result.items)
    source, target = (table[end].map(result.items.index).to_numpy() for end in ("from", "to"))
    forward = weights[source + nodes * table["lag"], target]
    truth = forward + weights[target, source] * (table["lag"] == 0)
    covered = (table["weight_low"] <= truth) & (truth <= table["weight_high"])
    return table.assign(real=truth != 0, covered=covered, right_way=forward != 0)


def pooled(study, seeds, *arguments, **options):
    return pd.concat([study(seed, *arguments, **options) for seed in range(seeds)])


def coverage(table):
    """A true link that no sampled graph has gets no interval, and counts as a miss."""
    return table.loc[table["real"], "covered"].mean()


def reliability(table):
    bins = pd.cut(table["probability"], [-0.01, 0.1, 0.3, 0.7, 0.9, 1])
    groups = table.groupby(bins)
    return groups.agg(links=("real", "size"), said=("probability", "mean"), real=("real", "mean"))


def planted(seed, weight, items=10, days=14, people=1, own=0.4):
    """A gappy diary whose items pair off, in turn by a same-time and by a lagged link.

    Returns the result and, for each kind, the share of those links that it calls present.
    """
    rng = np.random.default_rng(seed)
    weights, spread = np.eye(2 * items, items, -items) * own, np.full(items, 1 - own**2)
    sources = np.arange(0, items - 1, 2)
    weights[sources + items * (sources // 2 % 2), sources + 1] = weight
    spread[sources + 1] -= weight**2 * (1 + own**2) / (1 - own**2)
    rows = days * 5
    table = named(
        np.vstack([series_of(rng, weights, np.sqrt(spread), rows) for _ in range(people)])
    )
    moment = np.arange(len(table))
    table = table.assign(id=moment // rows, day=moment % rows // 5, beep=moment % 5)
    data = mixbn.read(table[rng.random(len(table)) > 0.25], items=list(table.columns[:items]))
    result = mixbn.fit(data, seed=seed)
    links = judged(result, weights, None).query("real and kind != 'self-loop'")
    found = (links["evidence"] == "present").groupby(links["kind"]).mean()
    return result, found
