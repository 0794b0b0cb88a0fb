"""How an analysis was made: as a command, and as a paragraph for a paper."""

import csv
import io
import os
import shlex
from collections.abc import Iterator, Sequence

from mixbn.analysis.evidence import STRONG_BAYES_FACTOR, least_present
from mixbn.data.wording import counted
from mixbn.findings.links import SUPPORTED_DIRECTION
from mixbn.model.settings import MODES, Settings
from mixbn.options import Options
from mixbn.run.result import Result
from mixbn.run.saving import versions

_KNOWLEDGE_FILE = "mixbn-knowledge.csv"
_SAMPLERS = {
    "auto": "MCMC over directed acyclic graphs with Gibbs scans of parents and edge reversals",
    "structure": "structure MCMC with single-edge moves",
    "order": "order MCMC, which is biased towards graphs that fit many orders",
    "exact": "independent draws from the exact posterior",
}
_TRANSFORMS = {
    "log": "Answers were log-transformed.",
    "rank-normal": "Answers were replaced by the normal scores of their ranks.",
}
_DRIFT = {
    "personal": "A straight-line drift was removed from each item of each series.",
    "shared": "A straight-line drift common to all series was removed from each item.",
    "none": "No drift was removed.",
}


def command(result: Result, files: Sequence[str | os.PathLike[str]] = ()) -> str:
    """The `mixbn fit` command for a POSIX shell, on `files` or else on the data's file names.

    Prior knowledge is first written to mixbn-knowledge.csv by the same line.
    """
    settings = result.problem.settings
    names = [str(name) for name in files or result.data.file_names]
    words = ["mixbn", "fit", *(f"./{name}" if name.startswith("-") else name for name in names)]
    words += [*_flags(result.data.reading), *_flags(settings), "--out", "results"]
    if not settings.knowledge:
        return shlex.join(words)
    rows = map(_csv_line, [("from", "to", "lag", "belief"), *settings.knowledge])
    writing = shlex.join(["printf", r"%s\n", *rows])
    return f"{writing} > {_KNOWLEDGE_FILE} && {shlex.join(words)}"


def _flags(options: Options) -> Iterator[str]:
    for name, parameter in options.declared().items():
        value, flag = getattr(options, name), name.replace("_", "-")
        if value == parameter.default:
            continue
        if isinstance(value, bool):
            yield f"--{flag}" if value else f"--no-{flag}"
        elif name == "knowledge":
            yield from (f"--{flag}", _KNOWLEDGE_FILE)
        else:
            text = _csv_line(value) if isinstance(value, list) else str(value)
            yield from [f"--{flag}={text}"] if text.startswith("-") else [f"--{flag}", text]


def _csv_line(cells: Sequence[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue().removesuffix("\r\n")


def methods(result: Result) -> str:
    """A methods paragraph in plain text, from the settings and what was done to the data."""
    parts = (*_data(result), *_model(result.problem.settings), *_sampling(result))
    return " ".join(part for part in parts if part)


def _data(result: Result) -> Iterator[str]:
    settings, seen, data = result.problem.settings, result.observations, result.data
    filled = settings.missing == "moving-average"
    whole = "complete or filled-in" if filled else "complete"
    unit = (
        f"pairs of consecutive {whole} prompts" if MODES[settings.mode].lagged else f"{whole} rows"
    )
    people = len(data.compliance)
    who = f" from {people:,} people" if people > 1 else ""
    yield (
        f"Of {counted(data.rows_read, 'row')}{who}, the analysis used {seen.count:,} {unit} of "
        f"{len(seen.items)} items."
    )
    if MODES[settings.mode].lagged:
        yield (
            f"No pair spans two people{'' if filled else ' or a missed prompt'}."
            if data.roles.has_clock
            else ("The order of the rows was taken as the clock.")
        )
    yield _TRANSFORMS.get(settings.transform, "")
    if filled:
        yield "Gaps were filled with moving averages, which inflates lagged links."
    else:
        yield "Missing answers were not imputed."
    if seen.centred:
        yield "Each person or study period was centred on its own mean."
    yield _DRIFT[seen.lines_removed]
    if settings.trend == "auto":
        yield "That was decided by a test for drift."
    if settings.time_of_day:
        yield "The average effect of the time of day was removed."
    yield "Items were standardised."


def _model(settings: Settings) -> Iterator[str]:
    mode = MODES[settings.mode]
    kinds = ["acyclic same-time links"] * mode.same_time + ["lag-1 links"] * mode.lagged
    own = f", {'with' if settings.self_loops else 'without'} self-loops" * mode.lagged
    links = " and ".join(kinds) + own
    yield (
        f"We fitted a {settings.mode} linear Gaussian Bayesian network ({links}) "
        f"with mixbn {versions()['mixbn']}, under the BGe score (t = {settings.bge_scale:g}, "
        f"ν = {settings.bge_mean_weight:g}, a = {settings.bge_freedom:g})."
    )
    expected = {
        "same_time_links": f"{settings.same_time_links:g} expected same-time links an item",
        "lagged_links": f"{settings.lagged_links:g} expected lagged parents an item",
        "self_loop_chance": f"a self-loop probability of {settings.self_loop_chance:g}",
    }
    terms = "; ".join(text for name, text in expected.items() if settings.applies(name))
    yield f"The graph prior was {settings.prior}{f' ({terms})' if terms else ''}."
    if settings.fan_in:
        yield f"An item could have at most {counted(settings.fan_in, 'parent')}."
    if settings.knowledge:
        yield f"Prior knowledge was given for {counted(len(settings.knowledge), 'edge')}."


def _sampling(result: Result) -> Iterator[str]:
    settings, verdict = result.problem.settings, result.verdict
    heated = f", with parallel tempering on up to {result.rungs} rungs" * (result.rungs > 1)
    yield (
        f"Graphs came from {_SAMPLERS[settings.sampler]}{heated}: {len(result.chains)} chains of "
        f"{counted(result.draws, 'draw')} (warm-up {result.traces.warm_up_steps:,} steps, thinning "
        f"{result.problem.sampler.thinning:,}, seed {settings.seed})."
    )
    if settings.candidates and settings.applies("candidates"):
        yield f"Each item had {counted(settings.candidates, 'candidate parent')}."
    if verdict and verdict.converged:
        yield (
            f"The chains converged: Monte Carlo error was within {verdict.tolerance:g} for all "
            "edge scores together, with 95% confidence."
        )
    else:
        yield "The chains had not converged, so the results are provisional."
    least = least_present(result.problem.target, result.observations.effective_count)
    yield (
        f"A link was called present at an inclusion Bayes factor of at least {STRONG_BAYES_FACTOR} "
        f"and a probability above {least:g}, absent at 1/{STRONG_BAYES_FACTOR} or less and a "
        "probability below 0.5, and otherwise undecided. Weights are standardised coefficients, "
        "averaged over the sampled graphs that have the link, with 95% credible intervals."
    )
    if MODES[settings.mode].same_time:
        yield (
            "A same-time link was given a direction only if that was compelled in at least "
            f"{SUPPORTED_DIRECTION:.0%} of those graphs."
        )
