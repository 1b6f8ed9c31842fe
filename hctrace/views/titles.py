"""The names of methods, heights and steps, as every view words them."""

from hctrace.algorithm.merge_records import MergeRecord, MergeTraceRecord
from hctrace.algorithm.records import StepRecord, TraceRecord
from hctrace.formatting.numbers import format_number

SPLIT_METHOD_NAMES = frozendict(diana="DIANA", kmeans="Bisecting k-means")
LOWERCASE_METRICS = ("cosine", "correlation", "cityblock", "sqeuclidean", "seuclidean")
HEIGHT_NAMES = frozendict(
    distance="height", squared="squared height", increase="increase in SS", half="half the distance"
)


def get_method_name(trace: TraceRecord) -> str:
    """Return `Ward linkage`, `DIANA` or the like."""
    if isinstance(trace, MergeTraceRecord) and trace.linkage.function:
        name = trace.linkage.function_name
        return "Your linkage" if name == "linkage" else f"Your linkage ({name})"
    return SPLIT_METHOD_NAMES.get(trace.method, f"{trace.method.title()} linkage")


def get_metric_name(trace: TraceRecord) -> str:
    """Return `Euclidean`, `cosine` or the like, for a trace of points."""
    if not isinstance(trace.metric, str):
        return "your own"
    return trace.metric if trace.metric in LOWERCASE_METRICS else trace.metric.capitalize()


def get_height_name(trace: TraceRecord) -> str:
    """Return what the heights measure, for an axis or a column."""
    if not isinstance(trace, MergeTraceRecord):
        return "diameter" if trace.method == "diana" else "sum of squares"
    return "similarity" if trace.is_similarity else HEIGHT_NAMES[trace.height_scale]


def format_start_title(trace: TraceRecord) -> str:
    """Format the title of the state before step 1."""
    if trace.top_down:
        return f"Start: all {trace.tree.n:,} objects are in one cluster"
    return f"Start: each of the {trace.tree.n:,} objects is a cluster of its own"


def format_step_title(step: StepRecord, step_count: int | None = None) -> str:
    """Format `Step 1 of 4: merge 4 and 5 at height 1`. `step_count` defaults to n - 1."""
    return f"Step {step.number:,} of {step_count or step.trace.tree.n - 1:,}: {describe_step(step)}"


def describe_step(step: StepRecord) -> str:
    """Return `merge 4 and 5 at height 1` or the like."""
    trace = step.trace
    children = " and ".join(map(trace.get_name, step.children))
    action = f"split {trace.get_name(step.node)} into" if trace.top_down else "merge"
    level = f"height {format_number(step.height)}"
    if isinstance(step, MergeRecord) and step.trace.height_scale == "half":
        level += f" (distance {format_number(step.entry)})"
    elif isinstance(step, MergeRecord) and step.trace.height_scale != "increase":
        level = f"{get_height_name(trace)} {format_number(step.height)}"
    return f"{action} {children} at {level}"
