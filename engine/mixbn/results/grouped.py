"""The result for groups. Each group can be taken out as an ordinary result."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mixbn.arrays import Bools
from mixbn.diagnostics.convergence import Verdict
from mixbn.diary.diary import Diary
from mixbn.errors import InputError
from mixbn.model.validation import require
from mixbn.problems.grouped import GroupedProblem
from mixbn.results.archive import Archive, Folders, progress_facts, saved_chains, saved_posterior
from mixbn.results.base import Explanation, derived
from mixbn.results.explanation import fan_in_notes
from mixbn.results.sampled import SampledResult
from mixbn.results.single import Result
from mixbn.run.chain_set import ChainSet, Traces
from mixbn.run.status import Status
from mixbn.run.tasks import Tasks
from mixbn.settings import Settings
from mixbn.wording import listing

_TRY_SEPARATE = "These coupled groups are slow to agree; separate ones usually converge sooner. "


class GroupedResult(SampledResult[GroupedProblem]):
    """It has one set of chains for all coupled groups, or one for each separate group."""

    kind = "groups"
    problem_class = GroupedProblem
    precedence = 1

    @classmethod
    def takes(cls, data: Diary, settings: Settings) -> bool:
        return bool(data.groups) and settings.pooling != "pooled"

    @property
    def coupled(self) -> bool:
        return self.problem.coupled

    @property
    def verdict(self) -> Verdict | None:
        """For coupled groups its errors have a layer for each, and then the hypernetwork's."""
        return self.tasks[0].verdict if self.coupled else self.groups[self.slowest].verdict

    @property
    def groups(self) -> Mapping[str, Result]:
        """Each group's own result, for any of the findings. Coupled groups share their verdict."""
        return _Lazy(tuple(self.problem.parts), self._group)

    @derived
    def slowest(self) -> str:
        """The group that is furthest from converging."""
        names, verdicts = list(self.problem.parts), [task.verdict for task in self.tasks]
        if not self.coupled:
            ranks = [(not v.converged, v.precision) if v else (True, 2.0) for v in verdicts]
            return names[ranks.index(max(ranks))]
        return names[verdicts[0].errors[:-1].max(axis=(1, 2)).argmax() if verdicts[0] else 0]

    @derived
    def edges(self) -> pd.DataFrame:
        return pd.concat([group.edges for group in self.groups.values()], ignore_index=True)

    @derived
    def trusted(self) -> Bools:
        """For the rows of `edges`; see `Result.trusted`."""
        return np.concatenate([group.trusted for group in self.groups.values()])

    @derived
    def coupling_traces(self) -> Traces:
        """Each group's β, by the group's name."""
        traces = self._joint.traces()
        by_group = np.moveaxis(traces.values["coupling"], -1, 0)
        return traces._replace(values=dict(zip(self.problem.parts, by_group, strict=False)))

    @derived
    def coupling(self) -> pd.DataFrame:
        """Each group's β: its posterior `mean`, and its 95% interval from `low` to `high`."""
        names = list(self.problem.parts)
        draws = self._joint.latest_trace("coupling")[:, : len(names)]
        draws = draws if len(draws) else np.full((1, len(names)), np.nan)
        low, high = np.quantile(draws, [0.025, 0.975], axis=0)
        return pd.DataFrame({"group": names, "mean": draws.mean(axis=0), "low": low, "high": high})

    @derived
    def hypernetwork(self) -> pd.DataFrame:
        """For each allowed edge: the `probability` that the hypernetwork has it, and `mc_error`."""
        joint = self._joint
        cells, accumulators = self.problem.cells, [chain.latest for chain in joint.chains]
        counts = np.mean(
            [accumulator.cpdag_counts[-1][cells] for accumulator in accumulators], axis=0
        )
        return self.problem.pairs.assign(
            probability=counts / (accumulators[0].draws or np.nan),
            mc_error=joint.verdict.errors[-1][cells] if joint.verdict else np.nan,
        )

    @property
    def _joint(self) -> ChainSet:
        if not self.coupled:
            raise InputError("Separate groups have no coupling and no hypernetwork.")
        return self.tasks[0]

    @property
    def explanation(self) -> Explanation:
        # A separate group may end before the others.
        slowest = replace(self.groups[self.slowest], status=self.status)
        headline, detail = slowest.explanation
        comparable = slowest.verdict if self.coupled else any(task.draws for task in self.tasks)
        if self.converged or not comparable or self.status is Status.FAILED:
            return Explanation(headline, detail)
        done = sum(task.converged for task in self.tasks)
        so_far = f"{done} of {len(self.tasks)} groups have converged. "
        if self.coupled:
            is_stuck = slowest.replicas > 1 and slowest.verdict and slowest.verdict.stuck
            so_far = _TRY_SEPARATE if is_stuck else ""
        return Explanation(headline, f"{so_far}Group '{self.slowest}' is slowest. {detail}")

    def __repr__(self) -> str:
        return (
            f"<GroupedResult: {self.explanation.headline}; {len(self.groups)} "
            f"{self.settings.pooling} {self.settings.mode} networks of {len(self.items)} items>"
        )

    @derived
    def _group_tasks(self) -> dict[str, Tasks[ChainSet]]:
        return {}

    @cached_property
    def _group_results(self) -> dict[str, Result]:
        return {}

    def _group(self, name: str) -> Result:
        if name not in self._group_tasks:
            at = list(self.problem.parts).index(name)
            own = self.tasks[0].of_layer(at) if self.coupled else self.tasks[at]
            self._group_tasks[name] = Tasks([own])
        [own] = tasks = self._group_tasks[name]
        result = Result(
            tasks,
            own.status if own.status.over and not self.coupled else self.status,
            self.seconds if self.coupled else own.seconds,
            self.failure,
            problem=self.problem.parts[name],
            presentation=self.presentation,
        )
        return self._group_results.setdefault(name, result)

    def _fit_notes(self) -> list[str]:
        return fan_in_notes(self.groups)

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

    def _saved(self) -> tuple[dict[str, Any], Folders]:
        problems, runs = (self.problem, *self.problem.parts.values()), []
        folders = {
            f"targets/{at}": saved_posterior(own.posterior) for at, own in enumerate(problems)
        }
        for at, task in enumerate(self.tasks):
            facts, arrays = saved_chains(task, f"runs/{at}/")
            runs.append(progress_facts(task) | facts)
            folders |= arrays
        return {"groups": [*self.groups], "runs": runs}, folders

    @classmethod
    def _restored(cls, archive: Archive) -> tuple[GroupedProblem, Tasks[ChainSet]]:
        manifest = archive.manifest
        posteriors = [
            archive.posterior(f"targets/{at}") for at in range(len(manifest["groups"]) + 1)
        ]
        pooled = posteriors[0].prior
        for own, _ in posteriors:
            require(own.allowed.shape == pooled.allowed.shape, "group")
            require((own.allowed <= pooled.allowed) & (own.required == pooled.required), "group")
        problem = GroupedProblem.build(archive.data, archive.settings, posteriors)
        problem.check_shape()
        runs = enumerate(zip(problem.new_tasks(), manifest["runs"], strict=True))
        return problem, Tasks(
            archive.chains(new, f"runs/{at}/", facts) for at, (new, facts) in runs
        )


class _Lazy(Mapping[str, Result]):
    def __init__(self, names: tuple[str, ...], make: Callable[[str], Result]) -> None:
        self._names, self._make = names, make

    def __getitem__(self, name: str) -> Result:
        if name not in self._names:
            raise KeyError(f"There is no group {name!r}. The groups are {listing(self._names)}.")
        return self._make(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return f"<Results of the groups {listing(self._names)}>"
