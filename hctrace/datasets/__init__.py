"""The data sets of the course, unscaled. SOURCES.md, beside this file, gives sources and terms."""

from pathlib import Path

import numpy as np
lazy import pandas as pd
lazy from sklearn.datasets import load_iris, load_wine, make_blobs

from hctrace.data.points import Points
from hctrace.data.table import DistanceTable
lazy from hctrace.readers.reading import read_points

__all__ = [
    "el_nino",
    "five_point_table",
    "five_points",
    "iris",
    "nci60",
    "penguins",
    "state_crime",
    "three_blobs",
    "wine",
]

DATA_DIRECTORY = Path(__file__).parent


def five_point_table() -> DistanceTable:
    """Return the five-object table that the lessons work by hand. It is not Euclidean.

    Examples
    --------
    >>> hctrace.datasets.five_point_table()["4", "5"]
    1.0
    """
    return DistanceTable([[2], [4, 4], [10, 8, 7], [11, 9, 7, 1]])


def five_points() -> Points:
    """Return five points in the plane. Their distances are not those of `five_point_table`.

    Examples
    --------
    >>> hctrace.datasets.five_points().values[0].tolist()
    [4.0, 5.0]
    """
    return Points([(4, 5), (5, 4), (6, 7), (10, 6), (11, 6)])


def three_blobs() -> Points:
    """Return three overlapping blobs of 20 points in the plane, named in `left_out["blob"]`.

    Examples
    --------
    >>> hctrace.datasets.three_blobs().values.shape
    (60, 2)
    """
    blobs = [
        make_blobs(n_samples=20, centers=1, cluster_std=spread, random_state=42)[0] + shift
        for spread, shift in [(0.6, 0), (0.5, -1.5), (0.8, 2)]
    ]
    frame = pd.DataFrame(np.vstack(blobs), columns=["x", "y"])
    return Points(frame.assign(blob=np.repeat(["A", "B", "C"], 20)))


def iris() -> Points:
    """Return four measurements of 150 iris flowers, in cm, with `left_out["species"]`.

    Examples
    --------
    >>> hctrace.datasets.iris().left_out["species"][0]
    'setosa'
    """
    bunch = load_iris(as_frame=True)
    return Points(bunch.data.assign(species=bunch.target_names[bunch.target]))


def wine() -> Points:
    """Return thirteen chemical measurements of 178 Italian wines, with `left_out["cultivar"]`.

    Examples
    --------
    >>> hctrace.datasets.wine().columns[:2]
    ('alcohol', 'malic_acid')
    """
    bunch = load_wine(as_frame=True)
    return Points(bunch.data.assign(cultivar=np.array(["A", "B", "C"])[bunch.target]))


def penguins() -> Points:
    """Return four measurements of 342 penguins. Two more were not measured, and are dropped.

    Examples
    --------
    >>> list(hctrace.datasets.penguins().left_out)
    ['species', 'island', 'sex', 'year']
    """
    columns = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]
    return read_points(DATA_DIRECTORY / "penguins.csv", columns=columns, missing="drop")


def state_crime() -> Points:
    """Return two crime rates and five social measures for the 50 US states and DC, about 2009.

    Examples
    --------
    >>> hctrace.datasets.state_crime().columns[:2]
    ('violent', 'murder')
    """
    return read_points(DATA_DIRECTORY / "state_crime.csv")


def el_nino() -> Points:
    """Return monthly sea temperatures in the eastern Pacific, in °C, for 1950 to 2010.

    Examples
    --------
    >>> hctrace.datasets.el_nino().labels[:2]
    ('1950', '1951')
    """
    return read_points(DATA_DIRECTORY / "el_nino.csv", labels="YEAR")


def nci60() -> Points:
    """Return the log expression of 100 genes in 37 cancer cell lines, with `left_out["tissue"]`.

    Examples
    --------
    >>> hctrace.datasets.nci60().values.shape
    (37, 100)
    """
    return read_points(DATA_DIRECTORY / "nci60.csv", labels="cell_line")
