"""Classify each person of a cohort without them, or newcomers with all of it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from mixbn.diary.diary import Diary, read
from mixbn.diary.roles import KEY_ROLES
from mixbn.errors import InputError
from mixbn.findings.groups.classification import Classification, chances
from mixbn.findings.groups.folds import MOST_FOLDS, Fold, make_folds
from mixbn.findings.groups.predictive import (
    Classifier,
    Prediction,
    Predictions,
    comparable_groups,
    predict,
    starting_graphs,
)
from mixbn.findings.reruns import Progress, default_sampling, for_jobs, in_mode, report, run_jobs
from mixbn.model.building import build_posterior, check_item_count
from mixbn.preprocess.cleaning import clean
from mixbn.preprocess.observations import Observations
from mixbn.problems.base import seeded
from mixbn.settings import MODES, Settings
from mixbn.wording import counted, listing

_FOLD_ROUNDS, _NEWCOMER_ROUNDS = range(1, 5), range(8, 33)
_NO_PREDICTION = Prediction({}, np.nan, False)
_OVERCONFIDENT = (
    "The probabilities take the people of a group to be alike, so they are too sure where people "
    "differ. Go by the error rates. This is no diagnosis."
)
_Cohorts = dict[str, dict[str, Observations]]
"""By mode and group."""


def classify(
    data: Diary,
    settings: Settings | None = None,
    *,
    modes: Sequence[str] = tuple(MODES),
    progress: Progress = None,
    **changes: Any,
) -> Classification:
    """Predict each person's group from networks fitted to each group without them.

    Keywords are those of Settings. `progress` is told the share done, and may raise to cancel.
    """
    models = _models(data, settings, modes, changes)
    sent = for_jobs(data, models[0])
    cohorts = _cohorts(sent, models)
    folds = {mode: make_folds(groups) for mode, groups in cohorts.items()}
    if not any(folds.values()):
        raise InputError(
            "Nobody can be left out, as no group would be large enough without them. "
            "Classification needs several people in a group, and a column that names them.",
            option="group" if data.roles.id else "id",
        )
    report(progress, 0.0)
    alike = defaultdict(list)
    for own in map(default_sampling, models):
        starts = starting_graphs(cohorts[own.mode], own)
        alike[MODES[own.mode].lagged].append(Classifier(own, starts))
        report(progress, 0.0)
    jobs = [
        (together, at, fold)
        for together in alike.values()
        for at, fold in enumerate(folds[together[0].settings.mode], 1)
    ]
    found = _named(run_jobs(_leave_out, jobs, models[0], progress, sent), sent, data)
    notes = [*_shared_notes(data, models), *_cohort_notes(data, cohorts)]
    return _gathered(found, data, cohorts, models[0], notes)


def classify_new(
    data: Diary,
    newcomer: Any,
    settings: Settings | None = None,
    *,
    modes: Sequence[str] = tuple(MODES),
    progress: Progress = None,
    **changes: Any,
) -> Classification:
    """Predict the group of each person in `newcomer`: a Diary, or anything that `read` takes."""
    models = _models(data, settings, modes, changes)
    new = (newcomer if isinstance(newcomer, Diary) else _read_like(data, newcomer)).without_groups()
    cohorts = _cohorts(data, models)
    cohort, sent = for_jobs(data, models[0]), for_jobs(new, models[0])
    found = _named(run_jobs(_predict_new, models, models[0], progress, cohort, sent), sent, new)
    if not found:
        raise InputError(f"'{new.name}' has too few complete rows to go by.")
    notes = _shared_notes(data, models)
    if known := sorted(set(new.people["id"]) & set(data.people["id"]) - {""}):
        notes.append(
            f"The cohort also has {listing(known)}. If they are the same people, their own rows "
            "favour their own group."
        )
    return _gathered(found, new, cohorts, models[0], notes)


def _models(
    data: Diary, settings: Settings | None, modes: Sequence[str], changes: dict[str, Any]
) -> list[Settings]:
    """The settings for each mode."""
    if not isinstance(data, Diary):
        raise InputError("Read the cohort first: mixbn.read(file, group=...).", option="group")
    settings = seeded((settings or Settings()).replace(**changes)).replace(pooling="separate")
    modes = changes.get("mode", modes)
    if not modes:
        raise InputError(f"Choose at least one of the modes {listing(MODES)}.", option="mode")
    if settings.score != "bge":
        raise InputError("Classification uses the bge score.", option="score")
    check_item_count(len(data.roles.columns))
    names = dict.fromkeys([modes] if isinstance(modes, str) else modes)
    return [in_mode(settings, mode, data) for mode in names]


def _cohorts(data: Diary, models: list[Settings]) -> _Cohorts:
    """The groups for each mode, after every check that is quick."""
    alike = {MODES[own.mode].lagged: own for own in models}
    groups = {lagged: comparable_groups(data, own) for lagged, own in alike.items()}
    cohorts = {own.mode: groups[MODES[own.mode].lagged] for own in models}
    for own in models:
        first = next(iter(cohorts[own.mode].values()))
        if set(first.items) <= {*first.constant, *first.covariates}:
            raise InputError("No item varies in every group.", option="items")
        build_posterior(first, own, data.roles)
    return cohorts


def _read_like(data: Diary, source: Any) -> Diary:
    """With the cohort's items. Its roles are guessed again where the columns have other names."""
    options = data.reading.to_dict() | {"items": list(data.roles.items), "group": None}
    options |= {"sheet": None, "encoding": None, "min_answered": None}
    while True:
        try:
            return read(source, **options)
        except InputError as error:
            if error.option not in KEY_ROLES or not options[error.option]:
                raise
            options[error.option] = None


def _leave_out(job: tuple[list[Classifier], int, Fold], data: Diary) -> Predictions:
    (models, number, fold), people = job, data.people
    rest = data.of_people(set(people["id"]) - set(fold.absent))
    tested = people[people["id"].isin(fold.tested)].to_numpy()
    held_out = {(who, group): data.of_people(who).of_group(group) for who, group in tested}
    return predict(rest, held_out, models, number, _FOLD_ROUNDS)


def _predict_new(settings: Settings, data: Diary, new: Diary) -> Predictions:
    held_out = {(who, ""): new.of_people(who) for who in new.people["id"]}
    return predict(data, held_out, [Classifier(default_sampling(settings))], 0, _NEWCOMER_ROUNDS)


def _named(outcomes: list[Predictions], sent: Diary, data: Diary) -> Predictions:
    """The jobs' outcomes as one, under the names that people have in `data`."""
    names = dict(zip(sent.timeline.people, data.timeline.people, strict=True))
    return {
        (mode, names[person], group): prediction
        for outcome in outcomes
        for (mode, person, group), prediction in outcome.items()
    }


def _gathered(
    found: Predictions, data: Diary, cohorts: _Cohorts, settings: Settings, notes: list[str]
) -> Classification:
    keys = [(mode, who, group) for mode in cohorts for who, group in data.people.to_numpy()]
    made = [found.get(key, _NO_PREDICTION) for key in keys]
    groups = list(dict.fromkeys(name for cohort in cohorts.values() for name in cohort))
    logs = pd.DataFrame([own.logs for own in made], columns=groups, dtype=float)
    ranked = -np.sort(-logs.to_numpy(), axis=1)
    table = pd.DataFrame(keys, columns=["mode", "id", "group"])[["id", "mode", "group"]].assign(
        predicted=[max(own.logs, key=own.logs.__getitem__, default="") for own in made],
        probability=chances(logs).max(axis=1),
        margin=ranked[:, 0] - ranked[:, 1],
        mc_error=[own.error for own in made],
        settled=[own.settled for own in made],
    )
    notes += [*_outcome_notes(table, cohorts), _OVERCONFIDENT]
    return Classification(table, logs, settings, tuple(notes))


def _shared_notes(data: Diary, models: list[Settings]) -> list[str]:
    last = models[-1]
    notes = [*data.notes, *clean(data, last, lagged=MODES[last.mode].lagged).notes]
    if last.sampler != "auto" or last.iterations or last.max_seconds:
        notes.append("Classification runs short chains of the auto sampler, and sets their length.")
    return notes


def _cohort_notes(data: Diary, cohorts: _Cohorts) -> Iterator[str]:
    if data.people["id"].duplicated().any():
        yield (
            "People in several groups were left out of all of them at once, and their rows in each "
            "were classified apart."
        )
    if any(len(own.people) > MOST_FOLDS for groups in cohorts.values() for own in groups.values()):
        yield f"In groups of over {MOST_FOLDS} people, several were left out at a time."


def _outcome_notes(table: pd.DataFrame, cohorts: _Cohorts) -> Iterator[str]:
    firsts = (next(iter(groups.values())) for groups in cohorts.values())
    if constant := sorted({item for own in firsts for item in own.constant}):
        yield f"Not used to tell groups apart, being constant in some: {listing(constant)}."
    made = table["predicted"] != ""
    for mode, rows in table[~made].groupby("mode", sort=False):
        yield (
            f"Not classified by the {mode} model, for too few rows of their own or of others in "
            f"their group: {listing(rows['id'].unique())}."
        )
    if doubtful := int((made & ~table["settled"]).sum()):
        yield (
            f"{doubtful:,} of {counted(int(made.sum()), 'prediction')} could change with another "
            "seed: the chains are of bounded length, and disagreed by about as much as the best "
            "groups differ."
        )
