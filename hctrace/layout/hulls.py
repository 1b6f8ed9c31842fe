"""Convex outlines of clusters, sampled in a fixed set of directions."""

import numpy as np

from hctrace.algorithm.tree import Tree

ANGLES = np.linspace(0, 2 * np.pi, 72, endpoint=False)
DIRECTIONS = np.column_stack((np.cos(ANGLES), np.sin(ANGLES)))


def compute_padded_hull(xy: np.ndarray, padding: float) -> np.ndarray:
    """Return a rounded polygon around `xy`: each direction's extreme point, plus `padding`."""
    return np.asarray(xy[(DIRECTIONS @ xy.T).argmax(axis=1)] + DIRECTIONS * padding)


def compute_node_hulls(tree: Tree, xy: np.ndarray, min_size: int = 1) -> dict[int, list[int]]:
    """Return the row indices of each hull's vertices, counterclockwise, by node.

    Only the nodes with at least `min_size` members are included.
    """
    scores = xy @ DIRECTIONS.T
    hulls: dict[int, np.ndarray] = {}
    for node in np.flatnonzero(tree.size >= min_size).tolist():
        parts = tree.children[node - tree.n].tolist() if node >= tree.n else [node]
        rows = np.concatenate(
            [hulls[part] if part in hulls else tree.get_members(part) for part in parts]
        )
        extremes = rows[scores[rows].argmax(axis=0)]
        hulls[node] = np.array(list(dict.fromkeys(extremes.tolist())))
    return {node: rows.tolist() for node, rows in hulls.items()}
