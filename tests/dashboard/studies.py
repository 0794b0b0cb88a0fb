"""Small studies with groups or genes, whose names would do harm if they were taken for markup."""

import mixbn

GROUPS = ["<img src=x onerror=alert(1)>", "=1+1", "cost_$_in_$", "d", "e"]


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
