"""Classify a cohort, then with shuffled labels: python -m benchmarks.classification [DATA]

DATA is cohort38.csv, or the file of Fried et al. (2022) or Marian et al. (2022), which are only
dealt to four groups at random. Without it, small simulated groups show whether leaving a person out
sets them against their own group.
"""

import argparse
import time
from pathlib import Path

import pandas as pd

import mixbn
from benchmarks.differences import REAL_ITEMS, real_splits
from benchmarks.scoring import show
from tests.findings.cohorts import at_random, diary, people


def measure(title, cohorts, modes):
    tables, started, working = [], time.perf_counter(), time.process_time()
    for seed, data in enumerate(cohorts):
        tables.append(mixbn.classify(data, modes=modes, seed=seed).predictions)
    seconds = f"{time.perf_counter() - started:.1f} s, {time.process_time() - working:.1f} CPU s"
    table = pd.concat(tables).query("predicted != ''").eval("right = group == predicted")
    summary = table.groupby("mode", sort=False).agg(
        people=("right", "size"),
        right=("right", "sum"),
        accuracy=("right", "mean"),
        settled=("settled", "mean"),
        margin=("margin", "median"),
        mc_error=("mc_error", "median"),
    )
    show(f"{title}: {seconds}", summary)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path)
    parser.add_argument("--shuffles", type=int, default=3)
    parser.add_argument("--modes", nargs="+", default=list(mixbn.MODES))
    arguments = parser.parse_args()
    path, seeds = arguments.data, range(arguments.shuffles)
    mixbn.compile_kernels()
    if not path:
        tables = (people(seed, 12, items=8, spread=0.1) for seed in seeds)
        cohorts = (diary(at_random(table, "id", 4, 0)) for table in tables)
    elif any(name in path.name for name in REAL_ITEMS):
        cohorts = map(real_splits(path, 4), seeds)
    else:
        measure("True labels", [mixbn.read(path, group="group")], arguments.modes)
        table = pd.read_csv(path)
        cohorts = (mixbn.read(at_random(table, "id", 4, seed), group="group") for seed in seeds)
    if seeds:
        measure("Four groups at random", cohorts, arguments.modes)


if __name__ == "__main__":
    main()
