"""How well each group's networks predict someone's rows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import special

from mixbn.arrays import Bools, Floats
from mixbn.diary.diary import Diary
from mixbn.errors import InputError
from mixbn.findings.short_chains import ShortChain, joined
from mixbn.model.bge import family_log_posteriors
from mixbn.model.building import build_target, given
from mixbn.preprocess.held_out import HeldOut, Newcomer
from mixbn.preprocess.observations import Observations, prepare_groups
from mixbn.run import workers
from mixbn.settings import DEFAULT_TOLERANCE, MODES, Settings

_ROUND_DRAWS = 128
_SURE_ERRORS = 3


class Effort(NamedTuple):
    """Rounds of draws. Those beyond the fewest are played only while a prediction is in doubt."""

    fewest: int
    most: int


class Prediction(NamedTuple):
    logs: dict[str, float]
    """The log predictive probability under each group."""
    error: float
    """The Monte Carlo standard error of the gap between the best two."""
    settled: bool
    """More draws would change neither the winner nor, by more than the tolerance, its chance."""


def comparable_groups(data: Diary, settings: Settings) -> dict[str, Observations]:
    """Groups whose densities can be compared, as they are over the same items."""
    groups = prepare_groups(data, settings, lagged=MODES[settings.mode].lagged).groups
    constant = tuple(sorted({item for own in groups.values() for item in own.constant}))
    return {name: replace(own, constant=constant) for name, own in groups.items()}


class Predictor:
    """One group's chains, and what they have said so far about some strangers."""

    def __init__(
        self,
        group: Observations,
        data: Diary,
        settings: Settings,
        seed: list[int],
        starts: Bools | None = None,
    ) -> None:
        self._group, self._settings = group, settings
        self._target = target = build_target(group, settings, data.roles)
        fits = starts is not None and starts.shape[1:] == target.allowed.shape
        origins = list(starts) if starts is not None and fits else [None] * settings.chains
        self._chains = [
            ShortChain(target, settings, [*seed, at], start) for at, start in enumerate(origins)
        ]
        self._scored = np.isin(group.items, group.covariates + group.constant, invert=True)
        self._strangers: list[tuple[Observations, float]] = []
        self._rounds: list[Floats] = []

    def states(self) -> Bools:
        return np.concatenate(self._each_chain(partial(ShortChain.draw, count=1)))

    def meet(self, rows: Newcomer) -> None:
        jacobian = rows.effective_count * np.log(rows.scale[self._scored]).sum()
        self._strangers.append((joined(self._group, rows), jacobian))

    def play(self) -> None:
        graphs = np.concatenate(self._each_chain(partial(ShortChain.draw, count=_ROUND_DRAWS)))
        alone = family_log_posteriors(self._target, graphs)

        def averaged(stranger: tuple[Observations, float]) -> Floats:
            together = given(self._target, stranger[0], self._settings)
            ratios = (family_log_posteriors(together, graphs) - alone)[:, self._scored]
            # Without same-time links each node's parents are independent of the others', so
            # each has an average of its own, which is far more precise.
            if MODES[self._settings.mode].same_time:
                ratios = ratios.sum(axis=1, keepdims=True)
            return _log_mean(ratios.reshape(len(self._chains), _ROUND_DRAWS, -1), axis=1)

        self._rounds.append(
            np.array(workers.run_all(averaged, self._strangers, self._settings.threads))
        )

    def estimates(self) -> tuple[Floats, Floats]:
        """Each stranger's log predictive probability, and its variance by jackknifing chains."""
        by_chain, count = _log_mean(np.array(self._rounds), axis=0), len(self._chains)
        without = [_log_mean(np.delete(by_chain, at, 1), axis=1).sum(1) for at in range(count)]
        jacobians = np.array([jacobian for _, jacobian in self._strangers])
        logs = _log_mean(by_chain, axis=1).sum(axis=1) - jacobians
        return logs, (count - 1) * np.var(without, axis=0)

    def _each_chain(self, work: "partial[Bools]") -> list[Bools]:
        return workers.run_all(work, self._chains, self._settings.threads)


def prepared(groups: Mapping[str, Observations], stranger: Diary) -> dict[str, Newcomer]:
    """In each group's units. Empty for a stranger who has no observation."""
    try:
        held_out = HeldOut(next(iter(groups.values())), stranger)
    except InputError as error:
        if error.option:  # A column is at fault, and not this person's gaps.
            raise
        return {}
    return {name: held_out.like(group) for name, group in groups.items()}


def predict(
    predictors: Mapping[str, Predictor], strangers: Sequence[dict[str, Newcomer]], effort: Effort
) -> list[Prediction | None]:
    """Of strangers as `prepared`. None for one who has no observation."""
    met = [at for at, stranger in enumerate(strangers) if stranger]
    for at in met:
        for name, predictor in predictors.items():
            predictor.meet(strangers[at][name])
    found: dict[int, Prediction] = {}
    for played in range(1, effort.most + 1 if met else 0):
        for predictor in predictors.values():
            predictor.play()
        logs, variances = np.transpose([own.estimates() for own in predictors.values()], (1, 2, 0))
        judged = map(partial(_judged, list(predictors)), logs, variances)
        found = dict(zip(met, judged, strict=True))
        if played >= effort.fewest and all(own.settled for own in found.values()):
            break
    return [found.get(at) for at in range(len(strangers))]


def _judged(groups: list[str], logs: Floats, variances: Floats) -> Prediction:
    best, *rivals = np.argsort(-logs)
    gaps, errors = logs[best] - logs[rivals], np.sqrt(variances[best] + variances[rivals])
    clear = gaps > _SURE_ERRORS * errors
    # A true tie has no clear winner however long the chains run, but its chances do settle.
    precise = special.expit(gaps + errors) - special.expit(gaps - errors) <= DEFAULT_TOLERANCE
    by_group = dict(zip(groups, logs.tolist(), strict=True))
    return Prediction(by_group, float(errors[0]), bool(np.all(clear | precise)))


def _log_mean(logs: Floats, axis: int) -> Floats:
    top = logs.max(axis=axis, keepdims=True)
    return np.asarray(np.log(np.exp(logs - top).mean(axis=axis)) + top.squeeze(axis))
