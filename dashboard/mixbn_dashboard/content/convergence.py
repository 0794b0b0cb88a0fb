"""The chains' traces, their diagnostics, and how much work they did."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

import mixbn
from mixbn_dashboard.content.exports import Figure
from mixbn_dashboard.figures import charts
from mixbn_dashboard.figures.scene import Scene


def steps(result: mixbn.AnyResult) -> str:
    """For the status strip, where the terms are `explained`."""
    return f"{result.settings.chains} [chains](chain) × {result.steps:,} [steps](mcmc)"


def effort(result: mixbn.Result | mixbn.GroupedResult) -> list[str]:
    groups, replicas = len(result.groups), result.replicas
    tempered = [f"[tempered](tempering) at {replicas} heats"] * (replicas > 1)
    return [*[f"{groups} groups"] * bool(groups), steps(result), *tempered]


def figures(result: mixbn.Result | mixbn.TargetResult) -> Iterator[Figure]:
    for name in result.traces.values if result.steps else ():
        yield listed(name, partial(trace, result.traces, name))


def listed(name: str, draw: Callable[..., Scene]) -> Figure:
    return Figure("trace", draw, name.replace("_", "-"), f"trace of {name.replace('_', ' ')}")


def trace(traces: mixbn.Traces, name: str, label: str = "") -> Scene:
    label = label or name.replace("_", " ").capitalize()
    steps, values, warm_up = traces
    counted = np.flatnonzero(steps > warm_up) if (steps > warm_up).any() else steps.argsort()
    kept = counted[charts.thinned(len(counted), 250)]
    title = f"{label} in each chain"
    return charts.lines(title, ("Step", label), steps[kept], values[name][:, kept])


def diagnostics(result: mixbn.AnyResult) -> dict[str, str]:
    summary, facts = result.summary(), {}
    if summary["draws"]:
        facts["Chains × counted draws"] = f"{result.settings.chains} × {summary['draws']:,}"
    for label, key, worst, digits in (
        ("R-hat", "r_hat", max, 3),
        ("Effective sample size", "ess", min, 0),
    ):
        if known := [value for value in summary.get(key, {}).values() if value is not None]:
            facts[f"{label}, the worst of the traces"] = f"{worst(known):,.{digits}f}"
    versions = ", ".join(f"{name} {number}" for name, number in summary["versions"].items())
    return facts | {"Seed": str(result.settings.seed), "Versions": versions}
