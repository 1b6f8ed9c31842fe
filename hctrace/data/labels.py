"""Moved to hctrace.data.arrays."""

from hctrace.data.arrays import deduplicate_names

__all__ = ["deduplicate_names"]
