"""The result for one whole network."""

from typing import Any

from mixbn.errors import InputError
from mixbn.problems.single import NetworkProblem
from mixbn.results import explanation
from mixbn.results.archive import Archive, Folders, saved_chains, saved_posterior
from mixbn.results.base import Explanation
from mixbn.results.network import NetworkTables
from mixbn.run.chain_set import ChainSet
from mixbn.run.tasks import Tasks


class Result(NetworkTables):
    kind = None
    problem_class = NetworkProblem

    @property
    def explanation(self) -> Explanation:
        return explanation.explain(self)

    def __repr__(self) -> str:
        return (
            f"<Result: {self.explanation.headline}; {self.problem.settings.mode} network of "
            f"{len(self.items)} items, {len(self.chains)} chains × {self.draws:,} draws>"
        )

    def _fit_notes(self) -> list[str]:
        return explanation.fan_in_notes({"": self})

    def _own_summary(self) -> dict[str, Any]:
        return {"draws": self.draws}

    def _saved(self) -> tuple[dict[str, Any], Folders]:
        if self.group:
            raise InputError("One group cannot be saved alone. Save the result of all groups.")
        facts, folders = saved_chains(self.tasks[0], "")
        # With the posterior, the results stand even if data come to be prepared differently.
        return facts, folders | {"target": saved_posterior(self.problem.posterior)}

    @classmethod
    def _restored(cls, archive: Archive) -> tuple[NetworkProblem, Tasks[ChainSet]]:
        problem = NetworkProblem.build(
            archive.data, archive.settings, [archive.posterior("target")]
        )
        problem.check_shape()
        return problem, Tasks([archive.chains(problem.new_tasks()[0], "", archive.manifest)])
