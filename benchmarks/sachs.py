"""The Sachs data against its 20-edge network: python -m benchmarks.sachs DATA EDGES"""

import argparse
from itertools import product
from pathlib import Path

import pandas as pd

import mixbn
from benchmarks.scoring import false_edges, show

SEEDS = {"exact": 1, "auto": 10}


def measure(data, truth, **settings):
    edges = mixbn.fit(data, mode="static", trend="none", **settings).edges
    arrows, links = (mixbn.evaluate(edges, truth, by) for by in ("score", "p_link"))
    found = links.edges[links.edges["score"] > 0.5]
    return {
        "True links": found["true"].sum(),
        "False links": false_edges(links),
        "Link AUROC": links.auroc,
        "Link AUPRC": links.auprc,
        "CPDAG AUROC": arrows.auroc,
    }


def spread(values):
    ends = values.round(2).agg(["min", "max"]).unique()
    return " to ".join(f"{end:.2f}" if isinstance(end, float) else str(end) for end in ends)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="The 853 cells of the cd3cd28 condition.")
    parser.add_argument("edges", type=Path, help="The network, with the columns from and to.")
    arguments = parser.parse_args()
    data = mixbn.read(arguments.data)
    runs = [
        {"Transform": transform, "Sampler": sampler}
        | measure(data, arguments.edges, transform=transform, sampler=sampler, seed=seed)
        for transform, sampler in product(("log", "rank-normal", "none"), SEEDS)
        for seed in range(SEEDS[sampler])
    ]
    table = pd.DataFrame(runs).groupby(["Transform", "Sampler"], sort=False).agg(spread)
    show("Links above 0.5, and rankings, with their range over seeds", table)


if __name__ == "__main__":
    main()
