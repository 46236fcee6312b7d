"""A preview as one self-contained page, with no script and nothing to fetch."""

import html

from augment_core.checking.preview import Stretch
from textmosaic.display.preview_lines import LEGEND, Card, Line, is_new
from textmosaic.display.terminal import escaped

_HUES = (210, 30, 290, 350, 170, 60)
_STYLE = """
:root { color-scheme: light dark; }
body { font: 15px/1.6 system-ui, sans-serif; max-width: 62rem; margin: 1rem auto; padding: 1rem; }
h1 { font-size: 1.25rem; margin: 0; }
h2 { font-size: 0.95rem; margin: 0 0 0.4rem; }
h1, h2, dd { overflow-wrap: anywhere; }
section { border: 1px solid #8886; border-radius: 8px; margin: 1rem 0; padding: 0.7rem 1rem; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 0.3rem 1rem; margin: 0; }
dt { opacity: 0.7; }
dd { margin: 0; white-space: pre-wrap; }
span { background: hsl(var(--hue) 85% 55% / 0.2); }
del { opacity: 0.55; }
ins { background: hsl(130 70% 45% / 0.3); }
mark { background: hsl(var(--hue) 85% 55% / 0.45); color: inherit; font-weight: 700;
  outline: 1px solid hsl(var(--hue) 70% 45%); border-radius: 2px; }
sub { font-size: 0.65em; margin-left: 0.3em; line-height: 0; }
""" + "".join(f".s{number} {{ --hue: {hue}; }}\n" for number, hue in enumerate(_HUES))


def page(title: str, cards: list[Card]) -> str:
    sections = "".join(
        f"<section><h2>{_text(card.heading)}</h2>\n"
        f"<dl>{''.join(map(_line, card.lines))}</dl></section>\n"
        for card in cards
    )
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{_text(title)}</title>
<style>{_STYLE}</style>
<h1>{_text(title)}</h1>
<p>Each source example has its own colour. &ensp; {" &ensp; ".join(map(_stretch, LEGEND))}</p>
{sections}</html>
"""


def _text(text: str) -> str:
    return html.escape(escaped(text))


def _line(line: Line) -> str:
    body = (
        _text(line.stretches)
        if isinstance(line.stretches, str)
        else "".join(map(_stretch, line.stretches))
    )
    return f'<dt>{line.name}</dt><dd dir="auto">{body}</dd>\n'


def _stretch(stretch: Stretch) -> str:
    text = _text(stretch.text)
    if stretch.source is None:
        return f"<ins>{text}</ins>" if is_new(stretch) else text
    tag = "span" if stretch.label is None else "mark"
    label = f"<sub>{_text(stretch.label)}</sub>" if stretch.label else ""
    marked = f'<{tag} class="s{stretch.source % len(_HUES)}">{text}{label}</{tag}>'
    return f"<del>{marked}</del>" if stretch.removed else marked
