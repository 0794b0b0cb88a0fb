import itertools

import numpy as np
import pandas as pd
import pytest

import mixbn


def network(*edges, group=""):
    """From "AB0": A to B at lag 0."""
    rows = [(group, parent, child, int(lag)) for parent, child, lag in edges]
    return pd.DataFrame(rows, columns=["group", "from", "to", "lag"])


def fit(items="ABC", lags="01", group="", **scores):
    """Every edge that the lags allow, at score 0 unless it is named."""
    names = [a + b + lag for a, b, lag in itertools.product(items, items, lags)]
    names = [name for name in names if name[0] != name[1] or name[2] == "1"]
    values = [scores.get(name, 0.0) for name in names]
    return network(*names, group=group).assign(score=values, p_link=values, p_dag=values)


def true_edges(evaluation):
    true = evaluation.edges[evaluation.edges["true"]]
    return set(true["from"] + true["to"] + true["lag"].astype(str))


def naive_auroc(scores, true):
    pairs = itertools.product(scores[true], scores[~true])
    return np.mean([(hit > miss) + (hit == miss) / 2 for hit, miss in pairs])


def naive_average_precision(scores, true):
    return np.mean([true[scores >= score].mean() for score in scores[true]])


def naive_precision_at(x, scores, true):
    orders = (list(order) for order in itertools.permutations(range(len(scores))))
    return np.mean([true[order[:x]].mean() for order in orders if all(np.diff(scores[order]) <= 0)])


@pytest.mark.parametrize("levels", [1, 4, 1000])
def test_areas_match_a_naive_count_with_and_without_ties(levels):
    rng = np.random.default_rng(levels)
    edges = fit("ABCDEFG")
    true = rng.random(len(edges)) < 0.3
    scores = np.floor((rng.random(len(edges)) + 0.5 * true) / 1.5 * levels) / levels
    evaluation = mixbn.evaluate(edges.assign(p_dag=scores), edges[true], by="p_dag")
    lags = edges["lag"].to_numpy()
    parts = [
        (evaluation, lags >= 0),
        (evaluation.same_time, lags == 0),
        (evaluation.lagged, lags == 1),
    ]
    for part, rows in parts:
        assert part.auroc == pytest.approx(naive_auroc(scores[rows], true[rows]))
        assert part.auprc == pytest.approx(naive_average_precision(scores[rows], true[rows]))


@pytest.mark.parametrize("x", range(1, 7))
def test_precision_among_the_top_averages_over_ties(x):
    scores = np.array([0.9, 0.5, 0.5, 0.5, 0.1, 0.1])
    true = np.array([True, False, True, False, False, True])
    edges = fit(lags="0").assign(p_dag=scores)
    evaluation = mixbn.evaluate(edges, edges[true], by="p_dag")
    assert evaluation.precision_at(x) == pytest.approx(naive_precision_at(x, scores, true))


def test_curves_have_a_point_for_each_distinct_score():
    evaluation = mixbn.evaluate(fit("AB", "1", AA1=0.9, AB1=0.4, BA1=0.4), network("AA1", "AB1"))
    assert evaluation.roc.to_dict("list") == {
        "threshold": [np.inf, 0.9, 0.4, 0],
        "false_positive_rate": [0, 0, 0.5, 1],
        "true_positive_rate": [0, 0.5, 1, 1],
    }
    assert evaluation.precision_recall.to_dict("list") == {
        "threshold": [0.9, 0.4, 0],
        "recall": [0.5, 1, 1],
        "precision": [1, 2 / 3, 0.5],
    }


@pytest.mark.parametrize(
    ("truth", "by", "expected"),
    [
        ("AB0 BC0", "score", "AB0 BA0 BC0 CB0"),
        ("AB0 CB0", "score", "AB0 CB0"),
        ("AB0 CB1", "score", "AB0 CB1"),
        ("AB0 CA1 CB1", "score", "AB0 BA0 CA1 CB1"),
        ("AB0 BC0", "p_dag", "AB0 BC0"),
        ("BA0 CA1", "p_link", "AB0 CA1"),
    ],
)
def test_each_measure_has_its_own_form_of_the_truth(truth, by, expected):
    evaluation = mixbn.evaluate(fit(), network(*truth.split()), by=by)
    assert true_edges(evaluation) == set(expected.split())
    assert len(evaluation.same_time.edges) == (3 if by == "p_link" else 6)
    assert not evaluation.cyclic


def test_a_cyclic_truth_is_taken_as_given():
    evaluation = mixbn.evaluate(fit(), network("AB0", "BC0", "CA0"))
    assert evaluation.cyclic
    assert true_edges(evaluation) == {"AB0", "BC0", "CA0"}


def test_a_covariate_directs_its_edges():
    edges = fit(lags="0").query("to != 'A'")
    assert true_edges(mixbn.evaluate(edges, network("AB0", "BC0"))) == {"AB0", "BC0"}


def test_true_edges_outside_the_mode_are_missed_not_dropped():
    evaluation = mixbn.evaluate(fit(lags="0", AB0=1.0), network("AB0", "CB1"))
    assert evaluation.out_of_reach == 1
    assert (evaluation.auroc, evaluation.auprc) == (0.5, 0.5)
    assert evaluation.precision_at(10) == 0.1
    assert (evaluation.same_time.auprc, evaluation.lagged.auprc) == (1, 0)


@pytest.mark.parametrize("by", ["score", "p_link"])
def test_an_empty_truth_has_no_areas(by):
    evaluation = mixbn.evaluate(fit(), network(), by=by)
    assert np.isnan([evaluation.auroc, evaluation.auprc]).all()
    assert evaluation.precision_at(3) == 0


def test_groups_are_matched_by_name_and_one_network_stands_for_all():
    edges = pd.concat([fit(group="x", AB1=1.0), fit(group="y", BC1=1.0)])
    truth = pd.concat([network("BC1", group="y"), network("AB1", group="x")])
    assert mixbn.evaluate(edges, truth).precision_at(2) == 1
    assert mixbn.evaluate(edges, network("AB1")).precision_at(2) == 0.5
    assert mixbn.evaluate(fit(AB1=1.0).assign(group=np.nan), truth).precision_at(2) == 0.5


@pytest.mark.parametrize(
    ("edges", "truth", "by", "message"),
    [
        (fit(), network("AZ0"), "score", "does not have: 'Z'. The fit has 'A', 'B', 'C'"),
        (fit(), network("AA0"), "score", "self-loop needs lag 1"),
        (fit(group="x"), network("AB0", group="y"), "score", "groups are 'y'"),
        (fit(), network("AB0"), "weight", "ranked by one of"),
        (fit().drop(columns="p_link"), network("AB0"), "p_link", "no column 'p_link'"),
        (fit(AB0=np.nan), network("AB0"), "score", "needs a number"),
        (pd.concat([fit(), fit()]), network("AB0"), "score", "more than once"),
    ],
)
def test_bad_input_is_named(edges, truth, by, message):
    with pytest.raises(mixbn.InputError, match=message):
        mixbn.evaluate(edges, truth, by=by)


def read_text(text):
    return mixbn.read_edges({"edges.csv": text.encode()})


def test_an_edge_list_gets_defaults_and_keeps_other_columns():
    edges = read_text("belief,From,TO\nrequired, A ,B\n,,\nlikely,B,C\n")
    expected = network("AB0", "BC0").assign(belief=["required", "likely"])
    pd.testing.assert_frame_equal(edges, expected)


def test_numbers_serve_as_names():
    edges = read_text("group,from,to,lag\n1,10,11,1\n,,,\n2,10,11,0\n")
    assert edges.to_numpy().tolist() == [["1", "10", "11", 1], ["2", "10", "11", 0]]


def test_a_matrix_has_parents_in_rows(tmp_path):
    path = tmp_path / "truth.csv"
    path.write_text(",A,B\nA,0,1\nB,0,0\nA@lag1,0,0\nB@lag1,1,\n")
    for source in (path, pd.read_csv(path, index_col=0)):
        pd.testing.assert_frame_equal(mixbn.read_edges(source), network("AB0", "BA1"))
    assert read_text(",A,B\nA,0,-0.5\nB,0,0\n")["weight"].tolist() == [-0.5]


def test_a_matrix_may_use_semicolons_and_items_named_like_columns():
    edges = read_text(";weight;Group\nweight;0;0,5\nGroup;0;0\n")
    assert edges.to_numpy().tolist() == [["", "weight", "Group", 0, 0.5]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("source,target\nA,B\n", "columns 'from' and 'to'"),
        ("from,to\n", "no rows"),
        ("A,B\n0,1\n0,0\n", "first column names"),
        ("from,From,to\nA,A,B\n", "two columns named 'from'"),
        ("from,to\nA,B\nB,\n", "Edge 2 .* lacks a name"),
        ("from,to,lag\nA,B,2\n", "Edge 1 .* lag of 0"),
        ("group,from,to\nx,A,B\n,B,C\n", "Edge 2 .* no group"),
        (",A,B\nA,0,yes\nB,0,0\n", "row 'A', column 'B'"),
    ],
)
def test_a_bad_table_of_edges_is_named(text, message):
    with pytest.raises(mixbn.InputError, match=message):
        read_text(text)
