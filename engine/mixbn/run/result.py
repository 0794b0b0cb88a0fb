"""The result that users hold: a posterior that can explain, export and save itself."""

import copy
import json
import math
import os
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from mixbn.errors import InputError
from mixbn.run import saving, wording
from mixbn.run.posterior import Posterior
from mixbn.run.presentation import Presentation

SUFFIX = ".mixbn"
_FORMULA_START = r"^(?=[=+\-@\t\r])"


@dataclass(frozen=True, eq=False, repr=False)
class Result(Posterior):
    presentation: Presentation = field(default_factory=Presentation)

    def presented(self, **changes: Any) -> Self:
        """The same result with other `labels`, `positions` or `threshold`, each replaced whole."""
        # Unlike `replace`, a copy keeps the tables that were already worked out.
        shown = copy.copy(self)
        vars(shown)["presentation"] = self.presentation.changed(self.items, changes)
        return shown

    @property
    def explanation(self) -> wording.Explanation:
        return wording.explain(self)

    @property
    def notes(self) -> list[str]:
        return wording.notes(self)

    def __repr__(self) -> str:
        return (
            f"<Result: {self.explanation.headline}; {self.problem.settings.mode} network of "
            f"{len(self.items)} items, {len(self.chains)} chains × {self.draws:,} draws>"
        )

    def summary(self, total_seconds: float | None = None) -> dict[str, Any]:
        """The content of summary.json."""
        summary = {
            "converged": self.converged,
            "verdict": ". ".join(self.explanation),
            "rows_read": self.data.rows_read,
            "observations": self.observations.count,
            "roles": self.data.roles.to_dict(),
            "settings": self.problem.settings.to_dict(),
            "seconds": {"sampling": self.seconds, "total": total_seconds or self.seconds},
            "draws": self.draws,
            "notes": self.notes,
            "versions": saving.versions(),
        }
        if self.verdict:
            summary["precision"] = self.verdict.precision
            summary["r_hat"] = _finite_or_null(self.verdict.r_hat)
            summary["ess"] = _finite_or_null(self.verdict.ess)
        return summary

    def edges_csv(self) -> str:
        """The content of edges.csv. An apostrophe keeps a name like =1+1 from being a formula."""
        names = {
            column: self.edges[column].str.replace(_FORMULA_START, "'", regex=True)
            for column in ("group", "from", "to")
        }
        return self.edges.assign(**names).to_csv(
            index=False, float_format="%.6g", lineterminator="\n"
        )

    def to_bytes(self) -> bytes:
        return saving.pack(self, self.presentation)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Save the data, settings, draws and chains, so that `load` can read or continue them."""
        _write_atomically(Path(path), self.to_bytes())

    def write(self, folder: str | os.PathLike[str], total_seconds: float | None = None) -> None:
        """Write analysis.mixbn, edges.csv and summary.json."""
        folder = Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        self.save(folder / f"analysis{SUFFIX}")
        _write_atomically(folder / "edges.csv", self.edges_csv().encode())
        summary = json.dumps(self.summary(total_seconds), indent=2)
        _write_atomically(folder / "summary.json", f"{summary}\n".encode())


def load(source: str | os.PathLike[str] | Mapping[str, bytes]) -> Result:
    """Open a saved analysis from its path, or from {file name: content}."""
    if not isinstance(source, Mapping):
        source = {Path(source).name: Path(source).read_bytes()}
    if len(source) != 1:
        raise InputError("Open one saved analysis at a time, with no other file beside it.")
    [(name, content)] = source.items()
    posterior, presentation = saving.unpack(name, content)
    return Result(**vars(posterior), presentation=presentation)


def _finite_or_null(values: dict[str, float]) -> dict[str, float | None]:
    return {name: value if math.isfinite(value) else None for name, value in values.items()}


def _write_atomically(path: Path, content: bytes) -> None:
    """A failure, such as a full disk, leaves any earlier file as it was."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".mixbn-") as scratch:
        draft = Path(scratch, path.name)
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
