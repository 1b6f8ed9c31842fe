"""The precision that a task states, and the tests that it applies to each number."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from hctrace.data.tolerance import TOLERANCE
from hctrace.formatting.expressions import Expression, to_expression
from hctrace.formatting.numbers import format_number
from hctrace.validation import validate_integer

MAX_DECIMALS = 300
FLOAT_ERROR = 2e-15  # relative; about ten roundings of a float


class Precision(NamedTuple):
    """The number of decimal places that a task asks for."""

    decimals: int

    @classmethod
    def from_values(cls, values: Iterable[float], decimals: int | None = None) -> Precision:
        """Return `decimals`, or 2 or more places: 3 significant digits of each nonzero value."""
        if decimals is not None:
            return cls(validate_integer(decimals, 1, MAX_DECIMALS, "decimals"))
        sizes = [abs(value) for value in values]
        threshold = TOLERANCE * max(sizes, default=0)  # smaller sizes are floating-point residue
        smallest = min((size for size in sizes if size > threshold), default=1)
        return cls(max(2, 3 - _count_integer_digits(smallest)))

    @property
    def tolerance(self) -> float:
        """Three units in the last decimal place."""
        return 3 * 10.0**-self.decimals

    @property
    def for_squares(self) -> Precision:
        """The precision that a square needs, so that its root has this precision."""
        return Precision(max(self.decimals, 2 * self.decimals - 2))

    def is_tied(self, value: float, best: float) -> bool:
        """Return whether `value` is within the tolerance of `best`, or tied as in a trace."""
        return _is_within(value, best, self.tolerance) or math.isclose(value, best)

    def is_right(self, value: float, exact: float) -> bool:
        """Return whether `value` is within the tolerance, or is an accepted rounding of `exact`."""
        min_places = min(self.decimals - 1, 3 - _count_integer_digits(exact))
        return _is_within(value, exact, self.tolerance) or any(
            _is_within(value, exact, 10.0**-places / 2) and _has_places(value, places)
            for places in range(min_places, self.decimals)
        )

    def is_imprecise(self, value: float, exact: float) -> bool:
        """Return whether `value` is close to `exact`, but has fewer places than the task needs."""
        one_fewer = self.decimals - 1
        two_fewer = self.decimals - 2
        is_short = any(
            _has_places(value, places) and not _has_places(exact, places)
            for places in (one_fewer, two_fewer)
        )
        rounded = round(exact * (1 + FLOAT_ERROR), two_fewer)  # a half rounds away from zero
        return is_short and (value == rounded or _is_within(value, exact, 2 * 10.0**-one_fewer))

    def format_number(self, value: float) -> str:
        """Format `value` with at least this precision."""
        return format_number(value, self._count_digits(value))

    def build_number(self, value: float) -> Expression:
        """Return `value` as an operand of printed arithmetic, with at least this precision."""
        return to_expression(value, self._count_digits(value))

    def _count_digits(self, value: float) -> int:
        return min(max(4, _count_integer_digits(value) + self.decimals), 15)

    def format_units(self, count: int, dropped_places: int) -> str:
        """Format `count` units of the last place that is left without `dropped_places`."""
        places = self.decimals - dropped_places
        return f"{count * 10.0**-places:.{max(places, 0)}f}"

    def describe_imprecision(self) -> str:
        """Return the advice for an imprecise number."""
        return f"It has too few decimal places: the task asks for {self.decimals}."


def _count_integer_digits(value: float) -> int:
    """Return the number of digits before the decimal point: 2 for 12.5, and -1 for 0.05."""
    return math.floor(math.log10(abs(value)) + FLOAT_ERROR) + 1 if value else 1


def _is_within(value: float, exact: float, margin: float) -> bool:
    return abs(value - exact) <= margin + FLOAT_ERROR * max(abs(exact), margin)


def _has_places(value: float, places: int) -> bool:
    """Return whether `value` has no digit beyond `places` decimal places."""
    return _is_within(round(value, places), value, 0)
