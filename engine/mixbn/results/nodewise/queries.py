"""Small answers about a large network. None of them builds the whole edge table."""

import numpy as np
import pandas as pd

from mixbn.arrays import Floats, Ints
from mixbn.errors import InputError
from mixbn.results.base import derived
from mixbn.results.nodewise.tables import NodewiseTables


class Queries(NodewiseTables):
    def search(self, text: str, most: int = 20) -> list[str]:
        """Items and covariates with this in their names, whatever the case; the closest first."""
        wanted = text.strip().casefold()
        names = (*self.items, *self.observations.covariates)
        found = [name for name in names if wanted in name.casefold()]
        found.sort(key=lambda name: (not name.casefold().startswith(wanted), len(name), name))
        return found[:most]

    def strongest(self, most: int = 100, *, self_loops: bool = False) -> pd.DataFrame:
        """The most probable rows of `edges`, in order."""
        scores = self._scores(self_loops).ravel()
        cells = np.flatnonzero(scores > 0)
        if 0 < most < len(cells):
            cells = np.flatnonzero(scores >= np.partition(scores[cells], -most)[-most])
        cells = cells[np.argsort(-scores[cells], kind="stable")[: max(most, 0)]]
        return self._table(*np.divmod(cells, len(self.problem.sources)))

    def neighbourhood(self, name: str, most: int = 10, least: float = 0.0) -> pd.DataFrame:
        """The `most` strongest edges into a gene, then as many out of it, all above `least`."""
        sources, scores = self.problem.sources, self.by_target("probability")
        if name not in self.items and name not in sources:
            raise InputError(f"'{name}' is not one of the items.")

        def best(values: Floats) -> list[int]:
            order = np.argsort(-values, kind="stable")[: max(most, 0)]
            return [int(at) for at in order[values[order] > max(least, 0)]]

        cells = []
        if name in self.items:
            row = self.items.index(name)
            cells += [(row, column) for column in best(scores[row])]
        if name in sources:
            column = sources.index(name)
            cells += [(row, column) for row in best(self._scores(self_loops=False)[:, column])]
        return self._table(*np.array(cells, np.int64).reshape(-1, 2).T)

    @derived
    def regulators(self) -> pd.DataFrame:
        """Each regulator's `expected` number of other targets, most first, among the finished.

        `low` and `high` are its 95% interval. `probable` counts the targets above one half.
        """
        chances = self._scores(self_loops=False)[:, len(self.observations.covariates) :]
        low, high = np.transpose([_count_interval(column) for column in chances.T])
        table = pd.DataFrame(
            {
                "regulator": self.observations.regulators,
                "expected": chances.sum(axis=0),
                "low": low,
                "high": high,
                "probable": (chances > 0.5).sum(axis=0),
            }
        )
        return table.sort_values("expected", ascending=False, kind="stable", ignore_index=True)

    def _scores(self, self_loops: bool) -> Floats:
        """[target, candidate], with 0 for the unfinished."""
        scores = np.where(self.finished[:, None], self.by_target("probability"), 0.0)
        if not self_loops:
            seen = self.observations
            rows = pd.Index(self.items).get_indexer(pd.Index(seen.regulators))
            scores[rows, len(seen.covariates) + np.arange(len(rows))] = 0.0
        return scores


def _count_interval(chances: Floats) -> Ints:
    """The middle 95% of a count of independent events: their polynomials, multiplied in pairs."""
    terms = np.column_stack([1 - chances, chances])
    while len(terms) > 1:
        if len(terms) % 2:
            terms = np.vstack([terms, np.eye(1, terms.shape[1])])
        length = 2 * terms.shape[1]
        spectra = np.fft.rfft(terms, length)
        terms = np.fft.irfft(spectra[::2] * spectra[1::2], length)
    return np.searchsorted(np.cumsum(terms[0]), [0.025, 0.975])
