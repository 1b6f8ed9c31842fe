"""Cluster outlines, compared with SciPy's convex hull."""

import numpy as np
import pytest
from scipy.spatial import ConvexHull

from hctrace import agglomerate
from hctrace.layout.hulls import compute_node_hulls


def test_each_node_hull_approximates_the_convex_hull_of_its_members():
    xy = np.random.default_rng(0).normal(size=(200, 2))
    tree = agglomerate(xy, "ward").tree
    hulls = compute_node_hulls(tree, xy)
    assert [hulls[row] for row in range(200)] == [[row] for row in range(200)]
    for node in range(380, 399):
        x, y = xy[hulls[node]].T
        signed_area = (x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2
        assert set(hulls[node]) <= set(tree.get_members(node))
        assert signed_area == pytest.approx(ConvexHull(xy[tree.get_members(node)]).volume, rel=0.02)
    large_hulls = compute_node_hulls(tree, xy, min_size=20)
    assert large_hulls == {node: rows for node, rows in hulls.items() if tree.size[node] >= 20}
