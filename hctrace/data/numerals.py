"""Moved to hctrace.readers.numerals."""

from hctrace.readers.numerals import is_empty, is_text

__all__ = ["is_empty", "is_text"]
