"""Faulty data through the API and the commands: a clear refusal, or a result that makes sense."""

import gzip
import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest

import mixbn
from mixbn_dashboard.cli import main
from tests.helpers import small_series

ROWS = 40
GOOD = small_series(3, ROWS, strength=0.8)
ANALYSES = {
    "mixed": {},
    "static": {"mode": "static"},
    "dynamic": {"mode": "dynamic"},
    "groups": {"group": "arm"},
    "ingham": {"preset": "ingham"},
}


def csv(table):
    arms = np.where(np.arange(len(table)) < len(table) / 2, "early", "late")
    return table.assign(arm=arms).to_csv(index=False).encode()


def workbook():
    content = io.BytesIO()
    GOOD.to_excel(content, index=False)
    return content.getvalue()


def zip_of(name):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(name, "{}")
    return content.getvalue()


def with_cell(value):
    return csv(GOOD.assign(x1=GOOD["x1"].mask(GOOD.index == 7, value)))


REFUSED = {
    "empty": (b"", "is empty"),
    "blank lines": (b"\n \r\n\n", "is empty"),
    "a header alone": (b"x0,x1,arm\n", "no rows"),
    "a picture": (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 20, "not a CSV"),
    "a PDF": (b"%PDF-1.7\n1 0 obj", "is a document"),
    "a zip of something else": (zip_of("analysis.json"), "0 data files"),
    "a cut-off workbook": (workbook()[:2000], "cut off"),
    "a cut-off gzip": (gzip.compress(csv(GOOD))[:300], "cut off"),
    "a cut-off SPSS file": (b"$FL2@(#) SPSS DATA FILE", "cut off"),
    "a cut-off R file": (b"RDX3\nX\n\0\0\0\3", "cut off"),
    "one row": (csv(GOOD.head(1)), "two|at least 2"),
    "two rows": (csv(GOOD.head(2)), "Too little|two"),
    "one item": (csv(GOOD[["x0"]]), "two"),
    "constant items": (csv(GOOD * 0), "two"),
    "only infinities": (csv(GOOD * np.inf), "two"),
}
NOTED = {
    "a cut-off last row": (csv(GOOD)[:-40], "cut off"),
    "more items than rows": (csv(small_series(26, 24)), "few"),
    "identical items": (csv(GOOD.assign(twin=GOOD["x0"])), "computed from other columns"),
    "an infinity": (with_cell(np.inf), "Infinite"),
    "a huge value": (with_cell(1e308), "absurdly large"),
    "a large value": (with_cell(1e99), "lies apart"),
    "a huge item": (csv(GOOD.assign(x1=GOOD["x1"] * 1e300)), "too extreme"),
    "a tiny item": (csv(GOOD.assign(x1=GOOD["x1"] * 1e-300)), "too extreme"),
}
QUICK = {"iterations": 60, "chains": 2, "seed": 0}


def through_api(content, items=(), group=None, preset=None, **settings):
    data = mixbn.read({"a.csv": content}, items=list(items), group=group)
    return mixbn.fit(data, **mixbn.PRESETS.get(preset, {}) | QUICK | settings)


def flags(options):
    return [text for name, value in options.items() for text in (f"--{name}", str(value))]


def inspect_and_fit(folder, content, analysis):
    (folder / "a.csv").write_bytes(content)
    read = {"mode": "dynamic"} if "preset" in analysis else analysis
    fit = ["--out", str(folder), "--no-report", *flags(analysis | QUICK)]
    return [
        main([command, str(folder / "a.csv"), *options])
        for command, options in (("inspect", flags(read)), ("fit", fit))
    ]


def commands_analysis(fault, faults):
    """The commands take the analyses in turn, while the API takes all for every fault."""
    return list(ANALYSES.values())[list(faults).index(fault) % len(ANALYSES)]


@pytest.mark.parametrize("fault", REFUSED)
def test_unusable_data_are_refused_with_the_cause(fault, tmp_path, capsys):
    content, cause = REFUSED[fault]
    for analysis in ANALYSES.values():
        with pytest.raises(mixbn.InputError, match=cause + "|group" * ("group" in analysis)):
            through_api(content, **analysis)
    assert inspect_and_fit(tmp_path, content, commands_analysis(fault, REFUSED)) == [2, 2]
    assert [line[:7] for line in capsys.readouterr().err.splitlines()] == ["mixbn: "] * 2
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]


@pytest.mark.slow
@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("fault", NOTED)
def test_awkward_data_give_numbers_and_a_note(fault, tmp_path, capsys):
    content, note = NOTED[fault]
    for analysis in ANALYSES.values():
        result = through_api(content, **analysis)
        assert note in " ".join(result.notes), analysis
        assert result.edges["score"].between(0, 1).all(), analysis
        assert not np.isinf(result.edges["weight"]).any(), analysis
    inspected, fitted = inspect_and_fit(tmp_path, content, commands_analysis(fault, NOTED))
    assert (inspected, fitted) in ((0, 0), (0, 3))
    assert capsys.readouterr().out.count(note) >= 2
    assert json.loads((tmp_path / "summary.json").read_text())["converged"] == (fitted == 0)


@pytest.mark.parametrize("analysis", ANALYSES.values(), ids=ANALYSES)
def test_awkward_values_change_no_result(analysis):
    def scores(content):
        return through_api(content, **analysis).edges["score"]

    pd.testing.assert_series_equal(scores(NOTED["a huge item"][0]), scores(csv(GOOD)), atol=1e-6)
    pd.testing.assert_series_equal(scores(with_cell(np.inf)), scores(with_cell(np.nan)))


@pytest.mark.parametrize("analysis", ANALYSES.values(), ids=ANALYSES)
def test_identical_items_that_were_asked_for_are_named(analysis):
    result = through_api(NOTED["identical items"][0], ["x0", "x1", "twin"], **analysis)
    assert "'x0' and 'twin' are duplicates" in " ".join(result.notes)
    assert result.edges["score"].between(0, 1).all()
