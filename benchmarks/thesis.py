"""Rerun sections 5.1 and 5.2 of Korre (2021): python -m benchmarks.thesis"""

import argparse
import time
from contextlib import suppress
from itertools import product

import numpy as np
import pandas as pd

import mixbn
from benchmarks.scoring import false_edges, show, with_error

# Two chains are the fewest that a fit takes; the thesis scores one.
STRUCTURE = mixbn.PRESETS["thesis"] | {"chains": 2}
ORDER = mixbn.PRESETS["thesis-order"] | {"chains": 2}
STRUCTURE_STEPS = {100: 500_000, 500: 1_000_000, 1000: 5_000_000}
MOST_CPU_SECONDS = 20


def fit(simulated, **settings):
    """Capped by CPU time, as `max_seconds` would depend on what else the computer is doing."""
    deadline = time.process_time() + MOST_CPU_SECONDS
    data, seed = mixbn.read(simulated.table), simulated.options.seed
    run = mixbn.start(data, seed=seed, threads=1, **settings)
    while time.process_time() < deadline:
        with suppress(TimeoutError):
            return run.wait(timeout=0.2)
    return run.stop()


def sample_size(seeds=10):
    choices = {"Thesis": STRUCTURE, "Default": {}, "Default, scale 0.01": {"bge_scale": 0.01}}
    records = []
    for rows, seed, name in product((20, 50, 100, 1000), range(seeds), choices):
        simulated = mixbn.simulate(network="raf", rows=rows, seed=seed)
        result = fit(simulated, **choices[name])
        found = mixbn.evaluate(result.edges, simulated.truth)
        records.append((rows, name, found.auroc, false_edges(found), result.converged))
    runs = pd.DataFrame(records, columns=["Rows", "Settings", "auroc", "false", "converged"])
    table = runs.groupby(["Rows", "Settings"], sort=False).agg(
        **{
            "AUROC": ("auroc", lambda values: with_error(values, ".3f")),
            "False edges": ("false", lambda values: with_error(values, ".1f")),
            "Converged": ("converged", "sum"),
        }
    )
    show(f"Mixed data, {seeds} data sets a row", table)


def three_models(seeds=10):
    records = []
    for kind, rows, seed, mode in product(mixbn.MODES, (20, 50, 100), range(seeds), mixbn.MODES):
        simulated = mixbn.simulate(network="raf", mode=kind, rows=rows, seed=seed)
        edges = fit(simulated, mode=mode, **STRUCTURE).edges
        arrows, links = (mixbn.evaluate(edges, simulated.truth, by) for by in ("score", "p_link"))
        measures = arrows.precision_at(20), links.precision_at(20), false_edges(links)
        records.append((kind, rows, mode, *measures))
    titles = ["Precision of the top 20 edges", "The same, ignoring direction", "False links"]
    runs = pd.DataFrame(records, columns=["Data", "Rows", "Model", *titles])
    for title in titles:
        table = runs.pivot_table(title, ["Data", "Rows"], "Model", with_error, sort=False)
        show(f"{title}, by model, over {seeds} data sets", table)


def three_samplers(seeds=3):
    records = []
    for (rows, steps), seed in product(STRUCTURE_STEPS.items(), range(seeds)):
        simulated = mixbn.simulate(network="raf", copies=3, rows=rows, seed=seed)
        choices = {
            "Structure": STRUCTURE | {"iterations": steps},
            "Order": ORDER | {"iterations": 6000},
            "Order, 100 times longer": ORDER | {"iterations": 600_000},
            "Order, all candidates": ORDER | {"iterations": 30_000, "candidates": None},
            "Default sampler": mixbn.PRESETS["textbook"] | {"prior": "uniform"},
        }
        for name, settings in choices.items():
            started = time.process_time()
            result = fit(simulated, **settings)
            seconds = time.process_time() - started
            gap = np.abs(result.chain_scores[0] - result.chain_scores[1]).max()
            found = mixbn.evaluate(result.edges, simulated.truth)
            records.append((rows, name, gap, result.converged, found.auroc, found.auprc, seconds))
    columns = ["Rows", "Sampler", "Largest gap", "Converged", "AUROC", "AUPRC", "CPU seconds"]
    summary = {
        "Largest gap": lambda gaps: ", ".join(f"{gap:.2f}" for gap in gaps),
        "Converged": "sum",
        **dict.fromkeys(columns[-3:], "mean"),
    }
    table = pd.DataFrame(records, columns=columns).groupby(columns[:2], sort=False).agg(summary)
    show(f"33 nodes, {seeds} data sets a row", table)


PARTS = {"size": sample_size, "models": three_models, "samplers": three_samplers}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=PARTS, help="Run only this part.")
    part = parser.parse_args().part
    for sampler in ("auto", "structure", "order"):
        mixbn.compile_kernels(sampler)
    for name in [part] if part else PARTS:
        PARTS[name]()


if __name__ == "__main__":
    main()
