"""What a run on groups is about: a problem for each group, and one for all if they are coupled."""

from dataclasses import dataclass
from typing import Self

from mixbn.diary.diary import Diary
from mixbn.errors import InputError
from mixbn.model.building import build_target, check_item_count, given
from mixbn.model.coupling import couple, marginal_log_odds
from mixbn.model.settings import MODES, Settings
from mixbn.model.target import Target
from mixbn.preprocess.observations import Observations, prepare_groups
from mixbn.run.problem import Problem, seeded
from mixbn.samplers.registry import make_sampler

MOST_EDGES = 2_000_000
"""In all groups together. A chain keeps up to 230 bytes of each, so four take up to 2 GB."""


@dataclass(frozen=True, eq=False)
class GroupedProblem:
    data: Diary
    settings: Settings
    observations: Observations
    """Of all groups pooled."""
    target: Target
    """Likewise. Its graph prior is that of each separate group, or of the hypernetwork."""
    parts: dict[str, Problem]
    joint: Problem | None

    @classmethod
    def pose(cls, data: Diary, settings: Settings, saved: list[Target] | None = None) -> Self:
        """`saved` has the pooled target, and then each group's."""
        settings, coupled = seeded(settings), settings.pooling == "coupled"
        _check(data, settings)
        seen = prepare_groups(data, settings, lagged=MODES[settings.mode].lagged)
        if saved:
            pooled, *targets = saved
        else:
            pooled = build_target(seen.pooled, settings, data.roles)
            prior = pooled._replace(log_odds=marginal_log_odds(pooled)) if coupled else pooled
            targets = [given(prior, own, settings) for own in seen.groups.values()]
        joint = None
        if coupled:
            sampler = make_sampler(couple(pooled, targets), settings)
            joint = Problem(data, settings, seen.pooled, pooled, sampler)
        parts = {
            name: Problem(
                data.of_group(name),
                settings,
                own,
                target,
                joint.sampler if joint else make_sampler(target, settings),
                group=name,
                risk_share=1 / len(targets),
            )
            for (name, own), target in zip(seen.groups.items(), targets, strict=True)
        }
        return cls(data, settings, seen.pooled, pooled, parts, joint)


def _check(data: Diary, settings: Settings) -> None:
    items, groups = len(data.roles.columns), len(data.groups)
    check_item_count(items)
    edges = groups * items**2 * (1 + MODES[settings.mode].lagged)
    if edges > MOST_EDGES:
        raise InputError(
            f"{groups} groups of {items} items have {edges:,} possible edges, and the limit is "
            f"{MOST_EDGES:,}. Choose fewer items or groups, or pool the groups.",
            option="group",
        )
    if settings.pooling == "coupled" and settings.prior == "poisson":
        raise InputError(
            "A hypernetwork takes the sparse or the uniform prior, not the Poisson one. Change the "
            "prior, or fit the groups separately.",
            option="prior",
        )
