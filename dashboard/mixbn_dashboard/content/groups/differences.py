"""Two groups against each other, link by link."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import combinations

import mixbn
from mixbn_dashboard.content import links, networks, tables
from mixbn_dashboard.content.exports import Export, csv
from mixbn_dashboard.content.groups import side_by_side
from mixbn_dashboard.figures import charts
from mixbn_dashboard.figures.scene import Scene, tiled
from mixbn_dashboard.look import shorten
from mixbn_dashboard.markup import Html, bold, bullets, note
from mixbn_dashboard.privacy import Names

ABOUT = (
    "A difference is the second group's weight less the first's, and a weight counts as 0 where "
    "its link is absent. Among so many links, some intervals miss 0 by chance: only a difference "
    "marked 'differs' has survived resampling."
)
TABLES = {
    "differences.csv": Export(
        "Differences",
        "Every link in every pair of groups, or of the eight largest, with the resampling check.",
        csv(mixbn.all_differences),
    ),
    "between_differences.csv": Export(
        "Differences between people",
        "The same for the between-person network.",
        csv(partial(mixbn.all_differences, part="between")),
        lambda result: sum("between" in networks.names(own) for own in result.groups.values()) > 1,
    ),
    "connectivity_differences.csv": Export(
        "Differences in connectivity",
        "The same for each network's sum of absolute weights.",
        csv(partial(mixbn.all_differences, part="connectivity")),
    ),
}
MOST_GROUPS_PAIRED = 5
_LEAST_LISTED = 0.1
_MOST_DRAWN = 14
_LONGEST_HEADER = 16


class Comparison:
    def __init__(self, result: mixbn.GroupedResult, found: mixbn.Differences, names: Names) -> None:
        self._result, self.found, self._names = result, found, names
        self.groups = [names.group(found.first), names.group(found.second)]
        rows = networks.joined_links(found.table, found.between)
        self.rows = rows.sort_values("differs", ascending=False, kind="stable", ignore_index=True)
        """The links of all three networks, the claimed differences first."""
        pair = (f"#In {name}" for name in shorten(self.groups, _LONGEST_HEADER))
        self._headers = *pair, "#Difference (95%)", "#Verdict"

    def claims(self) -> str:
        return f"{self.rows['differs'].sum():,}" if self.found.can_claim else "cannot be told"

    def sentences(self) -> Html:
        first, *others = map(self._names.within, self.found.sentences)
        return note(bold(first), "lead") + bullets(others)

    def listing(self, most: int) -> Html:
        """The claimed ones, and then the others that are large or whose interval misses 0."""

        def cells(link: tables.Row) -> Iterable[object]:
            return *tables.link_name(self._result, link), *_contrast(link)

        rows, headers = self.rows, (*tables.LINK_HEADERS, *self._headers)
        is_large = rows["difference"].abs() >= _LEAST_LISTED
        apart = rows["differs"] | is_large | (rows["low"] * rows["high"] > 0)
        return tables.listing(headers, rows[apart], cells, "No link is likely to differ.", most)

    def connectivity(self) -> Html:
        def cells(row: tables.Row) -> Iterable[object]:
            return networks.TITLES[row["network"]], *_contrast(row, "{:.2f}".format)

        return tables.listing(("Connectivity", *self._headers), self.found.connectivity, cells, "")

    def intervals(self) -> Scene:
        rows = self.rows.head(_MOST_DRAWN)
        labels = [", ".join(tables.link_name(self._result, row)) for row in rows.to_dict("records")]
        values, faint = rows[["difference", "low", "high"]].to_numpy(), ~rows["differs"].to_numpy()
        panels = {"Difference, with its 95% interval": values}
        return charts.intervals("Differences in weight", labels, panels, longest=44, faint=faint)

    def heatmaps(self) -> Scene:
        """The probability that just one of the two groups has each link."""
        result, labels, scenes = self._result, networks.labels(self._result), []

        def in_words(link: tables.Row) -> str:
            chance = tables.percent(link["p_differs"])
            return f"{tables.link_label(result, link)}: {chance} probable to be in one group only."

        for network, title in networks.TITLES.items():
            if len(own := self.rows[self.rows["network"] == network]):
                cells, tip, marks = links.cells_of(result, result.items, own, "p_differs", in_words)
                shading = side_by_side.SHADING
                scenes.append(charts.heatmap(title, labels, cells, shading, tip, doubtful=marks))
        is_small = len(labels) <= side_by_side.MOST_IN_A_ROW
        columns = len(scenes) if is_small else min(len(scenes), side_by_side.abreast(result))
        return tiled("Links in one group only", scenes, columns)


def compare_pairs(
    result: mixbn.GroupedResult, names: Names, pairs: Sequence[tuple[str, str]]
) -> list[Comparison]:
    """Every pair of a few groups. Of more, these `pairs` alone."""
    if len(result.groups) <= MOST_GROUPS_PAIRED:
        pairs = list(combinations(result.groups, 2))
    return [Comparison(result, mixbn.differences(result, *pair), names) for pair in pairs]


def _contrast(row: tables.Row, number: Callable[[float], str] = tables.signed) -> Iterable[object]:
    yield from (number(row[f"weight_{side}"]) for side in ("first", "second"))
    text = f"{tables.signed(row['difference'])} ({tables.interval(row['low'], row['high'])})"
    yield tables.doubted(text, row.get("trusted", True))
    yield tables.badge("differs") if row["differs"] else "not claimed"
