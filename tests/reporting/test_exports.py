import io
import os
import subprocess
import sys
from pathlib import Path

import networkx
import numpy as np
import openpyxl
import pandas as pd
import pytest
import xarray
from arviz_stats.base import array_stats

import mixbn
from tests.helpers import TEXTBOOK, diary_of, small_series

NAMES = ["=1+1", "{=2+2}", "<img src=x onerror=alert(1)>", "it's $HOME"]


@pytest.fixture(scope="module")
def hostile():
    result = mixbn.fit(diary_of(small_series(4, rows=80).set_axis(NAMES, axis=1)), seed=1)
    return result.presented(labels={"=1+1": "mailto:a\x07"}, positions={"=1+1": (2, 3)})


@pytest.mark.slow
def test_names_stay_text_in_the_workbook(hostile):
    book = openpyxl.load_workbook(io.BytesIO(mixbn.edges_xlsx(hostile)))
    cells = [cell for sheet in book for row in sheet for cell in row]
    assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)
    edges = pd.read_excel(io.BytesIO(mixbn.edges_xlsx(hostile)), engine="openpyxl")
    pd.testing.assert_frame_equal(edges.iloc[:, 1:], hostile.edges.iloc[:, 1:], check_dtype=False)


def test_graphml_has_the_drawn_network(hostile):
    graph = networkx.read_graphml(io.BytesIO(mixbn.graphml(hostile)), force_multigraph=True)
    drawn = mixbn.links(hostile).query("probability >= @hostile.presentation.threshold")
    assert list(graph) == NAMES
    assert graph.nodes["=1+1"] == {"label": "mailto:a ", "x": 2, "y": 3}
    expected = drawn[["from", "to", "weight"]].itertuples(index=False)
    assert set(graph.edges(data="weight")) == set(expected)


def test_xarray_and_arviz_read_the_traces(small, tmp_path):
    (tmp_path / "traces.nc").write_bytes(mixbn.traces_netcdf(small))
    traces = xarray.load_dataset(tmp_path / "traces.nc")
    expected = [chain.accumulator.trace[:, 0] for chain in small.chains]
    assert traces["edges"].dims == ("chain", "draw")
    np.testing.assert_array_equal(traces["log_posterior"], expected)
    assert array_stats.rhat(traces["edges"].to_numpy()) == pytest.approx(1, abs=0.05)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="The command is for a POSIX shell.")
def test_the_command_repeats_the_analysis(tmp_path):
    path = tmp_path / "-my diary.csv"
    small_series(5, rows=40).set_axis([*NAMES, "spare"], axis=1).to_csv(path, index=False)
    data = mixbn.read(path, items=NAMES, missing_codes=["-99"])
    knowledge = [(NAMES[3], NAMES[0], 1, "required"), (NAMES[1], NAMES[2], 0, 0.3)]
    result = mixbn.fit(
        data, self_loops=False, time_of_day=False, bge_scale=0.7, knowledge=knowledge
    )
    commands = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": commands}
    subprocess.run(mixbn.command(result), shell=True, cwd=tmp_path, env=environment, check=True)
    assert (tmp_path / "results" / "edges.csv").read_text("utf-8") == result.edges_csv()


@pytest.mark.slow
def test_the_methods_follow_the_analysis(patient):
    text = mixbn.methods(patient)
    for fact in ("137 pairs", "mixed", "sparse", "seed 1", "converged:"):
        assert fact in text
    adjustments = "forward selection", "EM algorithm", "Huber weights", "effective sample size"
    for fact in (*adjustments, "false discovery rate"):
        assert fact in text
    earlier = TEXTBOOK | {"trend": "line-if-found"}
    text = mixbn.methods(mixbn.fit(patient.data, iterations=10, seed=1, **earlier))
    for fact in ("137 pairs", "a test for drift", "t = 0.5, ν = 1, a = 2"):
        assert fact in text
    assert not [fact for fact in adjustments if fact in text]
    changes = {"prior": "uniform", "trend": "none", "transform": "log", "iterations": 10}
    text = mixbn.methods(mixbn.fit(patient.data, mode="static", fan_in=2, seed=5, **changes))
    for fact in ("uniform.", "No drift", "log-transformed", "2 parents", "had not converged"):
        assert fact in text
    assert "lag" not in text


def test_a_presentation_is_saved_and_outlasts_a_longer_run(hostile):
    shown = hostile.presented(threshold=0.8)
    loaded = mixbn.load({"a.mixbn": shown.to_bytes()})
    run = mixbn.Run(loaded)
    run.run_longer()
    longer = run.wait()
    assert longer.draws > shown.draws
    assert longer.presentation == shown.presentation != hostile.presentation
    assert not mixbn.links(longer).equals(mixbn.links(loaded))
    pd.testing.assert_frame_equal(mixbn.strengths(loaded), mixbn.strengths(shown))
