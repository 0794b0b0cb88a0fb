"""The result of a run by target, with the same face as `Result`."""

import math
from dataclasses import dataclass, field, replace
from typing import Any, Self

from mixbn import schema
from mixbn.diary.diary import Diary
from mixbn.model.settings import Settings
from mixbn.regulation import wording
from mixbn.regulation.block import Estimates
from mixbn.regulation.driver import BlockDriver
from mixbn.regulation.problem import Problem
from mixbn.regulation.queries import Queries
from mixbn.run import saving
from mixbn.run.keeping import Keepable
from mixbn.run.posterior import Status
from mixbn.run.presentation import Presentation
from mixbn.run.wording import Explanation
from mixbn.samplers.soundness import require

KIND = "by target"


@dataclass(frozen=True, eq=False, repr=False)
class TargetResult(Queries, Keepable):
    presentation: Presentation = field(default_factory=Presentation)

    @classmethod
    def pose(cls, data: Diary, settings: Settings) -> Self:
        """A result with no target solved yet, or an InputError."""
        problem = Problem.pose(data, settings)
        blocks = math.ceil(len(problem.observations.targets) / problem.block_size)
        return cls(problem, (None,) * blocks, Status.PAUSED)

    @classmethod
    def unpack(cls, archive: saving.Archive) -> Self:
        manifest = archive.manifest
        problem = replace(
            Problem.pose(archive.data, archive.settings),
            exact=bool(manifest["exact"]),
            block_size=int(manifest["block_size"]),
        )
        targets = problem.observations.targets
        if [*targets] != manifest["targets"] or [*problem.sources] != manifest["sources"]:
            raise ValueError("The estimates are of other items.")
        state = Status(manifest["status"]), float(manifest["seconds"]), manifest["failure"]
        blocks = _blocks(problem, archive.folder("targets"))
        return cls(problem, blocks, *state, archive.presentation(targets))

    def to_bytes(self) -> bytes:
        facts = {
            "kind": KIND,
            "exact": self.exact,
            "block_size": self.problem.block_size,
            "targets": self.items,
            "sources": self.problem.sources,
        }
        arrays = {name: self.by_target(own) for name, own in schema.TARGET_ESTIMATES.fields.items()}
        return saving.pack(self, facts, {"targets": arrays | {"finished": self.finished}})

    def driver(self) -> BlockDriver:
        return BlockDriver(self.problem, self.blocks)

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

    def _own_summary(self) -> dict[str, Any]:
        return {
            "exact": self.exact,
            "targets": len(self.items),
            "targets_done": int(self.by_target("settled").sum()),
            "draws": self.steps,
        }


def _blocks(problem: Problem, saved: dict[str, Any]) -> tuple[Estimates | None, ...]:
    """Saved arrays over all targets, checked and cut into blocks."""
    finished = saved.pop("finished")
    arrays = schema.TARGET_ESTIMATES.restored(saved)
    targets, size = len(problem.observations.targets), problem.block_size
    if not 0 < size <= targets:
        raise ValueError("The blocks have an impossible size.")
    for name, like in problem.no_estimates._asdict().items():
        if arrays[name].shape != (targets, *like.shape[1:]) or arrays[name].dtype != like.dtype:
            raise ValueError(f"The array {name} has the wrong shape.")
    require((arrays["watched"] >= 0) & (arrays["watched"] < len(problem.sources)), "edge")
    require((arrays["steps"] >= 0) & (arrays["warm_up"] >= 0), "number of steps")
    return tuple(
        Estimates._make(arrays[name][start : start + size] for name in Estimates._fields)
        if finished[start]
        else None
        for start in range(0, targets, size)
    )
