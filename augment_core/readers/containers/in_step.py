"""Files in step: each holds one column, with a line for each example."""

import os
import re
from itertools import islice
from pathlib import Path

from augment_core.base.errors import DataError, Option, plural
from augment_core.readers.containers import fasttext, plain
from augment_core.readers.containers.opening import lines_of_part
from augment_core.readers.model import Report, Row, Source
from augment_core.readers.options import ReadOptions

_SEQ_COLUMNS = {"seq.in": "text", "seq.out": "slots", "label": "label"}
# The names of a pair differ in one word, as train_text.txt and train_labels.txt do.
# That word gives each file's column.
_TEXT_WORDS = {
    **dict.fromkeys(("text", "texts", "sentences", "words", "tokens", "x"), "text"),
    **dict.fromkeys(("source", "src", "documents", "articles"), "document"),
}
_LABEL_WORDS = {
    **dict.fromkeys(("label", "labels", "y"), "label"),
    **dict.fromkeys(("tags",), "tags"),
    **dict.fromkeys(("target", "tgt", "summary", "summaries"), "summary"),
}


def is_seq(path: Path) -> bool:
    """Whether it is a folder with seq.in, or one of that folder's files in step."""
    return os.path.isfile(_seq_folder(path) / "seq.in")


def read_seq(path: Path, options: ReadOptions, report: Report) -> Source:
    files = {column: _seq_folder(path) / name for name, column in _SEQ_COLUMNS.items()}
    present = {column: file for column, file in files.items() if file.exists()}
    return _read("seq.in files", present, options, report)


def pair_of(path: Path, options: ReadOptions) -> dict[str, Path]:
    """The file of texts and the file of labels, by column, if this is one of two such."""
    if options.input_format:
        return {}
    for word in re.finditer("[A-Za-z]+", path.name):
        is_plain = path.suffix.lower() in ("", ".txt") or path.suffix == f".{word[0]}"
        if is_plain and word[0].lower() in _TEXT_WORDS | _LABEL_WORDS:
            texts, labels = (_renamed(path, word, words) for words in (_TEXT_WORDS, _LABEL_WORDS))
            pair = texts | labels
            is_setting = any(Path(name) in pair.values() for name in options.files)  # --labels
            if len(texts) == len(labels) == 1 and not (is_setting or _has_labels(*texts.values())):
                return pair
    return {}


def read_pair(files: dict[str, Path], options: ReadOptions, report: Report) -> Source:
    source = _read("files in step", files, options, report)
    return source._replace(is_table="label" in files)  # so that 0 and 1 are read as integers


def _renamed(path: Path, word: re.Match[str], columns: dict[str, str]) -> dict[str, Path]:
    """The file whose name has one of these words in the place of `word`, by its column."""
    if column := columns.get(word[0].lower()):
        return {column: path}
    for other, column in columns.items():
        for spelt in (other, other.capitalize(), other.upper()):
            file = path.with_name(path.name[: word.start()] + spelt + path.name[word.end() :])
            if os.path.isfile(file):
                return {column: file}
    return {}


def _has_labels(path: Path) -> bool:
    """Whether it is CoNLL or fastText. A file of labels beside those only lists their names."""
    try:
        with path.open(encoding="utf-8", errors="replace") as file:
            head = list(islice(iter(lambda: file.readline(1000), ""), 100))
    except OSError:
        return False  # reading it will say why
    return bool(head) and (plain.has_tagged_tokens(head) or fasttext.recognises(head))


def _read(name: str, files: dict[str, Path], options: ReadOptions, report: Report) -> Source:
    """`files` gives the file of each column."""
    lines = {path: _stripped(lines_of_part(path, options, report)) for path in files.values()}
    if len(set(map(len, lines.values()))) > 1:
        counts = (f"{path.name} has {plural(len(one), 'line')}" for path, one in lines.items())
        raise DataError(
            f"its files are not in step: {', '.join(counts)}. To read one by itself, give ",
            Option("--input-format"),
            ".",
        )
    rows = (
        Row(f"line {number}", dict(zip(files, cells, strict=True)))
        for number, cells in enumerate(zip(*lines.values(), strict=True), 1)
        if any(cells)
    )
    return Source(name, rows)


def _seq_folder(path: Path) -> Path:
    return path.parent if path.name in _SEQ_COLUMNS else path


def _stripped(lines: list[str]) -> list[str]:
    while lines and lines[-1].isspace():
        lines.pop()
    return [line.strip() for line in lines]
