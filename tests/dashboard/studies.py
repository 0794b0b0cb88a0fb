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
