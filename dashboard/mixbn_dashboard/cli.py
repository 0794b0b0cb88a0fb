"""The `mixbn` command."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

import mixbn
from mixbn_dashboard.commands import classify, fit, inspect, serve, simulate

COMMANDS = {
    "serve": serve,
    "inspect": inspect,
    "fit": fit,
    "classify": classify,
    "simulate": simulate,
}
BAD_INPUT = 2


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        # One message, without a screenful of usage above it.
        self.exit(BAD_INPUT, f"mixbn: {message}. See '{self.prog} --help'.\n")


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
        print(f"mixbn: {error}{hint}", file=sys.stderr)
    except KeyboardInterrupt:
        return fit.INTERRUPTED
    except OSError as error:
        print(f"mixbn: {error}", file=sys.stderr)
    return BAD_INPUT
