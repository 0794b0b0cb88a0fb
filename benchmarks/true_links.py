"""Whether the links that are shown are real: on hard diaries, and on real cohorts.

    python -m benchmarks.true_links [--generator diaries.py] [--cohorts FILE...]

A generator is a further source of diaries, with the names that `_suites` reads. Each table compares
the defaults with the textbook model, with a straight line removed where one is found.
"""

import argparse
import runpy
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import mixbn
from mixbn.findings.checks.forecast import scores_of
from mixbn.findings.checks.holdout import split
from mixbn.findings.draws import joint_draws
from mixbn.findings.links import keyed
from tests.findings import hard_diaries

MODELS = {"default": {}, "textbook": mixbn.PRESETS["textbook"] | {"trend": "line-if-found"}}
SIZES = {"14 days": (1, 14, 40), "56 days": (1, 56, 40), "80 people": (80, 14, 10)}
"""People, days and seeds."""
LEARNT_PAIRS, FEWEST_HELD_OUT = 32, 8


@cache
def _suites(generator):
    """By name: what makes a diary, its items, its true links, and its complications."""
    own = hard_diaries
    kinds = ["none", *own.FOR_PATIENTS], ["none", *own.FOR_COHORTS]
    suites = {"7-point": (own.diary, own.ITEMS, [*own.LINKS], *kinds)}
    if generator:
        other = runpy.run_path(generator)
        links = [
            (*ends, lag) for lag, of in enumerate(("SAME_TIME", "LAGGED")) for ends in other[of]
        ]
        suites["generator"] = (
            other["diary"],
            other["ITEMS"],
            links,
            other["PATIENT"],
            other["COHORT"],
        )
    return suites


def _between_items(data, seconds=30, **settings):
    result = mixbn.fit(data, seed=1, threads=1, max_seconds=seconds, **settings)
    return keyed(mixbn.links(result).query("kind != 'self-loop'"))["evidence"]


def _count(job):
    """The false links in a diary without any, and the true ones found in a diary with five."""
    generator, suite, complication, size, seed, settings, gaps = job
    make, items, links, *_ = _suites(generator)[suite]
    true = {(*(sorted(ends) if lag == 0 else ends), lag) for *ends, lag in links}
    found = []
    for linked in (False, True):
        table = make(complication, seed, *SIZES[size][:2], linked)
        table[items] = table[items].mask(
            np.random.default_rng(seed).random(table[items].shape) < gaps
        )
        try:
            evidence = _between_items(mixbn.read(table, items=items), 3, **settings)
        except mixbn.InputError:  # Too few complete pairs.
            evidence = pd.Series([], dtype=str)
        found.append(set(evidence.index[evidence == "present"]))
    return len(found[0]), len(found[1] & true)


def _counts(pool, generator, suite, complication, size, models, gaps=0.0):
    row = {"diaries": suite, "size": size, "complication": complication}
    for name, settings in models.items():
        seeds = range(SIZES[size][2])
        jobs = [(generator, suite, complication, size, seed, settings, gaps) for seed in seeds]
        row[f"false, {name}"], row[f"true, {name}"] = np.mean([*pool.map(_count, jobs)], axis=0)
    return row


def complications(pool, arguments, models):
    for suite, (*_, patients, cohorts) in _suites(arguments.generator).items():
        for size, (people, *_) in SIZES.items():
            for complication in cohorts if people > 1 else patients:
                yield _counts(pool, arguments.generator, suite, complication, size, models)


def gaps(pool, arguments, models):
    """A fifth of single answers are missing."""
    models = {"every answer": {}, "complete pairs": {"missing": "complete"}}
    for suite in _suites(arguments.generator):
        for size in SIZES:
            yield _counts(pool, arguments.generator, suite, "none", size, models, gaps=0.2)


_read = cache(mixbn.read)


def _halves(job):
    path, seed, settings = job
    data = _read(path)
    people = np.random.default_rng(seed).permutation(data.people["id"].unique())
    halves = [_between_items(data.of_people(people[at::2]), 15, **settings) for at in (0, 1)]
    one, other = pd.concat(halves, axis=1).to_numpy().T
    pairs = np.r_[one, other], np.r_[other, one]
    present = pairs[0] == "present"
    return present.sum(), *((present & (pairs[1] == word)).sum() for word in ("absent", "present"))


def halves(pool, arguments, models):
    """Of the links present in half of the people, the shares that the other half calls so."""
    for path in arguments.cohorts:
        for name, settings in models.items():
            jobs = [(path, seed, settings) for seed in range(arguments.splits)]
            present, absent, again = np.mean([*pool.map(_halves, jobs)], axis=0)
            shares = {
                "absent, %": 100 * absent / present,
                "present again, %": 100 * again / present,
            }
            yield {"cohort": Path(path).stem, "model": name, "present": present / 2, **shares}


def _log_scores(job):
    """Of one person's later complete pairs, in the units of the answers, under each model."""
    path, person, models = job
    data = _read(path).of_people([person])
    complete, pairs = ~np.isnan(data.timeline.values).any(axis=1), data.timeline.pairs
    pairs = pairs[complete[pairs] & complete[pairs - 1]]
    if len(pairs) < LEARNT_PAIRS + FEWEST_HELD_OUT:
        return None
    is_early, scores, columns = np.arange(len(complete)) <= pairs[LEARNT_PAIRS - 1], [], set()
    for settings in models:
        try:
            parts = split(data, mixbn.Settings(**settings), is_early)
        except mixbn.InputError:  # Hardly any item varies.
            return None
        kept = np.flatnonzero(~np.isnan(parts.later).any(axis=1))[:LEARNT_PAIRS]
        result = mixbn.fit(parts.earlier, seed=1, threads=1, iterations=400, **settings)
        densities = scores_of(joint_draws(result), parts)[0] - np.log(parts.scales).sum(axis=1)
        scores.append(densities[kept].mean())
        columns.add(parts.columns)
    return scores if len(columns) == 1 else None


def _gains(pool, path, models):
    """[person, model]: the log score of a held-out prompt, less that under the textbook model."""
    people = _read(path).people["id"].unique()
    jobs = [(path, person, [MODELS["textbook"], *models]) for person in people]
    scores = np.array([own for own in pool.map(_log_scores, jobs) if own]).reshape(
        -1, len(models) + 1
    )
    return scores[:, 1:] - scores[:, :1]


def held_out(pool, arguments, models):
    for path in arguments.cohorts:
        if len(gains := _gains(pool, path, [{}])):
            figures = {"mean gain": gains.mean(), "median gain": np.median(gains)}
            yield {"cohort": Path(path).stem, "people": len(gains), **figures}


def priors(pool, arguments, models):
    """The mean gain under other priors, with each person's held within 3 of the default's."""
    grid = [{"bge_scale": t, "bge_freedom": a} for t in (0.5, 3, 6, 12) for a in (2, 6, 12)]
    grid += [{"same_time_links": 4}, {"lagged_links": 0.5}, {"self_loop_chance": 0.75}]
    table = pd.DataFrame(index=[" ".join(f"{k}={v}" for k, v in own.items()) for own in grid])
    for path in arguments.cohorts:
        if len(gains := _gains(pool, path, [{}, *grid])):
            table[Path(path).stem[:13]] = (gains[:, 1:] - gains[:, :1]).clip(-3, 3).mean(axis=0)
    return table.assign(mean=table.mean(axis=1)).reset_index(names="prior").to_dict("records")


def speed(pool, arguments, models):
    """A patient, from the file to the sentences and the baselines."""
    for days in (14, 56):
        seconds = []
        for seed, complication in enumerate(["none", *hard_diaries.FOR_PATIENTS]):
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, "patient.csv")
                hard_diaries.diary(complication, seed, days=days, linked=True).to_csv(
                    path, index=False
                )
                start = time.perf_counter()
                result = mixbn.fit(path, seed=seed)
                mixbn.sentences(result), mixbn.baselines(result)
                seconds.append(time.perf_counter() - start)
        yield {"days": days, "median s": statistics.median(seconds), "slowest s": max(seconds[1:])}


TABLES = {table.__name__: table for table in (complications, gaps, halves, held_out, speed, priors)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--generator")
    parser.add_argument("--cohorts", nargs="*", default=[])
    parser.add_argument("--splits", type=int, default=10)
    parser.add_argument("--tables", nargs="*", choices=TABLES, default=[*TABLES][:-1])
    parser.add_argument("--models", nargs="*", choices=MODELS, default=[*MODELS])
    arguments = parser.parse_args()
    with ProcessPoolExecutor() as pool:
        for name in arguments.tables:
            rows = TABLES[name](
                pool, arguments, {model: MODELS[model] for model in arguments.models}
            )
            print(f"\n{name}\n{pd.DataFrame(rows).round(2).to_string(index=False)}", flush=True)
