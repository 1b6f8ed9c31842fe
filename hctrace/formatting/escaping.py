"""Escaping of users' text for each output format."""

import html
import re
import unicodedata

_GREEK_NAMES = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho
sigma tau upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"""
_GREEK = zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ", _GREEK_NAMES.split(), strict=True)
_GREEK_LOOKALIKES = zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧ", "ABEZHIKMNOPTX", strict=True)  # LaTeX has no \Alpha
_LATEX = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{character: "{" + character + "}" for character in "[]*-"},  # not an option or a dash
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "`": r"\textasciigrave{}",
    "…": r"\ldots{}",
    "−": r"\ensuremath{-}",
    "×": r"\ensuremath{\times}",
    "√": r"\ensuremath{\surd}",
    "²": r"\textsuperscript{2}",
    **{letter: rf"\ensuremath{{\{name}}}" for letter, name in _GREEK},
    **dict(_GREEK_LOOKALIKES),
    "ο": r"\ensuremath{o}",
    "ς": r"\ensuremath{\varsigma}",
    **{chr(code): " " for code in (*range(32), 127)},
}
_TO_LATEX = str.maketrans(_LATEX)


def escape_html(text: str) -> str:
    """Escape `text` for HTML, and for the MathJax that JupyterLab runs on it."""
    # MathJax looks for $...$ and \(...\) only within one text node, so split the node.
    return re.sub(r"[$\\]", r"<span>\g<0></span>", html.escape(text))


def escape_latex(text: str) -> str:
    """Escape `text` for LaTeX's text mode."""
    return unicodedata.normalize("NFC", text).translate(_TO_LATEX)


def escape_markdown(text: str) -> str:
    """Escape `text` for Markdown, on one line."""
    escaped = re.sub(r"[\\`*_\[\]<>|$&#~]", r"\\\g<0>", text)
    return re.sub(r"[\r\n]+", " ", escaped)
