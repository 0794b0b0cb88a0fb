"""The result of a run on groups, with the same face as `Result`."""

from dataclasses import dataclass, replace
from typing import Any, Self

from mixbn import schema
from mixbn.diary.diary import Diary
from mixbn.groups.drivers import CoupledDriver, SeparateDriver
from mixbn.groups.posterior import GroupedPosterior
from mixbn.groups.problem import GroupedProblem
from mixbn.model.settings import Settings
from mixbn.run import saving, wording
from mixbn.run.chain import new_chains
from mixbn.run.keeping import Keepable
from mixbn.run.posterior import Status
from mixbn.run.problem import Problem
from mixbn.run.result import Result
from mixbn.samplers.soundness import require

KIND = "groups"
_TRY_SEPARATE = "These coupled groups are slow to agree; separate ones usually converge sooner. "


@dataclass(frozen=True, eq=False, repr=False)
class GroupedResult(GroupedPosterior, Keepable):
    @classmethod
    def pose(cls, data: Diary, settings: Settings) -> Self:
        problem = GroupedProblem.pose(data, settings)
        runs = (Result(own, new_chains(own), Status.PAUSED) for own in _sampled(problem))
        return cls(problem, tuple(runs), Status.PAUSED)

    @classmethod
    def unpack(cls, archive: saving.Archive) -> Self:
        manifest = archive.manifest
        targets = [archive.target(f"targets/{at}") for at in range(len(manifest["groups"]) + 1)]
        pooled = targets[0]
        for own in targets:
            require(own.allowed.shape == pooled.allowed.shape, "group")
            require((own.allowed <= pooled.allowed) & (own.required == pooled.required), "group")
        problem = GroupedProblem.pose(archive.data, archive.settings, targets)
        runs = (
            Result(**vars(archive.posterior(own, f"runs/{at}/", facts)))
            for at, (own, facts) in enumerate(zip(_sampled(problem), manifest["runs"], strict=True))
        )
        state = Status(manifest["status"]), float(manifest["seconds"]), manifest["failure"]
        return cls(problem, tuple(runs), *state, archive.presentation(problem.observations.items))

    def to_bytes(self) -> bytes:
        targets = [self.problem.target, *(part.target for part in self.problem.parts.values())]
        folders = {
            f"targets/{at}": schema.TARGET.saved(target) for at, target in enumerate(targets)
        }
        runs = []
        for at, run in enumerate(self.runs):
            facts, arrays = saving.describe(run, f"runs/{at}/")
            runs.append(facts)
            folders |= arrays
        return saving.pack(self, {"kind": KIND, "groups": [*self.groups], "runs": runs}, folders)

    def driver(self) -> CoupledDriver[Self] | SeparateDriver[Self]:
        return CoupledDriver(self) if self.coupled else SeparateDriver(self)

    @property
    def explanation(self) -> wording.Explanation:
        slowest = self.groups[self.slowest]
        if slowest.status is not self.status:  # A separate group may end before the others.
            slowest = replace(slowest, status=self.status)
        headline, detail = wording.explain(slowest)
        comparable = slowest.verdict if self.coupled else any(run.draws for run in self.runs)
        if self.converged or not comparable or self.status is Status.FAILED:
            return wording.Explanation(headline, detail)
        done = sum(run.converged for run in self.runs)
        so_far = f"{done} of {len(self.runs)} groups have converged. "
        if self.coupled:
            is_stuck = slowest.rungs > 1 and slowest.verdict and slowest.verdict.stuck
            so_far = _TRY_SEPARATE if is_stuck else ""
        return wording.Explanation(headline, f"{so_far}Group '{self.slowest}' is slowest. {detail}")

    @property
    def notes(self) -> list[str]:
        found = [*self.data.notes, *self.observations.notes, *self.runs[0].problem.sampler.notes]
        return found + wording.notes_on_groups(self.groups)

    def __repr__(self) -> str:
        return (
            f"<GroupedResult: {self.explanation.headline}; {len(self.groups)} "
            f"{self.settings.pooling} {self.settings.mode} networks of {len(self.items)} items>"
        )

    def _own_summary(self) -> dict[str, Any]:
        parts = self.problem.parts
        own: dict[str, Any] = {
            "draws": self.draws,
            "groups": {name: part.observations.count for name, part in parts.items()},
        }
        if self.coupled and self.steps:
            table = self.coupling.set_index("group")
            own["coupling"] = table["mean"].to_dict()
            own["coupling_interval"] = table[["low", "high"]].T.to_dict("list")
        return own


def _sampled(problem: GroupedProblem) -> list[Problem]:
    return [problem.joint] if problem.joint else list(problem.parts.values())
