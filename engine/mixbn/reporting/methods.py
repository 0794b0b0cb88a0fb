"""How an analysis was made, as a methods paragraph for a paper."""

from collections.abc import Iterator

from mixbn.api import AnyResult
from mixbn.findings.groups.resampling import ERROR_RATE, RESAMPLES
from mixbn.findings.networks.between import has_between
from mixbn.findings.networks.estimate import CLEAR_SIGN, SUPPORTED_DIRECTION
from mixbn.model.building import bge_prior
from mixbn.model.coupling import MOST_COUPLING
from mixbn.model.evidence import FALSE_LINKS, FALSE_SHARE, LEAST_PRESENT, STRONG_BAYES_FACTOR
from mixbn.preprocess.baseline.terms import described
from mixbn.preprocess.cleaning import Cleaned
from mixbn.preprocess.observations import Observations
from mixbn.preprocess.steps.robust import FARTHEST_ANSWER, LOW_WEIGHT
from mixbn.results.archive import versions
from mixbn.results.grouped import GroupedResult
from mixbn.results.nodewise.result import TargetResult
from mixbn.results.single import Result
from mixbn.sampler_registry import SAMPLERS
from mixbn.settings import MODES, Settings
from mixbn.wording import counted, listing

_TRANSFORMS = {
    "log": "Answers were log-transformed.",
    "rank-normal": "Answers were replaced by the normal scores of their ranks.",
}
_DRIFT = {
    "personal": "A straight-line drift was removed from each item of each series.",
    "shared": "A straight-line drift common to all series was removed from each item.",
    "none": "No drift was removed.",
}
_POOLING = {
    "coupled": "Each group had its own network, coupled to a hypernetwork by a Gibbs prior on the "
    "number of edges in which they differ (Werhli and Husmeier's model), with a strength β of its "
    f"own, uniform on [0, {MOST_COUPLING:g}]. The graph prior was that of the hypernetwork.",
    "separate": "Each group's network was fitted separately.",
    "pooled": "One network was fitted to all groups pooled.",
}
_DIFFERENCES = (
    "A link's weight, or a network's overall connectivity, was said to differ between two groups "
    f"only if it passed both a permutation and a wild bootstrap max-T test ({RESAMPLES} draws "
    "each, over people, or over blocks of days if each group is one person), at a family-wise "
    f"error rate of {ERROR_RATE:.0%} for that pair."
)


def methods(result: AnyResult) -> str:
    """A methods paragraph in plain text, from the settings and what was done to the data."""
    # A group was prepared together with the others, so these are the whole study's rows.
    settings, cleaned = result.problem.settings, result.observations.cleaned
    parts = (
        *_data(cleaned, settings),
        *_preparation(cleaned, settings),
        *_model(cleaned, result),
        *(_by_target(result) if isinstance(result, TargetResult) else _chains(result)),
        *_reading(result),
        f"These results are those of the group '{result.group}'." if result.group else "",
    )
    return " ".join(part for part in parts if part)


def _data(cleaned: Cleaned, settings: Settings) -> Iterator[str]:
    data, lagged, filled = cleaned.diary, cleaned.rows.lagged, settings.missing == "moving-average"
    whole = "resampled" if settings.resample else "complete or filled-in" if filled else "complete"
    points = "time points" if data.is_experiment else "prompts"
    unit = f"pairs of consecutive {whole} {points}" if lagged else f"{whole} rows"
    series = "series" if data.is_experiment else "people"
    people = len(cleaned.rows.people)
    who = f", from {people:,} {series}" if people > 1 else ""
    gappy = f"{'unpaired or ' * lagged}incomplete"
    others = counted(cleaned.other_rows, f"{gappy} row")
    used = [f"{cleaned.count:,} {unit}"] * bool(cleaned.count) + [others] * bool(cleaned.other_rows)
    yield (
        f"Of {counted(data.rows_read, 'row')}, the analysis used {' and '.join(used)} of "
        f"{len(cleaned.items):,} items{who}."
    )
    excluded, fewest = len(data.excluded), data.reading.min_answered
    verb = "was" if excluded == 1 else "were"
    reasons = {
        f"answered fewer than {fewest} {points} and {verb} excluded": excluded,
        f"had no usable {'pair' if lagged else 'row'}": data.people["id"].nunique() - people,
    }
    if left_out := [f"{count:,} {why}" for why, count in reasons.items() if count]:
        yield f"Of the other {series}, {', and '.join(left_out)}."
    if cleaned.other_rows:
        yield (
            "Their covariance was estimated by maximum likelihood (the EM algorithm), assuming "
            "that answers were missing at random."
        )
    if cleaned.groups:
        sizes = [max(len(rows.used), len(rows.whole)) for rows in cleaned.groups.values()]
        span = " to ".join(f"{size:,}" for size in sorted({min(sizes), max(sizes)}))
        yield (
            f"The column '{data.roles.group}' sorted them into {len(sizes)} groups "
            f"({listing(cleaned.groups)}) of {span} each."
        )
    if lagged and not data.roles.has_clock:
        yield "The order of the rows was taken as the clock."
    elif lagged:
        gaps = "" if filled or settings.resample else " or a missed prompt"
        yield f"No pair spans two {series}{' or two groups' * bool(cleaned.groups)}{gaps}."


def _preparation(cleaned: Cleaned, settings: Settings) -> Iterator[str]:
    preparation, timeline = cleaned.rows.preparation, cleaned.rows.timeline
    yield _TRANSFORMS.get(settings.transform, "")
    if settings.missing == "moving-average":
        yield "Gaps were filled with moving averages, which inflates lagged links."
    elif not settings.resample:
        yield "Missing answers were not imputed."
    if settings.resample:
        yield (
            f"Each series was interpolated linearly onto a grid with a step of "
            f"{settings.resample:g}, which inflates autocorrelation."
        )
    if timeline.has_several_series:
        yield (
            "Each person or study period was centred on its own mean."
            if cleaned.rows.centring
            else "The series were centred together, so differences in level count as signal."
        )
    yield from _baseline(cleaned)
    parts = cleaned.groups.values() or [cleaned.rows]
    own = preparation.own_scales and any(rows.timeline.has_several_series for rows in parts)
    scaled = ", and divided by each person's own spread, shrunk towards the others'" * own
    yield f"Items were standardised{' within each group' * bool(cleaned.groups)}{scaled}."
    if preparation.robust:
        yield (
            f"Residuals were winsorised at {FARTHEST_ANSWER:g} standard deviations, and rows got "
            "Huber weights by their Mahalanobis distance, or none if they were straight-lined or "
            f"extreme throughout. That left {counted(cleaned.rows.down_weighted, 'row')} with a "
            f"weight below {LOW_WEIGHT:g}."
        )
    if preparation.effective_size:
        size = sum(rows.effective_count for rows in parts)
        yield (
            f"The effective sample size was {size:,.0f}, after the design effect of clustering by "
            f"{'person' if all(len(rows.people) > 1 for rows in parts) else 'runs of rows'}."
        )


def _baseline(cleaned: Cleaned) -> Iterator[str]:
    preparation, adjustment = cleaned.rows.preparation, cleaned.rows.adjustment
    if preparation.trend != "auto":
        yield _DRIFT[adjustment.baseline.lines]
    if preparation.trend == "line-if-found":
        yield "That was decided by a test for drift."
    if preparation.time_of_day:
        yield "The average effect of the time of day was removed."
    if preparation.searches_baseline:
        found = described(adjustment.found, cleaned.unadjusted)
        yield (
            "Baseline terms were chosen by forward selection, allowing for autocorrelation"
            f"{' and the covariates' * bool(cleaned.covariates)}"
            + (f", and these were regressed out: {found}." if found else "; none was needed.")
        )


def _model(cleaned: Cleaned, result: AnyResult) -> Iterator[str]:
    settings, roles = result.problem.settings, cleaned.diary.roles
    mode = MODES[settings.mode]
    kinds = ["acyclic same-time links"] * mode.same_time + ["lag-1 links"] * mode.lagged
    own = f", {'with' if settings.self_loops else 'without'} self-loops" * mode.lagged
    links = " and ".join(kinds) + own
    yield (
        f"We fitted a {settings.mode} linear Gaussian Bayesian network ({links}) "
        f"with mixbn {versions()['mixbn']}, under {_score(result)}."
    )
    if cleaned.covariates:
        chosen = any(roles.covariate_targets.values())
        yield (
            f"Covariates ({listing(cleaned.covariates)}) had no parents, and could predict "
            f"{'chosen ' * chosen}items at the same time point."
        )
    if roles.regulators and mode.lagged:
        count = len(set(roles.regulators) & set(cleaned.items))
        yield f"Only {counted(count, 'regulator')} could be lagged parents."
    yield _prior(settings)
    if cleaned.groups:
        yield _POOLING[settings.pooling]
    if settings.fan_in:
        yield f"An item could have at most {counted(settings.fan_in, 'parent')}."
    if settings.knowledge:
        yield f"Prior knowledge was given for {counted(len(settings.knowledge), 'edge')}."


def _score(result: AnyResult) -> str:
    settings = result.problem.settings
    if settings.score == "nig":
        return (
            f"the normal-inverse-gamma score (ν = {settings.nig_freedom:g}, gamma = "
            f"{settings.nig_scale:g}), with δ² integrated over an inverse-gamma prior of shape "
            f"{settings.nig_signal_shape:g} and scale {settings.nig_signal_scale:g}"
        )
    seen = result.observations
    prior = bge_prior(settings, seen.unexplained if isinstance(seen, Observations) else 1.0)
    return f"the BGe score (t = {prior.scale:.3g}, ν = {prior.mean_weight:g}, a = {prior.dof:g})"


def _prior(settings: Settings) -> str:
    if settings.prior == "poisson":
        return (
            "The graph prior was Poisson in an item's number of parents, with its mean Λ "
            f"integrated over a gamma prior of shape {settings.poisson_shape:g} and rate "
            f"{settings.poisson_rate:g}."
        )
    expected = {
        "same_time_links": f"{settings.same_time_links:g} expected same-time links an item",
        "lagged_links": f"{settings.lagged_links:g} expected lagged parents an item",
        "self_loop_chance": f"a self-loop probability of {settings.self_loop_chance:g}",
    }
    terms = "; ".join(text for name, text in expected.items() if settings.applies(name))
    return f"The graph prior was {settings.prior}{f' ({terms})' if terms else ''}."


def _chains(result: Result | GroupedResult) -> Iterator[str]:
    settings, each = result.problem.settings, len(result.tasks) > 1
    tempered = f", with parallel tempering on up to {result.replicas} rungs" * (result.replicas > 1)
    shortest = min(result.tasks, key=lambda task: task.draws)
    method = SAMPLERS[shortest.sampler.method].description
    yield (
        f"Graphs came from {method}{tempered}: {settings.chains} chains of "
        f"{'at least ' * each}{counted(result.draws, 'draw')}{' for each group' * each} (warm-up "
        f"{shortest.traces().warm_up_steps:,} steps, thinning "
        f"{shortest.sampler.thinning:,}, seed {settings.seed})."
    )
    if settings.candidates and settings.applies("candidates"):
        yield f"Each item had {counted(settings.candidates, 'candidate parent')}."
    yield _verdict(result)


def _by_target(result: TargetResult) -> Iterator[str]:
    settings = result.problem.settings
    if not result.exact:
        yield (
            f"Each target's parents were sampled apart by MCMC: {settings.chains} chains of "
            f"{counted(result.steps, 'step')} on average (seed {settings.seed})."
        )
        yield _verdict(result)
        return
    yield "Each target's posterior was computed exactly, by scoring every allowed set of parents."
    if not result.converged:
        yield "Not every target was finished, so the results are provisional."


def _verdict(result: AnyResult) -> str:
    if not (result.converged and result.verdict):
        return "The chains had not converged, so the results are provisional."
    return (
        f"The chains converged: Monte Carlo error was within {result.verdict.tolerance:g} for all "
        "edge scores together, with 95% confidence."
    )


def _reading(result: AnyResult) -> Iterator[str]:
    signs = ""
    if not isinstance(result, TargetResult):
        yield from _networks(result.each_network)
        signs = f" Their weight's sign also had to be {CLEAR_SIGN:.0%} probable."
    yield (
        f"Links were called present from the most probable down, none below {LEAST_PRESENT:g}, "
        f"while the expected number of false ones was at most {FALSE_LINKS:g} or, if that is more, "
        f"{FALSE_SHARE:.0%} of them (Bayesian false discovery rate).{signs} A link was absent at "
        f"an inclusion Bayes factor of 1/{STRONG_BAYES_FACTOR} or less and a probability below "
        "0.5, and otherwise undecided. Weights are averaged over the sampled graphs, with 95% "
        "credible intervals."
    )
    if result.groups:
        yield _DIFFERENCES


def _networks(groups: list[Result]) -> Iterator[str]:
    settings = groups[0].problem.settings
    mode = MODES[settings.mode]
    if mode.lagged:
        yield "The temporal network has standardised lag-1 regression coefficients."
    if mode.lagged and mode.same_time:
        alone = ", to each group alone" * bool(groups[0].problem.group)
        learnt = (
            ", with the prior share and size of cross-lagged links estimated by empirical Bayes"
        ) * (settings.prior == "sparse")
        yield f"It was fitted without same-time links{alone}{learnt}."
    if mode.same_time:
        yield (
            "The contemporaneous network has the partial correlations of the "
            f"{'residuals' if mode.lagged else 'items'}. A link got a direction only if that was "
            f"compelled in at least {SUPPORTED_DIRECTION:.0%} of the graphs that have it, and "
            "conditional independence tests supported it against the reverse."
        )
    if any(map(has_between, groups)):
        yield (
            "The between-person network has the partial correlations of people's means, from a "
            "static network, corrected for the means' sampling errors."
        )
