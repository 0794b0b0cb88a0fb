"""Pose an analysis by target, or start one."""

import math

from mixbn.data.diary import Diary
from mixbn.model.settings import Settings
from mixbn.regulation.problem import Problem
from mixbn.regulation.result import TargetResult
from mixbn.run.executors import executor_for
from mixbn.run.posterior import Status
from mixbn.run.run import Run


def pose(data: Diary, settings: Settings) -> TargetResult:
    """A result with no target solved yet, or an InputError. It contacts no scheduler."""
    problem = Problem.pose(data, settings)
    blocks = math.ceil(len(problem.seen.targets) / problem.block_size)
    return TargetResult(problem, (None,) * blocks, Status.PAUSED)


def start(data: Diary, settings: Settings) -> Run[TargetResult]:
    """Unlike `mixbn.start`, also where whole networks would be sampled, to compare the two."""
    run = Run(pose(data, settings))
    executor_for(settings).check()
    run.resume()
    return run
