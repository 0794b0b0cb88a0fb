"""A run on groups at one moment. Each group can be taken out as an ordinary result."""

import copy
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from mixbn.compiling import Bools
from mixbn.errors import InputError
from mixbn.groups.problem import GroupedProblem
from mixbn.preprocess.observations import Observations
from mixbn.run.convergence import Verdict
from mixbn.run.posed import Posed
from mixbn.run.posterior import Status, Traces
from mixbn.run.presentation import Presentation
from mixbn.run.result import Result
from mixbn.wording import listing


@dataclass(frozen=True, eq=False)
class GroupedPosterior(Posed[Observations]):
    problem: GroupedProblem
    runs: tuple[Result, ...]
    """The chains: one run for all coupled groups, or one for each separate group."""
    status: Status
    seconds: float = 0.0
    failure: str | None = None
    presentation: Presentation = field(default_factory=Presentation)

    @property
    def coupled(self) -> bool:
        return self.problem.joint is not None

    @property
    def converged(self) -> bool:
        return all(run.converged for run in self.runs)

    @property
    def verdict(self) -> Verdict | None:
        """For coupled groups its errors have a layer for each, and then the hypernetwork's."""
        return self.runs[0].verdict if self.coupled else self.groups[self.slowest].verdict

    @property
    def draws(self) -> int:
        """Counted draws in each chain of the group that has fewest."""
        return min(run.draws for run in self.runs)

    @property
    def steps(self) -> int:
        return max(run.steps for run in self.runs)

    @property
    def rungs(self) -> int:
        return max(run.rungs for run in self.runs)

    @property
    def groups(self) -> Mapping[str, Result]:
        """Each group's own result, for any of the findings. Coupled groups share their verdict."""
        return _Lazy(tuple(self.problem.parts), self._group)

    @cached_property
    def slowest(self) -> str:
        """The group that is furthest from converging."""
        names, verdicts = list(self.problem.parts), [run.verdict for run in self.runs]
        if not self.coupled:
            ranks = [(not v.converged, v.precision) if v else (True, 2.0) for v in verdicts]
            return names[ranks.index(max(ranks))]
        return names[verdicts[0].errors[:-1].max(axis=(1, 2)).argmax() if verdicts[0] else 0]

    @cached_property
    def edges(self) -> pd.DataFrame:
        """One row for each group and allowed edge, with the columns of edges.csv."""
        return pd.concat([group.edges for group in self.groups.values()], ignore_index=True)

    @cached_property
    def trusted(self) -> Bools:
        """For the rows of `edges`; see `Result.trusted`."""
        return np.concatenate([group.trusted for group in self.groups.values()])

    @cached_property
    def coupling_traces(self) -> Traces:
        """Each group's β, by the group's name."""
        traces = self._joint.traces
        by_group = np.moveaxis(traces.values["coupling"], -1, 0)
        return traces._replace(values=dict(zip(self.problem.parts, by_group, strict=False)))

    @cached_property
    def coupling(self) -> pd.DataFrame:
        """Each group's β: its posterior `mean`, and its 95% interval from `low` to `high`."""
        names = list(self.problem.parts)
        draws = np.concatenate([chain.latest.trace[:, :-1, -1] for chain in self._joint.chains])
        draws = draws if len(draws) else np.full((1, len(names)), np.nan)
        low, high = np.quantile(draws, [0.025, 0.975], axis=0)
        return pd.DataFrame({"group": names, "mean": draws.mean(axis=0), "low": low, "high": high})

    @cached_property
    def hypernetwork(self) -> pd.DataFrame:
        """For each allowed edge: the `probability` that the hypernetwork has it, and `mc_error`."""
        joint = self._joint
        cells, records = joint.problem.cells, [chain.latest for chain in joint.chains]
        counts = np.mean([record.scores[-1][cells] for record in records], axis=0)
        return joint.pairs.assign(
            probability=counts / (records[0].draws or np.nan),
            mc_error=joint.verdict.errors[-1][cells] if joint.verdict else np.nan,
        )

    @property
    def _joint(self) -> Result:
        if not self.coupled:
            raise InputError("Separate groups have no coupling and no hypernetwork.")
        return self.runs[0]

    @cached_property
    def _taken(self) -> dict[str, Result]:
        """Shared with copies that differ in presentation, so that each table is made once."""
        return {}

    def _group(self, name: str) -> Result:
        if name not in self._taken:
            self._taken[name] = self._take(name)
        if self._taken[name].presentation is not self.presentation:
            self._taken[name] = shown = copy.copy(self._taken[name])
            vars(shown)["presentation"] = self.presentation
        return self._taken[name]

    def _take(self, name: str) -> Result:
        layer, problem = list(self.problem.parts).index(name), self.problem.parts[name]
        if not self.coupled:
            run = self.runs[layer]
            status = run.status if run.status.over else self.status
            return replace(run, status=status, failure=self.failure)
        joint = self.runs[0]
        verdict = joint.verdict and replace(joint.verdict, errors=joint.verdict.errors[layer])
        chains = tuple(chain.of_layer(layer) for chain in joint.chains)
        return Result(problem, chains, self.status, verdict, self.seconds, self.failure)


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
