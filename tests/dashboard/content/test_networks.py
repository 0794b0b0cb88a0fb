"""The drawing, the tables and the sentences say what the engine's tables hold."""

import html
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import mixbn
from mixbn_dashboard import kinds
from mixbn_dashboard.content import drawings, links, networks, tables
from mixbn_dashboard.content.groups.differences import Comparison
from mixbn_dashboard.figures.svg import to_svg
from mixbn_dashboard.look import sign_colour
from mixbn_dashboard.privacy import Names
from mixbn_dashboard.report import figures, report_html
from tests.dashboard.reading import Parsed
from tests.dashboard.studies import planted, read

PLANTED = {"temporal": "ab", "contemporaneous": "cd", "between": "ad"}
TIPS = {
    "temporal": r"(\w) predicts (\w+) at the next prompt",
    "contemporaneous": r"(\w) goes with (\w) at the same moment",
    "between": r"People's average (\w) goes with their average (\w)",
    "fitted": r"The fitted graph has (\w) [→—] (\w+) \(.*\)",
}
SENTENCES = {
    "temporal": r"Higher (\w) predicts (higher|lower) (\w) at the next prompt",
    "contemporaneous": r"Higher (\w) goes with (higher|lower) (\w) at the same moment",
    "between": r"People .*higher (\w)\b.* (higher|lower) (\w)\b",
}
TWO_DIGITS = {"abs": 0.0051}


@pytest.fixture(scope="module")
def grouped():
    """Each group is named by the sign of its links."""
    table = pd.concat(planted(sign, seed=sign + 1).assign(sign=sign) for sign in (1, -1))
    table["sign"] = table["sign"].map({1: "plus", -1: "minus"})
    return mixbn.fit(read(table, group="sign"), pooling="separate", seed=1)


@pytest.fixture(scope="module", params=["plus", "minus"])
def result(grouped, request):
    return grouped.groups[request.param].presented(threshold=0.02)


def numbers(text):
    return [float(found.replace("−", "-")) for found in re.findall(r"[-−+]?\d+\.\d+", text)]


def rows_of(markup):
    """Each row of a table, as its cells' texts by their headers."""
    head, *rows = (
        [" ".join(Parsed(cell).text.split()) for cell in re.findall("<t[hd] .*?</t[hd]>", row)]
        for row in re.findall("<tr>(.*?)</tr>", markup)
    )
    return [dict(zip(head, row, strict=True)) for row in rows]


def one_link(table, network, source, target):
    ends = [source, source if target == "itself" else target]
    rows = table[(table["network"] == network) & (table[["from", "to"]] == ends).all(axis=1)]
    [link] = rows.to_dict("records")
    return link


def named_link(table, row):
    source, mark, target = row["Link"].split()
    return mark, one_link(table, row["Network"].split()[0], source, target)


@pytest.mark.parametrize("view", TIPS)
@pytest.mark.parametrize("compact", [False, True])
def test_a_drawing_shows_each_link_s_direction_sign_and_weight(result, view, compact):
    svg = ElementTree.fromstring(to_svg(drawings.titled(result, view, compact).scene, live=True))
    centres, marks = {}, {}
    for group in svg.iterfind("{*}g"):
        if group.get("data-node"):
            x, y, across, down = (float(group[0].get(key)) for key in ("x", "y", "width", "height"))
            centres[group.get("aria-label")] = np.array([x + across / 2, y + down / 2])
        else:
            marks.setdefault((group.get("data-edge"), group.get("aria-label")), []).extend(group)
    table = networks.links(result, view)
    assert len(marks) == (table["probability"] >= 0.02).sum() > 0
    for (edge, tip), shapes in marks.items():
        source, target = re.match(TIPS[view], tip).groups()
        edge = [int(number) for number in edge.split(",")]
        link = one_link(table[table["lag"] == edge[2]], view, source, target)
        assert drawings.link_at(result, edge) == pytest.approx(link, nan_ok=True)
        assert numbers(tip) == pytest.approx([link["weight"]], **TWO_DIGITS)
        line, kinds = shapes[0], [shape.tag.partition("}")[2] for shape in shapes]
        assert line.get("stroke") == sign_colour(link["weight"])
        assert any(shape.get("height") == "1.6" for shape in shapes) == (link["weight"] < 0)
        assert (line.get("opacity") is None) == (link["evidence"] == "present")
        assert ("polygon" in kinds) == link["directed"]
        if link["directed"]:
            point = np.array(numbers(shapes[kinds.index("polygon")].get("points"))[:2])
            assert min(centres, key=lambda item: np.hypot(*centres[item] - point)) == link["to"]


def test_a_chosen_link_is_found_either_way_round_and_may_be_missing(result):
    assert drawings.link_at(result, (2, 3, 0)) == drawings.link_at(result, (3, 2, 0))
    assert drawings.link_at(result, (0, 1, 1))["from"] == "a"
    assert drawings.link_at(result, (1, 0, 1))["from"] == "b"
    assert drawings.link_at(result, (0, 0, 0)) is None


def test_the_link_table_holds_the_engine_s_numbers(result):
    every = networks.links(result)
    rows, averaged = rows_of(links.listing(result, every)), mixbn.networks(result)
    assert len(rows) == len(averaged) == 4 * 4 + 6 + 6
    for row in rows:
        mark, link = named_link(every, row)
        assert (mark == "→") == link["directed"]
        assert row["Evidence"].startswith(link["evidence"])
        assert row["Bayes factor"] == tables.bayes_factor(link["bayes_factor"])
        expected = pd.Series([link[f"weight{end}"] for end in ("", "_low", "_high")]).dropna()
        shown = numbers(row["Weight"] + " " + row["95% interval"])
        assert shown == pytest.approx(expected.tolist(), **TWO_DIGITS)


def test_the_sentences_give_the_planted_links_as_the_table_does(result):
    said = [Parsed(text).text for text in re.findall("<li>.*?</li>", links.sentences(result))]
    sign, averaged = 1 if result.group == "plus" else -1, mixbn.networks(result)
    for network, pattern in SENTENCES.items():
        source, way, target = next(filter(None, (re.match(pattern, s) for s in said))).groups()
        ends = source + target if network == "temporal" else "".join(sorted(source + target))
        assert (ends, way) == (PLANTED[network], "higher" if sign > 0 else "lower")
        weight = one_link(networks.links(result), network, source, target)["weight"]
        own = averaged[averaged["network"] == network]
        strongest = own.loc[(sign * own["weight"]).idxmax()]
        assert {strongest["from"], strongest["to"]} == set(ends)
        assert strongest["weight"] == pytest.approx(weight, abs=0.02)


@pytest.mark.parametrize("pair", [("plus", "minus"), ("minus", "plus")])
def test_differences_have_one_set_of_numbers(grouped, pair):
    found, names = mixbn.differences(grouped, *pair), Names(grouped.data)
    columns = [f"In {pair[0]}", f"In {pair[1]}", "Difference (95%)"]
    keys = ["weight_first", "weight_second", "difference", "low", "high"]
    by_link = rows_of(Comparison(grouped, found, names).listing(50))
    overall = rows_of(Comparison(grouped, found, names).connectivity())
    sources = [named_link(Comparison(grouped, found, names).rows, row)[1] for row in by_link]
    listed = []
    for row, source in zip(
        by_link + overall, sources + found.connectivity.to_dict("records"), strict=True
    ):
        listed.append(numbers(" ".join(row[column] for column in columns)))
        assert listed[-1] == pytest.approx([source[key] for key in keys], **TWO_DIGITS)
        assert (row["Verdict"] == "differs") == source["differs"]
    claimed = [link for link in sources if link["differs"]]
    assert {link["network"] for link in claimed} == set(PLANTED)
    assert all((link["difference"] > 0) == (pair[1] == "plus") for link in claimed)
    said = re.findall("<li>(.*?)</li>", Comparison(grouped, found, names).sentences())
    quoted = [set(numbers(html.unescape(sentence))) for sentence in said]
    for link in claimed:
        words = r"[Hh]igher {from} .*(higher|lower) {to} .* {weight_first:.2f} in".format(**link)
        assert any(re.search(words, sentence.replace("−", "-")) for sentence in said)
    assert all(any(own <= set(row) for row in listed) for own in quoted)


def test_a_likely_link_of_unclear_sign_is_undecided_and_says_why(result):
    rows = mixbn.links(result).head(1).assign(evidence="undecided", probability=0.97, p_sign=0.6)
    markup = links.listing(result, rows)
    assert "either sign" in rows_of(markup)[0]["Evidence"]
    assert "cut-off" not in markup
    assert "either sign" in tables.link_in_words(result, rows.iloc[0])


def test_a_bayes_factor_is_cut_at_a_hundred_either_way():
    shown = {0: "<1/100", 0.05: "1/20", 0.4: "1/2.5", 3.21: "3.2", 57: "57", np.inf: ">100"}
    assert {factor: tables.bayes_factor(factor) for factor in shown} == shown
    assert tables.bayes_factor(np.nan) == "–"


def test_only_one_person_s_diary_is_reported_to_a_patient():
    table = planted(1, people=12)
    own = table.head(40)
    cohort, patient, samples = (
        mixbn.fit(read(rows), mode=mode, seed=1)
        for rows, mode in ((table, "mixed"), (own, "static"), (own[[*"abcd"]], "static"))
    )
    assert "your clinician" in report_html(patient)
    assert not re.search(r"\byour?\b", Parsed(report_html(samples)).text)
    text = Parsed(report_html(cohort)).text
    assert not re.search(r"\byour?\b|Private", text)
    last = mixbn.predictability(cohort).iloc[-1], mixbn.connectivity(cohort).iloc[-1]
    for expected in (
        "12 people",
        *(networks.MEANINGS[name] for name in PLANTED),
        *mixbn.sentences(cohort, 1, "between"),
        *(f"{row.low:.2f} to {row.high:.2f}" for row in last),
    ):
        assert expected in text
    assert {f"network-{name}" for name in networks.TITLES} < set(figures(cohort))
    assert "network-between" not in figures(patient)


def test_only_the_temporal_network_predicts(result):
    for view in networks.TITLES:
        svg = to_svg(drawings.figure(result, view), live=True)
        assert ("predict" in svg) == (view == "temporal")


def test_long_names_get_drawings_of_full_size(result):
    many = mixbn.simulate(network="random", items=16, rows=30, seed=1).table
    crowded = mixbn.fit(many.add_prefix("a very long name of "), iterations=30, seed=1)
    assert drawings.drawing(result, compact=True).compact
    assert not drawings.drawing(crowded, compact=True).compact
    assert drawings.figure(crowded, drawings.SIDE_BY_SIDE).width == drawings.figure(crowded).width


def test_the_networks_are_offered_ahead_of_the_fitted_edges(grouped):
    files = kinds.files(grouped)
    assert [*files].index("networks.csv") < [*files].index("edges.csv")
    for part in ("between", "connectivity"):
        expected = mixbn.table_csv(mixbn.all_differences(grouped, part=part))
        assert files[f"{part}_differences.csv"].make(grouped).decode() == expected
