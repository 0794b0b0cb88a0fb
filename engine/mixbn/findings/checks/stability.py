"""How often each link, and the order of the strengths, survives resampling people or days."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mixbn.arrays import Floats, Ints
from mixbn.diary.schedule import continues
from mixbn.findings.inputs import item_count, require_count, require_draws
from mixbn.findings.links import links
from mixbn.findings.networks.between import FEWEST_PEOPLE, between_fit, between_of, has_between
from mixbn.findings.networks.estimate import Estimate
from mixbn.findings.networks.temporal import reduced_form
from mixbn.findings.networks.within import combined, within
from mixbn.findings.reruns import Progress, refit, run_jobs
from mixbn.findings.summaries import strength_centralities
from mixbn.graph.edge_index import KEY, cells_of
from mixbn.model.building import given
from mixbn.preprocess.moments import moments
from mixbn.preprocess.rows import Rows
from mixbn.results.single import Result

STABLE = 0.8
"""The share of the resamples in which a stable link survives."""
_STEPS, _DRAWS, _TOLERANCE = 40, 100, 0.25
"""Rough fits will do, as each only has to say on which side of one half a link lies."""
_FEWEST_A_DAY = 3
_COLUMNS = ["measure", "correlation", "low", "high", "strongest", "strongest_survives"]
_ALONE = " Every resample fits this group alone."


class Stability(NamedTuple):
    headline: str
    detail: str
    links: pd.DataFrame
    """A row for each link of the three networks: from, to, lag, kind, network, directed,
    probability, evidence and weight, as in `links`; and survives: the share of the resamples in
    which it is more probable than not, with the same sign."""
    strengths: pd.DataFrame
    """A row for each `measure` of `strengths`. correlation, low, high: the median and the middle
    95% of Spearman's correlation between the items' strengths and those in a resample. strongest:
    the first item; strongest_survives: the share of the resamples in which it is first too."""
    resamples: int


def stability(result: Result, progress: Progress = None, resamples: int = 100) -> Stability:
    """Bootstrap the people or, if there are fewer than 10, their days. The baselines stay."""
    require_draws(result)
    require_count("resamples", resamples, 10, 10_000)
    units, noun = _units(result.observations.rows)
    tables = links(result), links(result, "between")
    cells = [cells_of(result.items, table) for table in tables]

    def resampled(seed: int) -> tuple[Floats, dict[str, Floats]]:
        """Each link's sign, or 0 unless it is more probable than not; and the strengths."""
        count = units.max() + 1
        times = np.random.default_rng(seed).multinomial(count, np.full(count, 1 / count))
        found = _refitted(result, times, units)
        signs = [
            (np.sign(own.averaged_weight) * (own.probability > 0.5))[at]
            for own, at in zip(found, cells, strict=False)
        ]
        return np.concatenate(signs), _strengths(result, found[0])

    # The jobs hold the whole diary, so they stay on this computer.
    found = run_jobs(resampled, range(resamples), result.problem.settings.portable(), progress)
    columns = [*KEY, "kind", "network", "directed", "probability", "evidence", "weight"]
    table = pd.concat(tables, ignore_index=True)[columns]
    table["survives"] = np.mean([signs * table["weight"].to_numpy() > 0 for signs, _ in found], 0)
    rankings = [
        _ranking(result, measure, fitted, np.array([own[measure] for _, own in found]))
        for measure, fitted in _strengths(result, within(result)).items()
    ]
    strengths = pd.DataFrame(rankings, columns=_COLUMNS)
    detail = (
        f"The networks were fitted again to {resamples} resamples of the {noun} (bootstrap). "
        "A link survives if it stays more probable than not, with the same sign."
    ) + _ALONE * result.problem.is_coupled_group
    return Stability(_headline(table), detail, table, strengths, resamples)


def _units(rows: Rows) -> tuple[Ints, str]:
    """For each row of the timeline, and what they are called."""
    timeline = rows.timeline
    if len(rows.people) >= FEWEST_PEOPLE:
        # Those without an observation have no unit of their own, and go with a neighbour.
        return rows.person(np.arange(len(timeline.step))).clip(max=len(rows.people) - 1), "people"
    days, count = np.cumsum(~continues(timeline.series, timeline.day)) - 1, len(timeline.step)
    if _FEWEST_A_DAY <= count / (days[-1] + 1) <= count / FEWEST_PEOPLE:
        return days, "days"
    return np.arange(count) // math.isqrt(count), "runs of consecutive rows"


def _refitted(result: Result, times: Ints, units: Ints) -> list[Estimate]:
    """With each unit counted so many times: within people, and then any between them."""
    seen, problem = result.observations, result.problem
    timeline = replace(seen.rows.timeline, weight=seen.rows.timeline.weight * times[units])
    sizes = tuple(kind.usual for kind in seen.rows.sizes)
    seen = replace(seen, **moments(replace(seen.rows, timeline=timeline), sizes)._asdict())
    posterior = given(problem.prior, seen, problem.settings)
    fit = refit(replace(problem, observations=seen, posterior=posterior), _STEPS)
    found = [combined(fit, _DRAWS, lambda own: reduced_form(own, _DRAWS, _TOLERANCE))]
    if has_between(result):
        found.append(between_of(between_fit(result, _STEPS, times), _DRAWS))
    return found


def _strengths(result: Result, estimate: Estimate) -> dict[str, Floats]:
    totals = strength_centralities(result, estimate.averaged_weight[None])
    return {measure: own[0, : item_count(result)] for measure, own in totals.items()}


def _ranking(result: Result, measure: str, strengths: Floats, resampled: Floats) -> tuple[Any, ...]:
    ranks = pd.DataFrame(np.vstack([strengths, resampled])).rank(axis=1).to_numpy()
    ranks = ranks - ranks.mean(axis=1, keepdims=True)
    ranks /= np.linalg.norm(ranks, axis=1, keepdims=True).clip(1e-9)
    middle, low, high = np.quantile(ranks[1:] @ ranks[0], [0.5, 0.025, 0.975])
    first = strengths.argmax()
    leads = resampled[:, first] > np.delete(resampled, first, axis=1).max(axis=1)
    return measure, middle, low, high, result.items[first], leads.mean()


def _headline(table: pd.DataFrame) -> str:
    shares = table.loc[table["evidence"] == "present", "survives"]
    if shares.empty:
        return "There is no clear link to check"
    return (
        f"Links that survive in {STABLE:.0%} of the resamples: {(shares >= STABLE).sum()} of the "
        f"{len(shares)} clear ones"
    )
