import re

import pandas as pd
import pytest

import mixbn
from mixbn_dashboard.cli import main


def test_writes_data_and_truth_that_the_printed_seed_repeats(tmp_path, capsys):
    out = tmp_path / "new" / "study.v2.csv"
    flags = "--network random --items 4 --days 3 --beeps 2 --likert 5 --no-self-loops"
    assert main(["simulate", "--out", str(out), *flags.split()]) == 0

    printed = capsys.readouterr().out
    truth_path = out.with_name("study.v2.truth.csv")
    assert str(out) in printed
    assert str(truth_path) in printed
    seed = int(re.search(r"\(seed (\d+)\)", printed)[1])
    expected = mixbn.simulate(
        network="random", items=4, days=3, beeps=2, likert=5, self_loops=False, seed=seed
    )
    pd.testing.assert_frame_equal(pd.read_csv(out), expected.table, check_dtype=False)
    pd.testing.assert_frame_equal(mixbn.read_edges(truth_path), expected.truth, atol=1e-5)


@pytest.mark.parametrize(
    ("name", "flags", "message"),
    [
        ("data.xlsx", [], "must end in .csv"),
        ("data.csv", ["--missed", "25"], "--missed"),
        ("data.csv", ["--density", "0.5"], "only to a random network"),
    ],
)
def test_bad_input_gets_one_message_and_no_file(tmp_path, capsys, name, flags, message):
    assert main(["simulate", "--out", str(tmp_path / name), *flags]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert message in line
    assert not list(tmp_path.iterdir())
