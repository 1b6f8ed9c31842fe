"""Runs in a notebook's kernel before its first cell, so that widgets display without a kernel."""

from html import escape

import ipywidgets
from IPython.display import display, publish_display_data

from hctrace.widgets.compare import Comparison
from hctrace.widgets.cut_explorer import CutExplorer
from hctrace.widgets.player import Player
from hctrace.widgets.viewer import STYLE, ViewerPanel

CONTROL_MIME_TYPE = "application/x-hctrace-control"
# Added to the page in a frame. It copies the theme before the first paint, and on each change.
FRAME_HEAD = """<style>body { margin: 0 }</style><script>
const site = parent.document.documentElement;
const copyTheme = () => (document.documentElement.style.colorScheme = site.dataset.theme);
new MutationObserver(copyTheme).observe(site, { attributeFilter: ["data-theme"] });
copyTheme();
</script>"""


def render_frame(widget: ViewerPanel) -> str:
    """Return the offline page of `widget` in a frame whose height is known before it loads.

    The height depends on the width, and on how the controls wrap. An invisible copy of the empty
    widget, which needs no script, gives the frame that height: see embeds.css.
    """
    title = escape(repr(widget).splitlines()[0])
    page = escape(widget.to_html().replace("</head>", f"{FRAME_HEAD}</head>", 1))
    markup = widget.viewer.scene["markup"]
    placeholder = (
        f"<style>:host {{ all: initial }}{STYLE}</style>"
        f'<div class="hctrace-page"><div class="hctrace-frame">{markup}</div></div>'
    )
    return (
        '<div class="embed"><div class="embed-placeholder" inert>'
        f'<template shadowrootmode="open">{placeholder}</template></div>'
        f'<iframe allow="fullscreen" title="{title}" srcdoc="{page}"></iframe></div>'
    )


def display_frame(widget: ViewerPanel) -> None:
    """Display a player, cut explorer or comparison in its current state."""
    publish_display_data({"text/html": render_frame(widget)})


def display_plain_widget(widget: ipywidgets.Widget) -> None:
    """Display the children of a box or the value of a label. Mark anything else as a control."""
    match widget:
        case ipywidgets.Box():
            display(*widget.children)
        case ipywidgets.HTML():
            publish_display_data({"text/html": widget.value})
        case ipywidgets.Label():
            publish_display_data({"text/html": escape(widget.value)})
        case _:
            publish_display_data({CONTROL_MIME_TYPE: type(widget).__name__})


def replace_widget_displays() -> None:
    """Replace the display method of each widget that has a form without a kernel."""
    ipywidgets.Widget._ipython_display_ = display_plain_widget
    for widget_type in (Comparison, CutExplorer, Player):
        widget_type._ipython_display_ = display_frame  # type: ignore[method-assign, assignment]
