"""Whether a network is solved target by target, by which method, and with how much effort."""

import math

import numpy as np

from mixbn.diary.diary import Diary
from mixbn.errors import InputError
from mixbn.model.building import MAX_ITEMS
from mixbn.preprocess.transitions import Transitions
from mixbn.sampler_registry import SAMPLERS
from mixbn.samplers.nodewise.enumeration import count_sets, enumeration_cost
from mixbn.samplers.nodewise.priors import Priors
from mixbn.samplers.nodewise.sampling import (
    FEWEST_STEPS,
    Attempt,
)
from mixbn.settings import Settings

MOST_TARGETS = 20_000
MOST_PAIRS = 10_000_000
"""Targets × candidates."""
_MOST_WITH_REGULATORS = 100
"""With more items, whole networks would spend their time on edges that are ruled out."""
# Costs are in parent sets scored, of which a core does about half a billion a second.
_QUICK_COST = 1e9
_MOST_EXACT_COST = 1e13
_MOST_TARGET_COST = 5e10
_JOB_COST = 2e8
_BLOCK_SIZES = (8, 256)
_FIRST_PATIENCE, _LATER_PATIENCE = 64, 4
"""An attempt is given up after so many times its fewest steps, so others get their turn."""


def is_by_target(data: Diary, settings: Settings) -> bool:
    """Whether this engine should take the analysis. It refuses groups, if it has to take them."""
    roles = data.roles
    is_large = len(roles.columns) > MAX_ITEMS
    if roles.regulators and not roles.group:
        is_large |= len(roles.items) > _MOST_WITH_REGULATORS
    return settings.mode == "dynamic" and (settings.score == "nig" or is_large)


def check_settings(data: Diary, settings: Settings) -> None:
    settings.check_combination()
    if settings.mode != "dynamic":
        raise InputError("Only a dynamic network can be solved target by target.", option="mode")
    if data.roles.group:
        raise InputError(
            f"Groups can be compared only with the bge score and at most {MAX_ITEMS} items. "
            "Leave out the group column, or fit each group's rows alone.",
            option="group",
        )
    entry = SAMPLERS[settings.sampler]
    if not (entry.enumerates_targets or entry.samples_targets):
        message = f"{entry.why_not_by_target} Choose auto, exact, or structure for chains."
        raise InputError(message, option="sampler")
    if entry.samples_targets and (settings.iterations or math.inf) <= (settings.burn_in or 0):
        message = f"{settings.iterations:,} iterations leave no step after the warm-up."
        raise InputError(message, option="iterations")


def check_size(seen: Transitions) -> None:
    targets, columns = len(seen.targets), len(seen.regulators) + len(seen.covariates)
    if targets > MOST_TARGETS:
        message = f"There are {targets:,} items, and the limit is {MOST_TARGETS:,}. Choose fewer."
        raise InputError(message, option="items")
    if targets * columns > MOST_PAIRS:
        raise InputError(
            f"{targets:,} targets with {columns:,} possible parents each are more than the limit "
            f"of {MOST_PAIRS:,} pairs. Name at most {MOST_PAIRS // targets:,} regulators and "
            "covariates, or choose fewer items.",
            option="regulators",
        )


def should_enumerate(priors: Priors, settings: Settings) -> bool:
    (targets, columns), fan_in = priors.log_odds.shape, priors.fan_in
    entry, cost = SAMPLERS[settings.sampler], enumeration_cost(columns, fan_in)
    if not entry.samples_targets:
        if cost > _MOST_TARGET_COST or cost * targets > _MOST_EXACT_COST:
            sets = count_sets(columns, fan_in)
            many = f"{sets:.1g}" if sets < 1e100 else "over 1e+100"
            raise InputError(
                f"The exact method would have to list {many} parent sets for each of {targets:,} "
                "targets. Lower the fan-in, name fewer regulators, or use the auto sampler.",
                option="sampler",
            )
        return True
    # About twice what chains were measured to cost, as an exact answer is worth a little wait.
    chains_cost = max(20_000, 100 * columns) * (columns + 100)
    return entry.enumerates_targets and bool(cost < chains_cost or cost * targets < _QUICK_COST)


def block_size(priors: Priors, exact: bool) -> int:
    """A fraction of a second's work, but enough targets to share each projection."""
    targets, columns = priors.log_odds.shape
    if not exact:
        return max(min(16, 2000 // columns, targets // 16), 1)
    size = np.clip(_JOB_COST // enumeration_cost(columns, priors.fan_in), *_BLOCK_SIZES)
    return min(int(size), math.ceil(targets / 4))


def next_attempt(
    settings: Settings, candidates: int, limit: int, made: int, warm_up: int, settled: bool
) -> Attempt | None:
    """What to try for a target whose chains have made so many counted steps, if anything."""
    fewest = 2 * made or FEWEST_STEPS * (1 if candidates < 100 else 2)
    if settings.iterations and not settings.tolerance:
        fewest = limit
    # With half of the limit used up, another attempt could add little.
    if made and made + warm_up > 0.5 * limit:
        return None
    warm_up = min(fewest // 4, limit // 5) if settings.burn_in is None else settings.burn_in
    patience = _LATER_PATIENCE if made else _FIRST_PATIENCE
    most = limit - warm_up if settings.iterations else patience * fewest
    every_level = settings.tempering == "always" or (made > 0 and not settled)
    return Attempt(warm_up, min(fewest, most), most, every_level)
