"""Simulated expression tables, and a way to fit them by target."""

import numpy as np
import pandas as pd

import mixbn


def genes(count, rows=20, seed=0, regulators=None, shared=0.0, strength=0.6):
    """Each gene follows two regulators. `shared` adds a common rhythm, which makes them alike."""
    rng = np.random.default_rng(seed)
    parents = rng.integers(regulators or count, size=(2, count))
    signs = rng.choice([-strength, strength], size=(2, count)) / np.sqrt(2)
    values = rng.normal(size=(rows, count))
    for row in range(1, rows):
        values[row] += (signs * values[row - 1, parents]).sum(axis=0)
    values += shared * np.sin(np.arange(rows)[:, None] / 2 + rng.uniform(0, 7, count))
    return pd.DataFrame(values, columns=[f"g{gene}" for gene in range(count)])


def start_by_target(data, **settings):
    """Unlike `mixbn.start`, also where whole networks would be sampled, to compare the two."""
    run = mixbn.Run(mixbn.TargetResult.build(data, mixbn.Settings(**settings)))
    run.resume()
    return run


def start(table, reading=None, **settings):
    reading = reading or {}
    named = [name.split(":")[0] for name in reading.get("covariates", [])]
    data = mixbn.read(table, items=[name for name in table if name not in named], **reading)
    usual = {"mode": "dynamic", "trend": "none", "seed": 0}
    return start_by_target(data, **usual | settings)


def fit(table, reading=None, **settings):
    return start(table, reading, **settings).wait(120)


def reopened(result):
    return mixbn.load({"saved.mixbn": result.to_bytes()})
