"""Parses cells as people type them."""

from hctrace.data.numerals import is_empty, is_number, is_text

__all__ = ["is_empty", "is_number", "is_text"]
