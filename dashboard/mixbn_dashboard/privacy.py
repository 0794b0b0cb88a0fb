"""Keeps the names of people and files out of what is made to be shared."""

import re
import shlex
from pathlib import PurePosixPath

import mixbn

_LONGEST_QUOTED = 60
"""The engine cuts longer names short in its lists."""


def groups_are_people(data: mixbn.Diary) -> bool:
    if not (data.groups and data.roles.id):
        return False
    return bool(
        data.roles.group == data.roles.id or data.people.nunique().eq(len(data.people)).all()
    )


class Names:
    """Without `identifiers`, groups that are people are numbered, and no one else is named."""

    def __init__(self, data: mixbn.Diary, identifiers: bool = False) -> None:
        self.identifiers, self._column = identifiers, data.roles.group
        self._groups: dict[str, str] = {}
        self._quoted: dict[str, str] = {}
        if identifiers:
            return
        if groups_are_people(data):
            self._groups = {name: f"Person {at}" for at, name in enumerate(data.groups, 1)}
        people = {*data.people["id"], *data.excluded} - {"", *data.groups, *data.roles.columns}
        hidden = dict.fromkeys(people, "a person") | self._groups
        self._quoted = {
            f"'{name[:end]}'": alias
            for name, alias in hidden.items()
            for end in (_LONGEST_QUOTED, None)
        }

    @property
    def numbers_groups(self) -> bool:
        return bool(self._groups)

    def group(self, name: str) -> str:
        """A bare number would make a poor heading, so it follows the column's name."""
        return self._groups.get(name, f"{self._column} {name}" if name.isdecimal() else name)

    def within(self, text: str) -> str:
        """One of the engine's sentences, in which names stand in quotes."""
        if found := [quoted for quoted in self._quoted if quoted in text]:
            pattern = "|".join(map(re.escape, sorted(found, key=len, reverse=True)))
            return re.sub(pattern, lambda match: self._quoted[match[0]], text)
        return text

    def methods(self, result: mixbn.AnyResult) -> str:
        return self.within(mixbn.methods(result))

    def command(self, result: mixbn.AnyResult) -> str:
        if self.identifiers:
            return mixbn.command(result)
        names = result.data.file_names
        stand_in = f"DATA{'-FILES' * (len(names) > 1)}{_format_of(names[0])}"
        command = mixbn.command(result, [stand_in])
        if sheet := result.data.reading.sheet:
            for flag in (shlex.join(["--sheet", sheet]), shlex.quote(f"--sheet={sheet}")):
                command = command.replace(f" {flag} ", " --sheet SHEET ")
        return command


def _format_of(file_name: str) -> str:
    """What follows the last dot may be a surname, and not a format."""
    suffix = PurePosixPath(file_name).suffix.lower()
    return suffix if re.fullmatch(r"\.(csv|tsv|txt|xlsx?|sav|rd[as]|rdata|zip)", suffix) else ""
