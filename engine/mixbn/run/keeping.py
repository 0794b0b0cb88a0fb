"""What every kind of result can do with itself: take a presentation, and go into files."""

import copy
import json
import math
import os
import tempfile
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, Protocol, Self, cast

import pandas as pd

from mixbn.diary.diary import Diary
from mixbn.model.settings import Settings
from mixbn.preprocess.observations import Observations
from mixbn.preprocess.transitions import Transitions
from mixbn.run.convergence import Verdict
from mixbn.run.saving import versions
from mixbn.run.wording import Explanation

SUFFIX = ".mixbn"
_FORMULA_START = r"^(?=[=+\-@\t\r])"


class _Analysis(Protocol):
    """What `Keepable` uses of the result that it is mixed into."""

    @property
    def data(self) -> Diary: ...
    @property
    def settings(self) -> Settings: ...
    @property
    def observations(self) -> Observations | Transitions: ...
    @property
    def converged(self) -> bool: ...
    @property
    def verdict(self) -> Verdict | None: ...
    @property
    def seconds(self) -> float: ...
    @property
    def explanation(self) -> Explanation: ...
    @property
    def notes(self) -> list[str]: ...
    @property
    def edges(self) -> pd.DataFrame: ...
    def _own_summary(self) -> dict[str, Any]: ...
    def summary(self, total_seconds: float | None) -> dict[str, Any]: ...
    def summary_json(self, total_seconds: float | None) -> str: ...
    def edges_csv(self) -> str: ...
    def save(self, path: Path) -> None: ...


class Keepable(ABC):
    """For a frozen dataclass that is an `_Analysis`, and has `items` and a `presentation`."""

    @abstractmethod
    def to_bytes(self) -> bytes: ...

    @abstractmethod
    def _own_summary(self) -> dict[str, Any]:
        """The entries of summary.json that depend on the kind of result."""

    def presented(self, **changes: Any) -> Self:
        """The same result with other `labels`, `positions` or `threshold`, each replaced whole."""
        # Unlike `replace`, a copy keeps the tables that were already worked out.
        shown: Any = copy.copy(self)
        vars(shown)["presentation"] = shown.presentation.changed(shown.items, changes)
        return cast(Self, shown)

    def summary(self: _Analysis, total_seconds: float | None = None) -> dict[str, Any]:
        """The content of summary.json."""
        summary = {
            "converged": self.converged,
            "verdict": ". ".join(self.explanation),
            "rows_read": self.data.rows_read,
            "observations": self.observations.count,
            "other_rows": self.observations.other_rows,
            "effective_observations": self.observations.effective_count,
            "roles": self.data.roles.to_dict(),
            "settings": self.settings.portable().to_dict(),
            "seconds": {"sampling": self.seconds, "total": total_seconds or self.seconds},
            **self._own_summary(),
            "notes": self.notes,
            "versions": versions(),
        }
        if self.verdict:
            summary["precision"] = self.verdict.precision
            summary["r_hat"] = _finite_or_null(self.verdict.r_hat)
            summary["ess"] = _finite_or_null(self.verdict.ess)
        return summary

    def summary_json(self: _Analysis, total_seconds: float | None = None) -> str:
        return f"{json.dumps(self.summary(total_seconds), indent=2)}\n"

    def edges_csv(self: _Analysis) -> str:
        """The content of edges.csv."""
        return table_csv(self.edges)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Save the data, settings, draws and chains, so that `load` can read or continue them."""
        write_atomically(Path(path), self.to_bytes())

    def write(
        self: _Analysis, folder: str | os.PathLike[str], total_seconds: float | None = None
    ) -> None:
        """Write analysis.mixbn, edges.csv and summary.json."""
        Path(folder).mkdir(parents=True, exist_ok=True)
        self.save(Path(folder, f"analysis{SUFFIX}"))
        write_atomically(Path(folder, "edges.csv"), self.edges_csv().encode())
        write_atomically(Path(folder, "summary.json"), self.summary_json(total_seconds).encode())


def table_csv(table: Any) -> str:
    """An apostrophe keeps a name like =1+1 from being a formula in a spreadsheet."""
    texts = table.select_dtypes(exclude=["number", "bool"])
    safe = {name: texts[name].str.replace(_FORMULA_START, "'", regex=True) for name in texts}
    header = table.columns.str.replace(_FORMULA_START, "'", regex=True).tolist()
    return str(
        table.assign(**safe).to_csv(
            index=False, header=header, float_format="%.6g", lineterminator="\n"
        )
    )


def write_atomically(path: Path, content: bytes) -> None:
    """A failure, such as a full disk, leaves any earlier file as it was."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".mixbn-") as scratch:
        draft = Path(scratch, path.name)
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


def _finite_or_null(values: dict[str, float]) -> dict[str, float | None]:
    return {name: value if math.isfinite(value) else None for name, value in values.items()}
