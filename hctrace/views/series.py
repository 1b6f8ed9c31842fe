"""Put a user's values, one for each object, in the order of the objects."""

from numpy.typing import ArrayLike
lazy import pandas as pd

from hctrace.data.points import Points
from hctrace.data.table import ProximityTable
from hctrace.errors import InputError
from hctrace.formatting.names import format_names


def align_series(values: ArrayLike, data: Points | ProximityTable, parameter: str) -> ArrayLike:
    """Return `values` in the row order of `data`.

    A pandas Series is matched by its index, if that holds the index of the DataFrame that `data`
    came from, or else the labels of `data`. Anything else is already in row order.
    """
    if not isinstance(values, pd.Series) or not values.index.is_unique:
        return values
    source = data.source_rows if isinstance(data, Points) else None
    if source and isinstance(source.rows, pd.DataFrame):
        indices = values.index.get_indexer(source.rows.index[source.indices])
        if indices.min() >= 0:
            return values.to_numpy()[indices]
    index_by_label = {str(label): index for index, label in enumerate(values.index)}
    unmatched = [label for label in data.labels if label not in index_by_label]
    # Default row numbers start at 0 and default labels at 1, so they overlap without matching.
    is_numbered = pd.api.types.is_integer_dtype(values.index)
    if not unmatched and (len(values) == len(data) or not is_numbered):
        return values.to_numpy()[[index_by_label[label] for label in data.labels]]
    if not is_numbered and len(unmatched) < len(data):
        raise InputError(f"The index of `{parameter}` lacks the labels {format_names(unmatched)}.")
    return values
