"""Plots of the scores that help to choose a cut."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.ticker import MaxNLocator
lazy import pandas as pd

from hctrace.data.tolerance import get_tie_threshold
from hctrace.errors import InputError
from hctrace.formatting.numbers import format_count, format_integers, format_number
from hctrace.layout.dendrogram import DendrogramLayout
from hctrace.layout.labels import spread_positions
from hctrace.plots import axes
from hctrace.plots.figures import TEXT_COLOR, finish_plot
from hctrace.plots.tree_plot import MAX_BADGE_COUNT
from hctrace.quality import separation
from hctrace.trace import Cut, Trace
from hctrace.views.colors import PALETTE, SINGLETON_COLOR, get_color
from hctrace.views.titles import get_height_name, get_method_name

MIN_ANNOTATION_SPACING = 24  # points for each k
MAX_NAMED_BAR_COUNT = 60


def gaps(trace: Trace, ax: Axes | None = None, *, most: int = 10) -> Axes:
    """Draw, for each k, a bar over the heights at which a line gives k clusters.

    Parameters
    ----------
    trace : Trace
        Result of `agglomerate` or `divide`.
    ax : Axes, optional
        Target Axes. By default, a new figure is created.
    most : int, default 10
        Largest k, 2 or more. "No line" marks a k that a tie or an inversion leaves no height for.

    Returns
    -------
    Axes

    Examples
    --------
    >>> hctrace.plots.gaps(hctrace.agglomerate([0, 1, 4, 12], "single")).get_title()
    'Single linkage: widest gap at k = 2'
    """
    table = separation.gaps(trace, most)
    layout = DendrogramLayout(trace)
    ax = axes.ensure_axes(ax)
    annotate_all = _configure_k_axis(ax, table.index, get_height_name(trace))
    axes.expand_limits(ax.yaxis, layout.baseline, layout.height_limits[-1])
    bars = table.dropna()
    max_gap = table["gap"].max()
    widest = bars.index[get_tie_threshold(bars["gap"]) >= max_gap].tolist()
    for k, (low, high, gap) in bars.iterrows():
        color = PALETTE[1] if k in widest else PALETTE[0]
        ax.bar(k, gap, 0.6, low, color=color, edgecolor=color)
        if annotate_all or k == widest[0]:
            text = f"{gap:,.0f}" if 100 <= gap < 1e6 else f"{gap:.{2 if gap < 1 else 3}g}"
            _annotate_value(ax, text, k, low if ax.yaxis_inverted() else high, k in widest)
    if annotate_all:
        for k in table.index.difference(bars.index):
            _annotate_value(ax, "no\nline", k, layout.baseline)
    summary = f"widest gap at k = {format_integers(widest, 3)}" if widest else "no gaps"
    ax.set_title(f"{get_method_name(trace)}: {summary}", fontsize=11)
    text = f"Bars of the heights that give 2 to {table.index[-1]} clusters. {ax.get_title()}"
    finish_plot(ax, f"{text}, {format_number(max_gap)} wide." if widest else f"{text}.")
    return ax


def silhouettes(
    trace: Trace, ax: Axes | None = None, *, most: int = 10, noise: pd.DataFrame | None = None
) -> Axes:
    """Draw the mean silhouette against k.

    Parameters
    ----------
    trace : Trace
        Result of `agglomerate` or `divide`, with at least 3 objects.
    ax : Axes, optional
        Target Axes. By default, a new figure is created.
    most : int, default 10
        Largest k, 2 or more.
    noise : DataFrame, optional
        Result of `quality.against_noise`, drawn for comparison.

    Returns
    -------
    Axes

    Examples
    --------
    >>> hctrace.plots.silhouettes(hctrace.agglomerate([0, 1, 9, 10], "single")).get_title()
    'Single linkage: highest at k = 2'
    """
    scores = separation.silhouettes(trace, most)["silhouette"]
    if noise is not None and not {"noise_mean", "noise_best"} <= set(getattr(noise, "columns", ())):
        raise InputError("noise must be the DataFrame that quality.against_noise(trace) returns.")
    ax = axes.ensure_axes(ax)
    best_k = scores.idxmax()
    annotate_all = _configure_k_axis(ax, scores.index, "mean silhouette")
    ax.plot(scores, marker="o" if annotate_all else "", color=PALETTE[0], label="these data")
    ax.plot(best_k, scores[best_k], "o", color=PALETTE[1], markersize=9)
    for k in scores.index if annotate_all else [best_k]:
        _annotate_value(ax, f"{scores[k]:.2f}", k, scores[k], k == best_k)
    ax.set_title(f"{get_method_name(trace)}: highest at k = {best_k}", fontsize=11)
    text = f"Silhouettes for 2 to {scores.index[-1]} clusters. {ax.get_title()}"
    text += f", {scores[best_k]:.3f}."
    if noise is not None:
        noise = noise.reindex(scores.index)
        for name, dashes in (("best", ":"), ("mean", "--")):
            values = noise[f"noise_{name}"]
            ax.plot(values, dashes, color=SINGLETON_COLOR, zorder=1, label=f"noise, {name}")
        ax.legend(fontsize=9, frameon=False)
        if best_k in noise.dropna().index:
            text += f" There, noise reaches {noise.loc[best_k, 'noise_best']:.3f}."
    low, high = min(0, 1.1 * ax.dataLim.y0), max(0, ax.dataLim.y1)
    axes.expand_limits(ax.yaxis, low, high + 0.15 * (high - low or 1))
    finish_plot(ax, text)
    return ax


def silhouette_samples(cut: Cut, ax: Axes | None = None) -> Axes:
    """Draw each object's silhouette as a bar, sorted within its cluster, and mark the mean.

    Parameters
    ----------
    cut : Cut
        A cut into 2 to n - 1 clusters. Up to 60 objects are named.
    ax : Axes, optional
        Target Axes. By default, a new figure is created.

    Returns
    -------
    Axes

    Examples
    --------
    >>> cut = hctrace.agglomerate([0, 1, 9, 10], "single").cut(k=2)
    >>> hctrace.plots.silhouette_samples(cut).get_title()
    'Single linkage, 2 clusters: mean silhouette 0.889'
    """
    scores = separation.silhouette_samples(cut)
    assignments = cut.assignments
    trace = cut.trace
    n = len(scores)
    ax = axes.ensure_axes(ax, (6.5, max(3.2, 1.2 + 0.13 * n) if n <= MAX_NAMED_BAR_COUNT else 4.8))
    rows = np.lexsort((-scores, assignments))
    spacing = max(0.6, n / 60) if cut.k <= MAX_BADGE_COUNT else 0
    y = np.arange(n) + spacing * assignments[rows]
    ax.set(ylim=(y[-1] + 0.5 + spacing, -0.5 - spacing), yticks=[], xlabel="silhouette")
    axes.expand_limits(ax.xaxis, min(-0.1, scores.min() - 0.05), 1)
    bar_height = axes.get_axes_size(ax)[1] / (y[-1] + 1)
    has_names = bar_height >= 6
    colors = [get_color(trace.tree, node) for node in cut.nodes[assignments[rows]]]
    half_height = 0.4 if has_names else 0.5
    corner_x = np.outer(scores[rows], [0, 1, 1, 0])
    corner_y = y[:, None] + half_height * np.array([-1, -1, 1, 1])
    bars = list(np.stack((corner_x, corner_y), axis=-1))
    ax.add_collection(PolyCollection(bars, facecolors=colors, linewidths=0, antialiased=False))
    if has_names:
        names = [axes.escape_label(trace.labels[row]) for row in rows]
        ax.set_yticks(y, names, fontsize=min(9, bar_height))
    else:
        ax.set_ylabel(f"{n:,} objects")
    ax.axvline(0, color=TEXT_COLOR, linewidth=0.8)
    ax.axvline(scores.mean(), color=TEXT_COLOR, linewidth=1.2, linestyle="--")
    summary = f"{get_method_name(trace)}, {cut.k:,} clusters: mean silhouette {scores.mean():.3f}"
    ax.set_title(summary, fontsize=11)
    text = f"Silhouettes of {n:,} objects. {summary}."
    text += f" Below 0: {format_count(int((scores < 0).sum()), 'object')}."
    if cut.k <= MAX_BADGE_COUNT:
        means = np.bincount(assignments, scores) / cut.sizes
        centers = np.bincount(assignments[rows], y) / cut.sizes
        label_spacing = min(11 / bar_height, y[-1] / cut.k)
        for index, center in enumerate(spread_positions(centers, label_spacing, -0.5, y[-1] + 0.5)):
            label = f"cluster {index} ({cut.sizes[index]:,}): {means[index]:.2f}"
            ax.text(1.01, center, label, transform=ax.get_yaxis_transform(), size=8.5, va="center")
        text += f" Cluster means: {', '.join(f'{mean:.2f}' for mean in means)}."
    finish_plot(ax, text)
    return ax


def _configure_k_axis(ax: Axes, k_values: pd.Index, y_label: str) -> bool:
    """Label both axes, and return whether an annotation fits at every k."""
    annotate_all = bool(axes.get_axes_size(ax)[0] / len(k_values) >= MIN_ANNOTATION_SPACING)
    max_k = k_values[-1]
    margin = max(0.6, len(k_values) / 20)
    ticks = k_values if annotate_all else MaxNLocator(6, integer=True).tick_values(2, max_k)
    ax.set_xticks([tick for tick in ticks if 2 <= tick <= max_k])
    ax.set(xlabel="number of clusters, k", ylabel=y_label, xlim=(2 - margin, max_k + margin))
    return annotate_all


def _annotate_value(ax: Axes, text: str, x: float, y: float, bold: bool = False) -> None:
    axes.annotate_point(ax, text, (x, y), (0, 7), size=8.5, weight="bold" if bold else "normal")
