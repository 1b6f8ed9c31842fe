"""Finds rows, such as totals and means, that summarize other rows."""

from collections.abc import Sequence

import numpy as np

# No object's label ends like this, so the label is enough.
MEAN_WORDS = (
    "mean average avg median moyenne promedio durchschnitt mittel mittelwert среднее 平均 "
    "subtotal sub-total std stdev stddev st.dev deviation variance minimum maximum"
)
# Total is also a company, so its values must agree. Max is a person, so it must come last.
TOTAL_WORDS = "итого итог всего 合計 合计 sum somme somma suma soma"
FOOTER_WORDS = "sd s.d se dev error min max count media média"
LABEL_KINDS = {
    **dict.fromkeys(MEAN_WORDS.split(), "mean"),
    **dict.fromkeys(["", *TOTAL_WORDS.split()], "total"),
    **dict.fromkeys(FOOTER_WORDS.split(), "footer"),
}
MAX_COLUMN_COUNT = 10  # More columns add time and no evidence.


@np.errstate(all="ignore")
def find_summary_rows(values: np.ndarray, labels: Sequence[str], is_frame: bool) -> dict[int, str]:
    """Return a phrase such as "equals the sum" by row index. `labels` may be empty."""
    kinds = {index: kind for index, label in enumerate(labels) if (kind := _classify_label(label))}
    labeled = list(kinds)
    values = values[:, np.argsort(~values.any(axis=0), stable=True)[:MAX_COLUMN_COUNT]]
    others = np.delete(values, labeled, axis=0)
    total = np.nansum(others, axis=0)
    largest = np.fmax.reduce(others, initial=-np.inf)
    found = {}
    for position, index in enumerate(labeled):
        group = values[labeled[position - 1] + 1 if position else 0 : index]
        sums = np.array([total, np.nansum(group, axis=0) if len(group) > 1 else total])
        is_total = kinds[index] == "total"
        is_in_footer = len(values) - index == len(labeled) - position
        is_in_footer &= len(labeled) > 1 or not is_frame  # Alone in an index, SD is a state.
        # One column is enough: another may hold a rate, and a total may be out of date.
        if is_total and (abs(sums - values[index]) < 0.01 * abs(values[index])).any():
            found[index] = "equals the sum"
        elif kinds[index] == "mean" or (is_in_footer and not is_total):
            found[index] = "is named as a summary"
        elif is_total and labels[index] and (values[index] > largest).all():
            found[index] = "may be a total"
    # Under any label, the first row or one of the last two may summarize the rest.
    indices = np.delete(np.arange(len(values)), list(found)).tolist()
    # In an exercise, such as a square with its center, a match is chance or symmetry.
    is_small = len(values) <= 12 and values.shape[1] <= 3 and (abs(values) < 100).all()
    is_exercise = is_frame and is_small and not (values % 0.5).any()
    for position in (-1, -2, 0) if len(indices) > 3 and not is_exercise else ():
        rows = values[indices[:position] if position else indices[1:]]
        if name := _match_statistic(values[indices[position]], rows, allows_mean=position != 0):
            below = indices[position:][1:] if position else []  # A deviation follows a mean.
            found |= dict.fromkeys(below, "may be a summary")
            found[indices[position]] = f"equals the {name}"
            break
    return dict(sorted(found.items()))


def _classify_label(label: str) -> str | None:
    """Return the kind of summary that `label` names, by its last word or by a word for total."""
    text = label.lower()
    is_total = "total" in text or "gesamt" in text or text.endswith(("summe", "summa"))
    last_word = text.rpartition(" ")[2].strip(".:*()") or text
    return LABEL_KINDS.get(last_word, "total" if is_total else None)


def _match_statistic(row: np.ndarray, rows: np.ndarray, allows_mean: bool) -> str | None:
    """Return the statistic of `rows` that `row` equals at its own decimals, at least one."""
    is_filled = np.isfinite(row) & (np.isfinite(rows).sum(axis=0) > 1)
    row, rows = row[is_filled], rows[:, is_filled]
    # A match is common in one short column, among zeros, and for a binary or repeated row.
    nonzero_count = np.count_nonzero(rows, axis=0).max(initial=0)
    has_evidence = len(rows) >= (3 if len(row) > 1 else 10) and nonzero_count > 1
    if not has_evidence or np.isin(row, (0, 1)).all() or (rows == row).all(axis=1).any():
        return None
    decimals = next((count for count in range(1, 9) if (row.round(count) == row).all()), 9)
    statistics = {"sum": np.nansum(rows, axis=0)}
    if allows_mean and (len(row) > 1 or decimals > 2):
        statistics["mean"] = np.nanmean(rows, axis=0)
        statistics["standard deviation"] = np.nanstd(rows, axis=0, ddof=1)
    tolerance = 0.501 * 0.1**decimals + 1e-12 * abs(row)
    return next(
        (n for n, exact in statistics.items() if (abs(exact - row) <= tolerance).all()), None
    )
