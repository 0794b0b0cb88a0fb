"""Compare scores, CPDAGs and exact arrow probabilities with those of other packages."""

import argparse
import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import mixbn
from mixbn.graph.cpdag import cpdag
from mixbn.model.bge import family_score
from mixbn.model.building import build_posterior
from mixbn.problems.single import NetworkProblem

DATA_SETS = {"static11": "static", "mixed11": "mixed"}
SETTINGS = mixbn.Settings(prior="uniform", fan_in=3, seed=0, **mixbn.PRESETS["textbook"])


def score_difference(reference, data, mode):
    # The files are standardised to six decimals, and the other packages scored them as they are.
    values = pd.read_csv(data).to_numpy()
    if mode == "mixed":
        values = np.hstack([values[1:], values[:-1]])
    problem = NetworkProblem.build(mixbn.read(data), SETTINGS.replace(mode=mode))
    scatter = np.cov(values.T) * (len(values) - 1)
    observations = replace(problem.observations, mean=values.mean(axis=0), scatter=scatter)
    statistics = build_posterior(observations, problem.settings, problem.data.roles).statistics
    differences = []
    for row in pd.read_csv(reference, dtype={"parents": str}, keep_default_na=False).itertuples():
        family = np.array([*map(int, row.parents.split()), row.node])
        score = family_score(statistics, family, np.empty_like(statistics.gram))
        differences += [score - row.bidag, score - row.bnlearn]
    return np.abs(differences).max()


def arrow_difference(reference, data, mode):
    result = mixbn.fit(data, SETTINGS, mode=mode, sampler="exact")
    return np.abs(result.exact_arrows.T - pd.read_csv(reference, index_col=0).to_numpy()).max()


def cpdag_difference(reference):
    return max(
        np.abs(cpdag(np.array(case["dag"], bool).T).T - np.array(case["cpdag"])).max()
        for case in json.loads(reference.read_text())
    )


def differences(references, simulated):
    """Each reference file, the largest difference from it, and what that must stay under."""
    for name, mode in DATA_SETS.items():
        data = simulated / f"{name}.csv"
        scores, arrows = (references / f"{kind}_{name}.csv" for kind in ("bge", "exact_edge_probs"))
        yield scores, score_difference(scores, data, mode), 1e-8
        yield arrows, arrow_difference(arrows, data, mode), 1e-4
    yield references / "cpdags.json", cpdag_difference(references / "cpdags.json"), 1e-4


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("references", type=Path, help="The folder of reference values.")
    parser.add_argument("simulated", type=Path, help="The folder of static11.csv and mixed11.csv.")
    arguments = parser.parse_args()
    missed = False
    for path, difference, limit in differences(arguments.references, arguments.simulated):
        passed = difference < limit
        missed |= not passed
        print(f"{path.name:32} {difference:8.1e}  limit {limit:.0e}  {'ok' if passed else 'MISS'}")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
