"""Ordinary fits to one simulated patient, held against the network that made the data."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mixbn.api import fit
from mixbn.diary.diary import Diary
from mixbn.findings.links import keyed, links
from mixbn.results.single import Result
from mixbn.settings import PRESETS, Settings
from mixbn.teaching.stories import PATIENT, simulated

BEEPS = 5
_MOST_STEPS = 10_000


class Fitted(NamedTuple):
    result: Result
    truth: pd.DataFrame
    """From, to, lag and weight."""
    links: pd.DataFrame
    """The fitted graph's `mixbn.links`, with `real`: whether the true network has that link."""

    @property
    def found(self) -> pd.DataFrame:
        return self.links[self.links["evidence"] == "present"]

    @property
    def invented(self) -> int:
        return int((~self.found["real"]).sum())

    @property
    def missed(self) -> int:
        return len(self.truth) - int(self.found["real"].sum())

    def count(self, evidence: str) -> int:
        return int((self.links["evidence"] == evidence).sum())


def fit_mode(seed: int, mode: str, self_loops: bool = True) -> Fitted:
    """A long series, so that what goes wrong is down to the model."""
    return _fitted(simulated(PATIENT, 600, seed), seed, mode=mode, self_loops=self_loops)


def fit_days(seed: int, days: int) -> Fitted:
    """The first so many days of one diary."""
    day, beep = np.divmod(np.arange(days * BEEPS), BEEPS)
    return _fitted(simulated(PATIENT, len(day), seed, day=day + 1, beep=beep + 1), seed)


def _fitted(data: Diary, seed: int, **settings: Any) -> Fitted:
    textbook = Settings(**PRESETS["textbook"])
    result = fit(data, textbook, iterations=_MOST_STEPS, threads=1, seed=seed, **settings)
    truth, table = PATIENT.edges(), links(result, "fitted")
    return Fitted(result, truth, table.assign(real=keyed(table).index.isin(keyed(truth).index)))
