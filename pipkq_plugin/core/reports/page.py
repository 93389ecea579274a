"""The parts of a page. Every function escapes the text that it is given."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from html import escape

STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #22303c }
body { max-width: 50em; margin: 2em auto; padding: 0 1em }
h2 { margin-top: 1.8em } svg { max-width: 100%; height: auto } figure { margin: 1.5em 0 }
table { border-collapse: collapse; margin: 1em 0 } figcaption { font-weight: 600 }
th, td { padding: .25em .8em .25em 0; border-bottom: 1px solid #dde2e6 }
th, td { text-align: left; overflow-wrap: break-word }
.note { background: #eef4f9; border-left: 4px solid #0072b2; padding: .7em 1em }
.warning { background: #fdf0e6; border-left: 4px solid #d55e00; padding: .7em 1em }
"""


def page(title: str, *parts: str) -> str:
    """Put parts made by this package into a whole page."""
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        f"<title>{escape(title)}</title>"
        f"<style>{STYLE}</style></head>\n<body><h1>{escape(title)}</h1>\n"
        + "\n".join(parts)
        + "\n</body></html>\n"
    )


def heading(text: str) -> str:
    """Start a section."""
    return f"<h2>{escape(text)}</h2>"


def paragraph(text: str, kind: str = "") -> str:
    """Make a paragraph: plain, a ``note`` or a ``warning``."""
    return f'<p class="{kind}">{escape(text)}</p>' if kind else f"<p>{escape(text)}</p>"


def bullets(*texts: str) -> str:
    """Make a list."""
    return "<ul>" + "".join(f"<li>{escape(text)}</li>" for text in texts) + "</ul>"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Make a table."""

    def line(tag: str, cells: Sequence[object]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells) + "</tr>\n"

    return "<table>" + line("th", header) + "".join(line("td", row) for row in rows) + "</table>"
