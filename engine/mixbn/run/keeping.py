"""What every kind of result can do with itself: take a presentation, and go into files."""

import copy
import json
import math
import os
import tempfile
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, Self, cast

from mixbn.run.saving import versions

SUFFIX = ".mixbn"
_FORMULA_START = r"^(?=[=+\-@\t\r])"


class Keepable(ABC):
    """Needs the attributes that `Result` has, by the same names."""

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

    def summary(self: Any, total_seconds: float | None = None) -> dict[str, Any]:
        """The content of summary.json."""
        summary = {
            "converged": self.converged,
            "verdict": ". ".join(self.explanation),
            "rows_read": self.data.rows_read,
            "observations": self.observations.count,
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

    def edges_csv(self: Any) -> str:
        """The content of edges.csv."""
        return table_csv(self.edges)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Save the data, settings, draws and chains, so that `load` can read or continue them."""
        write_atomically(Path(path), self.to_bytes())

    def write(self, folder: str | os.PathLike[str], total_seconds: float | None = None) -> None:
        """Write analysis.mixbn, edges.csv and summary.json."""
        folder = Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        self.save(folder / f"analysis{SUFFIX}")
        write_atomically(folder / "edges.csv", self.edges_csv().encode())
        summary = json.dumps(self.summary(total_seconds), indent=2)
        write_atomically(folder / "summary.json", f"{summary}\n".encode())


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
