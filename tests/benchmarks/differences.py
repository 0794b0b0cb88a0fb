"""False and true claims of a difference: python -m tests.benchmarks.differences [DATA...]

DATA are the files of Fried et al. (2022) and Marian et al. (2022), and cohort38.csv.
"""

import argparse
import time
from functools import partial
from itertools import combinations
from pathlib import Path

import pandas as pd

import mixbn
from mixbn.findings.links import keyed
from tests.benchmarks.scoring import show
from tests.findings.cohorts import at_random, brief_fit, diary, people, stacked, two_groups

REAL_ITEMS = {"fried": r"^Q\d+$", "marian": r"^(GAD_Q|PHQ|Thought)\d+$"}


def real_splits(path, groups):
    """A function from a seed to the file's people in random groups."""
    table = pd.read_csv(path)
    pattern = next(text for name, text in REAL_ITEMS.items() if name in path.name)
    items = list(table.filter(regex=pattern))
    person = mixbn.read(table, items=items).roles.id
    return lambda seed: diary(at_random(table, person, groups, seed), items=items)


def uneven(seed):
    many = people(2 * seed + 1, 24, items=6, rows=15, first=8)
    return diary(stacked(a=people(2 * seed, 8, items=6, rows=90), b=many))


def twice(seed, count, rows):
    same = partial(people, count=count, items=6, rows=rows, who=seed)
    return diary(stacked(a=same(2 * seed), b=same(2 * seed + 1).eval(f"day = day + {rows}")))


def false_claims(make, splits):
    rows = []
    for seed in range(splits):
        result = brief_fit(make(seed), iterations=160, burn_in=100)
        table = mixbn.differences(result, *result.groups).table
        rows.append((table["differs"].any(), (table["low"] * table["high"] > 0).sum()))
    claims, unchecked = pd.DataFrame(rows).T.to_numpy(float)
    return {
        "Splits": splits,
        "With a claim": f"{claims.sum():.0f} ({claims.mean():.1%})",
        "Unchecked: with a difference": f"{(unchecked > 0).mean():.0%}",
        "Unchecked: links a split": f"{unchecked.mean():.1f}",
    }


def true_claims(path):
    result = mixbn.fit(mixbn.read(path, group="group"), pooling="separate", seed=1, max_seconds=20)
    truth, rows = mixbn.read_edges(path.with_suffix(".truth.csv")), []
    for pair in combinations(result.groups, 2):
        started = time.process_time()
        table = keyed(mixbn.differences(result, *pair).table)
        seconds = time.process_time() - started
        owners = sum(table.index.isin(keyed(truth[truth["group"] == g]).index) * 1 for g in pair)
        counts = table["differs"].groupby(owners).agg(["size", "sum"])
        rows.append(counts.rename({0: "Neither", 1: "One", 2: "Both"}))
        print(pair, f"{seconds:.2f} CPU seconds")
    total = sum(rows).set_axis(["Links", "Claimed"], axis=1).rename_axis("Groups with the link")
    show(f"{path.name}, all pairs", total)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="*", type=Path)
    parser.add_argument("--splits", type=int, default=200)
    arguments = parser.parse_args()
    cases = {
        "12 and 12 people, 60 days": lambda seed: diary(two_groups(seed, (12, 12), items=6)),
        "8 people of 90 days, 24 of 15": uneven,
        "The same 12 people twice": partial(twice, count=12, rows=40),
        "One person, twice 150 days": partial(twice, count=1, rows=150),
    }
    if arguments.data:
        real = [path for path in arguments.data if not path.with_suffix(".truth.csv").exists()]
        cases = {path.name: real_splits(path, 2) for path in real}
        for path in set(arguments.data) - set(real):
            true_claims(path)
    found = {name: false_claims(make, arguments.splits) for name, make in cases.items()}
    if found:
        show("Groups that do not differ", pd.DataFrame(found).T)


if __name__ == "__main__":
    main()
