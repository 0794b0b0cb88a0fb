"""Time to "Converged" for coupled groups, and how far two seeds agree.

python -m benchmarks.groups DATA_FOLDER [CASE...] [--seeds N] [--seconds S] [--pooling P]

The folder holds real/ and simulated/, with the files named below.
"""

import argparse
import resource
from pathlib import Path

import numpy as np
import pandas as pd

import mixbn


def marian(folder):
    """Four equal groups of people, by the sum of their baseline PHQ answers."""
    diary = mixbn.read(folder / "real/marian_phq_gad.csv")
    table, person = diary.table, diary.roles.id
    baseline = table.filter(like="PHQ_demo").apply(pd.to_numeric).groupby(table[person]).first()
    quarter = pd.qcut(baseline.sum(axis=1).rank(method="first"), 4, labels=False)
    table = table.assign(severity=table[person].map(quarter + 1))
    return mixbn.read(table, items=list(diary.roles.items), group="severity")


def phases(folder):
    diary = mixbn.read(folder / "real/kossakowski2017_ESMdata.csv")
    moods = [name for name in diary.table if name.startswith("mood_")]
    return diary.with_options(items=moods, group="phase")


def people(folder):
    diary = mixbn.read(folder / "real/fried2022_clean_ema.csv")
    return diary.with_options(group=diary.roles.id)


CASES = {
    "cohort38": lambda folder: mixbn.read(folder / "simulated/cohort38.csv", group="group"),
    "marian": marian,
    "phases": phases,
    "people": people,
}


def report(name, data, seeds, **settings):
    scores = []
    for seed in range(seeds):
        result = mixbn.fit(data, seed=seed, **settings)
        scores.append(result.edges["score"])
        verdict = result.verdict
        state = (
            f"precision {verdict.precision:.3f}, gap {verdict.gap:.2f}" if verdict else "warm-up"
        )
        print(
            f"{name}, seed {seed}: {result.status} after {result.seconds:.1f} s, "
            f"{len(result.groups)} groups, {result.draws:,} draws, {result.replicas} replicas, "
            f"{state}, "
            f"{result.trusted.sum():,} of {len(result.trusted):,} scores trusted",
            flush=True,
        )
        if result.coupled:
            print("  β:", result.coupling["mean"].round(1).tolist()[:8])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**10
    gap = f"largest gap between seeds {np.ptp(scores, axis=0).max():.3f}, " * (seeds > 1)
    print(f"{name}: {gap}peak so far {peak:.0f} MB", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("cases", nargs="*", default=list(CASES))
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--pooling", choices=["coupled", "separate"], default="coupled")
    options = parser.parse_args()
    for name in options.cases:
        data = CASES[name](options.folder)
        report(name, data, options.seeds, max_seconds=options.seconds, pooling=options.pooling)


if __name__ == "__main__":
    main()
