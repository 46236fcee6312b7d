"""brat's standoff files: NAME.txt holds a text, and NAME.ann its entities."""

import codecs
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from augment_core.base.errors import DataError, excerpt
from augment_core.readers.containers.opening import lines_of_part
from augment_core.readers.model import Problem, Report, Row, Source
from augment_core.readers.options import ReadOptions

SUFFIX = ".ann"
_ENTITY = re.compile(r"(T\S*)\s+(\S+) (\d{1,12} \d{1,12}(?:;\d{1,12} \d{1,12})*)(?:\s(.*))?")
_EVENT = re.compile(r"E\S*\s+[^\s:]+:(T\S*)")  # with the id of its trigger
_OTHER_ANNOTATION = re.compile(r"[REAMN#*]\S*\s")


def read_brat(path: Path, options: ReadOptions, report: Report) -> Source:
    """A folder of such pairs, or the one pair that an .ann file belongs to."""
    if not options.suits("brat"):
        raise DataError(
            "it holds brat's annotations, which are for ", options.tasks_for("brat"), "."
        )
    paths = [path]
    if path.is_dir():
        paths = sorted(path.glob(f"[!.]*{SUFFIX}"))
        for text in path.glob("[!.]*.txt"):
            if not text.with_suffix(SUFFIX).exists():
                report.tally("text", f"left out {{}} with no {SUFFIX} file.")
    return Source("brat", _documents(paths, options, report))


def _documents(paths: list[Path], options: ReadOptions, report: Report) -> Iterator[Row]:
    for path in paths:
        lines = [line.rstrip("\r\n") for line in lines_of_part(path, options, report)]
        text = "".join(lines_of_part(path.with_suffix(".txt"), options, report))
        yield _document(path, text, lines, report)


def _document(path: Path, text: str, lines: list[str], report: Report) -> Row:
    triggers = {event[1] for event in map(_EVENT.match, lines) if event}
    shift = int(_counts_the_mark(path.with_suffix(".txt"), text, lines))
    spans = []
    for number, line in enumerate(lines, 1):
        place = f"{path.name}, line {number}"
        match = _ENTITY.fullmatch(line)
        if match and match[1] not in triggers:
            if span := _span(match, text, shift):
                spans.append(span)
            else:
                reason = "a discontinuous span, whose text is used without it"
                report.unusable.append(Problem(report.files[-1].name, place, reason, "", line))
        elif match or _OTHER_ANNOTATION.match(line):
            kinds = "relations, events and their triggers, attributes or notes"
            report.tally("line", f"passed over {{}} of {kinds}.")
        elif line.strip():
            return Row(place, line, f"{excerpt(line)} is no annotation of brat's")
    return Row(path.name, {"id": path.stem, "text": text, "spans": spans})


def _counts_the_mark(path: Path, text: str, lines: list[str]) -> bool:
    """brat counts a text's byte-order mark as a character, and other tools do not."""

    def placed(shift: int) -> int:
        spans = (_span(match, text, shift) for match in map(_ENTITY.fullmatch, lines) if match)
        return sum(span["text"] == text[span["start"] : span["end"]] for span in spans if span)

    with path.open("rb") as file:
        return file.read(3) == codecs.BOM_UTF8 and placed(1) > placed(0)


def _span(match: re.Match[str], text: str, shift: int) -> dict[str, Any] | None:
    _, label, listed, quoted = match.groups()
    pieces = sorted([max(int(at) - shift, 0) for at in one.split()] for one in listed.split(";"))
    # brat also cuts a span in pieces where it runs over a line's end.
    if any(text[before[1] : after[0]].strip() for before, after in pairwise(pieces)):
        return None
    start, end = pieces[0][0], pieces[-1][1]
    if quoted and quoted.removeprefix("\ufeff").split() == text[start:end].split():
        quoted = text[start:end]
    return {"start": start, "end": end, "label": label, "text": quoted}
