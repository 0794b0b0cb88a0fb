"""The saved form of a diary: one JSON object. Every released version must stay readable.

`keys` maps a role to `{"kind", "values"}`, where the kind is `text`, `number`, `moment`
(microseconds since 1970) or `time-of-day` (microseconds since midnight). `answers` maps an item
to its numbers. A missing cell is null. Version 2 added groups, covariates (the last of the
answers), regulators and, for a diary cut from a larger one, its `schedule`.
"""

import json
from typing import Any

import numpy as np
import pandas as pd

from mixbn import schema
from mixbn.arrays import Floats
from mixbn.diary.schedule import Schedule
from mixbn.errors import InputError

VERSION = 2
_KINDS = {"O": "text", "f": "number", "M": "moment", "m": "time-of-day"}
_TIMES = {"moment": "M8[us]", "time-of-day": "m8[us]"}


def encode(facts: dict[str, Any], keys: pd.DataFrame, answers: pd.DataFrame) -> bytes:
    columns = {
        "keys": {
            role: {"kind": _KINDS[keys[role].dtype.kind], "values": _cells(keys[role])}
            for role in keys
        },
        "answers": dict(zip(answers, map(_numbers, answers.to_numpy(float).T), strict=True)),
    }
    document = {"version": VERSION, **facts, **columns}
    return json.dumps(document, separators=(",", ":"), allow_nan=False).encode()


def decode(content: bytes) -> tuple[dict[str, Any], pd.DataFrame, pd.DataFrame]:
    document = json.loads(content)
    if document["version"] > VERSION:
        raise InputError("This analysis was saved by a newer mixbn. Upgrade to open it.")
    columns = document.pop("answers")
    answers = pd.DataFrame(np.array(list(columns.values()), dtype=float).T, columns=list(columns))
    keys = {role: _column(**column) for role, column in document.pop("keys").items()}
    return document, pd.DataFrame(keys, index=answers.index), answers


def encode_schedule(schedule: Schedule) -> dict[str, Any]:
    parts = schema.SCHEDULE.saved(schedule)
    parts["rows"] = np.arange(len(schedule.rows))
    return {
        name: part.tolist() if np.ndim(part) and name != "notes" else part
        for name, part in parts.items()
    }


def decode_schedule(saved: dict[str, Any]) -> Schedule:
    parts: dict[str, Any] = {
        name: np.array(part) if isinstance(part, list) else part for name, part in saved.items()
    }
    parts["notes"] = tuple(saved["notes"])
    return Schedule(**schema.SCHEDULE.restored(parts))


def _cells(column: "pd.Series[Any]") -> list[Any]:
    kind = _KINDS[column.dtype.kind]
    if kind == "number":
        return _numbers(column.to_numpy())
    values = column.to_numpy(_TIMES[kind]).view(np.int64) if kind in _TIMES else column.to_numpy()
    return list(np.where(column.isna(), np.array(None), values.astype(object)))


def _numbers(values: Floats) -> list[Any]:
    missing = np.isnan(values)
    known = np.where(missing, 0, values)
    is_whole = not (known % 1).any() and np.abs(known).max() < 2**53
    return list(np.where(missing, np.array(None), known.astype(np.int64 if is_whole else float)))


def _column(kind: str, values: list[Any]) -> "pd.Series[Any]":
    if kind in _TIMES:
        return pd.Series(np.array(values, dtype=_TIMES[kind]))
    return pd.Series(values, dtype={"text": "str", "number": "float"}[kind])
