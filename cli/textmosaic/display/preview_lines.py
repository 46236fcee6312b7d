"""The lines of a preview, which the terminal and the HTML page both draw."""

from string import ascii_uppercase
from typing import NamedTuple

from augment_core.checking.preview import Stretch, View

LEGEND = [
    Stretch("removed", 0, True),
    Stretch("new", None),
    Stretch("answer or entity", 0, label=""),
]
_LONGEST = 3000  # characters of one stretch
_LONGEST_BORROWED = 120  # of what a partner did not give


class Line(NamedTuple):
    name: str
    stretches: list[Stretch] | str
    source: int | None = None


class Card(NamedTuple):
    heading: str
    lines: list[Line]


def letter(source: int) -> str:
    return ascii_uppercase[source] if source < len(ascii_uppercase) else str(source + 1)


def is_new(stretch: Stretch) -> bool:
    return stretch.source is None and not stretch.text.isspace()


def lay_out(view: View, *, full: bool) -> Card:
    def shortened(stretches: list[Stretch], source: int = 0) -> list[Stretch]:
        return [
            part
            if full
            else _shorten(part, _LONGEST_BORROWED if source and part.removed else _LONGEST)
            for part in stretches
        ]

    row = view.row
    lines = [Line("question", row["question"])] if "question" in row else []
    lenders = set()
    is_joined = len(view.before) > 1  # letters tell sources apart, so a lone source needs none
    for source, stretches in enumerate(view.before):
        given = [part for part in stretches if not part.removed and not part.text.isspace()]
        if source and len(given) == 1 and given[0].label is not None:
            # It only lent a name, so the rest of its text would be noise.
            lines.append(Line(f"name from {letter(source)}", given, source))
            lenders.add(source)
        else:
            name = f"before {letter(source)}" if is_joined else "before"
            lines.append(Line(name, shortened(stretches, source), source))
    # A lent name is drawn like a name from a list, or the row would look like two joined texts.
    after = [part._replace(source=None) if part.source in lenders else part for part in view.after]
    lines.append(Line("after", shortened(after)))
    if "answers" in row:
        answers = zip(row["answers"]["text"], row["answers"]["answer_start"], strict=True)
        listed = "; ".join(dict.fromkeys(f"{text} (at {start})" for text, start in answers))
        lines.append(Line("answer", listed or "(unanswerable)"))
    if view.label_column:
        lines.append(Line(view.label_column, str(row[view.label_column])))
    sources = ", ".join(f"{letter(at)} = {name}" for at, name in enumerate(row["source_ids"]))
    heading = f"Row {row['id']}"
    if view.unchanged or is_joined:
        heading += f" ({'unchanged' if view.unchanged else sources})"
    return Card(heading, lines)


def _shorten(stretch: Stretch, limit: int) -> Stretch:
    text, half = stretch.text, limit // 2
    if len(text) < limit + 40:
        return stretch
    return stretch._replace(
        text=f"{text[:half]} ... {len(text) - 2 * half:,} characters ... {text[-half:]}"
    )
