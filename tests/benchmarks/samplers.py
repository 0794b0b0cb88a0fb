"""Time structure MCMC, order MCMC and the exact method, without compilation."""

import argparse
import time
from pathlib import Path

import pandas as pd

import mixbn

SETTINGS = mixbn.Settings(trend="none", prior="uniform", seed=0)
CHAINS = [
    ("structure", "mixed11", {}),
    ("structure", "mixed11", {"fan_in": 3}),
    ("structure", "mixed33", {}),
    ("order", "mixed11", {"fan_in": 3}),
    ("order", "mixed33", {"fan_in": 3}),
    ("order", "mixed33", {"fan_in": 3, "candidates": 10}),
]
# The mode, how many of the first columns of mixed33, and the fan-in.
EXACT = [("mixed", 12, 3), ("mixed", 10, None), ("dynamic", 33, 3)]
LARGEST = [("mixed", 12, None), ("mixed", 16, 3), ("dynamic", 22, None)]


def time_chains(folder):
    for sampler, name, limits in CHAINS:
        mixbn.compile_kernels(sampler)
        run = {"sampler": sampler, "threads": 1, "tolerance": 0, "max_seconds": 1.5}
        result = mixbn.fit(folder / f"{name}.csv", SETTINGS, **run, **limits)
        rate = result.steps * len(result.chains) / result.seconds
        print(f"{sampler} on {name} {limits}: {rate:,.0f} steps a second on one core")


def time_exact(folder, cases):
    mixbn.compile_kernels("exact")
    for mode, items, fan_in in cases:
        table = pd.read_csv(folder / "mixed33.csv").iloc[:, :items]
        started = time.perf_counter()
        edges = mixbn.fit(table, SETTINGS, sampler="exact", mode=mode, fan_in=fan_in).edges
        print(
            f"exact, {items} {mode} items, fan-in {fan_in}: {time.perf_counter() - started:.2f} s, "
            f"largest Monte Carlo error {edges['mc_error'].max():.4f}"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("simulated", type=Path, help="The folder of mixed11.csv and mixed33.csv.")
    parser.add_argument("--largest", action="store_true", help="Time the exact method's limits.")
    arguments = parser.parse_args()
    if not arguments.largest:
        time_chains(arguments.simulated)
    time_exact(arguments.simulated, LARGEST if arguments.largest else EXACT)


if __name__ == "__main__":
    main()
