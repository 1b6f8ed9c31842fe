"""Sphinx configuration of the web site."""

from docutils import nodes
from latex2mathml.converter import convert
from sphinx.application import Sphinx
from sphinx.writers.html5 import HTML5Translator

project = html_title = "hctrace"
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.githubpages", "numpydoc"]
templates_path = ["templates"]

myst_enable_extensions = ["dollarmath"]
myst_dmath_double_inline = True
myst_heading_anchors = 3
nb_execution_mode = "off"  # lessons.py has executed them

autodoc_member_order = "bysource"
autodoc_typehints = "none"  # each docstring gives the types, with their allowed values
numpydoc_show_class_members = False

html_theme = "sphinx_book_theme"
html_theme_options = {
    "use_download_button": False,
    "footer_content_items": [],
    "navbar_persistent": [],
}
html_static_path = ["static"]
html_css_files = ["site.css", "embeds.css"]
html_js_files = ["embeds.js", "site.js"]
html_copy_source = False
html_math_renderer = "mathml"


def render_math(translator: HTML5Translator, node: nodes.Element) -> None:
    """Typeset at build time as MathML, so that the site loads nothing from other hosts."""
    display = "block" if isinstance(node, nodes.math_block) else "inline"
    translator.body.append(convert(node.astext(), display=display))
    raise nodes.SkipNode


def setup(app: Sphinx) -> None:
    """Register the MathML renderer."""
    app.add_html_math_renderer("mathml", (render_math, None), (render_math, None))
