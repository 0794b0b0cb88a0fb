"""False and true claims of a difference: python -m benchmarks.differences [DATA...]

DATA are the files of Fried et al. (2022) and Marian et al. (2022).
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import mixbn
from benchmarks.scoring import show
from tests.findings import var_cohorts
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
        found = mixbn.differences(result, *result.groups)
        tables = {"Link": found.table, "Between": found.between, "Overall": found.connectivity}
        rows.append({name: table["differs"].any() for name, table in tables.items()})
    claims = pd.DataFrame(rows)
    return {"Splits": splits, **(100 * claims.assign(Any=claims.any(axis=1)).mean())}


def true_claims(size, splits):
    """The percentage of pairs in which a link that only the second group has is claimed."""
    plain, rows = var_cohorts.persisting(6, correlation=0), []
    link = np.zeros((6, 6))
    link[0, 1] = size
    changed = var_cohorts.Truth(
        plain.temporal + link,
        *(var_cohorts.with_partials(np.roll(link, at, (0, 1))) for at in (2, 4)),
    )
    for seed in range(splits):
        one, other = (
            var_cohorts.cohort(truth, 2 * seed + at, people=40, prompts=60, differ=0.1)
            for at, truth in enumerate((plain, changed))
        )
        data = diary(stacked(a=one, b=other.eval("id = id + 40")), items=plain.items)
        found = mixbn.differences(brief_fit(data), "a", "b")
        claimed = pd.concat([found.table, found.between]).query("differs")
        ends = set(
            zip(
                claimed["network"],
                claimed[["from", "to"]].max(axis=1),
                claimed[["from", "to"]].min(axis=1),
                strict=True,
            )
        )
        planted = {"temporal": 1, "contemporaneous": 3, "between": 5}.items()
        rows.append({name: (name, f"item{at}", f"item{at - 1}") in ends for name, at in planted})
    return 100 * pd.DataFrame(rows).mean()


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
        cases = {path.name: real_splits(path, 2) for path in arguments.data}
    else:
        sizes = {size: true_claims(size, arguments.splits // 4) for size in (0.1, 0.2, 0.6)}
        show("Percent found of links that one group has, by weight", pd.DataFrame(sizes).T)
    found = {name: false_claims(make, arguments.splits) for name, make in cases.items()}
    show("Percent with a claim, of groups that do not differ", pd.DataFrame(found).T)


if __name__ == "__main__":
    main()
