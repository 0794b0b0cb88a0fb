"""Rerun section 5.3 of Korre (2021): python -m benchmarks.coupling"""

import argparse

import numpy as np
import pandas as pd

import mixbn
from benchmarks.scoring import show, with_error

SETTINGS = mixbn.Settings(mode="static", max_seconds=5, **mixbn.PRESETS["textbook"])
NOISE_CASES = [
    ("uniform", "strong", 100),
    ("sparse", "strong", 100),
    ("sparse", "moderate", 100),
    ("sparse", "moderate", 30),
]


def groups_of(seed, rows, weights, noise=False):
    """Three groups with the RAF pathway's edges, each with weights of its own."""
    options = {"network": "raf", "mode": "static", "rows": rows, "weights": weights}
    made = [mixbn.simulate(seed=3 * seed + at, **options) for at in range(3)]
    tables = {f"G{at + 1}": own.table for at, own in enumerate(made)}
    if noise:
        values = np.random.default_rng(seed).normal(size=made[0].table.shape)
        tables["Noise"] = pd.DataFrame(values, columns=made[0].table.columns)
    table = pd.concat(tables, names=["group"]).reset_index("group")
    return mixbn.read(table, group="group"), made[0].truth


def fit(data, seed, **settings):
    return mixbn.fit(data, SETTINGS, seed=seed, **settings)


def three_ways(seeds):
    records = []
    for weights, rows in (("strong", 20), ("strong", 100), ("moderate", 100)):
        for seed in range(seeds):
            data, truth = groups_of(seed, rows, weights)
            for pooling in ("coupled", "separate", "pooled"):
                result = fit(data, seed, pooling=pooling)
                found = [mixbn.evaluate(own, truth) for _, own in result.edges.groupby("group")]
                means = np.mean([(e.auroc, e.auprc, e.precision_at(20)) for e in found], axis=0)
                records.append((weights, rows, pooling, *means, result.converged))
    keys, measures = ["Weights", "Rows", "Groups"], ["AUROC", "AUPRC", "Precision at 20"]
    runs = pd.DataFrame(records, columns=[*keys, *measures, "Converged"])
    how = dict.fromkeys(measures, with_error) | {"Converged": "sum"}
    show(f"{seeds} data sets a row", runs.groupby(keys, sort=False).agg(how))


def noise_group(seeds, cases=NOISE_CASES):
    rows = {}
    for prior, weights, size in cases:
        cohorts = (groups_of(seed, size, weights, noise=True)[0] for seed in range(seeds))
        fits = [fit(data, seed, prior=prior) for seed, data in enumerate(cohorts)]
        means = pd.DataFrame([own.coupling.set_index("group")["mean"] for own in fits])
        rows[prior, weights, size] = {
            "β of the RAF groups": with_error(means.drop(columns="Noise").mean(axis=1), ".1f"),
            "β of noise": with_error(means["Noise"], ".1f"),
            "Noise lowest": (means.idxmin(axis=1) == "Noise").sum(),
            "Converged": sum(own.converged for own in fits),
        }
    show(f"{seeds} data sets a row", pd.DataFrame(rows).T.rename_axis(["Prior", "Weights", "Rows"]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    count = parser.parse_args().seeds
    three_ways(count)
    noise_group(count)
