"""How people's means go together: a static network with one row for each person."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from mixbn.compiling import Floats, Ints
from mixbn.data import robust
from mixbn.data.observations import unexplained_share
from mixbn.findings.draws import item_count
from mixbn.findings.reruns import MOST_STEPS, refit
from mixbn.model.building import build_target
from mixbn.run.result import Result

FEWEST_PEOPLE = 10
_RUNS = 4


class Means(NamedTuple):
    values: Floats
    """[person, item], centred in each group and standardised. An unanswered item is 0."""
    errors: Floats
    """[person, item, item]: the covariance that ups and downs alone give a person's means."""


def has_between(result: Result) -> bool:
    return result.observations.centred and len(result.observations.people) >= FEWEST_PEOPLE


def person_means(result: Result) -> Means:
    """In the order of the observations' people."""
    seen, items = result.observations, item_count(result)
    names, fitted = seen.items[:items], seen.rows.timeline
    timeline = seen.recipe.standardised(result.data, names)
    # Careless rows count no more here than in the other networks.
    counts = np.isin(timeline.rows, fitted.rows[fitted.weight > 0])
    people = pd.Index(seen.people).get_indexer(pd.Index(timeline.people))[timeline.person]
    kept = counts & (people >= 0)
    answers = pd.DataFrame(timeline.values[kept][:, np.isin(seen.recipe.columns, names)])
    answers -= answers.groupby(timeline.group[kept]).transform("mean")
    person, everyone = people[kept], range(len(seen.people))
    averages = answers.groupby(person).mean().reindex(everyone)
    means = (averages - averages.mean()).fillna(0).to_numpy(float)
    if seen.recipe.preparation.robust:
        means = robust.winsorised(means, items)
        means -= means.mean(axis=0)
    spread = np.where((spread := means.std(axis=0)) > 1e-9, spread, np.inf)
    return Means(means / spread, _errors(answers.div(spread), person, len(means)))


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


def between_fit(result: Result, means: Means, steps: int = MOST_STEPS) -> Result:
    """The covariates stay nodes, but get no links."""
    (people, items), nodes = means.values.shape, len(result.items)
    errors = means.errors.mean(axis=0)
    # Ups and downs that coincide would pass for linked means. Taking them out adds some noise.
    size = people / (1 + np.mean(errors.diagonal().clip(max=1)) ** 2)
    covariance = means.values.T @ means.values / people - errors * (1 - np.eye(items))
    # Means that differ by less than their errors, as those of centred answers do, tell nothing.
    differ = means.values.any(axis=0) & (errors.diagonal() < 1)
    covariance = np.where(np.outer(differ, differ), covariance, np.eye(items))
    spread, axes = np.linalg.eigh(size * covariance)
    scatter = np.pad(axes * spread.clip(0) @ axes.T, (0, nodes - items))
    seen = replace(
        result.observations,
        effective_count=size,
        mean=np.zeros(nodes),
        scatter=scatter,
        shares=np.ones((nodes, nodes)),
        unexplained=unexplained_share(scatter, differ, size),
        constant=result.observations.constant + result.observations.covariates,
    )
    settings = result.problem.settings.replace(mode="static", knowledge=[])
    problem = replace(result.problem, settings=settings, observations=seen)
    return refit(problem, build_target(seen, settings, result.data.roles), steps)
