"""The observations of each group, prepared alike."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mixbn.data.cleaning import Cleaned, clean
from mixbn.data.diary import Diary
from mixbn.data.observations import Observations, summarise
from mixbn.data.options import Preparation
from mixbn.errors import InputError


@dataclass(frozen=True, eq=False)
class GroupedObservations:
    groups: dict[str, Observations]
    """All with the same items. They have no notes of their own."""
    notes: tuple[str, ...]
    _cleaned: Cleaned

    @cached_property
    def pooled(self) -> Observations:
        """The groups' rows one after another, as `prepare` gives them, with these same notes."""
        # Groups may differ in a link, and that is no reason to doubt it in any of them.
        shares = np.mean([own.shares for own in self.groups.values()], axis=0)
        pooled = summarise(self._cleaned, self._cleaned.pooled)
        return replace(pooled, notes=self.notes, shares=shares)


def prepare_groups(
    diary: Diary, preparation: Preparation | None = None, *, lagged: bool
) -> GroupedObservations:
    """Each group's observations, and those of all groups pooled."""
    if not diary.groups:
        raise InputError("There are no groups. Choose the column that names them.", option="group")
    cleaned = clean(diary, preparation, lagged=lagged)
    groups = {name: summarise(cleaned, rows) for name, rows in cleaned.groups.items()}
    return GroupedObservations(groups, cleaned.notes, cleaned)
