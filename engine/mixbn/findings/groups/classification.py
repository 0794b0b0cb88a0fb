"""Which group each person resembles, and how often that is their own."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import special

from mixbn.errors import InputError
from mixbn.results.export import table_csv, write_atomically
from mixbn.settings import Settings
from mixbn.wording import listing

_SETTLED_SHARE = 0.95


@dataclass(frozen=True, eq=False, repr=False)
class Classification:
    predictions: pd.DataFrame
    """A row for each mode, person and group of theirs.

    id, mode, group: `group` is empty for a newcomer.
    predicted: the group that predicts them best; empty if they could not be classified.
    probability: of that group, if all were equally likely beforehand.
    margin, mc_error: its lead over the next in log predictive probability, and the Monte Carlo
        standard error of that.
    settled: whether longer chains would give the same answer.
    """
    log_predictive: pd.DataFrame
    """For the same rows, a column for each group."""
    settings: Settings
    notes: tuple[str, ...]

    @property
    def groups(self) -> tuple[str, ...]:
        return tuple(self.log_predictive.columns)

    @property
    def modes(self) -> tuple[str, ...]:
        return tuple(self.predictions["mode"].unique())

    @property
    def table(self) -> pd.DataFrame:
        """The content of classification.csv: id, mode, group, predicted, and log_p_<group>."""
        names = self.predictions[["id", "mode", "group", "predicted"]]
        return names.join(self.log_predictive.add_prefix("log_p_"))

    @property
    def probabilities(self) -> pd.DataFrame:
        """For the same rows, a column for each group, if all were equally likely beforehand."""
        return chances(self.log_predictive)

    @property
    def converged(self) -> bool:
        """Whether at least 19 predictions in 20 are settled."""
        made = self.predictions[self.predictions["predicted"] != ""]
        return bool(made["settled"].mean() >= _SETTLED_SHARE)

    def confusion(self, mode: str) -> pd.DataFrame:
        """Counts of people: rows are their own groups, and columns the predicted ones."""
        if mode not in self.modes:
            raise InputError(f"The modes are {listing(self.modes)}, not {mode!r}.", option="mode")
        rows = self._checked[self._checked["mode"] == mode]
        own, predicted = (pd.Index(self.groups, name=name) for name in ("group", "predicted"))
        counts = pd.crosstab(rows["group"], rows["predicted"])
        return counts.reindex(index=own, columns=predicted, fill_value=0).astype(int)

    @property
    def error_rates(self) -> pd.DataFrame:
        """For each `mode` and `group`: `people`, `errors`, `error_rate`, and its exact 95% interval
        from `low` to `high`. After a mode's groups comes a row for all, whose group is empty."""
        rows = []
        for mode in self.modes:
            counts = self.confusion(mode).to_numpy()
            people, right = counts.sum(axis=1), counts.diagonal()
            totals = zip((*self.groups, ""), (*people, people.sum()), (*right, right.sum()))  # noqa: B905
            rows += [(mode, name, size, size - hits) for name, size, hits in totals if size]
        table = pd.DataFrame(rows, columns=["mode", "group", "people", "errors"])
        people, errors = (table[name].to_numpy(float) for name in ("people", "errors"))
        # Clopper and Pearson's interval.
        low = np.where(errors > 0, special.betaincinv(errors, people - errors + 1, 0.025), 0)
        high = np.where(errors < people, special.betaincinv(errors + 1, people - errors, 0.975), 1)
        return table.assign(error_rate=errors / people, low=low, high=high)

    def files(self) -> dict[str, str]:
        """The name and content of each file that `write` makes."""
        sureness = self.predictions.join(self.probabilities.add_prefix("p_"))
        tables = {"classification": self.table, "probabilities": sureness}
        if len(self._checked):
            tables["error_rates"] = self.error_rates
        start = "" if len(self._checked) else "new_"
        return {f"{start}{name}.csv": table_csv(table) for name, table in tables.items()}

    def write(self, folder: str | os.PathLike[str]) -> None:
        """Write classification.csv, probabilities.csv and error_rates.csv. For newcomers, write
        new_classification.csv and new_probabilities.csv."""
        Path(folder).mkdir(parents=True, exist_ok=True)
        for name, content in self.files().items():
            write_atomically(Path(folder, name), content.encode())

    def __repr__(self) -> str:
        people = self.predictions["id"].nunique()
        return f"<Classification: {people} in {len(self.groups)} groups; {', '.join(self.modes)}>"

    @property
    def _checked(self) -> pd.DataFrame:
        rows = self.predictions
        return rows[(rows["group"] != "") & (rows["predicted"] != "")]


def chances(logs: pd.DataFrame) -> pd.DataFrame:
    odds = logs.sub(logs.max(axis=1), axis=0).apply(np.exp)
    return odds.div(odds.sum(axis=1), axis=0)
