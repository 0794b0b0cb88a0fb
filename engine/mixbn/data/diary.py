"""A table of answers with the role of each column."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from mixbn.data.options import Reading


@dataclass(frozen=True)
class Roles:
    items: tuple[str, ...]
    id: str | None = None
    day: str | None = None
    beep: str | None = None
    time: str | None = None

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"items": list(self.items), "group": None}


@dataclass(frozen=True, eq=False)
class Diary:
    name: str
    table: pd.DataFrame
    roles: Roles
    reading: Reading
    rows_read: int
    notes: tuple[str, ...] = ()

    def with_options(self, **changes: Any) -> "Diary":
        return _assign(self.name, self.table, self.reading.replace(**changes))


def read(source: Any, **options: Any) -> Diary:
    import io

    if isinstance(source, pd.DataFrame):
        return _assign("data", source, Reading(**options))
    if isinstance(source, dict):
        name, content = next(iter(source.items()))
        return _assign(name, pd.read_csv(io.BytesIO(content)), Reading(**options))
    path = Path(source if isinstance(source, str | Path) else source[0])
    return _assign(path.name, pd.read_csv(path), Reading(**options))


def _assign(name: str, table: pd.DataFrame, reading: Reading) -> Diary:
    found = {
        role: getattr(reading, role) or next((c for c in table if c.lower().startswith(role)), None)
        for role in ("id", "day", "beep", "time")
    }
    items = reading.items or [c for c in table.select_dtypes("number") if c not in found.values()]
    return Diary(name, table, Roles(tuple(items), **found), reading, len(table))
