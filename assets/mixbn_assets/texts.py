"""The lessons' texts and the glossary. In both, [some words](key) points to a glossary entry."""

import tomllib
from typing import NamedTuple

from mixbn_assets import FOLDER


class LessonText(NamedTuple):
    short_title: str
    title: str
    story: str
    task: str
    control: str


class Entry(NamedTuple):
    title: str
    definition: str
    settings: tuple[str, ...] = ()
    """The settings that it explains."""


_LESSONS, _GLOSSARY = (
    tomllib.loads((FOLDER / name).read_text(encoding="utf-8"))
    for name in ("lessons.toml", "glossary.toml")
)
LESSONS = {key: LessonText(**fields) for key, fields in _LESSONS.items()}
GLOSSARY = {key: Entry(**fields) for key, fields in _GLOSSARY.items()}
