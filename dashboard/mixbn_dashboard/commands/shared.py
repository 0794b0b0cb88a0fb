"""What the commands share: options derived from the engine's declarations, steps and statuses."""

import argparse
import sys
from enum import IntEnum
from pathlib import Path
from typing import Any

import param

import mixbn
from mixbn_dashboard.markup import comma_separated


def add_options(parser: argparse.ArgumentParser, options: type[mixbn.Options], title: str) -> None:
    group = parser.add_argument_group(title)
    for name, parameter in options.declared().items():
        default = "" if parameter.default in (None, [], {}) else f" Default: {parameter.default}."
        group.add_argument(
            "--" + name.replace("_", "-"),
            default=argparse.SUPPRESS,
            help=(parameter.doc + default).replace("%", "%%"),
            **_how_to_parse(parameter),
        )


def given(arguments: argparse.Namespace, options: type[mixbn.Options]) -> dict[str, Any]:
    """The values that the user typed for one set of options."""
    return {name: value for name, value in vars(arguments).items() if name in options.declared()}


def add_preset(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--preset", choices=list(mixbn.PRESETS), help="Start from these settings, not the defaults."
    )


def add_settings(parser: argparse.ArgumentParser, title: str = "settings") -> None:
    """With the options for reading, which come first."""
    add_options(parser, mixbn.Reading, "reading")
    add_preset(parser)
    add_options(parser, mixbn.Settings, title)


def chosen_settings(arguments: argparse.Namespace) -> dict[str, Any]:
    """The preset's values, and over them those that the user typed."""
    return mixbn.PRESETS.get(arguments.preset, {}) | given(arguments, mixbn.Settings)


def settings_of(arguments: argparse.Namespace) -> mixbn.Settings:
    return mixbn.Settings(**chosen_settings(arguments))


def _how_to_parse(parameter: Any) -> dict[str, Any]:
    if parameter.name == "knowledge":
        return {"type": Path, "metavar": "FILE"}
    if isinstance(parameter, param.Boolean):
        return {"action": argparse.BooleanOptionalAction}
    if isinstance(parameter, param.Selector):
        return {"choices": list(parameter.objects)}
    if isinstance(parameter, param.Integer):
        return {"type": int, "metavar": "N"}
    if isinstance(parameter, param.Number):
        return {"type": float, "metavar": "X"}
    if isinstance(parameter, param.List):
        return {"type": comma_separated, "metavar": "A,B"}
    return {}


class Exit(IntEnum):
    NOTHING_SAMPLED = 1
    BAD_INPUT = NOT_WRITTEN = 2
    NOT_CONVERGED = 3
    INTERRUPTED = 130


def read(arguments: argparse.Namespace) -> "mixbn.Diary":
    return mixbn.read(arguments.files, **given(arguments, mixbn.Reading))


def progress_bar(ending: str) -> Any:
    """It shows only in a terminal, and leaves nothing behind."""
    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f}% |{bar}| {elapsed}" + ending
    return tqdm(total=1, bar_format=layout, leave=False, disable=None)


def fail(message: object, status: int = Exit.BAD_INPUT) -> int:
    print(f"mixbn: {message}", file=sys.stderr)
    return status
