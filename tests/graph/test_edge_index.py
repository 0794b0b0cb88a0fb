import numpy as np

from mixbn.graph import edge_index

ARROWS = np.array([[0, 0.25, 0.5, 0], [0.5, 0, 0.75, 0]])


def test_cells_are_named_and_found_again():
    cells = edge_index.cells_where(ARROWS > 0)
    table = edge_index.table_of(["a", "b"], cells)
    assert table.to_numpy().tolist() == [["a", "b", 0], ["b", "a", 0], ["a", "a", 1], ["a", "b", 1]]
    assert np.array_equal(edge_index.cells_of(["a", "b"], table), cells)
    assert ARROWS[1, edge_index.column(0, 1, 2)] == 0.75


def test_only_same_time_arrows_have_a_reverse():
    assert edge_index.either_way(ARROWS).tolist() == [[0, 0.75, 0.5, 0], [0.75, 0, 0.75, 0]]
    assert edge_index.reverse(ARROWS[None] > 0.3).tolist() == [[[0, 1, 0, 0], [0, 0, 0, 0]]]


def test_a_lag_is_a_view_and_is_empty_in_a_static_network():
    assert np.shares_memory(edge_index.at_lag(ARROWS, 1), ARROWS)
    assert edge_index.at_lag(ARROWS, 1).tolist() == [[0.5, 0], [0.75, 0]]
    assert edge_index.at_lag(ARROWS[:, :2], 1).shape == (2, 0)


def test_edges_between_items_leave_out_self_loops_and_later_nodes():
    every = np.ones((3, 6), bool)
    assert np.argwhere(edge_index.between_items(every, 2, lag=0)).tolist() == [[0, 1], [1, 0]]
    assert np.argwhere(edge_index.between_items(every, 2, lag=1)).tolist() == [[0, 4], [1, 3]]
