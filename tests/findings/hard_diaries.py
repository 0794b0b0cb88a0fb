"""Simulated diaries on 7-point scales, each with one complication that the model knows nothing of.

Without `linked` the items are unrelated, so every link between two of them is false.
"""

import numpy as np
import pandas as pd

ITEMS = list("abcdefgh")
LINKS = {("a", "b", 0): 0.5, ("c", "d", 0): -0.4, ("e", "f", 0): 0.4}
LINKS |= {("b", "g", 1): 0.35, ("d", "h", 1): -0.35}
FOR_PATIENTS = [
    *("slow wave", "recovery", "two short episodes", "step in two items", "Mondays"),
    *("rhythm at random times", "straight-lining", "fading variance", "heavy tails"),
]
FOR_COHORTS = [
    *("larks and owls", "own steps", "own drifts", "a public event", "straight-lining"),
    *("near the top", "a few with a link", "a branched item"),
]
BEEPS = 6


def diary(complication="none", seed=0, people=1, days=28, linked=False, answered=0.75):
    rng = np.random.default_rng([seed, people, days])
    loadings = rng.uniform(0.6, 1.3, len(ITEMS)) * rng.choice([-1, 1], len(ITEMS))
    persistence, usual = rng.uniform(0.1, 0.5, len(ITEMS)), rng.uniform(3, 5, len(ITEMS))
    if complication == "step in two items":
        loadings[[1, 3, 4, 5, 6, 7]] = 0
    day, beep = np.divmod(np.arange(days * BEEPS), BEEPS)
    frames = []
    for person in range(people):
        hour = 9 + 2 * (beep + rng.random(len(day)) * (complication == "rhythm at random times"))
        start = pd.Timestamp("2025-02-03") + pd.Timedelta(days=int(rng.integers(7)))
        time = (start + pd.to_timedelta(day + hour / 24, "D")).round("min")
        values = _ups_and_downs(rng, complication, persistence, len(day), linked, person)
        values += np.outer(_level(rng, complication, time), loadings)
        values += usual + (people > 1) * rng.normal(0, 0.5, len(ITEMS))
        answers = _answered(rng, complication, np.clip(np.round(values), 1, 7), answered)
        frames.append(pd.DataFrame(answers, columns=ITEMS).assign(id=person + 1, time=time))
    return pd.concat(frames, ignore_index=True)


def _level(rng, complication, time):
    share, hour = np.linspace(0, 1, len(time)), np.asarray(time.hour + time.minute / 60)
    at = rng.uniform(0.2, 0.8)
    levels = {
        "slow wave": np.sin(2 * np.pi * (rng.uniform(1, 2.5) * share + at)),
        "recovery": 2.5 * np.exp(-4 * share) - 0.6,
        "two short episodes": 1.8 * (np.abs(np.abs(share - 0.5) - at / 2) < 0.05),
        "step in two items": 2.0 * (share > at) - 1,
        "Mondays": 1.5 * np.asarray(time.day_of_week == 0),
        "rhythm at random times": 2 * ((hour - 14) / 7) ** 2 - 0.5,
        "larks and owls": rng.normal() * (hour - 14) / 5,
        "own steps": rng.normal() * (share > at),
        "own drifts": 1.5 * rng.normal() * (share - 0.5),
        "a public event": 1.2 * np.asarray(np.isin(time.day, [12, 13])),
    }
    return levels.get(complication, 0 * share)


def _ups_and_downs(rng, complication, persistence, rows, linked, person):
    weights = np.array([np.zeros((len(ITEMS),) * 2), np.diag(persistence)])
    for (source, target, lag), weight in LINKS.items():
        weights[lag, ITEMS.index(target), ITEMS.index(source)] = weight * linked
    if complication == "a few with a link" and person < 3:
        weights[0, -1, 0] = 1.5
    shocks = rng.standard_normal((rows, len(ITEMS)))
    if complication == "heavy tails":
        shocks /= np.sqrt(rng.chisquare(3, (rows, 1)) / 2)
    if complication == "fading variance":
        shocks *= np.geomspace(1.8, 0.5, rows)[:, None]
    values = 0.9 * shocks @ np.linalg.inv(np.eye(len(ITEMS)) - weights[0]).T
    for row in range(1, rows):
        values[row] += weights[1] @ values[row - 1]
    return values


def _answered(rng, complication, answers, share):
    some = rng.random(len(answers)) < 0.06
    if complication == "straight-lining":
        answers[some] = rng.choice([1, 4, 7], (some.sum(), 1))
    if complication == "near the top":
        answers[some] = rng.choice([6, 7, 7], (some.sum(), len(ITEMS)))
    if complication == "a branched item":
        answers[rng.random(len(answers)) < 0.7, -2:] = np.nan
    answers[rng.random(len(answers)) > share] = np.nan
    return answers
