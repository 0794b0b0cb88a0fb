"""Time and compare structure MCMC, order MCMC and the exact method, without compilation."""

import argparse
import time
from pathlib import Path

import pandas as pd

import mixbn

SETTINGS = mixbn.Settings(prior="uniform", seed=0, **mixbn.PRESETS["textbook"])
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


def compare_with_exact(folder):
    for mode in ("static", "mixed"):
        for fan_in in (None, 3):
            path, settings = folder / f"{mode}11.csv", SETTINGS.replace(mode=mode, fan_in=fan_in)
            exact = mixbn.fit(path, settings, sampler="exact").scores
            for sampler in ("structure", "order"):
                result = mixbn.fit(path, settings, sampler=sampler, iterations=10_000_000)
                print(
                    f"{sampler} on {path.stem}, fan-in {fan_in}: off by "
                    f"{abs(result.scores - exact).max():.2f} after {result.steps:,} steps, "
                    f"{result.explanation.headline}"
                )


PARTS = {
    "steps": time_chains,
    "exact": lambda folder: time_exact(folder, EXACT),
    "largest": lambda folder: time_exact(folder, LARGEST),
    "accuracy": compare_with_exact,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("simulated", type=Path, help="The folder of static11.csv and the like.")
    parser.add_argument("--part", choices=PARTS, help="Run only this part.")
    arguments = parser.parse_args()
    for name in [arguments.part] if arguments.part else PARTS:
        PARTS[name](arguments.simulated)


if __name__ == "__main__":
    main()
