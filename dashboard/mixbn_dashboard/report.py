"""One HTML file that prints well. It has no scripts, and unless asked names no person or file."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date
from functools import partial
from itertools import combinations, product
from typing import Any

import jinja2

import mixbn
import mixbn_assets
from mixbn_dashboard import (
    checks,
    drawings,
    gene_pictures,
    gene_tables,
    group_pictures,
    group_tables,
    kinds,
    link_tables,
    networks,
    pictures,
    tables,
)
from mixbn_dashboard.figures.scene import Scene
from mixbn_dashboard.figures.svg import to_svg
from mixbn_dashboard.look import FONT
from mixbn_dashboard.privacy import Names

Makers = dict[str, Callable[[], Scene]]
MOST_GROUPS_IN_FULL = 8
"""More groups get their drawn networks, but no heatmaps, traces or tables of their own."""
MOST_GROUPS_PAIRED = 5
_MOST_LINKS, _MOST_GROUP_LINKS, _MOST_GENE_EDGES = 150, 10, 40
_GROUPS_ON_A_SHEET = 50
_NEIGHBOURHOODS = 2
_MEASURES = "probability", "weight"
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(mixbn_assets.FOLDER / "reports"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
)


def figures(result: mixbn.AnyResult, identifiers: bool = False) -> Makers:
    """What makes each figure, by name. The report has those that read best for its data."""
    if isinstance(result, mixbn.GroupedResult):
        return _group_figures(result, Names(result.data, identifiers))
    if isinstance(result, mixbn.TargetResult):
        makers = _gene_figures(result)
    else:
        views = drawings.views(result).values()
        makers = {drawings.file_name(v): partial(drawings.figure, result, v) for v in views}
        for measure, name in product(_MEASURES, networks.names(result)):
            heatmap = partial(pictures.heatmap, result, name, measure == "weight")
            makers[f"{measure}-{name}"] = heatmap
        makers["strengths"] = partial(pictures.strengths, result)
    for trace in result.traces.values if result.steps else ():
        makers[f"trace-{trace.replace('_', '-')}"] = partial(pictures.trace, result, trace)
    return makers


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
    template, markup = "network.html", {}
    if has_findings:
        if isinstance(result, mixbn.GroupedResult):
            template, markup = "groups.html", _of_groups(result, names, pairs)
            result = result.presented(positions=drawings.positions(result))
        elif isinstance(result, mixbn.TargetResult):
            template, markup = "genes.html", _of_genes(result)
        else:
            markup = _of_network(result, sufficiency, forecast, sensitivity, stability)
    makers = figures(result, identifiers) if has_findings else {}
    # What was guessed while reading may quote the names of files, sheets and people.
    notes = [note for note in result.notes if identifiers or note not in result.data.notes]
    return _TEMPLATES.get_template(template).render(
        result=result,
        has_findings=has_findings,
        size=kinds.size(result),
        source=_source(result.data) if identifiers else "",
        numbered=names.numbers_groups,
        markup=markup,
        patterns=_patterns(result) if has_findings else "",
        figures=list(makers),
        svg=lambda name: to_svg(makers[name]()),
        origin=kinds.origin(result.data),
        classified=classification and _of_classification(classification, result.data, names),
        ledger=tables.ledger(result.observations),
        notes=[names.within(note) for note in notes],
        explanation=[names.within(text) for text in result.explanation],
        diagnostics=_diagnostics(result),
        methods=names.methods(result),
        tables=tables,
        link_tables=link_tables,
        networks=networks,
        group_tables=group_tables,
        gene_tables=gene_tables,
        styles=(mixbn_assets.FOLDER / "findings.css").read_text(encoding="utf-8"),
        today=date.today().isoformat(),
        font=FONT,
    )


def _group_figures(result: mixbn.GroupedResult, names: Names) -> Makers:
    groups, makers = kinds.group_names(result), {}

    def add(name: str, draw: Callable[..., Scene], *options: Any, size: int = 4) -> None:
        pages = group_pictures.pages(groups, size)
        for at, page in enumerate(pages, 1):
            makers[f"{name}-{at}" if len(pages) > 1 else name] = partial(
                draw, result, page, *options, names
            )

    for view in group_pictures.views(result).values():
        add(drawings.file_name(view), group_pictures.drawn, view)
    in_full = len(groups) <= MOST_GROUPS_IN_FULL
    for measure, name in product(_MEASURES, networks.names(result)) if in_full else ():
        add(f"{measure}-{name}", group_pictures.heatmaps, name, measure == "weight")
    if result.coupled:
        add("coupling", group_pictures.coupling, size=_GROUPS_ON_A_SHEET)
        makers["hypernetwork"] = partial(group_pictures.hypernetwork, result)
        makers["hypernetwork-heatmaps"] = partial(group_pictures.hypernetwork_heatmaps, result)
        if in_full:
            add("trace-coupling", group_pictures.coupling_traces)
    if in_full:
        add("trace-log-posterior", group_pictures.fit_traces)
    return dict(makers)


def _gene_figures(result: mixbn.TargetResult) -> Makers:
    makers: Makers = {"regulators": partial(gene_pictures.regulators, result)}
    for at in range(min(_NEIGHBOURHOODS, len(result.observations.regulators))):
        makers[f"neighbourhood-{at + 1}"] = partial(gene_pictures.around_regulator, result, at)
    if gene_pictures.has_heatmap(result):
        makers["heatmap"] = partial(gene_pictures.heatmap, result)
    return makers


def _patterns(result: mixbn.AnyResult) -> str:
    if isinstance(result, mixbn.TargetResult):
        return ""
    found = tables.baselines_of(result)
    return tables.patterns(result, found, lambda own: to_svg(pictures.profile(result, own)), False)


def _of_network(
    result: mixbn.Result,
    sufficiency: mixbn.Sufficiency | None,
    forecast: mixbn.ForecastCheck | None,
    sensitivity: mixbn.Sensitivity | None,
    stability: mixbn.Stability | None,
) -> dict[str, Any]:
    enough, view = sufficiency or mixbn.sufficiency(result), drawings.first_view(result)
    # Drawings of full size would not fit on one page.
    is_apart = view == drawings.SIDE_BY_SIDE and not drawings.drawing(result, compact=True).compact
    return {
        **_of_links(result, _MOST_LINKS),
        "drawings": [*map(drawings.file_name, networks.names(result) if is_apart else [view])],
        "enough": checks.verdict(enough),
        "more_data": checks.more_data(enough),
        "loops": link_tables.loops(result, most=12),
        "stability": checks.stability(result, stability) if stability else "",
        "forecast": checks.forecast(forecast) if forecast else "",
        "sensitivity": checks.sensitivity(result, sensitivity) if sensitivity else "",
    }


def _of_links(result: mixbn.Result, most: int) -> dict[str, str]:
    every = networks.links(result)
    return {
        "sentences": link_tables.sentences(result),
        "counts": link_tables.evidence_counts(every),
        "links": link_tables.links(result, link_tables.likely(every), most),
        "connectivity": link_tables.connectivity(result),
        "predictability": link_tables.predictability(result),
    }


def _of_groups(
    result: mixbn.GroupedResult, names: Names, pairs: Sequence[tuple[str, str]]
) -> dict[str, Any]:
    groups = kinds.group_names(result)
    if len(groups) <= MOST_GROUPS_PAIRED:
        pairs = list(combinations(groups, 2))

    def compared(*pair: str) -> Mapping[str, object]:
        found, shown = mixbn.differences(result, *pair), [names.group(name) for name in pair]
        rows = networks.differences(found)
        return {
            "names": shown,
            "claims": f"{rows['differs'].sum():,}" if found.can_claim else "cannot be told",
            "sentences": group_tables.difference_sentences(found, names),
            "table": group_tables.differences(result, found, names, _MOST_GROUP_LINKS),
            "connectivity": group_tables.connectivity(found, names),
            "method": found.method * found.can_claim,
        }

    def own(name: str) -> Mapping[str, str]:
        return {"name": names.group(name), **_of_links(result.groups[name], _MOST_GROUP_LINKS)}

    # Paper is too narrow for three networks abreast.
    view = drawings.first_view(result)
    views = networks.names(result) if view == drawings.SIDE_BY_SIDE else [view]
    return {
        "drawings": {view: drawings.file_name(view) for view in views},
        "overview": group_tables.overview(result, names),
        "pairs": [compared(*pair) for pair in pairs],
        "all_pairs": len(groups) <= MOST_GROUPS_PAIRED,
        "groups": [own(name) for name in groups if len(groups) <= MOST_GROUPS_IN_FULL],
    }


def _of_genes(result: mixbn.TargetResult) -> dict[str, Any]:
    return {
        "edges": gene_tables.edges(result, result.strongest(_MOST_GENE_EDGES), live=False),
        "regulators": gene_tables.regulators(result, live=False, most=30),
    }


def _of_classification(
    checked: mixbn.Classification, data: mixbn.Diary, names: Names
) -> dict[str, Any]:
    is_small = len(checked.groups) <= group_pictures.MOST_CONFUSED
    listed = checked.modes[-1:]
    return {
        "errors": group_tables.error_rates(checked, names),
        "confusion": to_svg(group_pictures.confusion(checked, names)) if is_small else "",
        "notes": [names.within(note) for note in group_tables.own_notes(checked, data)],
        "mode": listed[0],
        "people": group_tables.people(checked, listed) if names.identifiers else "",
    }


def _source(data: mixbn.Diary) -> str:
    people = [person for person in data.people["id"].unique() if person]
    return f"{people[0]}, in {data.name}" if len(people) == 1 else data.name


def _diagnostics(result: mixbn.AnyResult) -> dict[str, str]:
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
