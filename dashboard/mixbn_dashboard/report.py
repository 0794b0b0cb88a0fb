"""One HTML file that prints well. It has no scripts, and names no person and no data file."""

from collections.abc import Callable
from datetime import date
from functools import partial

import jinja2

import mixbn
import mixbn_assets
from mixbn_dashboard import checks, pictures, tables
from mixbn_dashboard.figures.scene import Scene
from mixbn_dashboard.figures.svg import to_svg
from mixbn_dashboard.look import FONT

_MOST_LINKS = 150
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(mixbn_assets.FOLDER),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
)


def figures(result: mixbn.Result) -> dict[str, Callable[[], Scene]]:
    """What makes each of the report's figures, by name."""
    makers: dict[str, Callable[[], Scene]] = {"network": partial(pictures.network, result)}
    for measure in ("probability", "weight"):
        for lag in pictures.lags(result):
            name = f"{measure}-lag-{lag}"
            makers[name] = partial(pictures.heatmap, result, lag, measure == "weight")
    makers["strengths"] = partial(pictures.strengths, result)
    for trace in result.traces.values:
        makers[f"trace-{trace.replace('_', '-')}"] = partial(pictures.trace, result, trace)
    return makers


def report_html(
    result: mixbn.Result,
    *,
    sufficiency: mixbn.Sufficiency | None = None,
    forecast: mixbn.ForecastCheck | None = None,
    sensitivity: mixbn.Sensitivity | None = None,
) -> str:
    """The report. Sufficiency is worked out unless it is given; the other checks are optional."""
    findings = {}
    if result.draws:
        enough = sufficiency or mixbn.sufficiency(result)
        findings = {
            "sentences": tables.sentences(result),
            "enough": checks.verdict(enough),
            "more_data": checks.more_data(enough),
            "counts": tables.evidence_counts(result),
            "links": tables.links(result, tables.likely_links(result), _MOST_LINKS),
            "loops": tables.loops(result, most=12),
            "forecast": checks.forecast(forecast) if forecast else "",
            "sensitivity": checks.sensitivity(result, sensitivity) if sensitivity else "",
        } | {name: to_svg(make()) for name, make in figures(result).items()}
    return _TEMPLATES.get_template("report.html").render(
        result=result,
        markup=findings | {"ledger": tables.ledger(result.observations)},
        # What was guessed while reading may quote the names of files, sheets and people.
        notes=[note for note in result.notes if note not in result.data.notes],
        diagnostics=_diagnostics(result),
        methods=mixbn.methods(result),
        lags=pictures.lags(result),
        tables=tables,
        today=date.today().isoformat(),
        font=FONT,
    )


def _diagnostics(result: mixbn.Result) -> dict[str, str]:
    summary = result.summary()
    facts = {"Chains × counted draws": f"{len(result.chains)} × {result.draws:,}"}
    for label, key, worst, digits in (
        ("R-hat", "r_hat", max, 3),
        ("Effective sample size", "ess", min, 0),
    ):
        if known := [value for value in summary.get(key, {}).values() if value is not None]:
            facts[f"{label}, the worse of the two traces"] = f"{worst(known):,.{digits}f}"
    versions = ", ".join(f"{name} {number}" for name, number in summary["versions"].items())
    return facts | {"Seed": str(result.settings.seed), "Versions": versions}
