"""Operate a form widget without a browser, through the controls in its rendered HTML."""

from bs4 import BeautifulSoup
from playwright.sync_api import expect


def parse_forms(widget):
    return BeautifulSoup("".join(form.html for form in widget.forms.values()), "html.parser")


def get_text(widget):
    return " ".join(parse_forms(widget).get_text().split())


def send_event(widget, name, value=None, buffers=()):
    form = next(iter(widget.forms.values()))
    form._handle_custom_msg({"id": 1, "type": name, "value": value}, list(buffers))


def find_control(widget, label):
    """Return the one enabled control whose accessible name is `label`."""
    (control,) = (
        control
        for control in parse_forms(widget).select(":is(button, input, select):not([disabled])")
        if label
        == (control.get("aria-label") or (control.find_parent("label") or control).text.strip())
    )
    return control


def press_button(widget, label):
    button = find_control(widget, label)
    send_event(widget, button["name"], button.get("value", ""))


def set_control(widget, label, value, *, press_enter=False):
    name = find_control(widget, label)["name"]
    send_event(widget, name, value)
    if press_enter:
        send_event(widget, "submit", name)


def type_values(page, values):
    """In a browser, replace the text of consecutive boxes, and press Enter in the last."""
    for number, value in enumerate(values, 1):
        page.keyboard.press("ControlOrMeta+a")
        page.keyboard.type(str(value))
        page.keyboard.press("Enter" if number == len(values) else "Tab")


def wait_for_replies(output):
    """In a browser, wait until the kernel has answered every request of the widgets in `output`."""
    expect(output.locator('[aria-busy="true"]')).to_have_count(0)


def assert_fits_window(lab, cell, locator):
    """Check that `locator` fits a 1366 x 650 window, and that nothing overflows at 390 pixels."""
    node = locator.element_handle()
    fits_width = "node.scrollWidth <= node.clientWidth + 1"
    fits_height = "node.offsetHeight <= node.closest('.jp-WindowedPanel-outer').clientHeight"
    lab.set_viewport(1366, 650, file_browser=True)
    lab.page.wait_for_function(
        f"node => node.clientWidth < 1000 && {fits_width} && {fits_height}", arg=node
    )
    assert not lab.has_horizontal_overflow(cell)
    lab.set_viewport(390, 800)
    lab.page.wait_for_function(f"node => node.clientWidth < 390 && {fits_width}", arg=node)
    assert not lab.has_horizontal_overflow(cell)
    lab.set_viewport(1280, 900)
