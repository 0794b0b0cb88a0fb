"""Each kind of sentence is read back, and held against the tables and the data."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mixbn
from tests.findings import studies, var_cohorts
from tests.findings.cohorts import stacked

ITEM, NUMBER = r"item\d", r"-?\d+\.\d\d"
_WAY = "(?P<way>higher|lower)"
CLAIMS = {
    "same time": rf"Higher (?P<source>{ITEM}) goes with {_WAY} (?P<target>{ITEM}) at the same "
    "moment",
    "lagged": rf"Higher (?P<source>{ITEM}) predicts {_WAY} (?P<target>{ITEM}) at the next prompt",
    "self-loop": rf"(?P<source>(?P<target>{ITEM})) tends to (?P<habit>linger|swing back): a high "
    rf"answer predicts a {_WAY} one at the next prompt",
    "between people": rf"People with higher (?P<source>{ITEM}) on average tend to have {_WAY} "
    rf"(?P<target>{ITEM}) on average",
}
NUMBERS = (
    rf"is ({NUMBER}) in 'a' and ({NUMBER}) in 'b' \(difference ({NUMBER}), 95% interval ({NUMBER}) "
    rf"to ({NUMBER})\)\.$"
)
COLUMNS = ["weight_first", "weight_second", "difference", "low", "high"]
EXAMPLES = settings(max_examples=8, derandomize=True, deadline=None)
SIGNS = st.tuples(*[st.sampled_from([-1, 1])] * 4)


def planted(signs, order, size=1.0):
    """One link of each kind, in the order of CLAIMS: its source, its target and its weight."""
    ends = [order[:2], order[2:], order[:1] * 2, order[1:3]]
    weights = np.multiply(signs, size) * [0.5, 0.4, 0.45, 0.8]
    temporal, shocks, means = np.zeros((4, 4)), np.eye(4), np.eye(4)
    for matrix, (source, target), weight in zip(
        (shocks, temporal, temporal, means), ends, weights, strict=True
    ):
        matrix[target, source] = weight
    truth = var_cohorts.Truth(temporal, *(own + own.T - np.eye(4) for own in (shocks, means)))
    return truth, {
        kind: (*(f"item{at}" for at in own), weight)
        for kind, own, weight in zip(CLAIMS, ends, weights, strict=True)
    }


def read_back(sentence, table):
    """The one row that a sentence speaks of, the sign that it gives it, and its other words."""
    ((kind, found),) = [
        (kind, found) for kind, text in CLAIMS.items() if (found := re.match(text, sentence))
    ]
    ends, words = (found["source"], found["target"]), found.groupdict()
    listed = [ends] if kind == "lagged" else [ends, ends[::-1]]
    (row,) = [
        own
        for own in table.to_dict("records")
        if own["kind"] == kind and (own["from"], own["to"]) in listed
    ]
    assert words.get("habit") in (None, "linger" if words["way"] == "higher" else "swing back")
    return row, 1 if words["way"] == "higher" else -1, sentence[found.end() :]


def is_planted(row, links):
    source, target, _ = links[row["kind"]]
    return (row["from"], row["to"]) in [(source, target), (target, source)][: 2 - row["lag"]]


@pytest.mark.slow
@EXAMPLES
@given(SIGNS, st.permutations(range(4)))
def test_a_finding_says_what_the_tables_and_the_data_do(signs, order):
    truth, links = planted(signs, order)
    result = var_cohorts.fitted(truth, 0, people=40, prompts=36)
    table, said = pd.concat([mixbn.links(result), mixbn.links(result, "between")]), {}
    weights = mixbn.networks(result).set_index(["network", "from", "to"])["weight"]
    for sentence in mixbn.sentences(result, 50) + mixbn.sentences(result, 50, "between"):
        row, sign, rest = read_back(sentence, table)
        size, chance = re.fullmatch(
            r" \(a (\w+) link, (?:over )?(\d+)% probable\)\.", rest
        ).groups()
        assert row["evidence"] == "present"
        assert sign * row["weight"] > 0 < sign * weights[row["network"], row["from"], row["to"]]
        assert size == ("weak", "moderate", "strong")[np.digitize(abs(row["weight"]), [0.2, 0.4])]
        assert int(chance) == min(round(100 * row["probability"]), 99)
        said |= {row["kind"]: sign} if is_planted(row, links) else {}
    assert said == dict(zip(CLAIMS, signs, strict=True))


@pytest.mark.slow
@EXAMPLES
@given(SIGNS, st.permutations(range(4)), st.sampled_from([-0.5, 0, 0.3]), st.booleans())
def test_a_difference_says_what_the_tables_and_the_data_do(signs, order, share, swap):
    (large, links), (small, _) = (planted(signs, order, size) for size in (1, share))
    stronger, weaker = "ba" if swap else "ab"
    tables = {
        stronger: var_cohorts.cohort(large, 0, 150, 24),
        weaker: var_cohorts.cohort(small, 1, 150, 24),
    }
    tables["b"]["id"] += 1000
    data = mixbn.read(stacked(**dict(sorted(tables.items()))), items=large.items, group="group")
    result = mixbn.fit(data, seed=1, threads=1, pooling="separate")
    found, said, overall = mixbn.differences(result, "a", "b"), set(), set()
    networks = mixbn.networks(result).set_index(["group", "network"]).sort_index()
    for sentence in found.sentences[1:]:
        if match := re.match(
            r"The links .* \((\w+)\S* network\) are stronger overall in '(.)'", sentence
        ):
            row = found.connectivity.set_index("network").loc[match[1]]
            assert match[2] == stronger
            overall.add(match[1])
        else:
            row, sign, rest = read_back(sentence, pd.concat([found.table, found.between]))
            weights = {"a": row["weight_first"], "b": row["weight_second"]}
            for group, weight in weights.items():
                own = networks.loc[group, row["network"]].assign(kind=row["kind"])
                ends = [(row["from"], row["to"]), (row["to"], row["from"])][: 2 - row["lag"]]
                assert own.set_index(["from", "to"])["weight"].reindex(ends).sum() == pytest.approx(
                    weight
                )
            if is_planted(row, links):
                contrast = f", more strongly in '{stronger}' than in '{weaker}'."
                if share < 0:
                    contrast = f" in '{stronger}', but it is the reverse in '{weaker}'."
                assert rest.startswith(contrast)
                assert sign == np.sign(weights[stronger]) == np.sign(links[row["kind"]][2])
                said.add(row["kind"])
        assert row["differs"]
        numbers = [float(number) for number in re.search(NUMBERS, sentence).groups()]
        assert numbers == pytest.approx([row[name] for name in COLUMNS], abs=0.0051)
    assert said == set(CLAIMS)
    assert "contemporaneous" in overall


@pytest.mark.parametrize("sign", [-1, 1])
def test_a_loop_runs_along_its_temporal_links(sign):
    temporal = np.roll(np.diag([0.4, 0.4, 0.4 * sign]), 1, axis=0)
    result = var_cohorts.fitted(var_cohorts.Truth(temporal, np.eye(3), np.eye(3)), 0, people=10)
    loop = mixbn.loops(result, least=0.9).squeeze()
    assert loop["loop"] == "item0 → item1 → item2 → item0"
    assert loop["sign"] == ("reinforcing" if sign > 0 else "dampening")
    weights = mixbn.links(result, "temporal").query("evidence == 'present' and kind == 'lagged'")
    assert loop["gain"] == pytest.approx(weights["weight"].prod(), abs=0.003)


def test_sentences_use_the_labels_and_the_sign(patient):
    shown = patient.presented(labels={"Sad": "Low", "Cheerful": "Glad"})
    text = " ".join(mixbn.sentences(shown, most=50))
    assert "Higher Low goes with higher Hopeless at the same moment (a strong link" in text
    assert "lower Glad" in text
    assert "predicts" in text
    assert "Sad" not in text
    assert "cause" not in text
    assert len(mixbn.sentences(shown, most=2)) == 2


def test_a_required_link_is_not_passed_off_as_a_finding():
    result = mixbn.fit(studies.noise(0, 3), seed=0, knowledge=[("x0", "x1", 1, "required")])
    sentences = mixbn.sentences(result)
    assert sentences[0].startswith("The data show little")
    assert "assumed beforehand" in sentences[1]
