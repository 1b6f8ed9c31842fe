"""Moved to hctrace.readers.kinds."""

from hctrace.readers.kinds import DataKindError

__all__ = ["DataKindError"]
