"""The work that is left, as independent jobs."""

import math
from typing import NamedTuple

import numpy as np

from mixbn.compiling import Ints
from mixbn.model.settings import Settings
from mixbn.regulation import listing, sampling
from mixbn.regulation.block import Block, Estimates
from mixbn.regulation.priors import inclusion_chances
from mixbn.regulation.problem import Problem
from mixbn.regulation.regression import Design, make_design
from mixbn.regulation.sampling import FEWEST_STEPS, Effort, Method
from mixbn.run import workers

_FIRST_PATIENCE, _LATER_PATIENCE = 64, 4
"""An attempt is given up after so many times its fewest steps, so others get their turn."""
_ready: set[bool] = set()


class Job(NamedTuple):
    block: Block
    efforts: list[Effort]
    """One for each target; none if the block is solved exactly."""


class Goal(NamedTuple):
    fewest_steps: Ints
    """[target]: counted steps before its chains may stop."""
    most_steps: Ints
    """[target]: warm-up included."""
    most_seconds: float


def do_job(job: Job, design: Design, method: Method) -> Estimates:
    if job.efforts:
        return workers.in_turns(sampling.sample(job.block, job.efforts, design, method))
    return workers.in_turns(listing.solve(job.block, design))


def next_effort(
    problem: Problem, goal: Goal, target: int, made: int, warm_up: int, settled: bool
) -> Effort | None:
    """What to try for a target whose chains have made so many counted steps, if anything."""
    settings = problem.settings
    if settled and settings.tolerance and made >= goal.fewest_steps[target]:
        return None
    limit = int(goal.most_steps[target])
    fewest = 2 * made or FEWEST_STEPS * (1 if len(problem.sources) < 100 else 2)
    if settings.iterations and not settings.tolerance:
        fewest = limit
    # With half of the limit used up, another attempt could add little.
    if made and made + warm_up > 0.5 * limit:
        return None
    warm_up = min(fewest // 4, limit // 5) if settings.burn_in is None else settings.burn_in
    patience = _LATER_PATIENCE if made else _FIRST_PATIENCE
    most = limit - warm_up if settings.iterations else patience * fewest
    every_rung = settings.tempering == "always" or (made > 0 and not settled)
    return Effort(warm_up, min(fewest, most), most, every_rung)


def goal_beyond(settings: Settings, steps: Ints, warm_up: Ints, seconds: float) -> Goal:
    """First finish the targets that are left. If none is, double the steps of all."""
    made = steps + warm_up
    most = np.maximum(made + (settings.iterations or 2**62), 2 * made)
    fewest = 2 * steps if steps.all() else steps
    return Goal(fewest, most, seconds + (settings.max_seconds or math.inf))


def is_compiled(exact: bool) -> bool:
    return exact in _ready


def compile_kernels(exact: bool) -> None:
    """Compile one method's kernels, or load them from the cache, by solving a toy problem."""
    if exact in _ready:
        return
    # On this thread: on the pool it would hold a core from other runs, and keep Ctrl-C waiting.
    with workers.as_job(lambda: False, has_core=True):
        noise = np.random.default_rng(0).normal(size=(10, 3))
        design, responses = make_design(noise, noise[:, :1], 10, 2, Settings())
        odds, sizes = np.zeros((2, 1, 3))
        block = Block(np.arange(1), *responses, odds, odds.astype(np.bool_), sizes)
        efforts = [] if exact else [Effort(4, 16, 16, False)]
        do_job(Job(block, efforts), design, Method(0, 2, np.ones(2), True, 0.05, 0.01))
        inclusion_chances(odds[0], sizes[0])
        _ready.add(exact)
