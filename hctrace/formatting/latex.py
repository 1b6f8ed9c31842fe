"""Blocks as LaTeX."""

from itertools import batched
from unicodedata import normalize

from hctrace.formatting import blocks
from hctrace.formatting.blocks import Block, Mark, Table
from hctrace.formatting.escaping import escape_latex
from hctrace.formatting.templating import render_template
from hctrace.formatting.text import apply_marks, format_legend

LATEX_MARKS: dict[Mark, str] = {
    "chosen": r"\fbox{\textbf{{}}}",
    "tied": "({})",
    "merging": r"$\triangleright$ {}",
    "new": r"$\star$ {}",
    "both": r"$\triangleright\,\star$ {}",
}
# The combining accents of Vietnamese and Greek. document.tex defines the \over commands and \horn.
ACCENT_COMMANDS = {
    "\N{COMBINING GRAVE ACCENT}": r"\overaccent{\`{}}",
    "\N{COMBINING ACUTE ACCENT}": r"\overaccent{\'{}}",
    "\N{COMBINING CIRCUMFLEX ACCENT}": r"\overaccent{\^{}}",
    "\N{COMBINING TILDE}": r"\overaccent{\~{}}",
    "\N{COMBINING BREVE}": r"\overaccent{\u{}}",
    "\N{COMBINING DIAERESIS}": r"\overaccent{\"{}}",
    "\N{COMBINING HOOK ABOVE}": r"\overhook",
    "\N{COMBINING HORN}": r"\horn",
    "\N{COMBINING DOT BELOW}": r"\d",
}
MAX_LINE_CHARACTERS = 125  # a wider table continues below, so that it is not scaled too small
MAX_PAGE_ROWS = 40


def wrap_latex_document(body: str) -> str:
    """Return a complete document around the LaTeX fragment `body`."""
    non_ascii = sorted(character for character in set(body) if not character.isascii())
    fallbacks = {character: _compose_character(character) for character in non_ascii}
    return render_template("document.tex", body=body, fallbacks=fallbacks)


def _compose_character(character: str) -> tuple[str, str]:
    """Return the code point of `character`, and what pdflatex prints if it has no such glyph.

    That is a Latin or Greek letter with its accents stacked on it, or else the code point.
    """
    code_point = f"{ord(character):04X}"
    letter, *accents = list(normalize("NFD", character))
    latex = escape_latex(letter)
    if not accents or not latex.isascii() or not set(accents) <= ACCENT_COMMANDS.keys():
        return code_point, f"[U+{code_point}]"
    if letter == "i" and "\\over" in ACCENT_COMMANDS[accents[-1]]:
        latex = r"\i"  # without its dot
    for accent in accents:
        latex = f"{ACCENT_COMMANDS[accent]}{{{latex}}}"
    return code_point, latex


def render_latex(block: Block) -> str:
    """Render one block as a LaTeX fragment."""
    match block:
        case blocks.Heading(text):
            return rf"\subsection*{{{escape_latex(text)}}}"
        case blocks.Paragraph(text, muted):
            return rf"{{\small {escape_latex(text)}}}" if muted else escape_latex(text)
        case blocks.Equations(lines):
            return "\n\n".join(rf"\hangindent=3em\quad ${line.latex}$" for line in lines)
        case blocks.TableGroup(tables):
            return "\n\\qquad\n".join(map(render_latex, tables))
        case blocks.Legend():
            return rf"{{\small Key: {format_legend(block, LATEX_MARKS, escape_latex)}}}"
        case blocks.Figure():
            return rf"\fitted{{{block.latex}}}"
    return _render_table(block)


def _render_table(table: Table) -> str:
    header, *rows = apply_marks(table, LATEX_MARKS, escape_latex)
    mean_width = max(5, sum(map(len, table.header)) // len(header)) + 2
    column_count = max(3, MAX_LINE_CHARACTERS // mean_width - 2)
    tabulars = []
    for left in range(1, len(header), column_count):
        top, *body = (row[:1] + row[left : left + column_count] for row in (header, *rows))
        body = [row for row in body if left == 1 or len(row) > 1]
        columns = range(left, left + len(top) - 1)
        alignments = "".join("l" if column in table.text_columns else "r" for column in columns)
        for page_rows in batched(body, MAX_PAGE_ROWS, strict=False):
            lines = " \\\\\n".join(" & ".join(row) for row in page_rows)
            tabulars.append(
                rf"\fitted{{\begin{{tabular}}[t]{{r|{alignments}}}"
                f"\n{' & '.join(top)} \\\\ \\hline\n{lines}\n\\end{{tabular}}}}"
            )
    if table.caption and tabulars:
        captioned = rf"{{\small {escape_latex(table.caption)}}} \\ {tabulars[0]}"
        tabulars[0] = rf"\begin{{tabular}}[t]{{@{{}}l@{{}}}}{captioned}\end{{tabular}}"
    return "\n\n".join(tabulars)
