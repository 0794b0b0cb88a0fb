"""What results have whose tasks are sets of chains over whole networks."""

from typing import TypeVar

from mixbn.preprocess.observations import Observations
from mixbn.problems.single import NetworkProblem
from mixbn.results.base import BaseResult
from mixbn.run.chain_set import ChainSet

_Problem = TypeVar("_Problem", bound=NetworkProblem)


class SampledResult(BaseResult[_Problem, ChainSet]):
    @property
    def observations(self) -> Observations:
        return self.problem.observations

    @property
    def draws(self) -> int:
        """Counted draws in the shortest chain. While it is 0, scores come from the warm-up."""
        return min(task.draws for task in self.tasks)

    @property
    def steps(self) -> int:
        """Steps made by the longest chain, warm-up included."""
        return max(task.total_draws * task.sampler.thinning for task in self.tasks)

    @property
    def replicas(self) -> int:
        """In the longest tempering ladder, with the chain itself. 1 without tempering."""
        return max(task.replicas for task in self.tasks)

    @property
    def sampler_notes(self) -> tuple[str, ...]:
        return self.tasks[0].sampler.notes
