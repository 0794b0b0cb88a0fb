"""How people's means go together: a static network with one row for each person."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import linalg

from mixbn.arrays import Floats, Ints
from mixbn.findings.draws import MOST_DRAWS, fitted_draws
from mixbn.findings.inputs import item_count, once_for_data
from mixbn.findings.networks.contemporaneous import contemporaneous
from mixbn.findings.networks.estimate import Estimate
from mixbn.findings.reruns import refit
from mixbn.model.building import build_posterior
from mixbn.preprocess import incomplete
from mixbn.preprocess.observations import LEAST_SHARE, unexplained_share
from mixbn.preprocess.steps import robust
from mixbn.problems.single import NetworkProblem
from mixbn.results.single import Result

FEWEST_PEOPLE = 10
_FEWEST_ANSWERS = 10
"""With fewer, a mean's error is large, and cannot be told from the answers."""
_MOST_STEPS = 5000
_RUNS = 4
_MOST_ERROR = 0.6
"""The largest share of a mean's variance that can be taken out as error."""
_LEAST_SPREAD = 1e-9


class PersonMeans(NamedTuple):
    values: Floats
    """[person, item], centred in each group and standardised. NaN with too few answers."""
    errors: Floats
    """[person, item, item]: the covariance that ups and downs alone give a person's means."""


def has_between(result: Result) -> bool:
    enough = np.bincount(result.observations.rows.timeline.person) >= _FEWEST_ANSWERS
    return result.observations.centred and bool(enough.sum() >= FEWEST_PEOPLE)


@once_for_data
def between(result: Result) -> Estimate:
    return between_of(between_chains(result))


def between_of(fit: Result, count: int = MOST_DRAWS) -> Estimate:
    estimate = contemporaneous(fit, fitted_draws(fit, count))
    in_full, undirected = np.ones_like(estimate.prior), np.zeros_like(estimate.directed)
    return replace(estimate, decisive_shares=in_full, directed=undirected)


def between_fit(result: Result, steps: int = _MOST_STEPS, times: Ints | None = None) -> Result:
    """Each person counts so many times, or once. The covariates stay nodes, but get no links."""
    means = person_means(result)
    if times is not None:
        means = PersonMeans(*(np.repeat(part, times, axis=0) for part in means))
    items, nodes = means.values.shape[1], len(result.items)
    covariance, reliability = _without_errors(means)
    answered = ~np.isnan(means.values) * 1.0
    sizes = answered.T @ answered * np.outer(reliability, reliability)
    size = max(float(np.quantile(sizes, 0.75)), 1.0)
    scatter = np.pad(size * covariance, (0, nodes - items))
    seen = replace(
        result.observations,
        effective_count=size,
        mean=np.zeros(nodes),
        scatter=scatter,
        shares=np.ones((nodes, nodes)),
        unexplained=unexplained_share(scatter, np.ones(items, np.bool_), size),
        constant=result.observations.constant + result.observations.covariates,
    )
    settings = result.problem.settings.replace(mode="static", knowledge=[])
    posterior = build_posterior(seen, settings, result.data.roles)
    shares = np.pad((sizes / size).clip(LEAST_SHARE, 1), (0, nodes - items), constant_values=1)
    seen = replace(seen, shares=shares)
    return refit(NetworkProblem(result.data, settings, seen, posterior, result.group), steps)


between_chains = once_for_data(between_fit)


@once_for_data
def person_means(result: Result) -> PersonMeans:
    """In the order of the observations' people."""
    rows, count = result.observations.rows, len(result.observations.people)
    answers, person = _answers(result)
    averages = answers.groupby(person).mean().reindex(range(count))
    means, weights = (averages - averages.mean()).to_numpy(float), np.ones(count)
    if rows.preparation.robust:
        weights = robust.row_weights(means)
        means = robust.winsorised(means, means.shape[1])
    means = (means - incomplete.mean(means, weights)) * np.sqrt(weights)[:, None]
    spread = np.where((spread := robust.spread_of(means)) > _LEAST_SPREAD, spread, np.inf)
    errors = _errors(answers.div(spread), person, count) * weights[:, None, None]
    return PersonMeans(means / spread, errors)


def _answers(result: Result) -> tuple[pd.DataFrame, Ints]:
    """Those that count towards a mean, and whose each row is."""
    seen, rows = result.observations, result.observations.rows
    items, fitted = seen.items[: item_count(result)], rows.timeline
    # Careless rows count no more here than in the other networks.
    kept = np.flatnonzero((fitted.weight > 0) & np.isin(fitted.person, rows.people))
    read, person = rows.standardiser.transform(result.data, items), rows.person(kept)
    answers = pd.DataFrame(read.values[:, np.isin(read.columns, items)], read.rows)
    answers = answers.reindex(fitted.rows[kept]).reset_index(drop=True)
    answers = answers.where(answers.groupby(person).transform("count") >= _FEWEST_ANSWERS)
    # A drift that all share would give those who stop early other means.
    day = pd.Series(fitted.study_day[kept])
    elapsed = day - day.groupby(person).transform("mean")
    changes = (answers - answers.groupby(person).transform("mean")).fillna(0)
    answers -= np.outer(day, elapsed @ changes / max(elapsed @ elapsed, 1))
    return answers - answers.groupby(fitted.group[kept]).transform("mean"), person


def _errors(answers: pd.DataFrame, person: Ints, people: int) -> Floats:
    """By batch means: each person's rows in a few runs, less what all people's runs share."""
    place = answers.groupby(person).cumcount().to_numpy()
    runs = answers.groupby([person, _RUNS * place // np.bincount(person)[person]]).mean()
    runs -= runs.groupby(level=0).transform("mean")
    runs -= runs.groupby(level=1).transform("mean")
    owner, run = (runs.index.get_level_values(level) for level in (0, 1))
    deviations = np.zeros((people, _RUNS, answers.shape[1]))
    counts = np.bincount(owner)[owner, None]
    deviations[owner, run] = runs.fillna(0) / np.sqrt(counts * (counts - 1)).clip(1)
    return np.asarray(deviations.swapaxes(1, 2) @ deviations)


def _without_errors(means: PersonMeans) -> tuple[Floats, Floats]:
    """The correlations of the true means, and the share of each item's variance that is theirs.

    Errors weaken every link, and make false ones where ups and downs coincide.
    """
    items, weights = means.values.shape[1], np.ones(len(means.values))
    centred = means.values - incomplete.mean(means.values, weights)
    observed = incomplete.covariance(centred, centred[:0], (weights, weights[:0]))
    errors = means.errors.sum(axis=0) / max(np.isfinite(centred).any(axis=1).sum(), 1)
    # Means that are nearly all error, as those of centred answers are, tell nothing.
    differ = errors.diagonal() < _MOST_ERROR * observed.diagonal()
    both = np.outer(differ, differ)
    observed, errors = np.where(both, observed, np.eye(items)), errors * both
    # No combination of the items loses more than that share either.
    shares, axes = linalg.eigh(errors, observed + 1e-6 * np.eye(items))
    loadings = observed @ axes
    true = observed - loadings * shares.clip(0, _MOST_ERROR) @ loadings.T
    spread = np.sqrt(true.diagonal())
    return true / np.outer(spread, spread), true.diagonal() / observed.diagonal()
