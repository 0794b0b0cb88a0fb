import numpy as np
import pytest

from mixbn_dashboard.figures import charts
from mixbn_dashboard.figures.network import Drawing, Link
from mixbn_dashboard.figures.scene import Area, Box, Label


def test_a_huge_heatmap_marks_only_its_strongest_cells_and_says_so():
    cells = np.random.default_rng(0).random((200, 200))
    shading, names = charts.Shading("Probability", 0, 1, str), [*map(str, range(200))]
    scene = charts.heatmap("", names, cells, shading, lambda *at: cells[at], doubtful=cells > 0)
    assert sorted(group.tip for group in scene.groups()) == sorted(cells.flat)[-5000:]
    assert any("Only the 5,000" in shape.text for shape in scene.parts if isinstance(shape, Label))


@pytest.mark.parametrize("there", [(1, 0.5), (0.5, 1), (0.9, 0.1), (0.5, 0.5)])
def test_an_arrowhead_lies_over_the_nodes_and_ends_beside_its_target(there):
    arrows = [Link(0, 1, 1, -0.8, True, True, ""), Link(1, 1, 1, 0.5, True, True, "")]
    scene = Drawing(["a", "a rather long name"]).scene(np.array([(0.5, 0.5), there]), arrows)
    shapes = list(scene.shapes())
    heads = [at for at, shape in enumerate(shapes) if isinstance(shape, Area)]
    at, box = [(at, s) for at, s in enumerate(shapes) if isinstance(s, Box) and s.height > 20][-1]
    assert len(heads) == 2
    assert min(heads) > at
    for head in heads:
        offset = abs(shapes[head].points[0] - (box.x + box.width / 2, box.y + box.height / 2))
        gap = max(offset - (box.width / 2, box.height / 2))
        assert 0 < gap < 8 or there == (0.5, 0.5)
        assert np.isfinite(shapes[head].points).all()
