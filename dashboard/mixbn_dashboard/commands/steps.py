"""The steps and the exit statuses that the commands share."""

import argparse
import sys
from enum import IntEnum
from typing import Any

import mixbn
from mixbn_dashboard.commands.arguments import given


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
