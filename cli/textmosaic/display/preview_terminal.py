"""A preview in the terminal. With no colour, brackets say what the colours would."""

from rich.table import Table
from rich.text import Text

from augment_core.checking.preview import Stretch
from textmosaic.display.preview_lines import LEGEND, Card, Line, is_new, letter
from textmosaic.display.terminal import console, plain

_COLOURS = ("cyan", "magenta", "yellow", "blue", "bright_red", "bright_cyan")
_NEW = "bold green underline"


def show(title: str, cards: list[Card]) -> None:
    out = console()
    coloured = out.color_system is not None and not out.no_color
    out.print(plain(title, "bold"))
    legend = [_draw(stretch, coloured) for stretch in LEGEND]
    if not coloured and any(_is_mixed(line) for card in cards for line in card.lines):
        legend.append(plain("<A>from example A  <B>from example B"))
    out.print(Text("  ").join(legend))
    for card in cards:
        grid = Table.grid(padding=(0, 2))
        grid.add_column(no_wrap=True)
        grid.add_column(overflow="fold")
        for line in card.lines:
            style = "bold" if line.source is None else _colour(line.source)
            grid.add_row(plain(line.name, style), _draw_line(line, coloured))
        out.print()
        out.print(plain(card.heading, "bold"))
        out.print(grid)


def _colour(source: int) -> str:
    return _COLOURS[source % len(_COLOURS)]


def _is_mixed(line: Line) -> bool:
    """Whether it has text from several examples."""
    if isinstance(line.stretches, str):
        return False
    return len({stretch.source for stretch in line.stretches} - {None}) > 1


def _draw_line(line: Line, coloured: bool) -> Text:
    if isinstance(line.stretches, str):
        return plain(line.stretches)
    mixed = _is_mixed(line)
    text, source = Text(), None
    for stretch in line.stretches:
        if mixed and not coloured and stretch.source not in (None, source):
            source = stretch.source
            text.append(f"<{letter(source or 0)}>")
        text.append(_draw(stretch, coloured))
    return text


def _draw(stretch: Stretch, coloured: bool) -> Text:
    text, source, removed, label = stretch
    if not coloured:
        return plain(_bracketed(stretch))
    style = _NEW if is_new(stretch) else "" if source is None else _colour(source)
    if removed:
        style += " strike dim"
    if label is None:
        return plain(text, style)
    drawn = plain(text, f"{style} bold reverse")
    return Text.assemble(drawn, plain(f"/{label}", f"{style} italic")) if label else drawn


def _bracketed(stretch: Stretch) -> str:
    text = stretch.text
    if stretch.label is not None:
        text = f"[[{text}|{stretch.label}]]" if stretch.label else f"[[{text}]]"
    if stretch.removed:
        return f"[-{text}-]"
    return f"{{+{text}+}}" if is_new(stretch) else text
