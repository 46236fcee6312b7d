"""Intents and slots as files in step, a line each: seq.in, seq.out and label."""

import os
from pathlib import Path

from augment_core.errors import DataError, plural
from augment_core.readers.containers.lines import lines_of_part
from augment_core.readers.model import Report, Row, Source
from augment_core.readers.options import ReadOptions

_COLUMNS = {"seq.in": "text", "seq.out": "slots", "label": "label"}


def recognises(path: Path) -> bool:
    """Whether it is a folder of such files, or one of them."""
    return os.path.isfile(_folder(path) / "seq.in")  # noqa: PTH113 (it raises no OSError)


def read_in_step(path: Path, options: ReadOptions, report: Report) -> Source:
    folder = _folder(path)
    needed = ("seq.in", "seq.out" if options.task == "ner" else "label")
    names = [name for name in _COLUMNS if name in needed or (folder / name).exists()]
    files = {name: _stripped(lines_of_part(folder / name, options, report)) for name in names}
    if len(set(map(len, files.values()))) > 1:
        counts = (f"{name} has {plural(len(lines), 'line')}" for name, lines in files.items())
        raise DataError(f"its files are not in step: {', '.join(counts)}.")
    columns = [_COLUMNS[name] for name in names]
    rows = (
        Row(f"line {number}", dict(zip(columns, cells, strict=True)))
        for number, cells in enumerate(zip(*files.values(), strict=True), 1)
        if any(cells)
    )
    return Source("seq.in files", rows)


def _folder(path: Path) -> Path:
    return path.parent if path.name in _COLUMNS else path


def _stripped(lines: list[str]) -> list[str]:
    while lines and lines[-1].isspace():
        lines.pop()
    return [line.strip() for line in lines]
