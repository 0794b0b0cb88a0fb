"""What a server refuses, tried without starting one."""

import gc
import subprocess
import sys
import threading
import weakref

import pytest

import mixbn
from mixbn.run import run as run_module
from mixbn_dashboard.cli import main
from mixbn_dashboard.commands import serve
from mixbn_dashboard.server import app, workspaces
from tests.helpers import diary_of, small_series, wait_until


@pytest.fixture
def started(monkeypatch):
    """What `mixbn serve` would start a server with. Nothing is bound."""
    calls = []
    monkeypatch.delenv("MIXBN_PASSWORD", raising=False)
    monkeypatch.setattr(serve, "_free_port", lambda address, wanted: 5006)
    monkeypatch.setattr(app, "serve", lambda *arguments: calls.append(arguments))
    return calls


@pytest.mark.parametrize(
    ("arguments", "password", "message"),
    [
        (["--address", "0.0.0.0"], "", "needs a password"),
        (["--address", ""], "", "needs a password"),
        (["--address", "0.0.0.0"], "short", "at least 8 characters"),
        (["--login"], " " * 9, "needs a password"),
        (["--certificate", __file__], "", "PEM"),
        (["--private-key", __file__], "", "needs its certificate"),
    ],
)
def test_an_unsafe_server_is_not_started(
    started, monkeypatch, capsys, arguments, password, message
):
    monkeypatch.setenv("MIXBN_PASSWORD", password)
    assert main(["serve", *arguments]) == 2
    assert message in capsys.readouterr().err
    assert started == []


@pytest.mark.parametrize(
    "arguments", [["--group", "arm"], ["a.mixbn", "--group", "arm"], ["a.mixbn", "--seed", "1"]]
)
def test_an_option_that_would_have_no_effect_is_refused(started, capsys, arguments):
    assert main(["serve", *arguments]) == 2
    assert f"(option {arguments[-2]})" in capsys.readouterr().err


def test_a_typed_password_opens_the_network_with_a_warning(started, monkeypatch):
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr(serve.getpass, "getpass", lambda prompt: "correct horse")
    assert main(["serve", "--address", "0.0.0.0"]) == 0
    access, *_, fill = started[0]
    assert (access.password, access.url(), fill) == (
        "correct horse",
        "http://127.0.0.1:5006/",
        None,
    )
    assert "plain HTTP" in access.advice[-1]


def test_prior_knowledge_is_as_private_as_a_file(started, tmp_path):
    (tmp_path / "known.csv").write_text("from,to,belief\na,b,likely\n")
    main(["serve", "--knowledge", str(tmp_path / "known.csv"), "--chains", "3"])
    *_, for_all, fill = started[0]
    assert (for_all.knowledge, for_all.chains, callable(fill)) == ([], 3, True)


def test_a_server_starts_from_a_preset_that_options_override(started):
    main(["serve", "--preset", "ingham", "--fan-in", "2"])
    expected = mixbn.Settings(**mixbn.PRESETS["ingham"] | {"fan_in": 2})
    assert started[0][2].to_dict() == expected.to_dict()


def test_a_server_opens_no_path_outside_its_folder(monkeypatch, tmp_path):
    known, names = tmp_path / "known.csv", tmp_path / "names.txt"
    known.write_text("from,to,belief\nx0,x1,likely\n")
    names.write_text("x0\n")
    (tmp_path / "examples").mkdir()
    small_series(3).to_csv(tmp_path / "examples" / "a.csv", index=False)
    attempts = [
        lambda: mixbn.Settings(knowledge=str(known)),
        lambda: mixbn.read_edges(str(tmp_path / "examples" / ".." / "known.csv")),
        lambda: mixbn.read(small_series(3), regulators=[str(names)]),
    ]
    assert all(attempt() is not None for attempt in attempts)
    monkeypatch.setenv("MIXBN_ONLY_FOLDER", str(tmp_path / "examples"))
    for attempt in attempts:
        with pytest.raises(mixbn.InputError, match="Files on the server cannot be opened"):
            attempt()
    example = mixbn.read(tmp_path / "examples" / "a.csv")
    with pytest.raises(mixbn.InputError, match="there is no such item"):
        example.with_options(regulators=[str(names)])


def test_a_full_server_drops_only_what_nobody_has_used(monkeypatch):
    monkeypatch.setattr(workspaces, "MOST_WORKSPACES", 3)
    known = workspaces.Workspaces()
    with_files, used, unused = known.find("", lambda _: None), known.find(""), known.find("")
    used[1].submit(used[1].cancel)
    with pytest.raises(mixbn.InputError, match="3 workspaces"):
        known.find("")
    for _, workspace in (with_files, used, unused):
        workspace.last_seen -= workspaces.PAUSE_AFTER_SECONDS
    known.find("")
    known.tidy()
    assert (known.find(with_files[0]), known.find(used[0])) == (with_files, used)
    with pytest.raises(mixbn.InputError, match="3 workspaces"):
        known.find(unused[0])


def test_runs_at_once_are_limited(monkeypatch):
    monkeypatch.setattr(run_module, "_started", weakref.WeakSet())
    monkeypatch.setattr(run_module, "MOST_RUNS", 2)
    data = diary_of(small_series(3))
    first, second = (mixbn.start(data, tolerance=0) for _ in range(2))
    with pytest.raises(mixbn.InputError, match="2 runs are sampling already"):
        mixbn.start(data)
    first.pause()
    third = mixbn.start(data, tolerance=0)
    with pytest.raises(mixbn.InputError, match="limit"):
        first.resume()
    assert first.snapshot().status is mixbn.Status.PAUSED
    third.stop()
    first.resume()
    assert first.snapshot().status.busy
    first.stop(), second.stop()


def test_a_hundred_stopped_runs_leave_nothing_behind():
    data, held = diary_of(small_series(3)), []
    mixbn.fit(data, iterations=10)
    threads = threading.active_count()
    for number in range(100):
        run = mixbn.start(data, tolerance=0)
        if number % 10 == 0:
            wait_until(lambda run=run: run.snapshot().steps)
        held += [weakref.ref(run), weakref.ref(run.stop().problem)]
    del run
    wait_until(lambda: gc.collect() >= 0 and not any(each() for each in held))
    wait_until(lambda: threading.active_count() <= threads)


def test_a_log_has_places_and_no_values():
    program = """
import logging, sys, threading, warnings
from mixbn_dashboard.server import logs
logs.keep_private()
value = sys.argv[1]
def fail():
    raise KeyError(value)
try:
    fail()
except KeyError:
    logging.getLogger("bokeh.server").exception(f"{value} in %r", value)
warnings.warn(value)
warnings.warn("reference already known")
thread = threading.Thread(target=fail)
thread.start(), thread.join()
fail()
"""
    done = subprocess.run([sys.executable, "-c", program, "canary"], capture_output=True, text=True)
    assert "canary" not in done.stderr
    counts = [done.stderr.count(text) for text in ("KeyError in", "in fail", "UserWarning")]
    assert counts == [3, 3, 1]
