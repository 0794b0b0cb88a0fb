"""Every parent set of every target, from the formulas. It shares no code with the engine."""

import functools
import itertools
import math

import numpy as np
import pandas as pd
from scipy import integrate, special, stats

LOG_SIGNALS = np.linspace(-5, 25, 301)


def nig_given_signal(y, parents, signal, freedom=1.0, scale=0.1):
    """log P(y | parents, δ²)."""
    rows, size = parents.shape
    design = np.column_stack([np.ones(rows), parents])
    explained = y @ design @ np.linalg.pinv(design, rcond=1e-9) @ y
    return (
        special.gammaln((freedom + rows) / 2)
        - special.gammaln(freedom / 2)
        - rows / 2 * math.log(math.pi)
        + freedom / 2 * math.log(scale)
        - (size + 1) / 2 * np.log1p(signal)
        - (freedom + rows) / 2 * np.log(scale + y @ y - signal / (1 + signal) * explained)
    )


def nig_by_quadrature(y, parents, freedom=1.0, scale=0.1, shape=2.0, signal_scale=5.0):
    def log_integrand(at):
        prior = shape * (math.log(signal_scale) - at) - signal_scale * np.exp(-at)
        return nig_given_signal(y, parents, np.exp(at), freedom, scale) + prior

    grid = np.linspace(-15, 45, 601)
    values = log_integrand(grid)
    peak, top = grid[values.argmax()], values.max()
    area = integrate.quad(
        lambda at: math.exp(log_integrand(at) - top), -15, 45, points=[peak - 1, peak, peak + 1]
    )[0]
    return top + math.log(area) - special.gammaln(shape)


def nig_family(y, parents):
    """The log score, and the coefficients' posterior as a mixture of Student's t."""
    signal, (rows, size) = np.exp(LOG_SIGNALS), parents.shape
    terms = nig_given_signal(y, parents, signal) - 2 * LOG_SIGNALS - 5 / signal
    design = np.column_stack([np.ones(rows), parents])
    inverse = np.linalg.pinv(design.T @ design)
    fitted, shrink = inverse @ design.T @ y, (signal / (1 + signal))[:, None]
    noise = (0.1 + y @ y - shrink * (y @ design @ fitted)) / (1 + rows)
    scales = np.sqrt(noise * shrink * inverse.diagonal()[1 : size + 1])
    return special.logsumexp(terms), (special.softmax(terms), shrink * fitted[1:], scales, 1 + rows)


def bge_family(y, parents, t=0.5, v=1.0, a=2.0):
    values, (m, p) = np.column_stack([parents, y]), parents.shape
    mean = values.mean(axis=0)
    r = t * np.eye(p + 1) + (values - mean).T @ (values - mean)
    r += v * m / (v + m) * np.outer(mean, mean)
    score = (
        special.gammaln((a + m + p + 1) / 2)
        - special.gammaln((a + p + 1) / 2)
        + (a + 2 * p + 1) / 2 * math.log(t)
        + (a + m + p) / 2 * np.linalg.slogdet(r[:p, :p])[1]
        - (a + m + p + 1) / 2 * np.linalg.slogdet(r)[1]
    )
    inverse, freedom = np.linalg.inv(r[:p, :p]), a + m + p + 1
    fitted = inverse @ r[:p, p]
    scales = np.sqrt((r[p, p] - fitted @ r[:p, p]) / freedom * inverse.diagonal())
    return score, (np.ones(1), fitted[None], scales[None], freedom)


@functools.cache
def poisson_chance(size, most, shape=1.0, rate=0.5):
    def integrand(mean):
        chances = special.softmax(stats.poisson.logpmf(np.arange(most + 1), mean))
        return chances[size] * stats.gamma.pdf(mean, shape, scale=1 / rate)

    return integrate.quad(integrand, 0, np.inf, epsabs=1e-12, epsrel=1e-10)[0]


def posterior(table, score="bge", prior="sparse", fan_in=None, self_loops=True, **roles):
    """By (from, to): score, prior, weight, and a function for the coefficient's distribution."""
    covariates = roles.get("covariates", {})
    values = (table - table.mean()) / table.std()
    items = [name for name in table if name not in covariates]
    regulators, found = roles.get("regulators", items), {}
    beliefs = {(row[0], row[1]): row[3] for row in roles.get("knowledge", ())}
    for target in items:
        others = [name for name in regulators if name != target]
        chances = dict.fromkeys(others, min(1 / len(others), 0.5))
        chances |= {target: 0.5} if self_loops and target in regulators else {}
        chances |= {name: 0.5 for name, only in covariates.items() if only in (None, target)}
        if prior != "sparse":
            chances = dict.fromkeys(chances, 0.5)
        chances |= {name: beliefs[name, target] for name in chances if (name, target) in beliefs}
        columns = {name: values[name].to_numpy() for name in chances}
        columns = {n: x[1:] if n in covariates else x[:-1] for n, x in columns.items()}
        y, most = values[target].to_numpy()[1:], min(fan_in or 99, len(chances))
        sets, priors = [], []
        for size in range(most + 1):
            for chosen in itertools.combinations(chances, size):
                chance = math.prod(c if n in chosen else 1 - c for n, c in chances.items())
                if prior == "poisson":
                    chance *= poisson_chance(size, most) / math.comb(len(chances), size)
                if chance:
                    sets.append(chosen)
                    priors.append(chance)
        family = nig_family if score == "nig" else bge_family
        fits = [family(y, np.array([columns[n] for n in s]).reshape(-1, len(y)).T) for s in sets]
        weights = special.softmax([fit[0] for fit in fits] + np.log(priors))
        for name in (name for name, chance in chances.items() if chance):
            having = [at for at, chosen in enumerate(sets) if name in chosen]
            parts = [(weights[at], sets[at].index(name), *fits[at][1]) for at in having]
            found[name, target] = _edge(parts) | {
                "prior": sum(np.take(priors, having)) / sum(priors)
            }
    return pd.DataFrame(found.values(), pd.MultiIndex.from_tuples(found))


def _edge(parts):
    mass = sum(part[0] for part in parts)

    def below(value):
        return sum(
            weight / mass * shares @ special.stdtr(freedom, (value - means[:, at]) / scales[:, at])
            for weight, at, shares, means, scales, freedom in parts
        )

    total = sum(weight * shares @ means[:, at] for weight, at, shares, means, *_ in parts)
    return {"score": mass, "weight": total / mass if mass else np.nan, "below": below}
