"""Whether the three networks mean what they say: on simulated cohorts, and on real ones.

    python -m benchmarks.networks [--cohorts FILE...] [--diaries FILE...]
        [--mlvar DATA REFERENCE]...

A reference is mlVAR's result for that data file, as a table with the columns network, from, to,
weight and se. Its items are the ones that are fitted.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import mixbn
from tests.findings import var_cohorts

_read = cache(mixbn.read)
COHORTS = {
    "90 × 72, alike": {},
    "90 × 72, differ by 0.1": {"differ": 0.1},
    "40 × 60, differ by 0.1, 75% answered": {
        "people": 40,
        "prompts": 60,
        "differ": 0.1,
        "answered": 0.75,
    },
    "150 × 24, differ by 0.05": {"people": 150, "prompts": 24, "differ": 0.05},
    "50 × 240, differ by 0.12": {"people": 50, "prompts": 240, "differ": 0.12},
}


def _arrowheads(result, network=None):
    shown = mixbn.links(result, network).query("lag == 0 and directed and probability >= 0.85")
    return set(zip(shown["from"], shown["to"], strict=True))


def _false_claims(seed):
    result = var_cohorts.fitted(var_cohorts.persisting(), seed)
    present = "evidence == 'present' and kind in ('lagged', 'between people')"
    return {
        "predictions": len(mixbn.links(result).query(present)),
        "arrowheads": len(_arrowheads(result)),
        "between-person links": len(mixbn.links(result, "between").query(present)),
        "fitted lagged edges": len(mixbn.links(result, "fitted").query(present)),
        "fitted arrowheads": len(_arrowheads(result, "fitted")),
    }


def persisting(pool, arguments):
    """False claims a fit, of items that persist and have correlated shocks."""
    return [pd.DataFrame(pool.map(_false_claims, range(100))).mean()]


def _covered(job):
    seed, design = job
    truth = var_cohorts.random_truth(seed)
    return var_cohorts.covered(truth, var_cohorts.fitted(truth, seed, **design))


def coverage(pool, arguments):
    """Of 95% intervals, in percent."""
    for name, design in COHORTS.items():
        found = pd.concat(pool.map(_covered, [(seed, design) for seed in range(40)]))
        for which, rows in (("all", found), ("not 0", found[found["true"] != 0])):
            yield {"cohort": name, "truths": which, **100 * rows.groupby("of")["covered"].mean()}


def _directions(job):
    seed, options = job
    made = mixbn.simulate(network="raf", beeps=5, seed=seed, **options)
    result = mixbn.fit(made.table, mode=options["mode"], seed=1, threads=1, max_seconds=5)
    true = set(map(tuple, made.truth.query("lag == 0")[["from", "to"]].to_numpy()))
    counts = {}
    for name, network in (("drawn", None), ("fitted graph", "fitted")):
        arrows = _arrowheads(result, network)
        counts |= {f"{name}, right": len(arrows & true), f"{name}, wrong": len(arrows - true)}
    return counts


def directions(pool, arguments):
    """Same-time arrowheads a fit, on the RAF pathway."""
    for mode in ("static", "mixed"):
        for days, weights in ((20, "strong"), (200, "strong"), (200, "moderate")):
            options = {"mode": mode, "days": days, "weights": weights}
            found = pool.map(_directions, [(seed, options) for seed in range(10)])
            yield options | pd.DataFrame(found).mean().to_dict()


def _halves(job):
    path, seed = job
    data = _read(path)
    people = np.random.default_rng(seed).permutation(data.people["id"].unique())
    fits = [
        mixbn.fit(data.of_people(people[at::2]), seed=1, threads=1, max_seconds=5) for at in (0, 1)
    ]
    counts = {}
    for name, network in (("drawn", None), ("fitted graph", "fitted")):
        one, other = (_arrowheads(fit, network) for fit in fits)
        counts[f"{name}, in a half"] = (len(one) + len(other)) / 2
        counts[f"{name}, agree"] = len(one & other)
        counts[f"{name}, oppose"] = len(one & {arrow[::-1] for arrow in other})
    for name in ("temporal", "between"):
        tables = [
            mixbn.networks(fit).query(f"network == '{name}' and `from` != to") for fit in fits
        ]
        both = tables[0].merge(
            pd.concat(
                [tables[1], tables[1].rename(columns={"from": "to", "to": "from"})][
                    : 1 + (name == "between")
                ]
            ),
            on=["from", "to"],
        )
        present = both[(both["evidence_x"] == "present") | (both["evidence_y"] == "present")]
        counts[f"{name}, present"] = len(present)
        counts[f"{name}, same sign"] = (present["weight_x"] * present["weight_y"] > 0).sum()
    return counts


def halves(pool, arguments):
    """Totals over the splits: arrowheads, and the other half's sign of links present in either."""
    for path in arguments.cohorts:
        found = pool.map(_halves, [(path, seed) for seed in range(100, 100 + arguments.splits)])
        yield {"cohort": Path(path).stem[:16], **pd.DataFrame(found).sum()}


def mlvar(pool, arguments):
    """The correlation of weights between items, and the evidence for mlVAR's clear cross-lags."""
    for path, reference in arguments.mlvar:
        theirs = pd.read_csv(reference).query("`from` != to")
        undirected = theirs[theirs["network"] != "temporal"]
        theirs = pd.concat([theirs, undirected.rename(columns={"from": "to", "to": "from"})])
        data = mixbn.read(path, items=list(theirs["from"].unique()))
        for preset in ("default", "textbook"):
            result = mixbn.fit(data, seed=1, max_seconds=20, **mixbn.PRESETS.get(preset, {}))
            both = mixbn.networks(result).merge(theirs, on=["network", "from", "to"])
            row = {
                name: own["weight_x"].corr(own["weight_y"])
                for name, own in both.groupby("network", sort=False)
            }
            clear = both.loc[abs(both["weight_y"] / both["se"]) > 3, "evidence"]
            row |= {word: sum(clear == word) for word in ("present", "undecided", "absent")}
            yield {"cohort": Path(path).stem, "model": preset, **row}


def _responses(job):
    path, seed = job
    result = mixbn.fit(_read(path), seed=seed, threads=1, max_seconds=5)
    return np.sign([mixbn.what_if(result, item).table["estimate"] for item in result.items]).ravel()


def seeds(pool, arguments):
    """The responses of What if whose sign is not the same for 10 seeds."""
    for path in arguments.diaries:
        signs = np.array([*pool.map(_responses, [(path, seed) for seed in range(10)])])
        yield {
            "diary": Path(path).stem,
            "responses": signs.shape[1],
            "vary": np.sum(np.ptp(signs, axis=0) > 0),
        }


TABLES = {
    table.__name__: table for table in (persisting, coverage, directions, halves, mlvar, seeds)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cohorts", nargs="*", default=[])
    parser.add_argument("--diaries", nargs="*", default=[])
    parser.add_argument("--mlvar", nargs=2, action="append", default=[])
    parser.add_argument("--splits", type=int, default=10)
    parser.add_argument("--tables", nargs="*", choices=TABLES, default=[*TABLES])
    arguments = parser.parse_args()
    with ProcessPoolExecutor() as pool:
        for name in arguments.tables:
            rows = pd.DataFrame(TABLES[name](pool, arguments))
            print(f"\n{name}\n{rows.round(2).to_string(index=False)}", flush=True)
