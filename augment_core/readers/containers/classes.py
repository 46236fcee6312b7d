"""Texts grouped by class: a folder of files for each, or a JSON object with a list for each.

Splits and columns are kept in folders and lists too, so only --input-format makes these classes.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from augment_core.base.errors import DataError, Option, excerpt
from augment_core.readers.containers.opening import lines_of_part
from augment_core.readers.model import Report, Row, Source
from augment_core.readers.options import ReadOptions
from augment_core.readers.splits import is_split, take_split

FORMAT = "classes"
AS_CLASSES = Option("--input-format", FORMAT)


def is_object_of_texts(document: Any) -> bool:
    if not isinstance(document, dict) or len(document) < 2:
        return False
    return all(
        isinstance(texts, list) and all(isinstance(text, str) for text in texts)
        for texts in document.values()
    )


def read_object(document: Any, options: ReadOptions, report: Report) -> Source:
    if isinstance(document, dict) and document and all(map(is_split, document)):
        document = document[take_split(document, options, report)]
    if not is_object_of_texts(document):
        raise DataError(
            AS_CLASSES,
            f" takes a JSON object with a list of texts for each class, not {excerpt(document)}.",
        )
    rows = (
        Row(f"{excerpt(label)}, item {number}", {"text": text, "label": label})
        for label, texts in document.items()
        for number, text in enumerate(texts, 1)
    )
    return Source("a list for each class", rows)


def read_folders(folder: Path, options: ReadOptions, report: Report) -> Source:
    inner = _inner_folders(folder, report)
    if inner and all(map(is_split, inner)):
        inner = _inner_folders(inner[take_split(inner, options, report)], report)
    if not inner:
        raise DataError(AS_CLASSES, " takes a folder with a folder for each class.")
    report.note(f"took these folders for classes: {', '.join(inner)}.")
    return Source("a folder for each class", _files(inner, options, report))


def _inner_folders(folder: Path, report: Report) -> dict[str, Path]:
    inner = {}
    for path in _listed(folder):
        if path.is_dir():
            inner[path.name] = path
        else:
            report.tally("file", "left out {} outside the folders of the classes.")
    return inner


def _files(folders: dict[str, Path], options: ReadOptions, report: Report) -> Iterator[Row]:
    for label, folder in folders.items():
        for path in _listed(folder):
            name = f"{label}/{path.name}"
            if path.is_dir():
                raise DataError(f"{name} is a folder. A class's folder holds a file for each text.")
            text = "".join(lines_of_part(path, options, report)).rstrip("\r\n")
            yield Row(name, {"id": name, "text": text, "label": label})


def _listed(folder: Path) -> list[Path]:
    """Without what file managers and zip programs leave behind."""
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise DataError(f"{folder} cannot be opened: {error.strerror}.") from None
    litter = ("__MACOSX", "Thumbs.db", "desktop.ini")
    return [path for path in paths if not path.name.startswith(".") and path.name not in litter]
