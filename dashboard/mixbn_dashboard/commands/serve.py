"""Open the dashboard, on an example, data files or a saved analysis."""

import argparse
import contextlib
import errno
import gc
import getpass
import os
import socket
import sys
from pathlib import Path

import mixbn
from mixbn_dashboard.commands.shared import add_settings, given, settings_of
from mixbn_dashboard.server.access import LOOPBACK, Access, is_loopback

_USUAL_PORT = 5006
_PASSWORD_VARIABLE = "MIXBN_PASSWORD"
_SHORTEST_PASSWORD = 8
_HAS_ITS_OWN = "A saved analysis opens with its own options. Change them on the page."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="What to open.")
    parser.add_argument(
        "--port", type=int, metavar="N", help=f"Default: {_USUAL_PORT}, or any if that is taken."
    )
    parser.add_argument("--no-browser", action="store_true", help="Only print the address.")
    sharing = parser.add_argument_group("sharing")
    sharing.add_argument(
        "--address",
        default=LOOPBACK,
        metavar="ADDR",
        help="The IPv4 address to listen on; 0.0.0.0 is all of this computer's. Any beyond "
        f"loopback needs a password. Default: {LOOPBACK}, this computer alone.",
    )
    sharing.add_argument(
        "--login",
        action="store_true",
        help="Require a password on loopback too. It is asked for at a prompt, or taken from the "
        f"environment variable {_PASSWORD_VARIABLE}.",
    )
    sharing.add_argument(
        "--certificate", type=Path, metavar="FILE", help="Serve HTTPS with this PEM certificate."
    )
    sharing.add_argument(
        "--private-key", type=Path, metavar="FILE", help="Its key, if that is a separate file."
    )
    add_settings(parser)


def run(arguments: argparse.Namespace) -> int:
    with contextlib.suppress(KeyboardInterrupt):
        _serve(arguments)
    return 0


def _serve(arguments: argparse.Namespace) -> None:
    settings, reading = settings_of(arguments), given(arguments, mixbn.Reading)
    files: list[Path] = arguments.files
    saved = data = None
    if len(files) == 1 and files[0].suffix.lower() == mixbn.SUFFIX:
        unused = given(arguments, mixbn.Settings).keys() - {"scheduler"}
        _refuse([*reading, *unused, *["preset"] * bool(arguments.preset)], _HAS_ITS_OWN)
        saved = mixbn.load(files[0])
    elif files:
        data = mixbn.read(files, **reading)
    else:
        _refuse(list(reading), "That says how to read a data file, but none was given.")
    access = _access(arguments)

    # What is imported lives for good, and searching it for garbage was a fifth of the start.
    gc.disable()
    from mixbn_dashboard.server.app import serve
    from mixbn_dashboard.workspace import Workspace

    gc.freeze()
    gc.enable()

    def fill(workspace: Workspace) -> None:
        if data:
            workspace.use_data(data)
        workspace.settings = settings
        if saved:
            workspace.use_result(saved)

    is_private = files or settings.knowledge
    for_all = settings.replace(knowledge=[])
    serve(access, not arguments.no_browser, for_all, fill if is_private else None)


def _refuse(options: list[str], reason: str) -> None:
    """An option that would have no effect must not seem to."""
    if options:
        raise mixbn.InputError(reason, option=min(options))


def _access(arguments: argparse.Namespace) -> Access:
    try:
        address = socket.gethostbyname(arguments.address)
    except (OSError, ValueError) as error:
        message = f"'{arguments.address}' is not an IPv4 address or a name of this computer."
        raise mixbn.InputError(message, option="address") from error
    _check_certificate(arguments.certificate, arguments.private_key)
    password = _password(needed=arguments.login or not is_loopback(address))
    port = _free_port(address, arguments.port)
    return Access(address, port, password, arguments.certificate, arguments.private_key)


def _password(needed: bool) -> str | None:
    """Never an argument, which other accounts could see. The browser does not inherit it."""
    password = os.environ.pop(_PASSWORD_VARIABLE, "")
    if not (password or needed):
        return None
    if not password and sys.stdin and sys.stdin.isatty():
        with contextlib.suppress(EOFError):
            password = getpass.getpass("Choose a password for visitors: ")
    password = password.strip()  # As the login does.
    if len(password) < _SHORTEST_PASSWORD:
        raise mixbn.InputError(
            f"This server needs a password of at least {_SHORTEST_PASSWORD} characters. Type it "
            f"at the prompt, or put it in the environment variable {_PASSWORD_VARIABLE}."
        )
    return password


def _check_certificate(certificate: Path | None, private_key: Path | None) -> None:
    import ssl

    if private_key and not certificate:
        raise mixbn.InputError("A private key needs its certificate.", option="certificate")
    if certificate:
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, private_key)
        except OSError as error:
            message = f"'{certificate}' and its private key cannot be read as a matching PEM pair."
            raise mixbn.InputError(message, option="certificate") from error


def _free_port(address: str, wanted: int | None) -> int:
    try:
        with socket.create_server((address, _USUAL_PORT if wanted is None else wanted)) as probe:
            return int(probe.getsockname()[1])
    except (OSError, OverflowError) as error:
        if getattr(error, "errno", None) == errno.EADDRNOTAVAIL:
            message = f"{address} is not an address of this computer."
            raise mixbn.InputError(message, option="address") from error
        if wanted is None:
            return _free_port(address, 0)
        message = f"Port {wanted} is in use, or not allowed."
        raise mixbn.InputError(message, option="port") from error
