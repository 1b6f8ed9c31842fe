from collections import Counter

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import adjusted_rand_score

from hctrace import datasets


def score_three_clusters(points, groups, method):
    found = fcluster(linkage(points, method), 3, "maxclust")
    sizes = sorted(np.bincount(found)[1:], reverse=True)
    return sizes, round(adjusted_rand_score(points.left_out[groups], found), 3)


def test_five_point_examples_have_their_known_heights():
    table = datasets.five_point_table()
    assert linkage(table.condensed())[:, 2].tolist() == [1, 2, 4, 7]
    assert table.is_euclidean is False
    assert linkage(datasets.five_points())[:, 2] ** 2 == pytest.approx([1, 2, 8, 17])


@pytest.mark.parametrize(
    ("method", "blobs", "iris"),
    [
        ("single", ([58, 1, 1], 0.001), ([100, 49, 1], 0.558)),
        ("complete", ([22, 20, 18], 0.809), ([77, 49, 24], 0.573)),
        ("average", ([35, 20, 5], 0.385), ([97, 50, 3], 0.562)),
        ("ward", ([25, 20, 15], 0.584), ([71, 49, 30], 0.615)),
    ],
)
def test_blobs_and_iris_have_their_known_clusters(method, blobs, iris):
    assert score_three_clusters(datasets.three_blobs(), "blob", method) == blobs
    assert score_three_clusters(datasets.iris().standardized(), "species", method) == iris


@pytest.mark.parametrize(
    ("load", "groups", "unscaled", "scaled"),
    [
        (datasets.iris, "species", 0.731, 0.615),
        (datasets.wine, "cultivar", 0.368, 0.790),
        (datasets.penguins, "species", 0.375, 0.916),
    ],
)
def test_standardizing_changes_wards_agreement_with_the_groups(load, groups, unscaled, scaled):
    assert score_three_clusters(load(), groups, "ward")[1] == unscaled
    assert score_three_clusters(load().standardized(), groups, "ward")[1] == scaled


def test_bundled_files_have_their_published_shapes_and_values():
    assert 'Dropped 2 rows with empty cells: "4", "272".' in datasets.penguins().notes
    crime, sea = datasets.state_crime().to_frame(), datasets.el_nino().to_frame()
    assert (crime.shape, crime.loc["Alaska", "murder"]) == ((51, 7), 3.2)
    assert (sea.shape, sea.loc["1950", "JAN"]) == ((61, 12), 23.11)


def test_nci60_has_the_tissue_counts_and_values_of_its_source():
    cell_lines = datasets.nci60()
    tissue_counts = {"breast": 7, "colon": 7, "leukemia": 6, "melanoma": 8, "renal": 9}
    assert Counter(cell_lines.left_out["tissue"]) == tissue_counts
    expression = cell_lines.to_frame()
    assert expression.shape == (37, 100)
    assert expression.loc["line 4", ["g16", "g112"]].tolist() == [-1.02, 1.8]
    assert expression.loc["line 64", "g6717"] == 1.09
