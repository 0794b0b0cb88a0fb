"""Time reading and pairing: python tests/benchmarks/reading.py [FILE...]

Without files, it times simulated diaries of 100 columns and 10,000 or 100,000 rows.
"""

import sys
import time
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


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:]):
        report(path.name, path)
    for kind, answers in ANSWERS.items() if len(sys.argv) == 1 else ():
        for rows in (10_000, 100_000):
            report(f"{rows:,} rows, {kind}", {"diary.csv": simulated(rows, answers)})
