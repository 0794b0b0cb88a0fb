"""Who is left out together.

A group that has lost a person predicts a little worse than one that has not, so leaving out one
person alone would set everyone against their own group. Each fold takes someone from every group.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from mixbn.preprocess.cleaning import FEWEST_IN_GROUP
from mixbn.preprocess.observations import Observations

MOST_FOLDS = 200
"""A group with more people than this loses several in each fold."""


class Fold(NamedTuple):
    tested: tuple[str, ...]
    absent: tuple[str, ...]
    """Those tested, and people who were tested before and only keep the balance."""


def make_folds(groups: Mapping[str, Observations]) -> list[Fold]:
    """They test everyone once, but for people whose group would be too small without them."""
    memberships, needed = defaultdict(list), set()
    for name, own in groups.items():
        sizes = np.bincount(own.rows.person(own.rows.whole), minlength=len(own.people))
        for person, rows in zip(own.people, sizes, strict=True):
            memberships[person].append(name)
            if sizes.sum() - rows < FEWEST_IN_GROUP:
                needed.add(person)
    people = [person for person in memberships if person not in needed]
    quota = {name: -(-len(own.people) // MOST_FOLDS) for name, own in groups.items()}
    absences: Counter[str] = Counter()
    folds = []
    while len(absences) < len(people):
        room, absent = dict(quota), []
        for person in sorted(people, key=absences.__getitem__):
            if all(room[name] for name in memberships[person]):
                room |= {name: room[name] - 1 for name in memberships[person]}
                absent.append(person)
        folds.append(Fold(tuple(who for who in absent if not absences[who]), tuple(absent)))
        absences.update(absent)
    return folds
