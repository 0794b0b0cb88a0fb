"""The result of a run by target, with the same face as `Result`."""

import os
from dataclasses import dataclass, field
from typing import Any, Self, cast

from mixbn.regulation import saving, wording
from mixbn.regulation.driver import BlockDriver
from mixbn.regulation.queries import Queries
from mixbn.run.presentation import Presentation
from mixbn.run.result import Result, _finite_or_null
from mixbn.run.saving import versions
from mixbn.run.wording import Explanation


@dataclass(frozen=True, eq=False, repr=False)
class TargetResult(Queries):
    presentation: Presentation = field(default_factory=Presentation)

    @property
    def explanation(self) -> Explanation:
        return wording.explain(self)

    @property
    def notes(self) -> list[str]:
        return wording.notes(self)

    def __repr__(self) -> str:
        return (
            f"<TargetResult: {self.explanation.headline}; dynamic network of "
            f"{len(self.items):,} targets and {len(self.observations.regulators):,} regulators>"
        )

    def driver(self) -> BlockDriver:
        return BlockDriver(self.problem, self.blocks)

    def summary(self, total_seconds: float | None = None) -> dict[str, Any]:
        """The content of summary.json."""
        summary = {
            "converged": self.converged,
            "verdict": ". ".join(self.explanation),
            "rows_read": self.data.rows_read,
            "observations": self.observations.count,
            "roles": self.data.roles.to_dict(),
            "settings": self.problem.settings.portable().to_dict(),
            "seconds": {"sampling": self.seconds, "total": total_seconds or self.seconds},
            "exact": self.exact,
            "targets": len(self.items),
            "targets_done": int(self.by_target("settled").sum()),
            "draws": self.steps,
            "notes": self.notes,
            "versions": versions(),
        }
        if self.verdict:
            summary["precision"] = self.verdict.precision
            summary["r_hat"] = _finite_or_null(self.verdict.r_hat)
            summary["ess"] = _finite_or_null(self.verdict.ess)
        return summary

    def to_bytes(self) -> bytes:
        return saving.pack(self, self.presentation)

    # These use only what both kinds of result have.

    def presented(self, **changes: Any) -> Self:
        return cast(Self, Result.presented(cast(Result, self), **changes))

    def edges_csv(self) -> str:
        return Result.edges_csv(cast(Result, self))

    def save(self, path: str | os.PathLike[str]) -> None:
        Result.save(cast(Result, self), path)

    def write(self, folder: str | os.PathLike[str], total_seconds: float | None = None) -> None:
        Result.write(cast(Result, self), folder, total_seconds)
