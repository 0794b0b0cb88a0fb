"""The saved form of a diary: one JSON object. Every released version must stay readable.

`keys` maps a role to `{"kind", "values"}`, where the kind is `text`, `number`, `moment`
(microseconds since 1970) or `time-of-day` (microseconds since midnight). `answers` maps an item
to its numbers. A missing cell is null. Version 2 added groups, covariates (the last of the
answers), regulators and, for a diary cut from a larger one, its `schedule`. The few notes that
have a code are also listed in `note_codes`.
"""

import json
from typing import Any

import numpy as np
import pandas as pd

from mixbn import schema
from mixbn.arrays import Floats
from mixbn.diary.compliance import without_low_compliance
from mixbn.diary.roles import Roles
from mixbn.diary.schedule import Schedule, build_schedule
from mixbn.diary.structure.find import Structure
from mixbn.diary.timeline import LedgerStep, build_timeline, on_schedule
from mixbn.errors import InputError
from mixbn.io.options import Reading
from mixbn.io.table import Table
from mixbn.notes import Code, Note, code_of

VERSION = 2
_KINDS = {"O": "text", "f": "number", "M": "moment", "m": "time-of-day"}
_TIMES = {"moment": "M8[us]", "time-of-day": "m8[us]"}


def encode(diary: Structure) -> bytes:
    keys, values, timeline = diary.key_columns, diary.value_columns, diary.timeline
    saved = {
        "version": VERSION,
        "name": diary.name,
        "rows_read": diary.rows_read,
        "notes": diary.notes,
        "reading": diary.reading.to_dict(),
        "roles": diary.roles.to_dict(),
    }
    if codes := {note: code_of(note) for note in diary.notes if code_of(note)}:
        saved["note_codes"] = codes
    if diary.is_part:  # Nobody else's rows are saved, and these alone might give another schedule.
        keys, values = keys.iloc[timeline.rows], values.iloc[timeline.rows]
        saved["schedule"] = schema.SCHEDULE.saved(timeline) | {"rows": np.arange(len(keys))}
        saved["ledger"] = [schema.LEDGER_STEP.saved(step) for step in timeline.ledger]
    saved["keys"] = {
        role: {"kind": _KINDS[keys[role].dtype.kind], "values": _cells(keys[role])} for role in keys
    }
    saved["answers"] = dict(zip(values, map(_numbers, values.to_numpy(float).T), strict=True))
    text = json.dumps(saved, separators=(",", ":"), allow_nan=False, default=np.ndarray.tolist)
    return text.encode()


def decode(content: bytes) -> Structure:
    saved = json.loads(content)
    if saved["version"] > VERSION:
        raise InputError("This analysis was saved by a newer mixbn. Upgrade to open it.")
    answers, rows_read, is_part = saved.pop("answers"), saved["rows_read"], "schedule" in saved
    values = pd.DataFrame(np.array(list(answers.values()), dtype=float).T, columns=list(answers))
    del answers  # As lists, they take several times the memory.
    columns = {role: _column(**column) for role, column in saved.pop("keys").items()}
    keys = pd.DataFrame(columns, index=values.index)
    roles = Roles.from_dict({"items": list(values.columns)} | saved["roles"])
    reading = Reading(**{k: v for k, v in saved["reading"].items() if k in Reading.declared()})
    if is_part:
        ledger = tuple(LedgerStep(**schema.LEDGER_STEP.restored(step)) for step in saved["ledger"])
        timeline = on_schedule(roles, keys, values, _schedule(saved["schedule"]), ledger)
    else:
        timeline = build_timeline(roles, keys, values, build_schedule(keys), rows_read)
    # A saved part holds only people who passed, perhaps with rows that it does not have.
    timeline, excluded = without_low_compliance(timeline, None if is_part else reading.min_answered)
    codes = {note: Code(code) for note, code in saved.get("note_codes", {}).items()}
    notes = tuple(Note(note, codes.get(note)) for note in saved["notes"])
    cells = pd.concat([keys.rename(columns={r: saved["roles"][r] for r in keys}), values], axis=1)
    name, table = saved["name"], Table(cells.loc[:, ~cells.columns.duplicated()])
    return Structure(
        name, roles, reading, rows_read, notes, timeline, table, keys, values, excluded, is_part
    )


def _schedule(saved: dict[str, Any]) -> Schedule:
    arrays = {name: np.array(part) for name, part in saved.items() if isinstance(part, list)}
    return Schedule(**schema.SCHEDULE.restored(saved | arrays | {"notes": tuple(saved["notes"])}))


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
