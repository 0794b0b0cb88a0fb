"""`mixbn inspect`."""

import json

import pytest

from mixbn_dashboard.cli import main
from tests.data.diaries import esm


@pytest.fixture
def path(tmp_path):
    esm().drop(index=1).to_csv(tmp_path / "diary.csv", index=False)
    return str(tmp_path / "diary.csv")


@pytest.mark.parametrize(("mode", "observations"), [("mixed", 30), ("static", 47)])
def test_json(path, capsys, mode, observations):
    assert main(["inspect", path, "--json", "--mode", mode, "--items", "sad,calm"]) == 0
    summary = json.loads(capsys.readouterr().out)
    assert (summary["rows_read"], summary["observations"]) == (47, observations)
    keys = {role: role for role in ("id", "day", "beep", "time")}
    unused = {"period": None, "group": None, "covariates": [], "regulators": []}
    assert summary["roles"] == keys | unused | {"items": ["sad", "calm"], "covariate_targets": {}}


def test_text_shows_roles_ledger_and_compliance(path, capsys):
    assert main(["inspect", path]) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert "3 items sad, müde, calm" in lines
    assert "-1 after a missed prompt or a long gap" in lines
    assert "30 lag pairs used" in lines
    assert "47 of 48 prompts answered (98%) by 2 people; the lowest is 96% (ann)" in lines


def test_a_question_names_its_option(path, capsys):
    assert main(["inspect", path, "--day", "when"]) == 2
    assert capsys.readouterr().err.endswith("(option --day)\n")
