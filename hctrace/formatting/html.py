"""Blocks as HTML.

Styles are inline, because JupyterLab strips style sheets from an untrusted notebook. Colors are
translucent, for light and dark themes. Every mark also shows without styles, as on GitHub.
"""

import re
from base64 import b64encode
from html import escape

from hctrace.formatting import blocks
from hctrace.formatting.blocks import Block, Mark, Table
from hctrace.formatting.escaping import escape_html
from hctrace.formatting.templating import render_template
from hctrace.formatting.text import MARKDOWN_MARKS, apply_marks, format_legend
from hctrace.formatting.triangles import MAX_FULL_TABLE_SIZE

HTML_MARKS: dict[Mark, str] = MARKDOWN_MARKS | {
    "chosen": '<b style="border:2px solid #D55E00;border-radius:4px;padding:0 3px"><u>{}</u></b>',
    "tied": '<i style="border:1px dashed #D55E00;border-radius:4px;padding:0 3px">({})</i>',
}
TINTS = {
    "chosen": "rgba(230,159,0,0.35)",
    "tied": "rgba(230,159,0,0.16)",
    "merging": "rgba(230,159,0,0.16)",
    "new": "rgba(0,158,115,0.2)",
    "both": "rgba(0,158,115,0.2)",
}
BORDER = "1px solid rgba(128,128,128,0.55)"
NAME_STYLE = ";white-space:nowrap;text-align:right"
MUTED_STYLE = "font-size:0.9em;opacity:0.8"
PAGE_STYLE = "body{font:14px system-ui,sans-serif;margin:min(2em,3vw)} td{padding:2px 7px}"


def wrap_html_page(body: str, title: str, style: str = PAGE_STYLE) -> str:
    """Return a complete web page around the HTML fragment `body`."""
    return render_template("page.html", body=body, title=title, style=style)


def render_html(block: Block) -> str:
    """Render one block as an HTML fragment."""
    match block:
        case blocks.Heading(text):
            return _render_line(f"<b>{escape_html(text)}</b>", "font-size:1.08em;margin-top:10px")
        case blocks.Paragraph(text, muted):
            return _render_line(escape_html(text), MUTED_STYLE if muted else "")
        case blocks.Equations(lines):
            hanging_indent = "margin-left:40px;text-indent:-24px"
            return "\n".join(_render_line(line.html, hanging_indent) for line in lines)
        case blocks.TableGroup(tables):
            return "<div>" + "\n".join(map(render_html, tables)) + "</div>"
        case blocks.Legend():
            return _render_line(format_legend(block, HTML_MARKS, escape_html), MUTED_STYLE)
        case blocks.Figure(svg, _, alt):
            # An untrusted notebook drops inline SVG, but keeps an image.
            source = "data:image/svg+xml;base64," + b64encode(svg.encode()).decode()
            return f'<div><img src="{source}" alt="{escape(alt)}" style="max-width:100%"></div>'
    return _render_table(block)


def _render_line(content: str, style: str) -> str:
    return f'<div style="margin:4px 0;line-height:1.45;{style}">{content}</div>'


def _render_table(table: Table) -> str:
    def render_cell(row: int, column: int, content: str, style: str = "") -> str:
        if column in table.text_columns:
            style += ";text-align:left"
        if mark := table.marks.get((row, column)):
            style += f";background-color:{TINTS[mark]}"
        tag = "th" if row < 0 or column == 0 else "td"
        if is_large and not style:  # a style for each number would triple the size
            return f"<td>{content}</td>"
        return f'<{tag} style="padding:2px 7px{style}">{content}</{tag}>'

    is_large = len(table.header) > MAX_FULL_TABLE_SIZE + 1
    header_style = f"{NAME_STYLE};min-width:1.6em;vertical-align:bottom;border-bottom:{BORDER}"
    names = enumerate(map(_wrap_column_name, table.header))
    lines = ["".join(render_cell(-1, column, name, header_style) for column, name in names)]
    for row, cells in enumerate(apply_marks(table, HTML_MARKS, escape_html)[1:]):
        name = cells.pop(0)
        if color := table.colors.get(table.rows[row][0]):
            label = escape_html(table.rows[row][0])
            name = f'{name.removesuffix(label)}<span style="color:{color}">●</span> {label}'
        line = render_cell(row, 0, name, f"{NAME_STYLE};border-right:{BORDER}")
        lines.append(line + "".join(render_cell(row, *cell) for cell in enumerate(cells, 1)))
    body = "\n".join(f'<tr style="background-color:transparent">{line}</tr>' for line in lines)
    caption = _render_line(escape_html(table.caption), "font-size:0.9em") if table.caption else ""
    return (
        '<div style="display:inline-block;vertical-align:top;padding:0 24px 4px 0;max-width:100%;'
        "box-sizing:border-box;"
        f'overflow-x:auto">{caption}<table style="border-collapse:collapse;margin:0;font-size:13px;'
        f'line-height:1.35;text-align:right">{body}</table></div>'
    )


def _wrap_column_name(name: str) -> str:
    """Break a column's name into short lines, after a comma or at a space."""
    lines = [""]
    # Two tables of large clusters must fit side by side.
    width = 7 if name.endswith(" more}") else 12
    for word in re.findall(r"[^, ]*[, ]?", name):
        if lines[-1] and word and len(lines[-1] + word.rstrip()) > width:
            lines.append("")
        lines[-1] += word
    return "<br>".join(escape_html(line.strip()) for line in lines)
