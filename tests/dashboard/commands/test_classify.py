import pandas as pd
import pytest

import mixbn
from mixbn_dashboard.cli import main
from tests.findings.cohorts import people, two_groups


@pytest.fixture
def words(tmp_path):
    cohort = two_groups(0, (4, 4), shift=-0.9, spread=0.05, items=3)
    cohort.replace({"group": {"b": "=b"}}).to_csv(tmp_path / "cohort.csv", index=False)
    return ["classify", str(tmp_path / "cohort.csv"), "--out", str(tmp_path / "out"), "--seed", "1"]


@pytest.mark.slow
def test_classify_writes_what_the_api_gives(tmp_path, words, capsys):
    people(9, 1, items=3, spread=0).drop(columns="id").to_csv(tmp_path / "new.csv", index=False)
    assert main([*words, "--group", "group", "--new", str(tmp_path / "new.csv")]) == 0
    assert "The mixed model got 0 of 8 wrong" in capsys.readouterr().out
    expected = mixbn.classify(mixbn.read(tmp_path / "cohort.csv", group="group"), seed=1).table
    written = pd.read_csv(tmp_path / "out" / "classification.csv")
    pd.testing.assert_frame_equal(written, expected.replace("=b", "'=b"), check_dtype=False)
    new = pd.read_csv(tmp_path / "out" / "new_classification.csv").set_index("mode")
    assert new.loc["mixed", "predicted"] == "a"


def test_classify_takes_a_preset(tmp_path, words):
    assert main([*words, "--group", "group", "--mode", "static", "--preset", "textbook"]) == 0
    data = mixbn.read(tmp_path / "cohort.csv", group="group")
    expected = mixbn.classify(data, mode="static", seed=1, **mixbn.PRESETS["textbook"]).table
    written = pd.read_csv(tmp_path / "out" / "classification.csv")
    pd.testing.assert_frame_equal(written, expected.replace("=b", "'=b"), check_dtype=False)


def test_unsettled_predictions_are_written_with_status_3(tmp_path, words, monkeypatch, capsys):
    monkeypatch.setattr("mixbn.findings.groups.predictive._SURE_ERRORS", 1e9)
    monkeypatch.setattr("mixbn.findings.groups.predictive.DEFAULT_TOLERANCE", -1)
    assert main([*words, "--group", "group", "--mode", "static"]) == 3
    assert "8 of 8 predictions could change" in capsys.readouterr().out
    assert set(pd.read_csv(tmp_path / "out" / "classification.csv")["mode"]) == {"static"}


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ([], "--group"),
        (["--group", "id"], "Nobody can be left out"),
        (["--group", "group", "--new", "absent.csv"], "absent.csv"),
    ],
)
def test_bad_input_exits_2(tmp_path, words, capsys, more, message):
    assert main([*words, *more]) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.glob("out/*"))
