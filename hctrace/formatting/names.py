"""Labels and cluster names, as messages and tables show them."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

CONTROLS_TO_SPACES = dict.fromkeys([*range(32), 127], " ")


def format_names(names: Sequence[object], max_count: int = 8) -> str:
    """Quote up to `max_count` names for a message: `"a", "b" and 3 more`."""
    quoted = ", ".join(f'"{truncate_label(str(name), 100)}"' for name in names[:max_count])
    return quoted if len(names) <= max_count else f"{quoted} and {len(names) - max_count:,} more"


def truncate_label(label: str, width: int = 40) -> str:
    """Put `label` on one line and, beyond `width` characters, keep only its two ends."""
    label = label.translate(CONTROLS_TO_SPACES)
    tail_length = width // 3
    if len(label) <= width:
        return label
    return f"{label[: width - tail_length - 1]}…{label[-tail_length:]}"


def format_cluster(members: Sequence[str] | np.ndarray, width: int | None = 24) -> str:
    """Format a cluster as `4` or `{4,5}` or, beyond `width` characters, as `{1 & 49 more}`."""
    label_width = None if width is None else max(width, 40)
    if len(members) == 1:
        return members[0] if label_width is None else truncate_label(members[0], label_width)
    parts: list[str] = []
    length = 1
    for member in members:
        parts.append(_format_member(member, label_width))
        length += len(parts[-1]) + 1
        if width is not None and length > width:
            # An abbreviated name takes half the width, so that two tables fit side by side.
            suffix_length = len(f" & {len(members)} more")
            while len(parts) > 1 and length + suffix_length > width / 2:
                length -= len(parts.pop()) + 1
            if omitted_count := len(members) - len(parts):
                parts[-1] += f" & {omitted_count:,} more"
            break
    return "{" + ",".join(parts) + "}"


@lru_cache(maxsize=1 << 14)
def _format_member(label: str, width: int | None) -> str:
    """Truncate `label` to `width`, and quote it if it holds a comma or a brace."""
    if width is not None:
        label = truncate_label(label, width)
    return label if set(label).isdisjoint(",{}") else '"' + label.replace('"', '""') + '"'
