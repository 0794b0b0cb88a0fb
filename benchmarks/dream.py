"""Recovery of the DREAM4 networks: python -m benchmarks.dream FOLDER"""

import argparse
from pathlib import Path

import pandas as pd

import mixbn
from benchmarks.scoring import show
from tests.samplers.nodewise.cases import start_by_target

NETWORKS = ("dream4_size10_1", "dream4_size100_1")


def methods(genes):
    loops = [(gene, gene, 1, "required") for gene in genes]
    three = {"mode": "dynamic", "fan_in": 3, "knowledge": loops}
    return {
        "The paper's preset": mixbn.PRESETS["ingham"],
        "Dynamic defaults": {"mode": "dynamic"},
        "BGe, a self-loop and at most two more": three,
        "The same, uniform prior": three | {"prior": "uniform"},
        "The same, sparse prior and each series centred": three | {"centre": "each"},
    }


def measure(data, truth, settings):
    """Self-loops are left out, as the true networks have none."""
    result = start_by_target(data, **settings, seed=0).wait()
    found = mixbn.evaluate(result.edges[result.edges["from"] != result.edges["to"]], truth)
    return {"AUROC": found.auroc, "AUPRC": found.auprc, "Exact": result.exact, "s": result.seconds}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="With NAME.csv and NAME_edges.csv for each.")
    folder = parser.parse_args().folder
    for name in NETWORKS:
        data = mixbn.read(folder / f"{name}.csv", id="run", time="time")
        truth = pd.read_csv(folder / f"{name}_edges.csv").assign(lag=1)
        rows = {
            label: measure(data, truth, settings)
            for label, settings in methods(data.roles.items).items()
        }
        show(name, pd.DataFrame(rows).T.rename_axis("Settings"))


if __name__ == "__main__":
    main()
