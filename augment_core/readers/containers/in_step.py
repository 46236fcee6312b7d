"""Files in step, with a line for each example: seq.in, seq.out and label, or source and target."""

import os
from pathlib import Path

from augment_core.base.errors import DataError, plural
from augment_core.readers.containers.lines import lines_of_part
from augment_core.readers.model import Report, Row, Source
from augment_core.readers.options import ReadOptions

_SEQ_COLUMNS = {"seq.in": "text", "seq.out": "slots", "label": "label"}
_PAIRED_SUFFIXES = ((".source", ".target"), (".src", ".tgt"))


def is_seq(path: Path) -> bool:
    """Whether it is a folder with seq.in, or one of that folder's files in step."""
    return _is_file(_seq_folder(path) / "seq.in")


def read_seq(path: Path, options: ReadOptions, report: Report) -> Source:
    folder = _seq_folder(path)
    needed = ("seq.in", "seq.out" if options.task == "ner" else "label")
    files = {
        column: folder / name
        for name, column in _SEQ_COLUMNS.items()
        if name in needed or (folder / name).exists()
    }
    return _read("seq.in files", files, options, report)


def pair_of(path: Path) -> tuple[Path, Path] | None:
    """The files of documents and of their summaries, if this is one of two such."""
    for suffixes in _PAIRED_SUFFIXES:
        if path.suffix in suffixes:
            source, target = map(path.with_suffix, suffixes)
            return (source, target) if _is_file(source) and _is_file(target) else None
    return None


def read_pair(source: Path, target: Path, options: ReadOptions, report: Report) -> Source:
    if options.task != "summarization":
        raise DataError(
            f"{source.name} and {target.name} are files in step, which are read only for "
            "--task summarization. To read one by itself, give --input-format."
        )
    files = {"document": source, "summary": target}
    return _read("source and target files", files, options, report)


def _read(name: str, files: dict[str, Path], options: ReadOptions, report: Report) -> Source:
    """`files` gives the file of each column."""
    lines = {path: _stripped(lines_of_part(path, options, report)) for path in files.values()}
    if len(set(map(len, lines.values()))) > 1:
        counts = (f"{path.name} has {plural(len(one), 'line')}" for path, one in lines.items())
        raise DataError(f"its files are not in step: {', '.join(counts)}.")
    rows = (
        Row(f"line {number}", dict(zip(files, cells, strict=True)))
        for number, cells in enumerate(zip(*lines.values(), strict=True), 1)
        if any(cells)
    )
    return Source(name, rows)


def _seq_folder(path: Path) -> Path:
    return path.parent if path.name in _SEQ_COLUMNS else path


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 (it raises no OSError)


def _stripped(lines: list[str]) -> list[str]:
    while lines and lines[-1].isspace():
        lines.pop()
    return [line.strip() for line in lines]
