"""A new sampler is one module and one entry. tests/browser finds the same one on the page."""

import subprocess
import sys

import pandas as pd
import pytest

import mixbn
from tests.helpers import small_series
from tests.samplers.toy import REGISTERING


def command(*arguments, then=""):
    program = f"{REGISTERING}\nfrom mixbn_dashboard.cli import main\n{then or 'main()'}"
    words = [sys.executable, "-c", program, *map(str, arguments)]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    return " ".join((done.stdout + done.stderr).split())


def test_the_command_line_offers_it():
    said = command("fit", "--help")
    assert "exact,toy}" in said
    assert "Toy flips one edge at a time." in said


@pytest.mark.slow
def test_it_fits_is_saved_and_is_named_in_the_methods_paragraph(tmp_path):
    small_series(3).to_csv(diary := tmp_path / "diary.csv", index=False)
    options = ["--mode", "static", "--sampler", "toy", "--tempering", "never", "--seed", "1"]
    said = command("fit", diary, *options, "--out", tmp_path)
    assert "The toy sampler has no use for these settings: Tempering." in said
    exact = mixbn.fit(diary, mode="static", sampler="exact").edges
    assert (pd.read_csv(tmp_path / "edges.csv")["score"] - exact["score"]).abs().max() < 0.05
    opening = (
        f"import mixbn; print(mixbn.methods(mixbn.load({str(tmp_path / 'analysis.mixbn')!r})))"
    )
    assert "Graphs came from a toy Metropolis sampler: 4 chains" in command(then=opening)
