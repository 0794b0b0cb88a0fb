"""The roles that columns can have."""

from dataclasses import dataclass, field
from typing import Any

from mixbn import schema
from mixbn.io.column_names import REPLICATE_NAME, squashed
from mixbn.io.options import NO_COLUMN, Reading

CLOCK_ROLES = ("day", "beep", "time")
KEY_ROLES = ("id", "period", *CLOCK_ROLES)
COLUMN_ROLES = (*KEY_ROLES, "group")
"""Those that one column has."""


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

    @property
    def has_replicates(self) -> bool:
        """Whether the ID column is named as that of an experiment's runs, and not of people."""
        return bool(REPLICATE_NAME.fullmatch(squashed(self.id or "")))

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


def given_roles(reading: Reading) -> dict[str, str]:
    """The columns that the user named, as typed."""
    typed = {role: getattr(reading, role) for role in COLUMN_ROLES}
    return {role: name for role, name in typed.items() if name and name.casefold() != NO_COLUMN}
