"""How well each group's networks predict someone's rows."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import special

from mixbn.arrays import Bools, Floats
from mixbn.diary.diary import Diary
from mixbn.errors import InputError
from mixbn.model.building import build_posterior, given
from mixbn.preprocess.held_out import HeldOutObservations, HeldOutPerson
from mixbn.preprocess.observations import Observations, prepare_groups
from mixbn.run import workers
from mixbn.samplers.base import Stepper
from mixbn.samplers.default import auto_sampler
from mixbn.settings import DEFAULT_TOLERANCE, MODES, Settings

_ROUND_DRAWS = 128
_SURE_ERRORS = 3


class Classifier(NamedTuple):
    settings: Settings
    """Those of `default_sampling`, which is too slow to call for every chain."""
    starts: Mapping[str, Bools] = {}
    """For any group, the graph that each of its chains starts from."""


class Prediction(NamedTuple):
    logs: dict[str, float]
    """The log predictive probability under each group."""
    error: float
    """The Monte Carlo standard error of the gap between the best two."""
    settled: bool
    """More draws would change neither the winner nor, by more than the tolerance, its chance."""


Predictions = dict[tuple[str, str, str], Prediction]
"""By mode, person and their own group, if known. Someone who has no observation has none."""


def comparable_groups(data: Diary, settings: Settings) -> dict[str, Observations]:
    """Groups whose densities can be compared, as they are over the same items."""
    groups = prepare_groups(data, settings, lagged=MODES[settings.mode].lagged).groups
    constant = tuple(sorted({item for own in groups.values() for item in own.constant}))
    return {name: replace(own, constant=constant) for name, own in groups.items()}


def starting_graphs(groups: Mapping[str, Observations], settings: Settings) -> dict[str, Bools]:
    """Where each group's chains stand after their warm-up."""
    return {name: own.draw(1) for name, own in _predictives(groups, Classifier(settings), 0)}


def predict(
    cohort: Diary,
    held_out: Mapping[tuple[str, str], Diary],
    models: list[Classifier],
    fold: int,
    rounds: range,
) -> Predictions:
    """`held_out` is by person and own group. The models prepare their rows alike.

    Draws come in so many `rounds`: more than the fewest only while a prediction is in doubt.
    """
    groups = comparable_groups(cohort, models[0].settings)
    people = {
        who: rows
        for who, diary in held_out.items()
        if who[1] in ("", *groups) and (rows := _in_units_of(groups, diary))
    }
    found: Predictions = {}
    for model in models if people else ():
        predictives = dict(_predictives(groups, model, fold))
        for name, predictive in predictives.items():
            predictive.hold_out([rows[name] for rows in people.values()])
        for done in range(1, rounds.stop):
            logs, variances = np.transpose([p.refined() for p in predictives.values()], (1, 2, 0))
            made = list(map(partial(_prediction, list(groups)), logs, variances))
            if done in rounds and all(own.settled for own in made):
                break
        found |= {(model.settings.mode, *who): own for who, own in zip(people, made, strict=True)}
    return found


class _PosteriorPredictive:
    """One group's chains, and what they have said so far about some held-out people."""

    def __init__(
        self, group: Observations, settings: Settings, seed: list[int], starts: Bools | None
    ) -> None:
        self._group, self._settings = group, settings
        self._posterior = build_posterior(group, settings, group.cleaned.diary.roles)
        fits = starts is not None and starts.shape[1:] == self._posterior.shape
        origins = list(starts) if starts is not None and fits else [None] * settings.chains
        self._chains = [self._chain([*seed, at], start) for at, start in enumerate(origins)]
        self._scored = np.isin(group.items, group.covariates + group.constant, invert=True)
        self._rounds: list[list[Floats]] = []

    def _chain(self, seed: list[int], start: Bools | None) -> Stepper:
        """With no verdict, and so no pilot chains. Its warm-up anneals it out of its first mode."""
        sampler, rng = auto_sampler(self._posterior, self._settings), np.random.default_rng(seed)
        allowed = self._posterior.prior.allowed
        graph = sampler.starting_graph(rng) if start is None else start & allowed
        return Stepper(sampler, rng, sampler.start_from(graph[None]))

    def draw(self, count: int) -> Bools:
        work = partial(Stepper.draw_after_warm_up, count=count)
        return np.concatenate(workers.run_all(work, self._chains, self._settings.threads))

    def hold_out(self, people: list[HeldOutObservations]) -> None:
        self._joined = [_joined(self._group, own) for own in people]
        self._jacobians = [p.effective_count * np.log(p.scale[self._scored]).sum() for p in people]

    def refined(self) -> tuple[Floats, Floats]:
        """After one more round, each person's log predictive probability, and its variance by
        jackknifing chains."""
        graphs, count = self.draw(_ROUND_DRAWS), len(self._chains)
        alone = self._posterior.node_log_posteriors(graphs)

        def averaged(with_person: Observations) -> Floats:
            together = given(self._posterior.prior, with_person, self._settings)
            ratios = (together.node_log_posteriors(graphs) - alone)[:, self._scored]
            # Without same-time links each node's parents are independent of the others', so
            # each has an average of its own, which is far more precise.
            if MODES[self._settings.mode].same_time:
                ratios = ratios.sum(axis=1, keepdims=True)
            return _log_mean(ratios.reshape(count, _ROUND_DRAWS, -1), axis=1)

        self._rounds.append(workers.run_all(averaged, self._joined, self._settings.threads))
        by_chain = _log_mean(np.array(self._rounds), axis=0)
        without = [_log_mean(np.delete(by_chain, at, 1), axis=1).sum(1) for at in range(count)]
        logs = _log_mean(by_chain, axis=1).sum(axis=1) - self._jacobians
        return logs, (count - 1) * np.var(without, axis=0)


def _predictives(
    groups: Mapping[str, Observations], model: Classifier, fold: int
) -> Iterator[tuple[str, _PosteriorPredictive]]:
    for at, (name, group) in enumerate(groups.items()):
        seed = [model.settings.seed or 0, fold, at]
        yield name, _PosteriorPredictive(group, model.settings, seed, model.starts.get(name))


def _in_units_of(
    groups: Mapping[str, Observations], diary: Diary
) -> dict[str, HeldOutObservations]:
    """Empty for someone who has no observation."""
    try:
        person = HeldOutPerson(next(iter(groups.values())), diary)
    except InputError as error:
        if error.option:  # A column is at fault, and not this person's gaps.
            raise
        return {}
    return {name: person.like(group) for name, group in groups.items()}


def _prediction(groups: list[str], logs: Floats, variances: Floats) -> Prediction:
    best, *rivals = np.argsort(-logs)
    gaps, errors = logs[best] - logs[rivals], np.sqrt(variances[best] + variances[rivals])
    clear = gaps > _SURE_ERRORS * errors
    # A true tie has no clear winner however long the chains run, but its chances do settle.
    precise = special.expit(gaps + errors) - special.expit(gaps - errors) <= DEFAULT_TOLERANCE
    by_group = dict(zip(groups, logs.tolist(), strict=True))
    return Prediction(by_group, float(errors[0]), bool(np.all(clear | precise)))


def _log_mean(logs: Floats, axis: int) -> Floats:
    """scipy's logsumexp takes several times as long on arrays this small."""
    top = logs.max(axis=axis, keepdims=True)
    return np.asarray(np.log(np.exp(logs - top).mean(axis=axis)) + top.squeeze(axis))


def _joined(one: Observations, other: HeldOutObservations) -> Observations:
    """With the moments of both sets of rows: enough to score, though `values` are `one`'s."""
    count = one.effective_count + other.effective_count
    share, gap = other.effective_count / count, other.mean - one.mean
    scatter = one.scatter + other.scatter + one.effective_count * share * np.outer(gap, gap)
    return replace(one, effective_count=count, mean=one.mean + share * gap, scatter=scatter)
