"""Seconds for every feature, through the API and the command line, at usual and tenfold sizes.

python -m benchmarks.features [SIZE...] [--seed N]

The data are simulated from the seed. Compilation is left out. Views are timed in views.py.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

import mixbn
from mixbn_dashboard.report import report_html

SIZES = {
    "usual": {"items": 10, "days": 14},
    "rows x 10": {"items": 10, "days": 140},
    "items x 10": {"items": 100, "days": 140},
}
"""Of one patient with five prompts a day. A cohort has 3 groups of 8 people, with half the days."""
MOST_SECONDS = 10
_STUDY = {"network": "random", "beeps": 5, "missed": 0.1}


def simulated_patient(**size):
    return mixbn.simulate(**_STUDY, **size)


def simulated_cohort(days, **size):
    return mixbn.simulate(groups=3, people=8, days=days // 2, **_STUDY, **size)


class Stopwatch:
    def __init__(self):
        self.seconds = {}

    def __call__(self, name, work, *arguments, **options):
        started = time.perf_counter()
        outcome = work(*arguments, **options)
        unfinished = "*" if getattr(outcome, "converged", True) is False else ""
        self.seconds[name] = f"{time.perf_counter() - started:.2f}{unfinished}"
        return outcome


def command(*words):
    program = Path(sys.executable).with_name("mixbn")
    done = subprocess.run([program, *map(str, words)], capture_output=True, check=False)
    assert done.returncode in (0, 3), done.stderr


def time_a_patient(timed, path, truth, folder):
    data = timed("read", mixbn.read, path)
    result = timed("fit", mixbn.fit, data, seed=1, max_seconds=MOST_SECONDS)
    timed("edges, links, sentences", lambda: (result.edges, mixbn.sentences(result)))
    timed("strengths, loops", lambda: (mixbn.strengths(result), mixbn.loops(result)))
    timed(
        "networks, predictability", lambda: (mixbn.networks(result), mixbn.predictability(result))
    )
    timed("what_if", mixbn.what_if, result, result.items[0])
    timed("edge_data", mixbn.edge_data, result, *result.items[:2], 1)
    timed("clustered, layout", lambda: (mixbn.clustered(result), mixbn.layout(result)))
    timed("compare", mixbn.compare, result, result)
    timed("evaluate", lambda: mixbn.evaluate(result, truth).auroc)
    timed("sufficiency", mixbn.sufficiency, result)
    timed("forecast_check", mixbn.forecast_check, result)
    timed("sensitivity", mixbn.sensitivity, result)
    timed("stability", mixbn.stability, result)
    timed("xlsx, graphml", lambda: (mixbn.edges_xlsx(result), mixbn.graphml(result)))
    keeping = mixbn.traces_netcdf, mixbn.methods, mixbn.command
    timed("traces, methods, command", lambda: [keep(result) for keep in keeping])
    timed("report", report_html, result)
    timed("save, load", lambda: mixbn.load({"saved.mixbn": result.to_bytes()}))
    timed("fit, ingham", mixbn.fit, data, **mixbn.PRESETS["ingham"], max_seconds=MOST_SECONDS)
    if folder:
        timed("mixbn --help", command, "--help")
        timed("mixbn inspect", command, "inspect", path)
        timed("mixbn fit", command, "fit", path, "--out", folder, "--max-seconds", MOST_SECONDS)


def time_a_cohort(timed, path, newcomer, folder):
    data = mixbn.read(path, group="group")
    for pooling in ("separate", "coupled"):
        options = {"pooling": pooling, "seed": 1, "max_seconds": MOST_SECONDS}
        result = timed(f"fit, {pooling} groups", mixbn.fit, data, **options)
    timed("networks, groups", mixbn.networks, result)
    timed("differences", mixbn.differences, result, *list(result.groups)[:2])
    timed("report, groups", report_html, result)
    timed("xlsx, groups", mixbn.edges_xlsx, result)
    timed("classify", mixbn.classify, data, seed=1)
    timed("classify_new", mixbn.classify_new, data, newcomer, seed=1)
    if folder:
        flags = "--group", "group", "--seed", 1, "--out", folder
        timed("mixbn classify", command, "classify", path, *flags)


def measure(items, days, seed, folder, with_commands=True):
    timed, patient, cohort = Stopwatch(), folder / "patient.csv", folder / "cohort.csv"
    size = {"items": items, "days": days, "seed": seed}
    if with_commands:
        flags = (f"--{name}={value}" for name, value in (_STUDY | size).items())
        timed("mixbn simulate", command, "simulate", "--out", patient, *flags)
    made = timed("simulate", simulated_patient, **size)
    made.table.to_csv(patient, index=False)
    time_a_patient(timed, patient, made.truth, with_commands and folder)
    simulated_cohort(**size).table.to_csv(cohort, index=False)
    time_a_cohort(timed, cohort, patient, with_commands and folder)
    return timed.seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", default=list(SIZES))
    parser.add_argument("--seed", type=int, default=2027)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure(4, 14, 0, Path(folder), with_commands=False)
        columns = {}
        for size in options.sizes:
            columns[size] = measure(**SIZES[size], seed=options.seed, folder=Path(folder))
            print(size, columns[size], file=sys.stderr)
    print(pd.DataFrame(columns).to_string(), f"\n* Not converged in {MOST_SECONDS} s.")


if __name__ == "__main__":
    main()
