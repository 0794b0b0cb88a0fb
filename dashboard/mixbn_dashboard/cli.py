"""The `mixbn` command."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

import mixbn
from mixbn_dashboard.commands import classify, fit, inspect, serve, simulate
from mixbn_dashboard.commands.shared import Exit, fail

COMMANDS = {
    "serve": serve,
    "inspect": inspect,
    "fit": fit,
    "classify": classify,
    "simulate": simulate,
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        # One message, without a screenful of usage above it.
        self.exit(Exit.BAD_INPUT, f"mixbn: {message}. See '{self.prog} --help'.\n")


def main(argv: Sequence[str] | None = None) -> int:
    # The chains use every core, and BLAS threads that wait for one are many times slower than none.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = _Parser(prog="mixbn", description=f"{mixbn.__doc__} Alone, it opens the dashboard.")
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    for name, command in COMMANDS.items():
        subparser = commands.add_parser(name, help=command.__doc__, description=command.__doc__)
        subparser.set_defaults(run=command.run)
        command.add_arguments(subparser)
    arguments = parser.parse_args((sys.argv[1:] if argv is None else argv) or ["serve"])
    try:
        return int(arguments.run(arguments))
    except mixbn.InputError as error:
        hint = f" (option --{error.option.replace('_', '-')})" if error.option else ""
        return fail(f"{error}{hint}")
    except KeyboardInterrupt:
        return Exit.INTERRUPTED
    except OSError as error:
        return fail(error)
