"""From a diary to the rows that the model scores."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mixbn.data.diary import Diary
from mixbn.data.options import Preparation


@dataclass(frozen=True)
class Step:
    """One line of the ledger: what was lost, and how many rows are left."""

    label: str
    lost: int
    left: int


@dataclass(frozen=True, eq=False)
class Observations:
    items: tuple[str, ...]
    values: NDArray[np.float64]
    count: int
    mean: NDArray[np.float64]
    scatter: NDArray[np.float64]
    ledger: tuple[Step, ...]
    notes: tuple[str, ...]


def prepare(diary: Diary, preparation: Preparation | None = None, *, lagged: bool) -> Observations:
    roles, table = diary.roles, diary.table
    answers = table[list(roles.items)].astype(float)
    person = table[roles.id] if roles.id else np.zeros(len(table))
    answers -= answers.groupby(person).transform("mean")
    answers /= answers.std()
    values = answers.to_numpy()
    if lagged:
        keys = [person, table[roles.day]] if roles.day and roles.beep else [person]
        values = np.hstack([values, answers.groupby(keys).shift().to_numpy()])
    values = values[~np.isnan(values).any(axis=1)]
    mean = values.mean(axis=0)
    scatter = (values - mean).T @ (values - mean)
    return Observations(roles.items, values, len(values), mean, scatter, (), ())
