"""Validation of row and column names."""

from hctrace.data.arrays import deduplicate_names, validate_names

__all__ = ["deduplicate_names", "validate_names"]
