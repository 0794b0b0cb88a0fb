"""Time reading and pairing: python tests/benchmarks/reading.py [FILE...]

Without files, it times simulated diaries of 100 columns and 10,000 or 100,000 rows, gene tables
of 40 time points, and 200 groups of 100 rows and 18 items.
"""

import io
import sys
import time
import timeit
from pathlib import Path

import numpy as np
import pandas as pd

import mixbn

ANSWERS = {
    "1 to 7": lambda rng, shape: rng.integers(1, 8, shape),
    "3 decimals": lambda rng, shape: rng.normal(size=shape).round(3),
}


def simulated(rows, answers):
    row = np.arange(rows)
    keys = pd.DataFrame({"id": row // 100, "day": row // 5 % 20 + 1, "beep": row % 5 + 1})
    items = pd.DataFrame(answers(np.random.default_rng(1), (rows, 97))).add_prefix("item")
    return keys.join(items).to_csv(index=False).encode()


def report(title, files):
    timings = []
    for _ in range(3):
        start = time.perf_counter()
        diary = mixbn.read(files)
        read = time.perf_counter()
        pairs = mixbn.prepare(diary, lagged=True).count
        timings.append((time.perf_counter() - start, read - start))
    total, reading = sorted(timings)[1]
    print(f"{title}: {pairs:,} pairs in {total:.2f} s, of which reading {reading:.2f} s")


def timed(title, work):
    seconds = timeit.repeat(work, timer=time.process_time, number=1, repeat=3)
    print(f"{title}: {sorted(seconds)[1]:.2f} CPU s")


def genes(count):
    values = pd.DataFrame(np.random.default_rng(1).normal(8, 1, (40, count)).round(4))
    runs, times = np.divmod(np.arange(40), 10)
    in_columns = values.add_prefix("g").set_index(
        [pd.Index(runs, name="run"), pd.Index(times, name="time")]
    )
    in_rows = in_columns.T.set_axis([f"T{t}_rep{run}" for run, t in in_columns.index], axis=1)
    for frame, turned in ((in_columns, False), (in_rows, True)):
        file = {"genes.csv": frame.to_csv().encode()}
        timed(
            f"Transitions of {count:,} genes in {'rows' if turned else 'columns'}",
            lambda file=file, turned=turned: mixbn.transitions(
                mixbn.read(file, genes_in_rows=turned)
            ),
        )


def groups():
    frame = pd.read_csv(io.BytesIO(simulated(20_000, ANSWERS["1 to 7"]))).iloc[:, : 3 + 18]
    diary = mixbn.read(frame, group="id")
    timed("Preparing 200 groups", lambda: mixbn.prepare_groups(diary, lagged=True).pooled)
    timed("200 of_group", lambda: [diary.of_group(name) for name in diary.groups])
    timed(
        "200 of_people, each of 199",
        lambda: [diary.of_people(diary.groups[1:]) for _ in range(200)],
    )


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:]):
        report(path.name, path)
    if len(sys.argv) == 1:
        genes(10_000)
        genes(20_000)
        groups()
    for kind, answers in ANSWERS.items() if len(sys.argv) == 1 else ():
        for rows in (10_000, 100_000):
            report(f"{rows:,} rows, {kind}", {"diary.csv": simulated(rows, answers)})
