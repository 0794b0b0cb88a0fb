import errno
import json
import signal
import socket
import subprocess
import sys
import tempfile
import time
from unittest.mock import Mock

import pandas as pd
import pytest

import mixbn
from mixbn.samplers.auto import AutoSampler
from mixbn_assets.examples import EXAMPLES
from mixbn_dashboard.cli import main
from tests.dashboard.studies import cohort
from tests.helpers import small_series, wait_until

PATIENT = str(EXAMPLES["Simulated patient"].path)


def test_fit_writes_what_the_api_gives(tmp_path, capsys):
    options = ["--seed", "3", "--no-self-loops", "--fan-in", "4", "--items", "Sad,Tired,Lonely"]
    assert main(["fit", PATIENT, "--out", str(tmp_path), *options]) == 0
    assert "Converged." in capsys.readouterr().out
    data = mixbn.read(PATIENT, items=["Sad", "Tired", "Lonely"])
    expected = mixbn.fit(data, seed=3, self_loops=False, fan_in=4)
    written = pd.read_csv(tmp_path / "edges.csv").fillna({"group": 0})
    pd.testing.assert_frame_equal(
        written.iloc[:, 1:], expected.edges.iloc[:, 1:], check_dtype=False
    )
    assert (tmp_path / "networks.csv").read_text() == mixbn.table_csv(mixbn.networks(expected))
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert (summary["converged"], summary["rows_read"]) == (True, 210)
    assert summary["observations"] == expected.observations.count
    assert summary["roles"] | {"day": "day", "beep": "beep", "group": None} == summary["roles"]
    assert summary["settings"] == expected.settings.to_dict()
    assert 0 < summary["seconds"]["sampling"] < summary["seconds"]["total"]
    assert mixbn.load(tmp_path / "analysis.mixbn").edges.equals(expected.edges)


def test_an_unconverged_fit_writes_results_and_exits_3(tmp_path):
    assert main(["fit", PATIENT, "--out", str(tmp_path), "--iterations", "30", "--no-report"]) == 3
    assert len(pd.read_csv(tmp_path / "networks.csv")) == 10 * 10 + 45
    assert json.loads((tmp_path / "summary.json").read_text())["converged"] is False


def test_earlier_results_are_neither_spoiled_nor_left_beside_new_ones(tmp_path, monkeypatch):
    def failing(*_):
        raise MemoryError

    (tmp_path / "report.html").write_text("earlier")
    with monkeypatch.context() as patch:
        patch.setattr(AutoSampler, "advance", failing)
        assert main(["fit", PATIENT, "--out", str(tmp_path)]) == 1
    assert [path.name for path in tmp_path.iterdir()] == ["report.html"]
    assert main(["fit", PATIENT, "--out", str(tmp_path), "--no-report"]) == 0
    assert not (tmp_path / "report.html").exists()


def test_groups_get_their_notes_before_the_run_and_one_report(tmp_path, capsys, monkeypatch):
    cohort(people=2)[0].iloc[:125].to_csv(tmp_path / "Private.csv", index=False)
    arguments = ["fit", str(tmp_path / "Private.csv"), "--group", "id", "--out", str(tmp_path)]
    before, start = [], mixbn.start
    monkeypatch.setattr(mixbn, "start", lambda *a: before.append(capsys.readouterr()) or start(*a))
    assert main([*arguments, "--iterations", "40"]) == 3
    assert "fewer than 10 lag pairs: 'Private P4'" in before[0].out
    assert "Private P4" not in capsys.readouterr().out
    assert "Private" not in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert len(pd.read_csv(tmp_path / "coupling.csv")) == 3
    assert len(pd.read_csv(tmp_path / "connectivity_differences.csv")) == 3 * 2
    assert not (tmp_path / "between_differences.csv").exists()
    main([*arguments, "--iterations", "40", "--identifiers", "--pooling", "separate"])
    assert "Private P3" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert not (tmp_path / "coupling.csv").exists()


def test_an_exact_gene_network_is_written_with_its_regulators(tmp_path):
    genes = str(EXAMPLES["Simulated genes"].path)
    assert main(["fit", genes, "--preset", "ingham", "--out", str(tmp_path)]) == 0
    assert len(pd.read_csv(tmp_path / "regulators.csv")) == 40
    assert not (tmp_path / "networks.csv").exists()
    assert "solved exactly" in (tmp_path / "report.html").read_text(encoding="utf-8")


FULL = OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize(
    ("place", "fault", "status", "kept"),
    [
        ("mixbn.read", KeyboardInterrupt(), 130, []),
        ("mixbn.write_atomically", FULL, 2, ["out"]),
        ("mixbn.write_atomically", KeyboardInterrupt(), 130, ["out"]),
    ],
)
def test_a_full_disk_or_ctrl_c_gives_one_line_and_keeps_the_draws(
    tmp_path, capsys, monkeypatch, place, fault, status, kept
):
    def failing(*_, **__):
        raise fault

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(place, failing)
    assert main(["fit", PATIENT, "--items", "Sad,Tired", "--out", str(tmp_path / "out")]) == status
    [message] = capsys.readouterr().err.splitlines()
    saved = list(tmp_path.glob("*/analysis.mixbn"))
    assert [path.parent.name[:6] for path in saved] == kept
    assert all(str(path.parent) in message and mixbn.load(path).converged for path in saved)


def test_a_full_disk_spares_the_earlier_results_and_the_draws_go_elsewhere(tmp_path, monkeypatch):
    def saving(result, path):
        if path.parent == out:
            raise FULL
        save(result, path)

    out, save = tmp_path / "out", mixbn.Result.save
    arguments = ["fit", PATIENT, "--items", "Sad,Tired", "--out", str(out)]
    assert main(arguments) == 0
    earlier = {path: path.read_bytes() for path in out.iterdir()}
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(mixbn.Result, "save", saving)
    assert main(arguments) == 2
    assert {path: path.read_bytes() for path in out.iterdir()} == earlier
    assert mixbn.load(*tmp_path.glob("mixbn-*/analysis.mixbn")).converged


def test_ctrl_c_in_another_command_gives_no_traceback(monkeypatch):
    monkeypatch.setattr("mixbn.read", Mock(side_effect=KeyboardInterrupt))
    assert main(["inspect", PATIENT]) == 130


def test_names_cannot_become_formulas(tmp_path):
    table = small_series(3).set_axis(["=1+1", "@b", "c-d"], axis=1)
    table.to_csv(tmp_path / "in.csv", index=False)
    main(["fit", str(tmp_path / "in.csv"), "--out", str(tmp_path)])
    assert set(pd.read_csv(tmp_path / "edges.csv")["from"]) == {"'=1+1", "'@b", "c-d"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.csv"], "missing.csv"),
        ([PATIENT, "--items", "Sad,Sadd"], "Sadd"),
        ([PATIENT, "--chains", "0"], "--chains"),
        ([PATIENT, "--mode", "both"], "--mode"),
        ([PATIENT, "--tolerance", "x"], "--tolerance"),
        ([PATIENT, "--out", f"{PATIENT}/inside"], "inside"),
    ],
)
def test_bad_input_gives_one_message_and_status_2(tmp_path, capsys, arguments, cause):
    with pytest.raises(SystemExit, match="2"):
        sys.exit(main(["fit", "--out", str(tmp_path / "out"), *arguments]))
    [message] = capsys.readouterr().err.splitlines()
    assert cause in message
    assert not (tmp_path / "out").exists()


def test_a_port_in_use_is_named(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        assert main(["serve", "--no-browser", "--port", port]) == 2
    assert f"Port {port} is in use" in capsys.readouterr().err


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_keeps_the_draws(tmp_path):
    # A job started in the background inherits an order to ignore Ctrl-C.
    program = """
import signal, sys, mixbn, mixbn_dashboard.cli
signal.signal(signal.SIGINT, signal.default_int_handler)
mixbn.compile_kernels()
sys.exit(mixbn_dashboard.cli.main())
"""
    options = ["fit", PATIENT, "--out", tmp_path / "out", "--tolerance=1e-5", "--max-seconds=60"]
    with subprocess.Popen([sys.executable, "-c", program, *options], stderr=subprocess.PIPE) as fit:
        wait_until((tmp_path / "out").exists)
        time.sleep(1.5)
        fit.send_signal(signal.SIGINT)
        assert fit.communicate()[1].strip() == b"Interrupted: keeping the draws so far."
    assert fit.returncode == 3
    assert mixbn.load(tmp_path / "out" / "analysis.mixbn").draws > 0


@pytest.mark.parametrize(
    ("program", "unwanted"),
    [
        ("import mixbn; [getattr(mixbn, name) for name in mixbn.__all__]", "panel holoviews bokeh"),
        (
            "import mixbn_dashboard.cli as c\ntry: c.main(['-h'])\nexcept SystemExit: 0",
            "numba pandas",
        ),
    ],
)
def test_heavy_libraries_load_only_when_needed(program, unwanted):
    command = [sys.executable, "-c", f"{program}\nimport sys; print(*sys.modules)"]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert "mixbn" in loaded
    assert not set(unwanted.split()) & set(loaded)
