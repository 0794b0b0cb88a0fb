"""One HTML file that prints well. It has no scripts, and unless asked names no person or file."""

from collections.abc import Sequence
from datetime import date

import jinja2

import mixbn
import mixbn_assets
from mixbn_dashboard import kinds
from mixbn_dashboard.content import baselines, convergence, drawings, rows
from mixbn_dashboard.content.exports import Figure
from mixbn_dashboard.content.groups import classification
from mixbn_dashboard.figures.svg import to_svg
from mixbn_dashboard.look import FONT
from mixbn_dashboard.privacy import Names

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(mixbn_assets.FOLDER / "reports"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
)
_COMMON_TOPICS = baselines, classification, convergence, rows


def figures(result: mixbn.AnyResult, identifiers: bool = False) -> dict[str, Figure]:
    """What makes each figure, by name. The report has those that read best for its data."""
    listed = kinds.of(result).figures(result, Names(result.data, identifiers))
    return {figure.name: figure for figure in listed}


def report_html(
    result: mixbn.AnyResult,
    *,
    identifiers: bool = False,
    sufficiency: mixbn.Sufficiency | None = None,
    forecast: mixbn.ForecastCheck | None = None,
    sensitivity: mixbn.Sensitivity | None = None,
    stability: mixbn.Stability | None = None,
    classification: mixbn.Classification | None = None,
    pairs: Sequence[tuple[str, str]] = (),
) -> str:
    """The report on a result of any kind.

    One network's sufficiency is worked out unless it is given; its other checks are optional.
    Up to five groups are compared in all pairs, and more groups in these `pairs` alone.
    """
    names, has_findings = Names(result.data, identifiers), kinds.has_findings(result)
    if has_findings and (whole := kinds.whole(result)):
        result = whole.presented(positions=drawings.positions(whole))  # Once for all its drawings.
    makers = figures(result, identifiers) if has_findings else {}
    # What was guessed while reading may quote the names of files, sheets and people.
    notes = [note for note in result.notes if identifiers or note not in result.data.notes]
    kind = kinds.of(result)
    return _TEMPLATES.get_template(kind.template if has_findings else "network.html").render(
        {topic.__name__.rpartition(".")[2]: topic for topic in (*_COMMON_TOPICS, *kind.topics)},
        result=result,
        names=names,
        has_findings=has_findings,
        size=kinds.size(result),
        source=_source(result.data) if identifiers else "",
        figures=makers,
        to_svg=to_svg,
        svg=lambda name: to_svg(makers[name]()),
        sufficiency=lambda network: sufficiency or mixbn.sufficiency(network),
        forecast=forecast,
        sensitivity=sensitivity,
        stability=stability,
        classified=classification,
        pairs=pairs,
        notes=notes,
        styles=(mixbn_assets.FOLDER / "findings.css").read_text(encoding="utf-8"),
        today=date.today().isoformat(),
        font=FONT,
    )


def _source(data: mixbn.Diary) -> str:
    people = [person for person in data.people["id"].unique() if person]
    return f"{people[0]}, in {data.name}" if len(people) == 1 else data.name
