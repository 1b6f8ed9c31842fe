"""Tells a table of distances or similarities from a table of points."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from hctrace.errors import InputError, format_arguments

SAMPLE_SIZE = 200


class DataKindError(InputError):
    """The file holds another `kind` of data: "points", "distances" or "similarities"."""

    def __init__(
        self, message: str, suggestions: Iterable[Mapping[str, object]] = (), kind: str = "points"
    ) -> None:
        super().__init__(message, suggestions)
        self.kind = kind
        self.kinds = (kind,)

    def __str__(self) -> str:
        options = "".join(f", or pass {format_arguments(option)}" for option in self.suggestions)
        return f"{self.message} Use read_{self.kind}(...){options}."


def detect_table_kind(
    values: np.ndarray, row_names: Sequence[str] = (), column_names: Sequence[str] = ()
) -> str | None:
    """Return "distances" or "similarities" if the names or the values are those of a table."""
    # R writes the column for `Red elm` as `Red.elm`. Numbers may match by chance.
    rows, columns = (
        {name.lower().replace(".", " ") for name in names} for names in (row_names, column_names)
    )
    shared_count = sum(not name.isdecimal() for name in rows & columns)
    name_count = max(len(row_names), len(column_names))
    has_matching_names = shared_count >= max(3, 0.6 * name_count) or shared_count == name_count == 2
    if not has_matching_names and not values.shape[0] == values.shape[1] > 1:
        return None
    size = min(*values.shape, SAMPLE_SIZE)
    square = np.nan_to_num(values[:size, :size])
    self_value = np.median(square.diagonal())
    is_similarity = abs(self_value) > 1e-5 and self_value >= np.quantile(square, 0.9) - 1e-5
    kind = "similarities" if is_similarity else "distances"
    if has_matching_names:
        return kind
    lower, upper = square[np.tril_indices(size, -1)], square.T[np.tril_indices(size, -1)]
    if not lower.any() or not upper.any():
        lower = upper = lower + upper
    agreement = min(
        np.isclose(lower, upper, 1e-4).mean(),
        np.isclose(square.diagonal(), self_value, atol=1e-5).mean(),
    )
    # Typos are allowed for only among varied values, where symmetry is unlikely to be chance.
    is_varied = lower.all() and upper.all() and len(np.unique(lower)) > 2
    if is_varied and not square.diagonal().any() and square.min() == 0:
        return kind  # Zeros on the diagonal and nowhere else, as in asymmetric travel times.
    if agreement < (0.66 if is_varied else 1) or not lower.any():
        return None
    if is_similarity:
        return kind if len(np.unique(square)) > 2 else None
    return kind if abs(self_value) <= 1e-5 and np.median(lower) >= 0 else None
