"""The roles that columns can have, and the names that suggest them."""

import re
from dataclasses import dataclass, field
from typing import Any

from mixbn import schema

KEY_ROLES = ("id", "period", "day", "beep", "time")
_NUMBER = "(no|nr|num|number|n|var|id|index|count|code|name)?"
_STUDY = "(st|study|esm|ema|diary)?"
# For each role, patterns for a whole name without case or punctuation, best first.
ROLE_NAMES = {
    "id": [
        f"{_STUDY}(subj|subject|sub|participant|person|patient|client|user|pp|ppn|ppt|respondent"
        f"|proband|vp|teilnehmer|deelnemer|proefpersoon|participante|sujet){_NUMBER}",
        f"{_STUDY}(p|s|u|pt|pat|part|case|record|connection)?id",
        f"(alias|name|pseudonym|code|case|individual|run|series|rep|replicate){_NUMBER}",
        ".*(participant|subject|patient|person|user|device)(id|identifier|code|name|key|label)",
    ],
    "period": [f"{_STUDY}(period|phase|wave|burst|fase|periode){_NUMBER}"],
    "day": [f"{_STUDY}(day|dag|tag|jour|dia|día|date|datum|fecha)({_NUMBER}|ofstudy|ofyear)"],
    "beep": [
        f"{_STUDY}(beep|prompt|signal|ping|notification|tp|slot)({_NUMBER}|(of|in|per)day)",
        f"(occasion|moment|timepoint|measurement|assessment|session|obs|observation){_NUMBER}",
        "timeofday|daypart|partofday",
    ],
    "time": [f"(time|t|tijd|zeit|hour|week|month|wave){_NUMBER}"],
}
REPLICATE_NAME = re.compile(f"(run|series|rep|replicate){_NUMBER}")
GROUP_NAME = re.compile(
    r".*(group|groep|gruppe|condition)|arm|treatment|diagnosis|cohort|sex|gender|stage|site|class"
)


@dataclass(frozen=True)
class Roles:
    items: tuple[str, ...] = ()
    id: str | None = None
    day: str | None = None
    beep: str | None = None
    time: str | None = None
    period: str | None = None
    group: str | None = None
    covariates: tuple[str, ...] = ()
    covariate_targets: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The items that each covariate may predict. An empty tuple means all."""
    regulators: tuple[str, ...] = ()
    """The items that alone may be lagged parents. Empty means all."""

    @property
    def columns(self) -> tuple[str, ...]:
        """What the diary has values for."""
        return self.items + self.covariates

    @property
    def has_clock(self) -> bool:
        return bool(self.day or self.beep or self.time)

    def to_dict(self) -> dict[str, Any]:
        saved = schema.ROLES.saved(self)
        lists = {name: list(names) for name, names in saved.items() if type(names) is tuple}
        targets = {name: list(items) for name, items in self.covariate_targets.items()}
        return saved | lists | {"covariate_targets": targets}

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> "Roles":
        tuples = {name: tuple(names) for name, names in saved.items() if isinstance(names, list)}
        targets = {name: tuple(items) for name, items in saved.get("covariate_targets", {}).items()}
        return cls(**schema.ROLES.restored(saved | tuples | {"covariate_targets": targets}))


def squashed(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def names_people(name: str) -> bool:
    return bool(re.fullmatch("|".join(ROLE_NAMES["id"]), squashed(name)))
