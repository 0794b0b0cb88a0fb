"""Lag pairs as the dynamic model takes them at genome scale: never targets × targets."""

from dataclasses import dataclass, field

import numpy as np

from mixbn.arrays import Bools, Floats
from mixbn.diary.diary import Diary
from mixbn.errors import InputError
from mixbn.preprocess.cleaning import Cleaned, clean
from mixbn.preprocess.options import Preparation
from mixbn.preprocess.rows import RowCounts
from mixbn.wording import listing

_SHORT = 0.05
"""The share of the pairs spent on centring from which its bias is worth a warning."""


@dataclass(frozen=True, eq=False)
class Transitions(RowCounts):
    cleaned: Cleaned = field(repr=False)
    targets: tuple[str, ...]
    regulators: tuple[str, ...]
    covariate_allowed: Bools
    """[target, covariate]"""
    after: Floats
    """[transition, target], at t. Like the next two, standardised over all time points."""
    before: Floats
    """[transition, regulator], at t-1."""
    beside: Floats
    """[transition, covariate], at t."""
    notes: tuple[str, ...]

    @property
    def effective_count(self) -> float:
        return self.rows.effective_count


def transitions(diary: Diary, preparation: Preparation | None = None) -> Transitions:
    """Groups are pooled, as in `prepare`. Only complete lag pairs count."""
    cleaned = clean(diary, (preparation or Preparation()).complete_only(), lagged=True)
    rows, targets, notes = cleaned.rows, cleaned.items, cleaned.notes
    place = {name: at for at, name in enumerate(targets)}
    regulators = tuple(name for name in diary.roles.regulators or targets if name in place)
    if not regulators:
        message = f"None of the regulators varies: {listing(diary.roles.regulators)}."
        raise InputError(message, option="regulators")
    allowed = np.ones((len(targets), len(cleaned.covariates)), dtype=bool)
    for at, covariate in enumerate(cleaned.covariates):
        if own := diary.roles.covariate_targets.get(covariate):
            allowed[:, at] = np.isin(targets, own)
    if rows.effective_count < (1 - _SHORT) * rows.sizes[0].usual:
        notes += (
            "Centring short series one by one biases lagged weights downward, and this model "
            "does not correct for it. Distrust weak negative self-loops.",
        )
    values, roots = rows.timeline.values, np.sqrt(rows.weights(rows.used))[:, None]
    # So that the sums of squares are those of the effective number of rows.
    roots *= np.sqrt(rows.sizes[0].usual / np.sum(roots**2))
    after = roots * values[rows.used, : len(targets)]
    before = roots * values[:, [place[name] for name in regulators]][rows.used - 1]
    beside = roots * values[rows.used, len(targets) :]
    return Transitions(rows, cleaned, targets, regulators, allowed, after, before, beside, notes)
