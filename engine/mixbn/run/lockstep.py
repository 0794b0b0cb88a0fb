"""The driver of one set of chains, which it advances in short rounds."""

import copy
import math
import time
from dataclasses import replace

from mixbn.run import precompile
from mixbn.run.chain_set import ChainSet, StoppingRule
from mixbn.run.tasks import AnySnapshot, Driver, Snapshot, Tasks
from mixbn.samplers.base import AnySampler

_FIRST_ROUND_DRAWS = 2
_MOST_GROWTH = 16
_SMOOTHING = 0.3
_JOB_ROUND_SECONDS = 0.04
_SET_UP_SHARE = 0.2


class LockstepDriver(Driver):
    def __init__(self, sampler: AnySampler) -> None:
        self.toy_runs = {precompile.for_chains(sampler)}
        self._wanted, self._draws_a_second = _FIRST_ROUND_DRAWS, 0.0

    def prepare(self, tasks: Tasks[ChainSet]) -> Tasks[ChainSet]:
        [chains] = tasks
        chains.sampler.prepare()
        return Tasks([replace(chains, exact_arrows=chains.sampler.exact_arrows)])

    def stopping_rule(self, latest: Snapshot[ChainSet]) -> StoppingRule:
        return replace(latest.tasks[0], seconds=latest.seconds).stopping_rule()

    def advance(self, before: AnySnapshot, rule: StoppingRule, seconds: float) -> AnySnapshot:
        earlier = replace(before.tasks[0], seconds=before.seconds)
        after = earlier.advanced(rule, self._wanted)
        speed = (after.total_draws - earlier.total_draws) / (after.seconds - before.seconds)
        self._draws_a_second += _SMOOTHING * (speed - self._draws_a_second)
        self._wanted = max(min(int(speed * seconds), _MOST_GROWTH * self._wanted), 1)
        if len(after.chains[0].discarded) > len(earlier.chains[0].discarded):
            # A restart makes each draw many times slower.
            self._wanted = _FIRST_ROUND_DRAWS
        return replace(before, tasks=Tasks([after]), status=after.status, seconds=after.seconds)

    def halted(self, tasks: Tasks[ChainSet], *, failed: bool) -> Tasks[ChainSet]:
        return tasks if failed else Tasks([tasks[0].diagnosed()])

    def rest(self) -> None:
        self._wanted = _FIRST_ROUND_DRAWS

    def seconds_left(self, latest: Snapshot[ChainSet], rule: StoppingRule) -> float:
        [chains] = latest.tasks
        draws = rule.most_draws - chains.total_draws
        if chains.sampler.settings.tolerance and chains.verdict:
            draws = min(draws, max(chains.verdict.needed_draws, rule.fewest_draws) - chains.draws)
        return draws / self._draws_a_second if self._draws_a_second else math.inf


def sample(
    chains: ChainSet, rule: StoppingRule | None = None, seconds: float = math.inf
) -> ChainSet:
    """The body of a job: to the rule's end, or for about so long. The draws are the same."""
    driver = LockstepDriver(chains.sampler)
    precompile.do_once(driver.toy_runs)
    # A sampler of the job's own, so that 200 groups' tables are never held at once.
    own, started = replace(chains, sampler=copy.copy(chains.sampler)), time.perf_counter()
    latest = Snapshot(driver.prepare(Tasks([own])), seconds=chains.seconds)
    end = started + max(seconds, (time.perf_counter() - started) / _SET_UP_SHARE)
    rule = rule or chains.stopping_rule()
    while True:
        latest = driver.advance(latest, rule, _JOB_ROUND_SECONDS)
        if latest.status.over or time.perf_counter() > end:
            return replace(latest.tasks[0], sampler=chains.sampler)
