"""Small studies whose names would do harm if they were taken for markup."""

import numpy as np
import pandas as pd

import mixbn

GROUPS = ["<img src=x onerror=alert(1)>", "=1+1", "cost_$_in_$", "d", "e"]
ITEMS, FAR = [GROUPS[0], "mood", "calm", "tired"], 52


def cohort(groups=2, people=8, days=40):
    """A table and its true network. The people have IDs that begin with 'Private'."""
    size = {"groups": groups, "people": people, "days": days}
    made = mixbn.simulate(
        network="random", items=4, density=0.5, group_difference=0.7, seed=2, **size
    )
    names = dict(zip(made.table["group"].unique(), GROUPS, strict=False))
    table = made.table.assign(id="Private " + made.table["id"]).replace({"group": names})
    return table, made.truth.replace({"group": names})


def read(table, **options):
    return mixbn.read({"Private.csv": table.to_csv(index=False).encode()}, **options)


def planted(sign, people=24, rows=40, seed=0):
    """A cohort in which each network has one link, of this sign.

    'a' predicts 'b', 'c' goes with 'd', and people's averages of 'a' go with those of 'd'.
    """
    rng = np.random.default_rng(seed)
    values, means = rng.normal(size=(people, rows, 4)), rng.normal(size=(people, 1, 4))
    values[..., 3] += 0.7 * sign * values[..., 2]
    values[:, 1:, 1] += 0.6 * sign * values[:, :-1, 0]
    means[..., 3] = 0.4 * means[..., 3] + sign * means[..., 0]
    table = pd.DataFrame((values + 2 * means).reshape(-1, 4).round(2), columns=[*"abcd"])
    person, prompt = np.divmod(np.arange(people * rows), rows)
    ids = [f"Private {seed}-{at}" for at in person]
    return table.assign(id=ids, day=prompt // 10 + 1, beep=prompt % 10 + 1)


def eventful():
    """One diary: ITEMS[0] falls over each day, 'mood' rises on 21 March, and row FAR is far out."""
    rng = np.random.default_rng(0)
    day, beep = np.divmod(np.arange(200), 5)
    values = rng.normal(size=(200, len(ITEMS)))
    values[:, 0] -= 0.8 * beep
    values[:, 1] += 3 * (day >= 20)
    values[FAR] += [7, -7, 8, -6]
    hours = pd.to_timedelta(24 * day + 9 + 3 * beep, unit="h")
    clock = {"id": "Private Ada", "time": pd.Timestamp("2024-03-01") + hours}
    return pd.DataFrame(values.round(2), columns=ITEMS).assign(**clock)


def asked_in_part():
    """Two groups of people, who are asked three of four items at each prompt."""
    table = cohort(people=3, days=60)[0]
    items = table.columns[-4:]
    omitted = np.random.default_rng(0).integers(4, size=len(table))
    table[items] = table[items].mask(omitted[:, None] == np.arange(4))
    return table
