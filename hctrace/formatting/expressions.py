"""Printable expressions: arithmetic that builds text, HTML and LaTeX instead of a value."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from hctrace.formatting.escaping import escape_html, escape_latex
from hctrace.formatting.numbers import format_number

SUM, PRODUCT, ATOM = range(3)  # precedence levels, from loosest to tightest
MAX_STACKED_LENGTH = 64  # a longer fraction stays inline, where it can wrap
ABBREVIATED_COUNT = 4
FRACTION_HTML = (
    '<span style="display:inline-block;vertical-align:middle;text-align:center;line-height:1.25;'
    'text-indent:0">'
    '<span style="display:block;border-bottom:1px solid;padding:0 2px">{}</span>'
    # The invisible slash and parentheses are for screen readers, and for pages without styles.
    '<span style="display:block;font-size:0px;height:0px"> / </span>{}</span>'
)
INVISIBLE_PARENTHESES = '<span style="font-size:0px">(</span>{}<span style="font-size:0px">)</span>'
LATEX_OPERATORS = frozendict(
    {" − ": " - ", " × ": r" \times ", ", ": r",\allowbreak ", "; ": r";\quad\allowbreak "}
)

type Operand = Expression | float | str


@dataclass(frozen=True, slots=True)
class Expression:
    """One expression in three notations. Operators and `np.minimum` build larger ones."""

    text: str
    html: str
    latex: str
    precedence: int = ATOM
    is_rounded: bool = False  # whether any number in it is shown with fewer digits than it has

    def __add__(self, other: Operand) -> Expression:
        return join_expressions(" + ", (self, other))

    def __sub__(self, other: Operand) -> Expression:
        return join_expressions(" − ", (self, to_expression(other).parenthesize(PRODUCT)))

    def __mul__(self, other: Operand) -> Expression:
        factors = (self.parenthesize(PRODUCT), to_expression(other).parenthesize(PRODUCT))
        return join_expressions(" × ", factors, PRODUCT)

    def __truediv__(self, other: Operand) -> Expression:
        divisor = to_expression(other)
        operands = (self.parenthesize(PRODUCT), divisor.parenthesize(ATOM))
        inline = join_expressions(" / ", operands, PRODUCT)
        if len(self.text) > MAX_STACKED_LENGTH:
            return inline
        parts = (
            INVISIBLE_PARENTHESES.format(part.html) if part.precedence < required else part.html
            for part, required in ((self, PRODUCT), (divisor, ATOM))
        )
        latex = rf"\dfrac{{{self.latex}}}{{{divisor.latex}}}"
        return replace(inline, html=FRACTION_HTML.format(*parts), latex=latex)

    def __pow__(self, power: int) -> Expression:
        base = self.parenthesize(ATOM)
        text = base.text + ("²" if power == 2 else f"^{power}")
        return self.wrap_notations(
            text, f"{base.html}<sup>{power}</sup>", f"{base.latex}^{{{power}}}"
        )

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Operand) -> Expression:
        return build_call({"minimum": "min", "maximum": "max"}[ufunc.__name__], operands)

    def parenthesize(self, precedence: int) -> Expression:
        """Add parentheses if this expression binds more loosely than `precedence`."""
        return self if self.precedence >= precedence else build_call("", [self])

    def take_root(self) -> Expression:
        """Return the square root of this expression."""
        radicand = self.parenthesize(ATOM)
        return self.wrap_notations(
            "√" + radicand.text, "√" + radicand.html, rf"\sqrt{{{self.latex}}}"
        )

    def take_absolute_value(self) -> Expression:
        """Return this expression between vertical bars."""
        return self.wrap_notations(f"|{self.text}|", f"|{self.html}|", f"|{self.latex}|")

    def make_bold(self) -> Expression:
        """Return this expression in bold type."""
        return replace(self, html=f"<b>{self.html}</b>", latex=rf"\mathbf{{{self.latex}}}")

    def wrap_notations(self, text: str, html: str, latex: str) -> Expression:
        """Return the atom that has these notations and contains this expression."""
        return Expression(text, html, latex, ATOM, self.is_rounded)


def to_expression(value: Operand, digits: int = 4) -> Expression:
    """Convert words, or a number with at least `digits` significant digits, to an expression."""
    return value if isinstance(value, Expression) else _convert_operand(value, digits)


@lru_cache(maxsize=4096)
def _convert_operand(value: float | str, digits: int) -> Expression:
    if isinstance(value, str):
        return Expression(value, escape_html(value), rf"\text{{{escape_latex(value)}}}")
    text = format_number(float(value), digits)
    is_rounded = not math.isclose(float(text), value)
    if "e" in text:
        return Expression(text, text, rf"\text{{{text}}}", SUM, is_rounded)
    typeset = text.replace("-", "−")
    return Expression(typeset, typeset, text, SUM if value < 0 else ATOM, is_rounded)


def join_expressions(
    operator: str, operands: Iterable[Operand], precedence: int = SUM
) -> Expression:
    """Put `operator` between the operands."""
    parts = [to_expression(operand) for operand in operands]
    if operator == " + ":  # a negative number after a plus sign
        parts[1:] = [build_call("", [part]) if part.text[0] == "−" else part for part in parts[1:]]
    return Expression(
        operator.join([part.text for part in parts]),
        operator.join([part.html for part in parts]),
        LATEX_OPERATORS.get(operator, operator).join([part.latex for part in parts]),
        precedence if len(parts) > 1 else parts[0].precedence,
        any(part.is_rounded for part in parts),
    )


def build_call(name: str, arguments: Iterable[Operand], separator: str = ", ") -> Expression:
    """Build `min(10, 11)` or, with an empty `name`, a parenthesized list."""
    inner = join_expressions(separator, arguments)
    html, latex = (f"<i>{name}</i>", name) if len(name) == 1 else (name, rf"\mathrm{{{name}}}")
    return inner.wrap_notations(
        f"{name}({inner.text})", f"{html}({inner.html})", f"{latex}({inner.latex})"
    )


def build_difference(total: float, *parts: float) -> Expression:
    """Build `total − part − part`, with extra digits in place of those that cancel."""
    result = total - sum(parts)
    lost = math.floor(math.log10(total)) - math.floor(math.log10(result)) if result > 0 else 0
    digits = 4 + (lost if lost < 11 else 0)
    return join_expressions(" − ", [to_expression(value, digits) for value in (total, *parts)])


def build_equation(*sides: Operand, bold: bool = True) -> Expression:
    """Build `a = b = c`, without consecutive repeats, and with the result in bold."""
    parts = [to_expression(side) for side in sides]
    kept = [part for i, part in enumerate(parts) if i == 0 or part.text != parts[i - 1].text]
    return join_expressions(" = ", [*kept[:-1], kept[-1].make_bold() if bold else kept[-1]])


def abbreviate_list(prefix: Sequence[Operand] | np.ndarray, count: int, noun: str) -> list[Operand]:
    """Return `prefix` if it has all `count` items; otherwise a few, and the number omitted."""
    if len(prefix) == count:
        return list(prefix)
    return [*prefix[:ABBREVIATED_COUNT], f"… {count - ABBREVIATED_COUNT:,} more {noun}"]


def build_sum(prefix: Sequence[Operand] | np.ndarray, count: int, noun: str) -> Expression:
    """Build the sum of `count` terms, abbreviated if `prefix` holds only the first ones."""
    return join_expressions(" + ", abbreviate_list(prefix, count, noun))
