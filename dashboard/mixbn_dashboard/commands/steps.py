"""The steps and the exit statuses that the commands share."""

import argparse
import sys
from typing import Any

import mixbn
from mixbn_dashboard.commands.arguments import given

NOTHING_SAMPLED, BAD_INPUT, NOT_WRITTEN, NOT_CONVERGED, INTERRUPTED = 1, 2, 2, 3, 130


def read(arguments: argparse.Namespace) -> "mixbn.Diary":
    return mixbn.read(arguments.files, **given(arguments, mixbn.Reading))


def progress_bar(ending: str) -> Any:
    """It shows only in a terminal, and leaves nothing behind."""
    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f}% |{bar}| {elapsed}" + ending
    return tqdm(total=1, bar_format=layout, leave=False, disable=None)


def fail(message: object, status: int = BAD_INPUT) -> int:
    print(f"mixbn: {message}", file=sys.stderr)
    return status
