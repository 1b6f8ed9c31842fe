"""One color and one marker for each cluster, the same in every view.

A cluster has the style of its larger child, so a color follows a cluster as it grows. Styles are
assigned from the root down, so the clusters of a cut near the root all differ.
"""

from weakref import WeakKeyDictionary

import numpy as np

from hctrace.algorithm.tree import Tree

# The first six are Okabe and Ito's, which color-blind readers can distinguish.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#7B52C7", "#8C6D31")
MARKERS = ("o", "s", "^", "D", "v", "P", "X")  # one fewer than the colors, for 56 combinations
SINGLETON_COLOR = "#8A8A8A"

_style_cache: WeakKeyDictionary[Tree, np.ndarray] = WeakKeyDictionary()


def get_style_indices(tree: Tree) -> np.ndarray:
    """Return the index that selects each node's color and marker; -1 for a leaf."""
    if tree not in _style_cache:
        n = tree.n
        size = tree.size.tolist()
        children = tree.children.tolist()
        styles = [-1] * (2 * n - 2) + [0]
        last_style = 0
        for node in range(2 * n - 2, n - 1, -1):
            larger, smaller = sorted(children[node - n], key=lambda child: -size[child])
            if larger >= n:
                styles[larger] = styles[node]
            if smaller >= n:
                last_style += 1
                styles[smaller] = last_style
        _style_cache[tree] = np.array(styles)
    return _style_cache[tree]


def get_color(tree: Tree, node: int) -> str:
    """Return the color of `node`, as a hexadecimal string."""
    style = get_style_indices(tree)[node]
    return SINGLETON_COLOR if style < 0 else PALETTE[style % len(PALETTE)]


def get_marker(tree: Tree, node: int) -> str:
    """Return the matplotlib marker of `node`."""
    return MARKERS[max(get_style_indices(tree)[node], 0) % len(MARKERS)]
