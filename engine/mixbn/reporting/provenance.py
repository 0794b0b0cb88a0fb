"""The command that makes an analysis again."""

import csv
import io
import os
import shlex
from collections.abc import Iterator, Sequence

from mixbn.api import AnyResult
from mixbn.options import Options

_KNOWLEDGE_FILE = "mixbn-knowledge.csv"


def command(result: AnyResult, files: Sequence[str | os.PathLike[str]] = ()) -> str:
    """The `mixbn fit` command for a POSIX shell, on `files` or else on the data's file names.

    Prior knowledge is first written to mixbn-knowledge.csv by the same line. One group of a
    result gives the command for all its groups.
    """
    settings, data = result.problem.settings.portable(), result.observations.cleaned.diary
    names = [str(name) for name in files or data.file_names]
    words = ["mixbn", "fit", *(f"./{name}" if name.startswith("-") else name for name in names)]
    words += [*_flags(data.reading), *_flags(settings), "--out", "results"]
    if not settings.knowledge:
        return shlex.join(words)
    rows = map(_csv_line, [("from", "to", "lag", "belief"), *settings.knowledge])
    writing = shlex.join(["printf", r"%s\n", *rows])
    return f"{writing} > {_KNOWLEDGE_FILE} && {shlex.join(words)}"


def _flags(options: Options) -> Iterator[str]:
    for name in options.changed(options.declared()):
        value, flag = getattr(options, name), name.replace("_", "-")
        if isinstance(value, bool):
            yield f"--{flag}" if value else f"--no-{flag}"
        elif name == "knowledge":
            yield from (f"--{flag}", _KNOWLEDGE_FILE)
        else:
            text = _csv_line(value) if isinstance(value, list) else str(value)
            yield from [f"--{flag}={text}"] if text.startswith("-") else [f"--{flag}", text]


def _csv_line(cells: Sequence[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue().removesuffix("\r\n")
