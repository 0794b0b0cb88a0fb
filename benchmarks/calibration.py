"""Do intervals, probabilities and promises hold? python -m benchmarks.calibration"""

import numpy as np
import pandas as pd

import mixbn
from tests.findings import studies

PATIENT = {"network": "symptoms", "days": 14, "beeps": 5, "missed": 0.25}
SIMULATED = {
    "patient, 14 days": PATIENT,
    "patient, 42 days, 7 points": {**PATIENT, "days": 42, "likert": 7},
    "20 people, 14 days": {"network": "random", "days": 14, "beeps": 5, "people": 20},
    "200 rows": {"network": "random"},
}
PLANTED = [(10, 14, 1, 0.55), (10, 42, 1, 0.33), (10, 14, 20, 0.13), (38, 42, 1, 0.35)]
"""Items, days, people, and a weight near the one that `sufficiency` calls findable."""


def intervals_and_probabilities():
    for study, seeds in ((studies.from_the_model, 150), (studies.from_the_prior, 100)):
        table = pd.concat({mode: studies.pooled(study, seeds, mode) for mode in mixbn.MODES})
        covered = {mode: f"{studies.coverage(table.loc[mode]):.3f}" for mode in mixbn.MODES}
        print(study.__name__, covered, arrowheads(table))
        print(studies.reliability(table).round(3))
    for name, options in SIMULATED.items():
        for mode in mixbn.MODES if "days" not in options else ["mixed"]:
            table = studies.pooled(studies.from_the_simulator, 30, mode, **options)
            covered = f"{studies.coverage(table):.3f} of {table['real'].sum()}"
            print(f"{name}, {mode}: covered {covered}; {arrowheads(table)}")


def arrowheads(table):
    drawn = table.query("real and directed and lag == 0")
    return f"same-time arrowheads on true links: {drawn['right_way'].sum()} of {len(drawn)} right"


def noise(seeds=60):
    for mode in mixbn.MODES:
        results = [mixbn.fit(studies.noise(seed), mode=mode, seed=seed) for seed in range(seeds)]
        present = np.mean([(mixbn.links(r)["evidence"] == "present").sum() for r in results])
        little = sum(mixbn.sufficiency(result).level == "little" for result in results[:10])
        print(f"noise, {mode}: {present:.2f} present links; 'show little' in {little} of 10")


def promises(seeds=40):
    for items, days, people, weight in PLANTED:
        count = seeds * 10 // items
        fits = [studies.planted(seed, weight, items, days, people) for seed in range(count)]
        curves = pd.concat(mixbn.sufficiency(result).curve for result, _ in fits[:8])
        mean = curves.groupby(["kind", "weight"])["power"].mean()
        for kind, found in pd.concat([found for _, found in fits], axis=1).mean(axis=1).items():
            said = np.interp(weight, mean[kind].index, mean[kind])
            print(
                f"{items=} {days=} {people=} {weight=} {kind}: said {said:.2f}, found {found:.2f}"
            )


if __name__ == "__main__":
    for part in (intervals_and_probabilities, noise, promises):
        part()
