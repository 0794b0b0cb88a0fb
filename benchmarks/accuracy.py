"""AUPRC beside PCMCI+ on simulated diaries: python -m benchmarks.accuracy

Needs tigramite and joblib, which are not dependencies of mixbn.
"""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from tigramite.data_processing import DataFrame
from tigramite.independence_tests.parcorr import ParCorr
from tigramite.pcmci import PCMCI

import mixbn
from benchmarks.scoring import show, with_error

# Rows and seeds. Short diaries vary most, and cost least.
SEEDS = {50: 40, 150: 20, 1000: 10}
DIARIES = {"Complete": {"beeps": 1}, "Gappy": {"beeps": 5, "missed": 0.2}}
NETWORKS = ({"network": "symptoms"}, {"network": "random", "items": 10, "density": 0.5})
ALPHAS = (0.01, 0.05, 0.2, 0.4)
MISSING = -999.0


def pcmci_rankings(table, pairs, lag_pairs):
    """PCMCI+ on exactly mixbn's lag pairs, at each level and by each of its two statistics."""
    items = table.columns.difference(["day", "beep"])
    values = table[items].to_numpy(float, na_value=MISSING)
    gappy = "beep" in table
    if gappy:
        days = values.reshape(table["day"].nunique(), -1, len(items))
        values = np.insert(days, 0, MISSING, axis=1).reshape(-1, len(items))  # The nights.
    else:
        values = np.insert(values, 0, MISSING, axis=0)  # It drops two rows where mixbn drops one.
    answered = (values != MISSING).all(axis=1)
    paired = answered & np.roll(answered, 1)
    assert paired.sum() == lag_pairs
    frame = DataFrame(values, mask=np.tile(~paired[:, None], len(items)), missing_flag=MISSING)
    # The parents of a lagged item lie two prompts back, so with gaps they would cost many pairs.
    limits = {"max_conds_px_lagged": 0} if gappy else {}
    cells = items.get_indexer(pairs["from"]), items.get_indexer(pairs["to"]), pairs["lag"]
    search = PCMCI(frame, ParCorr(mask_type="y"))
    for alpha in ALPHAS:
        found = search.run_pcmciplus(tau_max=1, pc_alpha=alpha, **limits)
        yield f"{alpha}, p", pairs.assign(p_link=-found["p_matrix"][cells])
        yield f"{alpha}, r", pairs.assign(p_link=np.abs(found["val_matrix"][cells]))


def auprcs(edges, truth):
    found = mixbn.evaluate(edges, truth, by="p_link")
    lagged = found.lagged.edges
    crossed = replace(found, edges=lagged[lagged["from"] != lagged["to"]])
    return {"Same-time": found.same_time.auprc, "Cross-lagged": crossed.auprc, "All": found.auprc}


def measure():
    sizes = [(rows, seed) for rows, seeds in SEEDS.items() for seed in range(seeds)]
    records = []
    for (diary, design), (rows, seed) in product(DIARIES.items(), sizes):
        days = rows // design["beeps"]
        simulated = mixbn.simulate(days=days, likert=7, seed=seed, **design, **NETWORKS[seed % 2])
        result = mixbn.fit(mixbn.read(simulated.table), seed=seed, threads=1)
        rivals = pcmci_rankings(simulated.table, result.pairs, result.observations.count)
        for method, edges in [("mixbn", result.edges), *rivals]:
            for links, auprc in auprcs(edges, simulated.truth).items():
                records.append((diary, rows, links, seed, method, auprc))
    return pd.DataFrame(records, columns=["Diary", "Rows", "Links", "seed", "method", "auprc"])


def compare(runs):
    """Holds mixbn's defaults against the choice that turned out best for PCMCI+."""
    rivals = runs.pivot_table("auprc", "seed", "method")
    ours = rivals.pop("mixbn")
    best = rivals.mean().idxmax()
    lead = with_error(ours - rivals[best], "+.3f")
    means = {"mixbn": f"{ours.mean():.3f}", "PCMCI+": f"{rivals[best].mean():.3f}"}
    return pd.Series({**means, "Lead": lead, "Its best α, statistic": best})


def report(runs):
    table = runs.groupby(["Diary", "Rows", "Links"], sort=False).apply(compare)
    show("Mean AUPRC", table)


if __name__ == "__main__":
    report(measure())
