"""The entry points that `mixbn.check`, `start` and `load` hand an analysis by target to."""

import math
import zipfile

from mixbn.data.diary import Diary
from mixbn.model.settings import Settings
from mixbn.regulation import saving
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
    run = Run(pose(data, settings))
    executor_for(settings).check()
    run.resume()
    return run


def unpack(archive: zipfile.ZipFile) -> TargetResult:
    """Open an archive whose analysis.json has the kind `saving.KIND`."""
    network, presentation = saving.unpack(archive)
    return TargetResult(**vars(network), presentation=presentation)
