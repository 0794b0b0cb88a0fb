"""CPU seconds for each chain until two chains agree, side by side with Gibby and BiDAG.

python -m benchmarks.peers DATA_FOLDER --gibby PATH [--rscript PATH] [--seeds N]

The peers are installed elsewhere, and Rscript must find BiDAG. All three sample from the same
scores and are compared at the same ladder of lengths. Needs Linux.

Like is charged for like. Everyone starts from the finished gram matrix, and each chain pays for
the whole set-up. Gibby's scores cost it no more than mixbn's own table of them takes. The length
at which two chains agree is found first, and mixbn and Gibby are then timed on an unbroken run of
that length. Reading and preparing the data, compiling, writing a peer's input and turning its DAGs
into edge scores are charged to nobody. Only mixbn pays for its own CPDAGs, traces and verdicts, and
only Gibby for starting a process and parsing its scores.
"""

import argparse
import itertools
import math
import os
import resource
import subprocess
import tempfile
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numba
import numpy as np

import mixbn
from mixbn.graph.cpdag import cpdag
from mixbn.model.bge import family_score
from mixbn.problems.single import NetworkProblem
from mixbn.run.tasks import Tasks
from mixbn.samplers.parent_sets import make_parent_sets

CASES = {
    # Gibby's basic, REV and Markov-blanket moves for each draw, and its pruning mode, tuned to
    # each case. With a fan-in of 3 it is fastest without basic moves.
    "static11": (0, 30, 1, 0),
    "mixed11": (0, 10, 1, 0),
    "static33": (0, 100, 3, 0),
    "mixed33": (0, 30, 10, 0),
}
AGREEMENT = 0.05
FAN_IN = 3
RUNGS_TO_FIVEFOLD = 9
LADDER = [round(10 * 5 ** (rung / RUNGS_TO_FIVEFOLD)) for rung in range(61)]
"""Lengths 20% apart. A peer's burn-in, a fifth of its length, is itself a rung."""
MOST_SECONDS = 20
FEWEST_BIDAG_SECONDS = 3
MOST_EXACT_NODES = 11


class Timing(NamedTuple):
    """CPU seconds for each chain. The scores are None if it was stopped before agreement."""

    set_up: float
    sampling: float
    draws: int
    scores: np.ndarray | None

    @property
    def total(self):
        return self.set_up + self.sampling


def middle(timings):
    """The median run, where one that never agreed is slower than any that did."""
    ranked = sorted(timings, key=lambda run: (run.scores is None, run.total, run.draws))
    return ranked[(len(ranked) - 1) // 2]


def agree(scores):
    return np.ptp(scores, axis=0).max() <= AGREEMENT


def begin(problem, seed):
    settings = problem.settings.replace(chains=2, tolerance=0, seed=seed)
    started = time.process_time()
    [chains] = replace(problem, settings=settings).new_tasks()
    chains.sampler.prepare()
    return chains, chains.stopping_rule(), time.process_time() - started


def time_mixbn(problem, seed):
    """Play the rounds of a run, so that its warm-ups, verdicts and restarts all count."""

    def result_of(chains):
        return mixbn.Result(Tasks([chains]), problem=problem)

    (run, rule, _), lengths, scores = begin(problem, seed), LADDER[RUNGS_TO_FIVEFOLD:], None
    while scores is None and run.seconds < 2 * MOST_SECONDS and run.draws < lengths[-1]:
        length = next(length for length in lengths if length > run.draws)
        run = run.advanced(rule, run.chains[0].warm_up_left or length - run.draws)
        if run.draws == length and agree(result_of(run).chain_scores):
            scores = result_of(run).scores
    again, rule, set_up = begin(problem, seed)
    started = time.process_time()
    while left := run.total_draws - again.total_draws:
        again = again.advanced(rule, left)
    sampling = time.process_time() - started
    assert (result_of(again).chain_scores == result_of(run).chain_scores).all()
    return Timing(set_up, sampling / 2, run.total_draws, scores)


def time_verdict(data, settings, seed):
    """The CPU seconds of a whole default run, all four chains together, and its result."""
    started = time.process_time()
    result = mixbn.fit(data, settings, seed=seed, max_seconds=2 * MOST_SECONDS)
    return time.process_time() - started, result


def climb(problem, chains):
    """Yield each length, and the two chains' mean scores if they agree there.

    A chain is a function from a number of draws to its next DAGs.
    """
    totals = [np.zeros((2, *problem.posterior.shape))]
    for rung, (made, length) in enumerate(itertools.pairwise([0, *LADDER])):
        counts = [sum(cpdag(dag).astype(int) for dag in take(length - made)) for take in chains]
        totals.append(totals[-1] + counts)
        if (first := rung - RUNGS_TO_FIVEFOLD) >= 0:
            kept = (totals[-1] - totals[first + 1]) / (length - LADDER[first])
            yield length, kept.mean(axis=0)[problem.cells] if agree(kept) else None


@numba.njit
def score_families(statistics, child, sets, groups):
    """Each set's score, and the log of their sum in each group. Sets are padded with -1."""
    family, factor = np.empty(FAN_IN + 1, np.int64), np.empty((FAN_IN + 1, FAN_IN + 1))
    scores, best = np.empty(len(sets)), np.full(groups[-1] + 1, -np.inf)
    for row in range(len(sets)):
        size = 0
        while size < FAN_IN and sets[row, size] >= 0:
            family[size] = sets[row, size]
            size += 1
        family[size] = child
        scores[row] = family_score(statistics, family[: size + 1], factor)
        best[groups[row]] = max(best[groups[row]], scores[row])
    sums = np.zeros_like(best)
    for row in range(len(sets)):
        sums[groups[row]] += math.exp(scores[row] - best[groups[row]])
    return scores, best + np.log(sums)


def subsets(members, most):
    return [part for size in range(most + 1) for part in itertools.combinations(members, size)]


class ScoreFile:
    """Gibby's input. Lagged parents are summed out, which leaves it a smaller, static problem."""

    def __init__(self, posterior, path):
        self.path, self.shape, self.seconds, self.tables = path, posterior.shape, 0.0, []
        nodes, columns = self.shape
        lagged = [subsets(range(nodes, columns), FAN_IN - size) for size in range(FAN_IN + 1)]
        same_time = subsets(range(nodes - 1), FAN_IN)
        groups = np.repeat(range(len(same_time)), [len(lagged[len(now)]) for now in same_time])
        padding = (-1,) * FAN_IN
        others = np.array(
            [(now + past + padding)[:FAN_IN] for now in same_time for past in lagged[len(now)]]
        )
        score_families(posterior.statistics, nodes - 1, others[:1], groups[:1])
        lines = [nodes]
        for child in range(nodes):
            sets = others + ((child <= others) & (others < nodes - 1))
            started = time.process_time()
            scores, sums = score_families(posterior.statistics, child, sets, groups)
            self.seconds += time.process_time() - started
            named = [[other + (other >= child) for other in now] for now in same_time]
            lines.append(f"{child} {len(named)}")
            for score, now in zip(sums - sums.max(), named, strict=True):
                lines.append(" ".join([f"{score:.4f}", *map(str, [len(now), *now])]))
            masks = np.array([sum(1 << parent for parent in now) for now in named])
            self.tables.append((masks, sets, np.cumsum(np.exp(scores - sums[groups]))))
        path.write_text("".join(f"{line}\n" for line in lines))
        started = time.process_time()
        make_parent_sets(posterior)
        self.seconds = min(self.seconds, time.process_time() - started)

    def completed(self, dags, rng):
        """Same-time DAGs with their lagged parents drawn back, exactly."""
        nodes, columns = self.shape
        graphs = np.zeros((len(dags), nodes, columns + 1), np.bool_)
        for child, (masks, sets, cumulative) in enumerate(self.tables):
            order = masks.argsort()
            groups = order[masks.searchsorted(dags[:, child] @ 2 ** np.arange(nodes), sorter=order)]
            # Each group's chances add up to 1, so group g spans g to g + 1.
            rows = cumulative.searchsorted(groups + rng.uniform(1e-9, 1 - 1e-9, len(dags)))
            graphs[np.arange(len(dags))[:, None], child, sets[rows]] = True
        return graphs[:, :, :columns]


def gibby_command(program, file, tuning, seed, draws):
    options = dict(zip(("FBM", "REV", "MBR", "P"), tuning, strict=True))
    options |= {"d": FAN_IN, "p": 0, "R": seed, "burnin": 0, "iter": draws}
    words = (word for name, value in options.items() for word in (f"-{name}", str(value)))
    return [program, file.path, *words]


def quietly(file):
    return {"cwd": file.path.parent, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


@contextmanager
def gibby_chain(program, file, tuning, seed):
    """Gibby reports only running means. Their differences, draw by draw, are its DAGs."""
    nodes, rng, (source, sink) = file.shape[0], np.random.default_rng(seed), os.pipe()
    moves = "-".join(itertools.compress(("FBM", "REV", "MBRrev"), tuning))
    link = file.path.parent / "results" / f"{file.path.stem}_gibby_iPPE_R{seed}_{moves}.txt"
    link.parent.mkdir(exist_ok=True)
    link.symlink_to(f"/dev/fd/{sink}")
    command = [*gibby_command(program, file, tuning, seed, LADDER[-1]), "-iPPE", "1"]
    made, counts = 0, np.zeros((nodes, nodes))
    places = np.array([1, 0, *10.0 ** -np.arange(1, 7), 0])

    def take(draws):
        nonlocal made, counts
        dags = np.empty((draws, nodes, nodes), np.bool_)
        for dag in dags:
            text = np.frombuffer(pipe.read(len(places) * nodes**2 + 1), np.uint8)[:-1]
            means = (text.reshape(-1, len(places)) - ord("0")) @ places
            made, before = made + 1, counts
            counts = np.rint(means.reshape(nodes, nodes).T * made)
            dag[:] = counts > before
        return file.completed(dags, rng)

    with (
        os.fdopen(source, "rb") as pipe,
        subprocess.Popen(command, pass_fds=[sink], **quietly(file)) as run,
    ):
        os.close(sink)
        try:
            yield take
        finally:
            run.kill()
            link.unlink()


def gibby_seconds(program, file, tuning, seed, draws):
    """The same chain again, without the cost of printing every draw."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(gibby_command(program, file, tuning, seed, draws), check=True, **quietly(file))
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def time_gibby(program, problem, tuning, seeds, folder):
    """Every seed's length is found, and the chains of the median one are timed."""
    file, runs = ScoreFile(problem.posterior, folder / "scores.jkl"), []
    loading = min(gibby_seconds(program, file, tuning, 1, 0) for _ in range(2))
    pace = (gibby_seconds(program, file, tuning, 1, 1000) - loading) / 1000
    for seed in range(seeds):
        pair = (2 * seed + 1, 2 * seed + 2)
        first, second = (gibby_chain(program, file, tuning, each) for each in pair)
        with first as one, second as other:
            for draws, scores in climb(problem, [one, other]):
                if scores is not None or draws * pace > MOST_SECONDS:
                    break
        runs.append((draws, pair, scores))
    draws, pair, _ = sorted(runs, key=lambda run: run[0])[(seeds - 1) // 2]
    seconds = np.mean([gibby_seconds(program, file, tuning, each, draws) for each in pair])
    pace = (seconds - loading) / draws
    return [Timing(file.seconds + loading, pace * run[0], run[0], run[2]) for run in runs]


@contextmanager
def bidag_chain(rscript, posterior, folder, seed, seconds):
    """Keeps the chain's set-up and sampling time up to date in `seconds`."""
    script = Path(__file__).with_name("peers_bidag.R")
    command = [rscript, script, folder, *map(str, (posterior.shape[0], FAN_IN, seed))]

    def take(draws):
        run.stdin.write(b"%d\n" % draws)
        run.stdin.flush()
        seconds[:] = [float(word) for word in run.stdout.readline().split()]
        text = b"".join(run.stdout.readline().strip() for _ in range(draws))
        return np.frombuffer(text, np.uint8).reshape(draws, *posterior.shape) == ord("1")

    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as run:
        yield take


def time_bidag(rscript, problem, seeds, folder, most_seconds):
    """Stops once most seeds have sampled for `most_seconds` in vain, as the median has then too."""
    posterior, runs = problem.posterior, []
    gram, dof, size_score = posterior.statistics
    columns = len(gram)
    # BiDAG's R is not divided by a + m, so its constants are not made up for that.
    powers = (dof + 2 * np.arange(columns) + 1) / 2
    constants = size_score[:columns] + powers * math.log(dof)
    gram = np.c_[gram * dof, np.full(columns, dof), constants]
    np.savetxt(folder / "gram.csv", gram, delimiter=",")
    np.savetxt(folder / "values.csv", problem.observations.values, delimiter=",")
    for seed in range(seeds):
        seconds = np.zeros((2, 2))
        first, second = (
            bidag_chain(rscript, posterior, folder, 2 * seed + at, seconds[at]) for at in (0, 1)
        )
        with first as one, second as other:
            for draws, scores in climb(problem, [one, other]):
                timing = Timing(*seconds.mean(axis=0), draws, scores)
                if scores is not None or timing.sampling > most_seconds:
                    break
        runs.append(timing)
        if sum(run.scores is None for run in runs) > seeds / 2:
            break
    return runs


def cell(runs):
    run = middle(runs)
    over = "over " if run.scores is None else ""
    return f"{run.set_up:.4f} + {over}{run.sampling:.4f}"


def error(runs, truth):
    """The median and largest distance from the truth, over the runs whose chains agreed."""
    errors = [np.abs(run.scores - truth).max() for run in runs if run.scores is not None]
    return f"{np.median(errors):.3f}, {max(errors):.3f}" if errors else "never agreed"


def measure(case, options, folder):
    """The case's rows in the table of times and in the table of errors."""
    data, seeds = mixbn.read(options.data / f"{case}.csv"), options.seeds
    mode = case.rstrip("0123456789")
    settings = mixbn.Settings(
        mode=mode, prior="uniform", fan_in=FAN_IN, threads=1, **mixbn.PRESETS["textbook"]
    )
    problem = NetworkProblem.build(data, settings)
    # Unmeasured, so that no timed run loads a kernel.
    mixbn.fit(data, settings, seed=0, tempering="always", burn_in=0, iterations=64)
    ours = [time_mixbn(problem, seed) for seed in range(seeds)]
    seconds, results = zip(*(time_verdict(data, settings, s) for s in range(seeds)), strict=True)
    gibby = time_gibby(options.gibby.resolve(), problem, CASES[case], seeds, folder)
    everyone = {"mixbn": ours, "Gibby": gibby}
    if options.rscript:
        cap = max(middle(gibby).total, FEWEST_BIDAG_SECONDS)
        everyone["BiDAG"] = time_bidag(options.rscript, problem, seeds, folder, cap)
    for name, runs in everyone.items():
        each = (f"{cell([run])} ({run.draws} draws)" for run in runs)
        print(f"{case}, {name}: {'; '.join(each)}", flush=True)
    if problem.posterior.shape[0] <= MOST_EXACT_NODES:
        truth = mixbn.fit(data, settings, sampler="exact", tolerance=0.01, seed=0).scores
        source = "exact"
    else:
        truth = np.mean([result.scores for result in results], axis=0)
        source = "mixbn's four-chain runs"
    own, *peers = map(middle, everyone.values())
    ratios = (
        min(peer.total for peer in peers) / own.total,
        min(peer.sampling for peer in peers) / own.sampling,
    )
    bound = "under " if own.scores is None else ""
    converged = sum(result.converged for result in results)
    verdict = f"{np.median(seconds):.2f} ({converged} of {seeds})"
    return (
        [case, *map(cell, everyone.values()), *(f"{bound}{r:.1f}x" for r in ratios), verdict],
        [case, source, *(error(runs, truth) for runs in everyone.values())],
    )


def print_table(title, header, rows):
    print(f"\n{title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(row)} |")


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder of static11.csv and the other cases")
    parser.add_argument("--gibby", type=Path, required=True, help="Gibby's program")
    parser.add_argument(
        "--rscript", help="an Rscript that finds BiDAG; without it, BiDAG is left out"
    )
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    options = parser.parse_args(arguments)
    mixbn.compile_kernels()
    mixbn.compile_kernels("exact")
    rows = []
    for case in options.cases:
        with tempfile.TemporaryDirectory() as folder:
            rows.append(measure(case, options, Path(folder)))
    times, errors = zip(*rows, strict=True)
    names = ["mixbn", "Gibby", *["BiDAG"] * bool(options.rscript)]
    print_table(
        f"CPU seconds for each chain, set-up + sampling, median of {options.seeds} seeds",
        ["Case", *names, "Speed-up", "On sampling alone", "mixbn to Converged, all 4 chains"],
        times,
    )
    print_table(
        "Largest error in a score when the chains agreed: median and worst seed",
        ["Case", "Against", *names],
        errors,
    )


if __name__ == "__main__":
    main()
