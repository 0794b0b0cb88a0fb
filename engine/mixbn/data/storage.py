"""The saved form of a diary: one JSON object. Every released version must stay readable.

`keys` maps a role to `{"kind", "values"}`, where the kind is `text`, `number`, `moment`
(microseconds since 1970) or `time-of-day` (microseconds since midnight). `answers` maps an item
to its numbers. A missing cell is null.
"""

import json
from typing import Any

import numpy as np
import pandas as pd

from mixbn.errors import InputError

VERSION = 1
_KINDS = {"O": "text", "f": "number", "M": "moment", "m": "time-of-day"}
_TIMES = {"moment": "M8[us]", "time-of-day": "m8[us]"}


def encode(facts: dict[str, Any], keys: pd.DataFrame, answers: pd.DataFrame) -> bytes:
    columns = {
        "keys": {
            role: {"kind": _KINDS[keys[role].dtype.kind], "values": _cells(keys[role])}
            for role in keys
        },
        "answers": {name: _cells(answers[name]) for name in answers},
    }
    document = {"version": VERSION, **facts, **columns}
    return json.dumps(document, separators=(",", ":"), allow_nan=False).encode()


def decode(content: bytes) -> tuple[dict[str, Any], pd.DataFrame, pd.DataFrame]:
    document = json.loads(content)
    if document["version"] > VERSION:
        raise InputError("This analysis was saved by a newer mixbn. Upgrade to open it.")
    answers = pd.DataFrame(document.pop("answers"), dtype=float)
    keys = {role: _column(**column) for role, column in document.pop("keys").items()}
    return document, pd.DataFrame(keys, index=answers.index), answers


def _cells(column: "pd.Series[Any]") -> list[Any]:
    kind = _KINDS[column.dtype.kind]
    values = column.to_numpy(_TIMES[kind]).view(np.int64) if kind in _TIMES else column.to_numpy()
    if kind == "number" and not (column % 1).any() and column.abs().max() < 2**53:
        values = np.nan_to_num(values).astype(np.int64)
    return list(np.where(column.isna(), np.array(None), values.astype(object)))


def _column(kind: str, values: list[Any]) -> "pd.Series[Any]":
    if kind in _TIMES:
        return pd.Series(np.array(values, dtype=_TIMES[kind]))
    return pd.Series(values, dtype={"text": "str", "number": "float"}[kind])
