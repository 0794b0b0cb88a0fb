"""Cohorts from a graphical VAR, in which each person has weights and means of their own."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import linalg

import mixbn

BEEPS = 6


class Truth(NamedTuple):
    """[to, from], for the average person."""

    temporal: np.ndarray
    shocks: np.ndarray
    means: np.ndarray
    """The last two are covariances."""

    @property
    def items(self):
        return [f"item{at}" for at in range(len(self.temporal))]

    @property
    def spread(self):
        return np.sqrt(linalg.solve_discrete_lyapunov(self.temporal, self.shocks).diagonal())

    def weights(self):
        """As in `mixbn.networks`, by network."""
        return {
            "temporal": self.temporal * self.spread / self.spread[:, None],
            "contemporaneous": partial_correlations(self.shocks),
            "between": partial_correlations(self.means),
        }

    def response(self, raised, steps):
        """[step, item], in standard deviations."""
        path = [self.shocks[raised] / self.shocks[raised, raised] * self.spread[raised]]
        for _ in range(steps):
            path.append(self.temporal @ path[-1])
        return np.array(path) / self.spread


def partial_correlations(covariance):
    precision = np.linalg.inv(covariance)
    return np.eye(len(precision)) - precision / np.sqrt(np.outer(*[precision.diagonal()] * 2))


def with_partials(partials):
    """The correlation matrix that has these partial correlations, given above the diagonal.

    They are shrunk if it would be nearly singular.
    """
    partials = partials + partials.T
    partials /= max(1, np.linalg.eigvalsh(partials)[-1] / 0.95)
    covariance = np.linalg.inv(np.eye(len(partials)) - partials)
    return covariance / np.sqrt(np.outer(*[covariance.diagonal()] * 2))


def persisting(items=5, correlation=0.45):
    """Items that persist, predict nothing else, and have correlated shocks."""
    shocks = correlation + (1 - correlation) * np.eye(items)
    return Truth(np.diag(np.linspace(0.3, 0.5, items)), shocks, np.eye(items))


def random_truth(seed, items=6, density=0.3):
    """Weights of both signs, from too weak to find up to plain."""
    rng = np.random.default_rng(seed)

    def weights(low, high):
        sizes = rng.uniform(low, high, (items, items)) * rng.choice([-1, 1], (items, items))
        return sizes * (rng.random((items, items)) < density) * (1 - np.eye(items))

    def covariance(low, high):
        return with_partials(np.triu(weights(low, high)))

    temporal = weights(0.03, 0.18) + np.diag(rng.uniform(0.15, 0.45, items))
    return Truth(temporal, covariance(0.05, 0.35), covariance(0.2, 0.5))


def cohort(truth, seed, people=90, prompts=72, differ=0.0, answered=1.0):
    """`differ` is the spread of people's weights. Their self-loops vary half as much again."""
    rng, items = np.random.default_rng(seed), len(truth.temporal)
    temporal = truth.temporal + differ * (1 + np.eye(items) / 2) * rng.normal(
        size=(people, items, items)
    )
    temporal /= (abs(np.linalg.eigvals(temporal)).max(axis=1) / 0.95).clip(1)[:, None, None]
    partials = np.triu(
        partial_correlations(truth.shocks) + differ * rng.normal(size=temporal.shape), 1
    )
    roots = np.linalg.cholesky([with_partials(own) for own in partials])
    values = [np.zeros((people, items, 1))]
    for _ in range(prompts + 30):
        values.append(temporal @ values[-1] + roots @ rng.normal(size=values[0].shape))
    means = rng.multivariate_normal(np.zeros(items), truth.means, people)
    answers = (np.concatenate(values[-prompts:], axis=2).swapaxes(1, 2) + means[:, None]).reshape(
        -1, items
    )
    answers[rng.random(len(answers)) > answered] = np.nan
    day, beep = np.divmod(np.tile(np.arange(prompts), people), BEEPS)
    keys = pd.DataFrame(
        {"id": np.arange(people).repeat(prompts) + 1, "day": day + 1, "beep": beep + 1}
    )
    return keys.join(pd.DataFrame(answers, columns=truth.items))


def fitted(truth, seed, settings=None, **design):
    data = mixbn.read(cohort(truth, seed, **design), items=truth.items)
    return mixbn.fit(data, seed=seed, threads=1, max_seconds=20, **(settings or {}))


def covered(truth, result, steps=3):
    """Whether each 95% interval holds the truth, by kind of weight and by step of the responses."""
    table, place = mixbn.networks(result), truth.items.index
    weights = truth.weights()
    true = [
        weights[name][place(to), place(source)]
        for name, source, to in table[["network", "from", "to"]].to_numpy()
    ]
    rows = [
        pd.DataFrame(
            {
                "of": table["network"].mask(table["from"] == table["to"], "self-loops"),
                "true": np.round(true, 12),
                "low": table["weight_low"],
                "high": table["weight_high"],
            }
        )
    ]
    for raised, item in enumerate(truth.items):
        own = mixbn.what_if(result, item, steps).table
        own = own.assign(
            of="response " + own["step"].astype(str), true=truth.response(raised, steps).ravel()
        )
        rows.append(
            own.loc[(own["step"] > 0) | (own["item"] != item), ["of", "true", "low", "high"]]
        )
    found = pd.concat(rows, ignore_index=True)
    return found.assign(covered=found["true"].between(found["low"], found["high"]))
