"""Time reading and pairing: python benchmarks/reading.py [FILE... | --large]

Without files, it times simulated diaries of 100 columns and 10,000 or 100,000 rows, gene tables
of 40 time points, and 200 groups of 100 rows and 18 items. With --large, it times what the Data tab
asks of a diary near the size limit.
"""

import argparse
import io
import resource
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


def near_the_limit():
    """6,400 people with timestamps, five prompts a day for 100 days, 24 items and gaps."""
    rng, row = np.random.default_rng(1), np.arange(320_000)
    seconds = (
        (row // 5 % 100 + row // 500) * 86_400
        + row % 5 * 10_800
        + rng.integers(3600, size=len(row))
    )
    keys = pd.DataFrame(
        {"id": row // 500, "time": pd.to_datetime(seconds, unit="s", origin="2024-01-01 09:00")}
    )
    answers = pd.DataFrame(rng.integers(1, 8, (len(row), 24)), dtype="Int8").add_prefix("item")
    blank = (rng.random(answers.shape) < 0.003) | (rng.random((len(row), 1)) < 0.05)
    tenth = keys.join(answers.mask(blank))[rng.random(len(row)) > 0.1].to_csv(index=False).encode()
    header, body = tenth.rstrip().split(b"\n", 1)
    return b"".join(
        [header, *((b"\n" + body).replace(b"\n", b"\n%c" % site) for site in b"abcdefghij")]
    )


def large():
    content = near_the_limit()

    def step(title, work):
        before, outcome, after = resource.getrusage(0), work(), resource.getrusage(0)
        own, system = after.ru_utime - before.ru_utime, after.ru_stime - before.ru_stime
        peak = after.ru_maxrss / 2**20
        print(f"{title}: {own:.1f} CPU s and {system:.1f} s in the system; peak {peak:.1f} GB")
        return outcome

    diary = step(f"Reading {len(content) / 2**20:.0f} MB", lambda: mixbn.read({"a.csv": content}))
    step(f"The ledger of {diary.rows_read:,} rows", lambda: mixbn.clean(diary, lagged=True))
    step("Checking that a run can start", lambda: mixbn.check(diary))
    step("Compliance", lambda: diary.compliance)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--large", action="store_true")
    arguments = parser.parse_args()
    for path in arguments.files:
        report(path.name, path)
    if arguments.large:
        large()
    elif not arguments.files:
        genes(10_000)
        genes(20_000)
        groups()
        for kind, answers in ANSWERS.items():
            for rows in (10_000, 100_000):
                report(f"{rows:,} rows, {kind}", {"diary.csv": simulated(rows, answers)})
