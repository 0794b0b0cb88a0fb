"""Does a network forecast later rows better than each item's own past does?"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from mixbn.arrays import Floats, Ints
from mixbn.findings.checks.holdout import Split, split
from mixbn.findings.draws import joint_draws
from mixbn.findings.inputs import require_one_network
from mixbn.findings.reruns import Progress, for_jobs, in_mode, rerun, rerun_settings, run_jobs
from mixbn.knowledge import parse_beliefs
from mixbn.model.weights import ParameterDraws, draw_parameters
from mixbn.preprocess.incomplete import gaps_by_count
from mixbn.problems.single import NetworkProblem
from mixbn.results.single import Result
from mixbn.settings import MODES, Settings
from mixbn.wording import counted, listing

BASELINE = "self-loops alone"
_DRAWS = 256
_FEWEST_PEOPLE = 10
_IN_WORDS = {
    "static": "same-moment links",
    "dynamic": "links to the next prompt",
    "mixed": "both kinds of link",
}


class ForecastCheck(NamedTuple):
    headline: str
    detail: str
    table: pd.DataFrame
    """A row for each model: "self-loops alone", "static", "dynamic" and "mixed".

    log_score: the mean log density of a held-out prompt, given the one before. Higher is better.
    gain, gain_se: log_score less that of self-loops alone, with its standard error.
    verdict: "better" or "worse" if the gain's 95% interval excludes 0, else "no clear difference";
        "baseline" in the first row.
    error: the mean squared error of forecasting each answer from the prompt before, in variances.
    error_change, error_change_se: error less that of self-loops alone. Lower is better.
    converged: whether the fit did, in the time allowed."""
    held_out: int
    """The lag pairs on which every model was scored."""


def forecast_check(result: Result, progress: Progress = None, seconds: float = 10) -> ForecastCheck:
    """Fit each mode to the first three quarters of every series, for at most `seconds` each."""
    require_one_network(result)
    # Answers made of their neighbours would be forecast from themselves.
    own = result.problem.settings.replace(resample=None)
    own.missing = own.missing.replace("moving-average", "complete")
    local = split(result.data, own)
    parts = local._replace(earlier=for_jobs(local.earlier, own), cleaned=None)
    unfilled = rerun_settings(result, seconds, resample=None, missing=own.missing)
    settings = {mode: _in_mode(unfilled, parts, mode) for mode in MODES}
    baseline = scores_of(_self_loops_alone(parts, settings["dynamic"]), parts)
    fits = run_jobs(_fit_and_score, [*settings.values()], result.problem.settings, progress, parts)
    scores, converged = zip((baseline, True), *fits, strict=True)
    table = _compared(dict(zip((BASELINE, *MODES), scores, strict=True)), _blocks(parts.series))
    table, count = table.assign(converged=converged), len(parts.later)
    detail = _detail(table, count)
    if parts.covariates:
        detail += " Only the networks are told the outside predictors (covariates) of each prompt."
    if result.problem.settings.resample:
        detail += " Only measured time points were used, as resampled ones are made of each other."
    return ForecastCheck(_headline(table), detail, table, count)


def _fit_and_score(settings: Settings, parts: Split) -> tuple[Floats, bool]:
    fitted = rerun(parts.earlier, settings)
    return scores_of(joint_draws(fitted), parts), fitted.converged


def _in_mode(settings: Settings, parts: Split, mode: str) -> Settings:
    beliefs = parse_beliefs(settings.knowledge)
    knowledge = [tuple(own) for own in beliefs if {own.parent, own.child} <= set(parts.columns)]
    return in_mode(settings.replace(knowledge=knowledge), mode, parts.earlier)


def _self_loops_alone(parts: Split, dynamic: Settings) -> ParameterDraws:
    """Each self-loop is weighed, not forced: on noise, any network would beat forced ones."""
    posterior = NetworkProblem.build(parts.earlier, dynamic.replace(self_loops=True)).posterior
    nodes, rng = posterior.shape[0], np.random.default_rng(dynamic.seed)
    own = np.eye(nodes, 2 * nodes, nodes, np.bool_) & posterior.prior.allowed
    without, with_loop = posterior.node_log_posteriors(np.array([np.zeros_like(own), own]))
    kept = rng.random((_DRAWS, nodes)) < special.expit(with_loop - without)
    graphs = own & (kept[..., None] | posterior.prior.required)
    return draw_parameters(posterior.statistics, graphs, rng)


def scores_of(draws: ParameterDraws, parts: Split) -> Floats:
    """[2, pair]: the log predictive density of each prompt's answers, and their mean squared error.

    The covariates are given and not forecast. A gap in what is given counts as the baseline.
    """
    coefficients, variances = (part[:: -(-len(part) // _DRAWS)] for part in draws)
    nodes, columns = coefficients.shape[1:]
    items, pairs = nodes - parts.covariates, np.nan_to_num(parts.later)
    now, beside, before = np.split(pairs, [items, nodes], axis=1)
    gaps = np.isnan(parts.later[:, :items])
    batches, density = list(gaps_by_count(gaps)), np.full(len(pairs), -np.inf)
    for weights, variance in zip(coefficients[:, :items], variances[:, :items], strict=True):
        misfit = (now - pairs[:, :columns] @ weights.T) / np.sqrt(variance)
        deviance = (misfit**2).sum(axis=1) + np.log(2 * np.pi * variance).sum()
        root = (np.eye(items) - weights[:, :items]) / np.sqrt(variance)[:, None]
        for rows, missing in batches:
            deviance[rows] += _integrated_out(misfit[rows] @ root, root.T @ root, missing)
        density = np.logaddexp(density, -deviance / 2)
    spread = np.linalg.inv(np.eye(nodes) - coefficients[..., :nodes])
    lagged = coefficients[..., nodes:] if columns > nodes else np.zeros_like(spread)
    forecast = before @ (spread @ lagged).mean(axis=0)[:items].T
    forecast += beside @ spread.mean(axis=0)[:items, items:].T
    errors = np.mean((now - forecast) ** 2, axis=1, where=~gaps)
    return np.array([density - np.log(len(variances)), errors])


def _integrated_out(gradient: Floats, precision: Floats, missing: Ints) -> Floats:
    """What each row's deviance gains when its missing answers are free, and not 0."""
    block = precision[missing[:, :, None], missing[:, None, :]]
    pull = np.take_along_axis(gradient, missing, axis=1)
    explained = np.sum(pull * np.linalg.solve(block, pull[..., None])[..., 0], axis=1)
    return np.asarray(np.linalg.slogdet(block / (2 * np.pi))[1] - explained)


def _blocks(series: Ints) -> Ints:
    """Neighbouring rows are alike, so errors come from whole people, or from runs of rows."""
    people, person = np.unique(series, return_inverse=True)
    if len(people) >= _FEWEST_PEOPLE:
        return person
    return np.arange(len(series)) // int(np.cbrt(len(series)))


def _compared(scores: dict[str, Floats], block: Ints) -> pd.DataFrame:
    rows, blocks = [], block.max() + 1
    for model, own in scores.items():
        changes = own - scores[BASELINE]
        means = changes.mean(axis=1)
        sums = np.array([np.bincount(block, row) for row in changes - means[:, None]])
        errors = np.sqrt((sums**2).sum(axis=1) * blocks / (blocks - 1)) / len(block)
        clear = abs(means[0]) > special.stdtrit(blocks - 1, 0.975) * errors[0]
        verdict = ("better" if means[0] > 0 else "worse") if clear else "no clear difference"
        verdict = "baseline" if model == BASELINE else verdict
        log_score, error = zip(own.mean(axis=1), means, errors, strict=True)
        rows.append((model, *log_score, verdict, *error))
    score_columns = "log_score", "gain", "gain_se"
    error_columns = "error", "error_change", "error_change_se"
    return pd.DataFrame(rows, columns=["model", *score_columns, "verdict", *error_columns])


def _headline(table: pd.DataFrame) -> str:
    better = table[table["verdict"] == "better"].sort_values("gain")["model"].tolist()
    if not better:
        return "No network clearly beats forecasting each item from its own past"
    best = f"A network with {_IN_WORDS[better[-1]]} ({better[-1]})"
    return f"{best} beats forecasting each item from its own past"


def _detail(table: pd.DataFrame, held_out: int) -> str:
    rows = table[1:].to_dict("records")
    verdicts = "; ".join(
        f"with {_IN_WORDS[row['model']]} ({row['model']}), {row['verdict']}" for row in rows
    )
    detail = (
        "Each network learnt from the first three quarters of every diary, and was tested on the "
        f"same {counted(held_out, 'later prompt')}. Compared with each item's own past "
        f"({BASELINE}): {verdicts}. Same-moment links help by saying which answers come together; "
        "only links to the next prompt can lower the error of a forecast."
    )
    if rough := table.loc[~table["converged"], "model"].tolist():
        detail += f" Not settled (converged) in the time allowed: {listing(rough)}."
    return detail
