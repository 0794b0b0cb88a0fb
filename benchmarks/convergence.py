"""Time to "Converged", and whether it is true on real cohorts.

python -m benchmarks.convergence DATA_FOLDER [CASE...] [--seeds N]

The folder holds real/ and simulated/, with the files named below. Each run is compared with all the
other seeds' draws together, which make one much longer, independent run.
"""

import argparse
import resource
import statistics
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

import mixbn
from mixbn_assets.examples import EXAMPLES

_MOMENTARY = ("mood_", "pat_", "se_", "phy_")
_CONTEXT = ["act_difficul", "act_well", "act_enjoy", "event_pleas", "event_import"]


def kossakowski(folder):
    diary = mixbn.read(folder / "real/kossakowski2017_ESMdata.csv")
    items = [name for name in diary.table if name.startswith(_MOMENTARY)]
    return diary.with_options(items=[*items, *_CONTEXT])


def one_group(folder):
    cohort = pd.read_csv(folder / "simulated/cohort38.csv")
    return mixbn.read(cohort[cohort["group"] == "stage1"])


CASES = {
    "patient": lambda _: mixbn.read(EXAMPLES["Simulated patient"].path),
    "fried": lambda folder: mixbn.read(folder / "real/fried2022_clean_ema.csv"),
    "group": one_group,
    "hundred": lambda _: mixbn.read(
        mixbn.simulate(network="random", items=100, rows=2000, seed=1).table
    ),
    "kossakowski": kossakowski,
    "marian": lambda folder: mixbn.read(folder / "real/marian_phq_gad.csv"),
}


def report(name, data, seeds):
    runs = []
    for seed in range(seeds):
        result = mixbn.fit(data, seed=seed, max_seconds=600)
        runs.append((result.seconds, result.converged, result.draws, result.scores))
        print(f"  {name}, seed {seed}: {result.seconds:.2f} s, {result!r}", file=sys.stderr)
    seconds, converged, draws, scores = map(np.array, zip(*runs, strict=True))
    others = (draws @ scores - draws[:, None] * scores) / (draws.sum() - draws)[:, None]
    errors = np.abs(scores - others).max(axis=1)[converged]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**10
    print(
        f"| {name} | {len(result.items)} | {result.observations.count:,} "
        f"| {np.median(seconds):.2f} ({seconds.min():.2f} to {seconds.max():.2f}) "
        f"| {(errors <= 0.05).sum()} of {len(errors)} | {errors.max():.3f} | {peak:.0f} |",
        flush=True,
    )


def thread_gain(data, seeds=5):
    """The same draws on one thread and on two."""
    fixed = mixbn.Settings(tolerance=0, iterations=4000, tempering="never")
    seconds = [
        [mixbn.fit(data, fixed, seed=seed, threads=threads).seconds for threads in (1, 2)]
        for seed in range(seeds)
    ]
    return statistics.median(one / two for one, two in seconds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("cases", nargs="*", default=[*CASES, "threads"])
    parser.add_argument("--seeds", type=int, default=10)
    arguments = parser.parse_args()
    started = time.perf_counter()
    mixbn.compile_kernels()
    print(f"Importing, and compiling or loading the kernels: {time.perf_counter() - started:.1f} s")
    print("| Case | Items | Pairs | Seconds | Within 0.05 | Largest error | Peak MB so far |")
    for name in arguments.cases:
        if name == "threads":
            print(f"Two threads against one: {thread_gain(one_group(arguments.folder)):.2f}x")
        else:
            report(name, CASES[name](arguments.folder), arguments.seeds)


if __name__ == "__main__":
    main()
