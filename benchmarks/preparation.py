"""Measure invented edges, bias and false drifts: python -m benchmarks.preparation [PART...]"""

import sys

import numpy as np

import mixbn
from mixbn.preprocess.options import UNADJUSTED
from mixbn_assets.examples import EXAMPLES
from tests.diaries import ITEMS, cohort, lost_a_drift, pairs, self_loops


def present(frames, **settings):
    fits = (mixbn.fit(mixbn.read(frame), seed=1, **settings) for frame in frames)
    return sum(int((fit.edges["evidence"] == "present").sum()) for fit in fits)


def edges():
    print("Edges present in 60 data sets, and in as many rows of plain noise")
    for people, days, flaws in [
        (300, 14, {}),
        (300, 14, {"missing": 0.25}),
        (300, 14, {"drift": 2}),
        (300, 14, {"own_drift": 2}),
        (1, 200, {"missing": 0.25}),
        (1, 200, {"drift": 2}),
        (1, 60, {"drift": 2}),
    ]:
        flawed = present(cohort(seed, people, days, **flaws) for seed in range(60))
        plain = present((cohort(seed, 1, people * days)[ITEMS] for seed in range(60)), trend="none")
        print(f"  {people} x {days} {flaws}: {flawed} against {plain}")


def bias():
    print("Mean self-loop weight in 10 cohorts of 300, centred only and corrected")
    for days, weight in [(14, 0), (14, 0.3), (14, 0.6), (14, 0.9), (6, 0.3), (6, 0.6), (6, 0.9)]:
        diaries = [mixbn.read(cohort(seed, 300, days, self_loop=weight)) for seed in range(10)]
        centred = [mixbn.prepare(d, mixbn.Preparation(**UNADJUSTED), lagged=True) for d in diaries]
        before = np.mean([self_loops(np.cov(found.values.T)) for found in centred])
        after = np.mean([self_loops(mixbn.prepare(d, lagged=True).scatter) for d in diaries])
        print(f"  {days} days, {weight}: {before:.3f}, {after:.3f}")


def alarms():
    print("Stationary data sets of 100 in which a drift is found, at self-loops 0, 0.3, 0.6, 0.9")
    for people, days in [(1, 40), (1, 200), (20, 30), (100, 14)]:
        counts = [
            sum(
                lost_a_drift(pairs(cohort(seed, people, days, self_loop=weight)))
                for seed in range(100)
            )
            for weight in (0, 0.3, 0.6, 0.9)
        ]
        print(f"  {people} x {days}: {counts}")


def patients():
    study = EXAMPLES["Simulated patient"].simulation
    tables = (mixbn.simulate(**study | {"seed": seed}).table for seed in range(400, 1400))
    found = sum(lost_a_drift(pairs(table)) for table in tables)
    print(f"Drifts found in 1,000 stationary patients like the example: {found}")


def power():
    print("Data sets of 100 in which a drift of 2 is found")
    for days in (40, 60, 200):
        frames = (cohort(seed, 1, days, drift=2) for seed in range(100))
        print(f"  1 x {days}: {sum(lost_a_drift(pairs(frame)) for frame in frames)}")


if __name__ == "__main__":
    for part in (edges, bias, alarms, patients, power):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
