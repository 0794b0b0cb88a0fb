"""Codes for the notes and errors that logic acts on, so that their wording is free to change."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Self


class Code(StrEnum):
    """The values are saved with a diary, so they never change."""

    NO_HEADER = "no-header"
    GENES_IN_ROWS = "genes-in-rows"
    NOT_FINITE = "not-finite"
    COSTLIEST_ITEM = "costliest-item"


class Note(str):
    """A note with a code. Most notes need none, and are plain strings."""

    code: Code | None

    def __new__(cls, text: str, code: Code | None = None) -> Self:
        note = super().__new__(cls, text)
        note.code = code
        return note


def code_of(note: str) -> Code | None:
    return note.code if isinstance(note, Note) else None


def with_code(notes: Iterable[str], *codes: Code) -> list[str]:
    return [note for note in notes if code_of(note) in codes]
