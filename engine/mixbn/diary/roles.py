"""The roles that columns can have, and the names that suggest them."""

from dataclasses import dataclass, field
from typing import Any

from mixbn import schema

KEY_ROLES = ("id", "period", "day", "beep", "time")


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
