"""Finds rows, such as totals and means, that summarize other rows."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import pairwise, takewhile
from typing import Any
from warnings import catch_warnings

import numpy as np

type Statistic = tuple[str, Callable[..., Any]]

STATISTICS: tuple[Statistic, ...] = (
    ("sum", np.nansum),
    ("mean", np.nanmean),
    ("standard deviation", partial(np.nanstd, ddof=1)),
    ("standard deviation", np.nanstd),
    ("minimum", np.nanmin),
    ("maximum", np.nanmax),
    ("count", lambda rows, axis: np.isfinite(rows).sum(axis)),
)
# No object is named like this, so the label is enough.
SUMMARY_LABEL = re.compile(
    r"\b(mean|average|avg|median|moyenne|promedio|durchschnitt|mittel(wert)?|среднее|平均"
    r"|(sub|grand).?total|std|std?\.? ?dev|standard (deviation|error)|variance|m(in|ax)imum)\W*$"
)
# Total is also a company, Max a person and SD a state, so the values must agree with these.
TOTAL_LABEL = re.compile(
    r"^$|total|summ[ae]|gesamt|итог|всего|合[計计]|\b(sum|somm[ae]|[sz][ou]ma)\b"
)
OTHER_LABEL = re.compile(r"^(s\.?d\.?|min\.?|max\.?|count|m[eé]dia)$")
ANY_LABEL = re.compile(f"{SUMMARY_LABEL.pattern}|{TOTAL_LABEL.pattern}|{OTHER_LABEL.pattern}")
MAX_FOOTER_SIZE = 3
MAX_COLUMN_COUNT = 8  # More columns add time and no evidence.


def find_summary_rows(values: np.ndarray, labels: Sequence[str]) -> dict[int, str]:
    """Return a phrase such as "equals the sum" by row index. `labels` may be empty."""
    # A label that ends in a digit, such as S12, numbers an object.
    words = {i: label.lower() for i, label in enumerate(labels) if not label[-1:].isdigit()}
    labeled = [index for index, word in words.items() if ANY_LABEL.search(word)]
    values = values[:, np.argsort(np.ptp(values, axis=0) == 0, stable=True)[:MAX_COLUMN_COUNT]]
    found: dict[int, str] = {}
    with catch_warnings(action="ignore", category=RuntimeWarning):
        # A labeled row may summarize the group above it, the group below it or all the others.
        groups = [values[start + 1 : end] for start, end in pairwise([-1, *labeled, len(values)])]
        others = np.delete(values, labeled, axis=0)
        for index, adjacent in zip(labeled, pairwise(groups), strict=True):
            is_outer = index in labeled[:1] + labeled[-10:]
            candidates = [*adjacent, others] if is_outer else adjacent
            if relation := _match_labeled_row(values[index], words[index], candidates):
                found[index] = relation
        # Under any label, the last rows may summarize those above, and the first may be a total.
        indices = np.delete(np.arange(len(values)), list(found)).tolist()
        for size in range(min(MAX_FOOTER_SIZE, len(indices) - 3), 0, -1):
            rows = values[indices[:-size]]
            footer = indices[-size:]
            matches = (_match_row(values[index], rows, STATISTICS[:4]) for index in footer)
            if len(relations := list(takewhile(bool, matches))) == size:
                found.update(zip(footer, relations, strict=True))
                break
        if len(values) > 3 and (relation := _match_row(values[0], values[1:], STATISTICS[:1])):
            found[0] = relation
    return dict(sorted(found.items()))


def _match_labeled_row(row: np.ndarray, label: str, groups: Iterable[np.ndarray]) -> str:
    """Return how `row` summarizes one of `groups`, or "" if its values contradict its label."""
    is_filled = np.isfinite(row)
    for rows in (rows for rows in groups if len(rows) > 1 and is_filled.any()):
        if TOTAL_LABEL.search(label):  # Another column may hold a rate, and a total may be stale.
            if (np.abs(np.nansum(rows, axis=0) - row) < 0.01 * np.abs(row)).any():
                return "equals the sum"
            if label and (row > np.nanmax(rows, axis=0))[is_filled].all():
                return "may be a total"
        for name, compute_statistic in STATISTICS:
            if _is_rounded(row, compute_statistic(rows, axis=0), 0.01):
                return f"equals the {name}"
    return "is named as a summary" if SUMMARY_LABEL.search(label) else ""


def _match_row(row: np.ndarray, rows: np.ndarray, statistics: Iterable[Statistic]) -> str:
    """Return which of `statistics` of `rows` equals `row`, or "" if none does."""
    if np.count_nonzero(rows, axis=0).max() < 2:  # Then many a binary row is a sum.
        return ""
    for name, compute_statistic in statistics:
        # One rounded number is too often near the mean by chance, and a repeat is an object.
        has_evidence = name == "sum" or np.isfinite(row).sum() > 1 or (row.round(2) != row).any()
        is_equal = has_evidence and _is_rounded(row, compute_statistic(rows, axis=0), 1e-12)
        if is_equal and not (rows == row).all(axis=1).any():
            return f"equals the {name}"
    return ""


def _is_rounded(row: np.ndarray, exact: np.ndarray, tolerance: float) -> bool:
    """Return whether `row` is `exact` at its own decimals, at least one, or within `tolerance`."""
    is_filled = np.isfinite(row)
    decimals = next(
        (count for count in range(1, 9) if (row.round(count) == row)[is_filled].all()), 9
    )
    limit = 0.501 * 0.1**decimals + tolerance * np.abs(row)
    return bool(is_filled.any() and (np.abs(exact - row) <= limit)[is_filled].all())
