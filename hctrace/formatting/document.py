"""A document: blocks that can be written in any format, and that display in a notebook cell."""

from collections.abc import Iterable

from hctrace.formatting.blocks import Block
lazy from hctrace.formatting import html, latex, text


class Displayable:
    """A mixin that displays an object as its document, in a cell and in `print`."""

    def to_document(self) -> Document:
        """Build the display."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return self.to_document().to_text()

    def _repr_html_(self) -> str:
        return self.to_document().to_html()


class Document(Displayable):
    """Headings, paragraphs, tables, equations and figures, in order.

    Parameters
    ----------
    blocks : iterable of Block
        The contents, from `hctrace.formatting.blocks`.

    Examples
    --------
    >>> document = hctrace.agglomerate([0, 1, 4], "single").steps[0].explain()
    >>> document.to_markdown().splitlines()[0]
    '## Step 1 of 2: merge 1 and 2 at height 1'
    """

    def __init__(self, blocks: Iterable[Block]) -> None:
        self.blocks = tuple(blocks)

    def to_text(self) -> str:
        """Return plain text, without figures."""
        return "\n\n".join(filter(None, map(text.render_text, self.blocks)))

    def to_markdown(self) -> str:
        """Return Markdown, without figures."""
        return "\n\n".join(filter(None, map(text.render_markdown, self.blocks))) + "\n"

    def to_html(self) -> str:
        """Return an HTML fragment with inline styles, which an untrusted notebook keeps."""
        return "<div>" + "\n".join(map(html.render_html, self.blocks)) + "</div>"

    def to_latex(self) -> str:
        """Return a complete LaTeX document."""
        return latex.wrap_latex_document("\n\n".join(map(latex.render_latex, self.blocks)))

    def to_document(self) -> Document:
        """Build the display, which is this document."""
        return self

    __str__ = to_text
