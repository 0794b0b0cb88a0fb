"""The checks of a result as escaped markup, for the page and the report."""

import math
from collections.abc import Iterable

import mixbn
from mixbn_dashboard import tables
from mixbn_dashboard.markup import fill, notes, table

_VERDICT = '<div class="verdict {}"><b>{}</b><p>{}</p></div>'
_FINDABLE = "The least strength (weight) at which each kind of link would be found 4 times in 5:"
_ORDERS = "How well the items' order by strength agrees with that in the resamples; +1 is fully."
_MULTIPLES_LISTED = (1, 1.5, 2, 4, 8)


def verdict(enough: mixbn.Sufficiency) -> str:
    tone = {"little": "warning", "some": "busy"}.get(enough.level, "good")
    return fill(_VERDICT, tone, enough.headline, enough.detail)


def more_data(enough: mixbn.Sufficiency) -> str:
    listed = enough.table[enough.table["multiple"].isin(_MULTIPLES_LISTED)]
    rows = []
    for multiple, kinds in listed.groupby("multiple"):
        observations, days = kinds[["observations", "more_days"]].iloc[0]
        more = f"{multiple} times as many" if math.isnan(days) else f"{days:,.0f} more days"
        weights = ("none" if math.isnan(least) else f"{least:.2f}" for least in kinds["findable"])
        rows.append(["Now" if multiple == 1 else more, f"{observations:,.0f}", *weights])
    headers = [f"#{kind.capitalize()}" for kind in listed["kind"].unique()]
    return notes([_FINDABLE]) + table(["Data", "#Observations", *headers], rows)


def forecast(check: mixbn.ForecastCheck) -> str:
    def cells(row: tables.Row) -> Iterable[object]:
        gain = f"{tables.signed(row['gain'])} ({row['gain_se']:.2f})"
        baseline = row["verdict"] == "baseline"
        return (
            row["model"].capitalize(),
            "" if baseline else gain,
            f"{row['error']:.2f}",
            row["verdict"],
        )

    headers = "Network", "#Log score gain (SE)", "#Forecast error", "Verdict"
    listed = tables.listing(headers, check.table, cells, "")
    return fill(_VERDICT, "", check.headline, check.detail) + listed


def sensitivity(result: mixbn.Result, check: mixbn.Sensitivity) -> str:
    def cells(link: tables.Row) -> Iterable[object]:
        holds = "holds" if link["holds"] else "fragile"
        yield from tables.link_name(result, link)
        yield tables.probability(link["probability"], link["evidence"])
        yield from (tables.percent(link[name]) for name in ("lowest", "highest"))
        yield tables.badge(holds if link["evidence"] == "present" else link["evidence"])

    links = check.table.merge(mixbn.links(result)[["from", "to", "lag", "directed"]])
    likely = links[(links["probability"] >= 0.5) | (links["highest"] >= 0.5)]
    headers = *tables.LINK_HEADERS, "#Probability", "#Lowest rerun", "#Highest rerun", "Verdict"
    return (
        fill(_VERDICT, "", check.headline, check.detail)
        + notes([f"Reruns: {'; '.join(check.runs['name']).lower()}."])
        + tables.listing(headers, likely, cells, "No link is probable in any of the runs.")
    )


def stability(result: mixbn.Result, check: mixbn.Stability) -> str:
    def of_link(link: tables.Row) -> Iterable[object]:
        yield from (*tables.link_name(result, link), tables.badge(link["evidence"]))
        yield tables.probability(link["probability"], link["evidence"])
        yield from (tables.signed(link["weight"]), _share(link["survives"]))

    def of_order(order: tables.Row) -> Iterable[object]:
        yield from (tables.STRENGTHS[order["measure"]], tables.signed(order["correlation"]))
        yield tables.interval(order["low"], order["high"])
        yield result.presentation.label(order["strongest"])
        yield _share(order["strongest_survives"])

    orders = "Strength", "#Rank correlation", "#95% range", "Strongest item", "#Stays strongest"
    headers = *tables.LINK_HEADERS, "Evidence", "#Probability", "#Weight", "#Survives"
    likely = check.links[check.links["probability"] >= 0.5].sort_values("survives", kind="stable")
    likely = likely.sort_values("evidence", key=lambda words: words != "present", kind="stable")
    return (
        fill(_VERDICT, "", check.headline, check.detail)
        + notes([_ORDERS])
        + tables.listing(orders, check.strengths, of_order, "")
        + notes(["The present links come first, from the least stable."])
        + tables.listing(headers, likely, of_link, "No link is more probable than not.")
    )


def _share(share: float) -> str:
    """Of a countable number of resamples, so it may well be all or none."""
    return tables.bar(share, f"{share:.0%}")
