"""The checks of a result, in words and tables."""

import math
from collections.abc import Iterable
from typing import Any

import mixbn
from mixbn_dashboard.content import measures, tables
from mixbn_dashboard.markup import Html, div, fill, note, table

_FINDABLE = "The least strength (weight) at which each kind of link would be found 4 times in 5:"
_ORDERS = "How well the items' order by strength agrees with that in the resamples; +1 is fully."
_MULTIPLES_LISTED = (1, 1.5, 2, 4, 8)


def verdict(enough: mixbn.Sufficiency) -> Html:
    tone = {"little": "warning", "some": "busy"}.get(enough.level, "good")
    return _verdict(enough, tone)


def more_data(enough: mixbn.Sufficiency) -> Html:
    listed = enough.table[enough.table["multiple"].isin(_MULTIPLES_LISTED)]
    rows = []
    for multiple, kinds in listed.groupby("multiple"):
        observations, days = kinds[["observations", "more_days"]].iloc[0]
        more = f"{multiple} times as many" if math.isnan(days) else f"{days:,.0f} more days"
        weights = ("none" if math.isnan(least) else f"{least:.2f}" for least in kinds["findable"])
        rows.append(["Now" if multiple == 1 else more, f"{observations:,.0f}", *weights])
    headers = [f"#{kind.capitalize()}" for kind in listed["kind"].unique()]
    return note(_FINDABLE) + table(["Data", "#Observations", *headers], rows)


def forecast(check: mixbn.ForecastCheck) -> Html:
    def cells(row: tables.Row) -> Iterable[object]:
        gain = f"{tables.signed(row['gain'])} ({row['gain_se']:.2f})"
        gain *= row["verdict"] != "baseline"
        return row["model"].capitalize(), gain, f"{row['error']:.2f}", row["verdict"]

    headers = "Network", "#Log score gain (SE)", "#Forecast error", "Verdict"
    return _verdict(check) + tables.listing(headers, check.table, cells, "")


def sensitivity(result: mixbn.Result, check: mixbn.Sensitivity) -> Html:
    def cells(link: tables.Row) -> Iterable[object]:
        holds = "holds" if link["holds"] else "fragile"
        yield from tables.link_name(result, link)
        yield tables.probability(link)
        yield from (tables.percent(link[name]) for name in ("lowest", "highest"))
        yield tables.badge(holds if link["evidence"] == "present" else link["evidence"])

    links = check.table.merge(mixbn.links(result)[["from", "to", "lag", "directed"]])
    likely = links[(links["probability"] >= 0.5) | (links["highest"] >= 0.5)]
    headers = *tables.LINK_HEADERS, "#Probability", "#Lowest rerun", "#Highest rerun", "Verdict"
    return (
        _verdict(check)
        + note(f"Reruns: {'; '.join(check.runs['name']).lower()}.")
        + tables.listing(headers, likely, cells, "No link is probable in any of the runs.")
    )


def stability(result: mixbn.Result, check: mixbn.Stability) -> Html:
    def of_link(link: tables.Row) -> Iterable[object]:
        yield from (*tables.link_name(result, link), tables.badge(link["evidence"]))
        yield tables.probability(link)
        yield from (tables.signed(link["weight"]), _share(link["survives"]))

    def of_order(order: tables.Row) -> Iterable[object]:
        yield from (measures.STRENGTHS[order["measure"]], tables.signed(order["correlation"]))
        yield tables.interval(order["low"], order["high"])
        yield result.presentation.label(order["strongest"])
        yield _share(order["strongest_survives"])

    orders = "Strength", "#Rank correlation", "#95% range", "Strongest item", "#Stays strongest"
    headers = *tables.LINK_HEADERS, "Evidence", "#Probability", "#Weight", "#Survives"
    likely = check.links[check.links["probability"] >= 0.5].sort_values("survives", kind="stable")
    likely = tables.present_first(likely)
    return (
        _verdict(check)
        + note(_ORDERS)
        + tables.listing(orders, check.strengths, of_order, "")
        + note("The present links come first, from the least stable.")
        + tables.listing(headers, likely, of_link, "No link is more probable than not.")
    )


def _verdict(check: Any, tone: str = "") -> Html:
    return div(f"verdict {tone}", fill("<b>{}</b><p>{}</p>", check.headline, check.detail))


def _share(share: float) -> Html:
    """Of a countable number of resamples, so it may well be all or none."""
    return tables.bar(share, f"{share:.0%}")
