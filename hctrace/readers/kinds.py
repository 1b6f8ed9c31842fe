"""Tells a table of distances or similarities from a table of points."""

from hctrace.data.kinds import DataKindError

__all__ = ["DataKindError"]
