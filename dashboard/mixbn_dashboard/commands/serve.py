"""Open the dashboard, on an example, data files or a saved analysis."""

import argparse
import contextlib
import socket
from pathlib import Path

import mixbn
from mixbn_dashboard.commands.arguments import add_options, given

_USUAL_PORT = 5006


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="What to open.")
    parser.add_argument(
        "--port", type=int, metavar="N", help=f"Default: {_USUAL_PORT}, or any if that is taken."
    )
    parser.add_argument("--no-browser", action="store_true", help="Only print the address.")
    add_options(parser, mixbn.Reading, "reading")
    add_options(parser, mixbn.Settings, "settings")


def run(arguments: argparse.Namespace) -> int:
    settings = mixbn.Settings(**given(arguments, mixbn.Settings))
    files: list[Path] = arguments.files
    saved = data = None
    if len(files) == 1 and files[0].suffix.lower() == mixbn.SUFFIX:
        saved = mixbn.load(files[0])
    elif files:
        data = mixbn.read(files, **given(arguments, mixbn.Reading))
    port = _free_port(arguments.port)

    from mixbn_dashboard.server import serve
    from mixbn_dashboard.workspace import Workspace

    def fill(workspace: Workspace) -> None:
        if data:
            workspace.use_data(data)
        workspace.settings = settings
        if saved:
            workspace.use_result(saved)

    with contextlib.suppress(KeyboardInterrupt):
        serve(port, not arguments.no_browser, fill)
    return 0


def _free_port(wanted: int | None) -> int:
    try:
        with socket.create_server(
            ("127.0.0.1", _USUAL_PORT if wanted is None else wanted)
        ) as probe:
            return int(probe.getsockname()[1])
    except (OSError, OverflowError) as error:
        if wanted is None:
            return _free_port(0)
        message = f"Port {wanted} is in use, or not allowed."
        raise mixbn.InputError(message, option="port") from error
