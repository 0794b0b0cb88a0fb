"""`mixbn inspect`."""

import json

import numpy as np
import pandas as pd
import pytest

import mixbn
from mixbn_dashboard.cli import main
from tests.diaries import esm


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
    assert "17 other rows used, unpaired or answered in part" in lines
    assert "47 of 48 prompts answered (98%) by 2 people; the lowest is 96% (ann)" in lines


def test_the_tallies_follow_the_preset_and_the_flags_over_it(path, capsys):
    def tallies(*flags):
        assert main(["inspect", path, "--json", *flags]) == 0
        return json.loads(capsys.readouterr().out)["tallies"]

    assert tallies() == mixbn.clean(mixbn.read(path), lagged=True).tallies
    assert tallies("--preset", "textbook") == {}
    assert list(tallies("--no-effective-size").values()) == [17]
    assert list(tallies("--preset", "textbook", "--missing", "available").values()) == [17]


def test_a_question_names_its_option(path, capsys):
    assert main(["inspect", path, "--day", "when"]) == 2
    assert capsys.readouterr().err.endswith("(option --day)\n")


def test_groups_and_covariates(path, capsys):
    assert main(["inspect", path, "--group", "id", "--covariates", "calm:sad"]) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert {"group id", "covariates calm (for sad)", "1 14 9 ann", "1 16 8 José"} <= set(lines)
    assert main(["inspect", path, "--group", "id", "--json"]) == 0
    groups = json.loads(capsys.readouterr().out)["groups"]
    assert groups[0] == {"group": "ann", "people": 1, "observations": 14, "other_rows": 9}


def test_thousands_of_genes_fit_on_a_screen(tmp_path, capsys):
    values = np.random.default_rng(0).normal(size=(3000, 8))
    pd.DataFrame(values).add_prefix("T").add_prefix("g", axis=0).to_csv(tmp_path / "genes.csv")
    assert main(["inspect", str(tmp_path / "genes.csv"), "--genes-in-rows"]) == 0
    printed = capsys.readouterr().out
    assert "g9 and 2,990 more" in printed
    assert len(printed) < 2000
