"""The result for a network that is solved target by target."""

from dataclasses import replace
from typing import Any

from mixbn import schema
from mixbn.diary.diary import Diary
from mixbn.model.validation import require
from mixbn.problems.nodewise import NodewiseProblem
from mixbn.problems.nodewise_plan import is_by_target
from mixbn.results.archive import Archive, Folders
from mixbn.results.base import Explanation
from mixbn.results.nodewise import explanation
from mixbn.results.nodewise.queries import Queries
from mixbn.run.tasks import Tasks
from mixbn.samplers.nodewise.block import Estimates
from mixbn.settings import Settings


class TargetResult(Queries):
    kind = "by target"
    problem_class = NodewiseProblem
    precedence = 2

    @classmethod
    def takes(cls, data: Diary, settings: Settings) -> bool:
        return is_by_target(data, settings)

    @property
    def explanation(self) -> Explanation:
        return explanation.explain(self)

    def __repr__(self) -> str:
        return (
            f"<TargetResult: {self.explanation.headline}; dynamic network of "
            f"{len(self.items):,} targets and {len(self.observations.regulators):,} regulators>"
        )

    def _fit_notes(self) -> list[str]:
        return explanation.notes(self)

    def _own_summary(self) -> dict[str, Any]:
        return {
            "exact": self.exact,
            "targets": len(self.items),
            "targets_done": int(self.by_target("settled").sum()),
            "draws": self.steps,
        }

    def _saved(self) -> tuple[dict[str, Any], Folders]:
        facts = {
            "exact": self.exact,
            "block_size": self.problem.block_size,
            "targets": self.items,
            "sources": self.problem.sources,
        }
        arrays = {name: self.by_target(own) for name, own in schema.TARGET_ESTIMATES.fields.items()}
        return facts, {"targets": arrays | {"finished": self.finished}}

    @classmethod
    def _restored(cls, archive: Archive) -> tuple[NodewiseProblem, Tasks[Estimates | None]]:
        manifest = archive.manifest
        problem = replace(
            NodewiseProblem.build(archive.data, archive.settings),
            exact=bool(manifest["exact"]),
            block_size=int(manifest["block_size"]),
        )
        targets = problem.observations.targets
        if [*targets] != manifest["targets"] or [*problem.sources] != manifest["sources"]:
            raise ValueError("The estimates are of other items.")
        return problem, _blocks(problem, archive.folder("targets"))


def _blocks(problem: NodewiseProblem, saved: dict[str, Any]) -> Tasks[Estimates | None]:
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
    return Tasks(
        Estimates._make(arrays[name][start : start + size] for name in Estimates._fields)
        if finished[start]
        else None
        for start in range(0, targets, size)
    )
