"""Small simulated files, under the names that the manual's examples use."""

import numpy as np

import mixbn

_DIARY = {"network": "symptoms", "days": 14, "beeps": 5, "missed": 0.1, "likert": 7, "seed": 1}


def write_all(folder):
    diary = mixbn.simulate(**_DIARY).table
    diary.iloc[:, :-2].to_csv(folder / "diary.csv", index=False)

    items = ["Sad", "Tired", "Worried", "Tense"]
    study = _DIARY | {"network": "random", "items": 4, "names": items, "density": 0.5}
    cohort = mixbn.simulate(**study, groups=2, people=5, group_difference=0.5).table
    stages = dict(zip(cohort["group"].unique(), ("early", "late"), strict=True))
    cohort["stage"] = cohort.pop("group").map(stages)
    is_new = cohort["id"] == cohort["id"].iloc[0]
    cohort[~is_new].to_csv(folder / "cohort.csv", index=False)
    cohort[is_new].drop(columns="stage").to_csv(folder / "patient.csv", index=False)

    names = ["CCA1", "LHY", "TOC1", "PRR7", "PRR9", "ELF4"]
    genes = mixbn.simulate(network="random", mode="dynamic", items=6, names=names, rows=40, seed=1)
    genes.table.assign(age=np.arange(40) // 6).to_csv(folder / "genes.csv", index=False)
