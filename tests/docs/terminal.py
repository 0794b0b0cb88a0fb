"""Runs the manual's shell lines. Whatever listens does so on loopback, on a free port."""

import contextlib
import re
import shlex
import socket
import subprocess
import sys
import tomllib
import urllib.request

from mixbn_dashboard import cli
from mixbn_dashboard.commands.shared import Exit
from tests.browser import driving
from tests.docs.manual import ROOT
from tests.helpers import wait_until

EXEMPT = {
    "python3 -m venv .venv": ".ci/run executes the README's test line, which starts with it",
    "pytest -m not slow": "those tests are part of this run",
    "pytest": "it is running now; .ci/run takes the command from the README",
    "pip install .*": "it needs the network; .ci/run installs, and the target is checked here",
}
_NEVER_CONVERGES = "thesis-order"
"""As samplers.md says."""
_SEEDED = ("fit", "classify", "simulate")
_PORTS = ("8786", "8787")
_SERVER_PRELUDE = """
import os, socket
from mixbn_dashboard.server import app
bind = socket.socket.bind
socket.socket.bind = lambda own, address: bind(own, ("127.0.0.1", address[1]))
app._get_ready = lambda: None
"""
_PASSWORD_PRELUDE = "os.environ['MIXBN_PASSWORD'] = 'correct horse'"


class Terminal(contextlib.ExitStack):
    """Leaving it ends the commands that were started with &."""

    def __init__(self):
        super().__init__()
        with contextlib.ExitStack() as held:
            probes = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in _PORTS]
            self._ports = {
                usual: str(probe.getsockname()[1])
                for usual, probe in zip(_PORTS, probes, strict=True)
            }

    def run(self, script):
        script = re.sub("|".join(_PORTS), lambda port: self._ports[port[0]], script)
        for command in re.split(r"\n|&&", script.replace("\\\n", " ")):
            if words := shlex.split(command.strip().removeprefix(".venv/bin/"), comments=True):
                self._run(words)

    def _run(self, words):
        match words:
            case ["mixbn"] | ["mixbn", "serve", *_]:
                _serve(words[2:])
            case ["mixbn", command, *options]:
                # The reader's own seed, if any, comes later and wins.
                seed = ["--seed", "1"] * (command in _SEEDED)
                expected = Exit.NOT_CONVERGED if _NEVER_CONVERGES in options else 0
                assert cli.main([command, *seed, *options]) == expected, shlex.join(words)
            case ["dask", *options, "&"]:
                self._start_dask(options)
            case ["pip", "install", *_, target]:
                _check_target(target)
            case _:
                line = " ".join(words)
                assert any(re.fullmatch(each, line) for each in EXEMPT), f"Not run: {line}"

    def _start_dask(self, options):
        assert options[options.index("--host") + 1] == "127.0.0.1"
        process = self.enter_context(subprocess.Popen([sys.executable, "-m", "dask", *options]))
        self.callback(process.terminate)
        wait_until(lambda: process.poll() is not None or _answers(self._ports[_PORTS[0]]))
        assert process.poll() is None


def _answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", int(port))) == 0


def _serve(options):
    is_guarded = "--address" in options or "--login" in options
    prelude = _SERVER_PRELUDE + _PASSWORD_PRELUDE * is_guarded
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with driving.server(*options, prelude=prelude) as url:
        assert url.startswith("http://127.0.0.1:")
        with direct.open(url, timeout=60) as response:
            assert ("/login" in response.url) == is_guarded
            assert b"mixbn" in response.read()


def _check_target(target):
    """mixbn is on no package index, so its name there could be anybody's."""
    clone = re.fullmatch(r"\.(?:\[(.+)\])?", target)
    assert clone, f"Install from the clone, not '{target}'."
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert set(re.findall(r"\w+", clone[1] or "")) <= set(project["optional-dependencies"])
