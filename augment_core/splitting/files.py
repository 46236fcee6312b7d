"""Writing a split as train, dev and test files in one folder."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from augment_core.base.errors import Option, RunError, TextmosaicError, UsageError
from augment_core.base.progress import UNWATCHED
from augment_core.epoch.batches import schema_of
from augment_core.output.augmenting import write_job
from augment_core.output.destination import plan_output
from augment_core.output.guard import refuse_inputs
from augment_core.output.single_file import behind_links, in_the_way, release_and_remove, take_lock
from augment_core.settings import Settings
from augment_core.splitting.parts import Size, Split, copying_job, make_split
from augment_core.tasks import TASKS
from augment_core.writers import FORMATS, Format, Target

_PARTS = ("train", "dev", "test")
_NAME_THEIR_CLASSES = ("arrow", "parquet", "conll", "spacy")


def split_to(
    inputs: Iterable[Any],
    settings: Settings,
    held_out: dict[str, Size],
    columns: Sequence[str],
    folder: Path,
    format_name: str,
    *,
    overwrite: bool,
) -> tuple[Split, dict[str, Path]]:
    """The split, and the file of each part."""
    output = plan_output(settings.task, None, format_name)
    suffix = output.format.suffix
    if folder.is_file() or (folder.suffix == suffix and not folder.is_dir()):
        raise UsageError(
            Option("-o"), f" names the folder for the sets, such as data/, not the file {folder}."
        )
    paths = {part: folder / f"{part}{suffix}" for part in ("train", *held_out)}
    inputs = list(inputs)
    split = make_split(inputs, settings, held_out, columns, keep_layout=output.format.keep_layout)
    split = _as_the_format_allows(split, output.format)
    refuse_inputs(paths.values(), split.report, [*inputs, *settings.files])
    with _replacing_together(folder, list(paths.values()), overwrite=overwrite) as drafts:
        for part, path in paths.items():
            draft = replace(output, path=drafts / path.name)
            write_job(split.job_of(part), inputs, draft, 1, split.report, UNWATCHED)
    _note_other_parts(split, folder, paths.values())
    return split, paths


@contextmanager
def _replacing_together(folder: Path, paths: list[Path], *, overwrite: bool) -> Iterator[Path]:
    """A folder for drafts, which take their places only once all are whole.

    The sets of two splits overlap, so an old file must never stand beside a new one.
    """
    drafts = folder / ".split.partial"  # a fixed name, so the next run clears a killed one's away
    folder.mkdir(parents=True, exist_ok=True)
    lock = take_lock(folder / ".split.lock", folder)
    try:
        _refuse_existing(paths, overwrite=overwrite)
        shutil.rmtree(drafts, ignore_errors=True)
        yield drafts
        for path in paths:
            behind_links(path).unlink(missing_ok=True)
        for path in paths:
            shutil.move(drafts / path.name, behind_links(path))
    finally:
        shutil.rmtree(drafts, ignore_errors=True)
        release_and_remove(lock)


def _refuse_existing(paths: list[Path], *, overwrite: bool) -> None:
    for path in filter(Path.exists, paths):
        if not path.is_file():
            raise RunError(f"{path} is in the way. Choose another ", Option("-o"), ".")
        if not overwrite:
            raise in_the_way(f"{path} exists")


def _as_the_format_allows(split: Split, file_format: Format) -> Split:
    """Without the columns that the format cannot hold, unless the user asked for them."""
    corpus, task = split.corpus, TASKS[split.settings.task]

    def check(kept: Iterable[str]) -> None:
        narrowed = replace(corpus, kept={name: corpus.kept[name] for name in kept})
        if file_format.prepare:
            schema = schema_of(copying_job(narrowed, split.settings))
            most_rows = max(map(len, split.positions.values()))
            file_format.prepare(Target(task, schema, narrowed, split.settings.lang, most_rows))

    leading_columns = task.types(corpus)
    needed = [name for name in corpus.kept if name in (*leading_columns, *split.settings.keep)]
    check(needed)
    kept = dict(corpus.kept)
    for name in corpus.kept:
        try:
            check([*needed, name])
        except TextmosaicError:
            del kept[name]
            split.report.left_out[name] = None
    if corpus.class_labels and file_format.name not in _NAME_THEIR_CLASSES:
        split.report.notify(
            "The labels are numbers, and these files cannot hold their names. Give ",
            Option("--labels"),
            " when you read them, or split with ",
            Option("--format", "parquet"),
            ".",
        )
    return split._replace(corpus=replace(corpus, kept=kept))


def _note_other_parts(split: Split, folder: Path, written: Iterable[Path]) -> None:
    suffixes = {file_format.suffix for file_format in FORMATS.values()}
    possible = {folder / f"{part}{suffix}" for part in _PARTS for suffix in suffixes}
    read = {Path(file.name).resolve() for file in split.report.files}
    for path in sorted(possible - set(written)):
        if path.is_file() and path.resolve() not in read:
            split.report.notify(
                f"{path} was here before. If an earlier split wrote it, it may share rows with "
                "the other new sets."
            )
