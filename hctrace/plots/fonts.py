"""Installed fonts for the characters that matplotlib's default font lacks, such as 東京."""

from contextlib import suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.text import Text


def add_fallback_fonts(artist: Artist) -> None:
    """Extend the font family of each text in `artist`, until it covers that text's characters."""
    for text in artist.findobj(Text):
        if text.get_text().isascii():
            continue
        primary_path = font_manager.findfont(text.get_fontproperties())
        missing = set(map(ord, text.get_text())) - _read_code_points(primary_path) - {ord("\n")}
        for font in _list_installed_fonts() if missing else ():
            if not missing.isdisjoint(_read_code_points(font.fname)):
                missing -= _read_code_points(font.fname)
                text.set_fontfamily([*dict.fromkeys([*text.get_fontfamily(), font.name])])
            if not missing:
                break


@cache
def _list_installed_fonts() -> list[font_manager.FontEntry]:
    """Return the upright system fonts, sans-serif first. matplotlib's cache may lack new ones."""
    manager = font_manager.fontManager
    system_paths = set(font_manager.findSystemFonts())
    for path in system_paths - {font.fname for font in manager.ttflist}:
        with suppress(OSError, RuntimeError):  # a bitmap or damaged font
            manager.addfont(path)
    fonts = [font for font in manager.ttflist if font.fname in system_paths]
    upright_fonts = [font for font in fonts if font.style == "normal"]
    return sorted(upright_fonts, key=lambda font: ("Sans" not in font.name, font.name))


@cache
def _read_code_points(path: str) -> frozenset[int]:
    return frozenset(font_manager.get_font(path).get_charmap())
