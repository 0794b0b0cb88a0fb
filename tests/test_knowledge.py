"""Prior knowledge: its forms, and its contradictions."""

import argparse
import json

import numpy as np
import pandas as pd
import pytest

import mixbn
from mixbn.problems.single import NetworkProblem
from mixbn_dashboard.commands.shared import add_options, given
from tests.helpers import diary_of, small_series

ROWS = [("x0", "x1", 0, "required"), ("x1", "x2", 1, 0.25), ("x2", "x0", 0, "forbidden")]
TABLE = pd.DataFrame(ROWS, columns=["from", "to", "lag", "belief"])


def prior_of(knowledge, **settings):
    settings = mixbn.Settings(knowledge=knowledge, **settings)
    return NetworkProblem.build(diary_of(small_series(3)), settings).prior


def test_beliefs_reach_the_target():
    prior = prior_of(TABLE)
    assert np.argwhere(prior.required).tolist() == [[1, 0]]
    assert prior.allowed[2, 0]
    assert not prior.allowed[0, 2]
    assert prior.log_odds[2, 3 + 1] == pytest.approx(np.log(1 / 3))


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        (TABLE.to_csv(index=False), ROWS),
        ("From;To;Lag;Belief\nx0;x1;0; Required\nx1;x2;1;0,25\nx2;x0;0;forbidden\n", ROWS),
        ("from,to,belief\nx0,x1,1\nx1,x2,0.5\n", [("x0", "x1", 0, 1.0), ("x1", "x2", 0, 0.5)]),
    ],
)
def test_a_file_becomes_rows(tmp_path, text, rows):
    path = tmp_path / "knowledge.csv"
    path.write_text(text)
    for source in (path, str(path), {path.name: path.read_bytes()}):
        assert mixbn.Settings(knowledge=source).knowledge == rows


def test_the_command_line_takes_a_file(tmp_path):
    TABLE.to_csv(tmp_path / "a,b.csv", index=False)
    parser = argparse.ArgumentParser()
    add_options(parser, mixbn.Settings, "settings")
    arguments = parser.parse_args(["--knowledge", str(tmp_path / "a,b.csv")])
    assert mixbn.Settings(**given(arguments, mixbn.Settings)).knowledge == ROWS


@pytest.mark.parametrize("knowledge", [TABLE, [("x0", "x1", np.int64(1), np.float32(0.5))], None])
def test_every_form_survives_json(knowledge):
    settings = mixbn.Settings(knowledge=knowledge)
    restored = mixbn.Settings(**json.loads(json.dumps(settings.to_dict())))
    assert [tuple(row) for row in restored.knowledge] == settings.knowledge


def test_repeats_and_doubts_about_absent_kinds_of_edge_are_harmless():
    rows = [ROWS[0], ("x0", "x1", 0, 1.0), ("x0", "x1", 1, "likely")]
    assert prior_of(rows, mode="static").required.sum() == 1


def required(*edges, lag=0):
    return [(f"x{parent}", f"x{child}", lag, "required") for parent, child in edges]


@pytest.mark.parametrize(
    ("knowledge", "settings", "message"),
    [
        (required((0, 1), (1, 2), (2, 0)), {}, "form a cycle, x0 → x1 → x2 → x0"),
        (required((0, 1), (1, 0)), {}, "form a cycle, x0 → x1 → x0"),
        (required((0, 2), (1, 2)), {"fan_in": 1}, "x2 has 2 required parents, but fan-in is 1"),
        ([ROWS[0], ("x0", "x1", 0, 0)], {}, r"x0 → x1 \(same time\) is listed twice"),
        (required((0, 9)), {}, "'x9' is not one of the items"),
        (required((0, 0)), {}, r"x0 → x0 \(same time\) is required, but"),
        (required((0, 1)), {"mode": "dynamic"}, "has no such edge"),
        (required((0, 1), lag=1), {"mode": "static"}, r"x0 → x1 \(lagged\) is required, but"),
        (required((0, 0), lag=1), {"self_loops": False}, "has no such edge"),
        (required((0, 1), lag=2), {}, "a lag of 0 or 1"),
        ([("x0", "x1", 0, "maybe")], {}, "'maybe'.*required, likely, unlikely, forbidden"),
        ([("x0", "x1", 0, 1.5)], {}, "1.5.*either a probability"),
        ([("x0", "x1", "required")], {}, "should be from, to, a lag"),
        (TABLE.assign(belief=None), {}, "either a probability"),
        (TABLE.drop(columns="belief"), {}, "needs the columns from, to and belief"),
        (TABLE.assign(group="a"), {}, "remove the column 'group'"),
        (TABLE.drop(columns="to"), {}, "needs the columns 'from' and 'to'"),
        (TABLE.assign(lag=2), {}, "Edge 1 .* needs a lag of 0"),
        (3, {}, "must be a list"),
    ],
)
def test_contradictions_are_named_before_the_run(knowledge, settings, message):
    with pytest.raises(mixbn.InputError, match=message) as refusal:
        prior_of(knowledge, **settings)
    assert refusal.value.option == "knowledge"
