"""The sparse prior's defaults against their neighbours: python -m benchmarks.priors"""

from itertools import product

import numpy as np
import pandas as pd

import mixbn
from benchmarks.scoring import show, with_error

CHOICES = {
    "Default": {},
    "same_time_links=1": {"same_time_links": 1},
    "same_time_links=4": {"same_time_links": 4},
    "lagged_links=0.5": {"lagged_links": 0.5},
    "lagged_links=2": {"lagged_links": 2},
    "self_loop_chance=0.25": {"self_loop_chance": 0.25},
    "self_loop_chance=0.75": {"self_loop_chance": 0.75},
    "prior=uniform": {"prior": "uniform"},
    "bge_scale=0.01": {"bge_scale": 0.01},
}
GRID = {"items": (10, 20), "links": (2, 4, 6), "rows": (50, 150, 600), "loops": (True, False)}
# A link that was never drawn has probability 0, and would cost an infinite loss.
SMALLEST_PROBABILITY = 1e-4


def fit(data, seed, choice):
    return mixbn.fit(data, seed=seed, threads=1, iterations=3000, **CHOICES[choice]).edges


def log_loss(edges, truth):
    """Summed over all possible links, each same-time pair counting once."""
    links = mixbn.evaluate(edges, truth, by="p_link").edges
    right = links["score"].where(links["true"], 1 - links["score"])
    return -np.log(right.clip(lower=SMALLEST_PROBABILITY)).sum()


def losses():
    records = []
    for seed, (items, links, rows, loops) in enumerate(product(*GRID.values())):
        network = {"items": items, "density": links / (items - 1), "self_loops": loops}
        diary = {"days": rows // 5, "beeps": 5, "missed": 0.2, "likert": 7}
        simulated = mixbn.simulate(network="random", seed=seed, **network, **diary)
        data = mixbn.read(simulated.table)
        loss = [log_loss(fit(data, seed, choice), simulated.truth) / items for choice in CHOICES]
        records.append((items, links, rows, loops, *loss))
    return pd.DataFrame(records, columns=[*GRID, *CHOICES]).set_index(list(GRID))


def false_alarms(seeds=60):
    """Links called present in 10 items and 60 rows of pure noise."""
    records = []
    for seed in range(seeds):
        noise = np.random.default_rng(seed).standard_normal((60, 10))
        data = mixbn.read(pd.DataFrame(noise).add_prefix("X"))
        fits = (fit(data, seed, choice) for choice in CHOICES)
        once = "evidence == 'present' and (lag == 1 or `from` < to)"
        records.append([len(edges.query(once)) for edges in fits])
    return pd.DataFrame(records, columns=list(CHOICES))


def report(loss, alarms):
    change = loss.sub(loss["Default"], axis=0)
    overall = {
        "Log loss an item": loss.mean(),
        "Change": change.apply(with_error, form="+.3f"),
        "False links in noise": alarms.apply(with_error),
    }
    show(f"{len(loss)} diaries, {len(alarms)} of noise", pd.DataFrame(overall).rename_axis("Prior"))
    parts = {
        f"{factor} {level}": part.mean().map("{:+.2f}".format)
        for factor in GRID
        for level, part in change.groupby(factor)
    }
    show("Change in log loss, by kind of diary", pd.DataFrame(parts).rename_axis("Prior")[1:])


if __name__ == "__main__":
    report(losses(), false_alarms())
