import io
import json
import os
import zipfile

import numpy as np
import pandas as pd
import pytest

import mixbn
from mixbn.run import run as run_module
from mixbn_assets.examples import EXAMPLES
from tests.helpers import diary_of, small_series
from tests.samplers.modes import chains_only, two_modes


@pytest.fixture(scope="module")
def patient():
    return mixbn.fit(EXAMPLES["Simulated patient"].path, seed=1)


def reopened(result):
    return mixbn.load({"saved.mixbn": result.to_bytes()})


def longer(result):
    run = mixbn.Run(result)
    run.run_longer()
    return run.wait()


def test_a_saved_analysis_opens_whole(patient, tmp_path):
    patient.save(tmp_path / "patient.mixbn")
    loaded = mixbn.load(tmp_path / "patient.mixbn")
    pd.testing.assert_frame_equal(loaded.edges, patient.edges, check_exact=True)
    pd.testing.assert_frame_equal(loaded.data.answers, patient.data.answers)
    assert loaded.summary() == patient.summary()
    assert [path.name for path in tmp_path.iterdir()] == ["patient.mixbn"]


@pytest.mark.parametrize("sampler", ["auto", "structure", "order", "exact"])
def test_an_opened_analysis_goes_on_as_if_unbroken(sampler):
    result = mixbn.fit(diary_of(small_series(4)), sampler=sampler, seed=1)
    pd.testing.assert_frame_equal(reopened(result).edges, result.edges, check_exact=True)
    np.testing.assert_array_equal(longer(reopened(result)).graphs, longer(result).graphs)


def test_a_run_reopens_with_the_sampler_that_made_it():
    data = diary_of(small_series(4))
    with chains_only():
        chained = mixbn.fit(data, fan_in=2, seed=1)
    independent = mixbn.fit(data, fan_in=2, seed=1)
    assert "MCMC" in mixbn.methods(reopened(chained))
    assert "independent draws" in mixbn.methods(reopened(independent))
    for result in (chained, independent):
        assert reopened(result).summary() == result.summary()
        np.testing.assert_array_equal(longer(reopened(result)).graphs, longer(result).graphs)


@pytest.mark.slow
@chains_only()
def test_a_tempered_run_is_the_same_however_it_is_broken_up(monkeypatch):
    data, settings = two_modes(seed=0, rows=600)
    settings = settings.replace(seed=1)
    unbroken = mixbn.fit(data, settings)
    assert unbroken.replicas > 1
    monkeypatch.setattr(run_module, "ROUND_SECONDS", 0.002)
    run, stops = mixbn.start(data, settings), 0
    while run.snapshot().steps < unbroken.traces.warm_up_steps - 200:
        with pytest.raises(TimeoutError):
            run.wait(0.01)
        run = mixbn.Run(reopened(run.stop()))
        run.run_longer()
        stops += 1
    broken = run.wait()
    assert stops > 2
    np.testing.assert_array_equal(broken.graphs, unbroken.graphs)


@pytest.mark.parametrize("share", [0, 0.3, 0.999])
def test_a_cut_off_file_is_named(patient, share):
    content = patient.to_bytes()
    with pytest.raises(
        mixbn.InputError, match=r"a\.mixbn is not a saved analysis, or it is damaged"
    ):
        mixbn.load({"a.mixbn": content[: int(share * len(content))]})


def test_a_saved_analysis_is_opened_alone(patient):
    with pytest.raises(mixbn.InputError, match="one saved analysis at a time"):
        mixbn.load({"a.mixbn": patient.to_bytes(), "edges.csv": b""})


def test_a_newer_format_asks_for_an_upgrade():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("analysis.json", json.dumps({"format": 99}))
    with pytest.raises(mixbn.InputError, match="newer mixbn"):
        mixbn.load({"a.mixbn": content.getvalue()})


def test_a_full_disk_leaves_the_earlier_file(patient, tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError("No space left on device")

    (tmp_path / "a.mixbn").write_text("earlier")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        patient.save(tmp_path / "a.mixbn")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]
