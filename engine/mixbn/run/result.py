"""The result that users hold: a posterior that can explain, export and save itself."""

from dataclasses import dataclass, field
from typing import Any, Self

from mixbn import schema
from mixbn.errors import InputError
from mixbn.run import saving, wording
from mixbn.run.keeping import Keepable
from mixbn.run.posterior import Posterior
from mixbn.run.presentation import Presentation
from mixbn.run.problem import Problem


@dataclass(frozen=True, eq=False, repr=False)
class Result(Posterior, Keepable):
    presentation: Presentation = field(default_factory=Presentation)

    @classmethod
    def unpack(cls, archive: saving.Archive) -> Self:
        problem = Problem.pose(archive.data, archive.settings, archive.target("target"))
        posterior = archive.posterior(problem, "", archive.manifest)
        return cls(**vars(posterior), presentation=archive.presentation(posterior.items))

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

    def _own_summary(self) -> dict[str, Any]:
        return {"draws": self.draws}

    def to_bytes(self) -> bytes:
        if self.problem.group:
            raise InputError("One group cannot be saved alone. Save the result of all groups.")
        facts, folders = saving.describe(self, "")
        # The target is kept too, so the results stand even if data come to be prepared differently.
        return saving.pack(
            self, facts, folders | {"target": schema.TARGET.saved(self.problem.target)}
        )
