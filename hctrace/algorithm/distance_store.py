"""Keep every intermediate distance table in the n x n matrix that holds the original distances.

A cluster is identified in three ways:

- Its *node* is permanent. Objects are nodes 0 to n - 1 and step t creates node n + t - 1, so a
  higher node is a younger cluster.
- Its *column* in the matrix is the number of its first member. A union takes the lower of its two
  parts' columns, and the higher one is retired.
- Its *index* is its position among the active (not yet merged) clusters, oldest first.

A merge that retires column r writes the union's distances into row r, at the active columns only.
For example, merging objects 1 and 3 creates node 5, with column 1 and row 3:

              0        1        2        3        4
    row 0  d(0,0)   d(0,1)   d(0,2)   d(0,3)   d(0,4)
    row 3  d(5,0)*  d(5,5)*  d(5,2)*  d(3,3)   d(5,4)*      * overwritten

No distance is lost. The matrix was symmetric, so d(3,0) is still in row 0, and no later merge
writes to column 3. Each row is overwritten at most once, because each column is retired once.

The transposed entries are not updated, because writing down a column is slow. So the distance
from a merged cluster to an older one is only in the younger cluster's row.
"""

import numpy as np

from hctrace.algorithm.tree import Tree

BAND_SIZE = 32  # rows gathered at once, so that the temporary offsets stay in the CPU cache


class ActiveTable:
    """The current table, as the loop reads and updates it. Its arrays are ordered by index."""

    def __init__(self, matrix: np.ndarray) -> None:
        n = len(matrix)
        self.matrix = matrix
        self.flat_matrix = matrix.ravel()
        self.nodes: np.ndarray = np.arange(n)
        self.columns: np.ndarray = np.arange(n)
        self.row_offsets: np.ndarray = np.arange(n) * n  # the start of each row in `flat_matrix`
        self.sizes: np.ndarray = np.ones(n)
        self.singleton_count = n  # the unmerged objects, which precede all merged clusters

    def get_index(self, node: int) -> int:
        """Return the current index of an active node."""
        return int(self.nodes.searchsorted(node))

    def read_own_row(self, index: int, length: int) -> np.ndarray:
        """Read the distances to the `length` oldest clusters from the row of cluster `index`."""
        row = self.flat_matrix[self.row_offsets[index] :]
        return row.take(self.columns[:length], mode="clip")  # faster than checking the bounds

    def read_row(self, index: int) -> np.ndarray:
        """Read the distances from cluster `index` to all active clusters."""
        # Its own row is valid for older clusters and for singletons. Read the rest from their rows.
        length = max(index, self.singleton_count)
        from_other_rows = self.flat_matrix[self.columns[index] :].take(self.row_offsets[length:])
        return np.concatenate((self.read_own_row(index, length), from_other_rows))

    def replace_pair(self, a: int, b: int, new_row: np.ndarray) -> np.ndarray:
        """Replace clusters `a` < `b` by their union. Return its distances to the other clusters."""

        def replace_entries(array: np.ndarray, value: float) -> np.ndarray:
            """Delete the entries at `a` and `b` and append `value`, in place."""
            array[a : b - 1] = array[a + 1 : b]
            array[b - 1 : -2] = array[b + 1 :]
            array[-2] = value
            return array[:-1]

        kept, retired = sorted((int(self.columns[a]), int(self.columns[b])))
        self.nodes = replace_entries(self.nodes, self.nodes[-1] + 1)
        self.columns = replace_entries(self.columns, kept)
        self.row_offsets = replace_entries(self.row_offsets, retired * len(self.matrix))
        self.sizes = replace_entries(self.sizes, self.sizes[a] + self.sizes[b])
        self.singleton_count -= (a < self.singleton_count) + (b < self.singleton_count)
        new_row = replace_entries(new_row, 0)
        self.matrix[retired][self.columns] = new_row
        return new_row[:-1]


class NodeStore:
    """The tables of a linkage function, in one matrix with a row and a column for each node.

    The original `distances` are kept apart, because the function need not return d(a, b) for two
    single objects.
    """

    def __init__(self, distances: np.ndarray) -> None:
        node_count = 2 * len(distances) - 1
        self.distances = distances
        self.matrix = np.zeros((node_count, node_count))

    def get_block(self, row_nodes: np.ndarray, column_nodes: np.ndarray) -> np.ndarray:
        """Return a new array of the entries between nodes that were active at the same time."""
        return self.matrix[np.ix_(row_nodes, column_nodes)]


class DistanceStore:
    """The matrix as the loop leaves it, from which any intermediate table can be read.

    The arrays are indexed by node. Read d(i, j) from the row with the higher `row_priority`. That
    is the younger node's row or, for two objects, the row of the one that was retired later.
    """

    def __init__(self, matrix: np.ndarray, tree: Tree) -> None:
        n = tree.n
        # Each merge retired its right child's column: that child has the higher first member.
        retired = tree.first_member[tree.children[:, 1]]
        matrix.flags.writeable = False
        self.matrix = matrix
        self.columns = tree.first_member
        self.row_offsets = np.concatenate((np.arange(n), retired)) * n
        self.row_priority = np.arange(2 * n - 1)
        self.row_priority[retired] = np.arange(n - 1)
        self.row_priority[0] = n - 1  # column 0 is never retired

    def get_block(self, row_nodes: np.ndarray, column_nodes: np.ndarray) -> np.ndarray:
        """Return a new array of the entries between nodes that were active at the same time."""
        block = np.empty((len(row_nodes), len(column_nodes)))
        offsets = self.row_offsets[column_nodes]
        columns = self.columns[column_nodes]
        priorities = self.row_priority[column_nodes]
        for top in range(0, len(row_nodes), BAND_SIZE):
            band = row_nodes[top : top + BAND_SIZE, None]
            in_own_row = self.row_offsets[band] + columns
            in_other_row = offsets + self.columns[band]
            positions = np.where(self.row_priority[band] > priorities, in_own_row, in_other_row)
            block[top : top + BAND_SIZE] = self.matrix.take(positions)
        return block
