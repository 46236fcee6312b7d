"""Writing a split as train, dev and test files in one folder."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from augment_core.base.errors import RunError, TextmosaicError, UsageError, choose
from augment_core.epoch.batches import schema_of
from augment_core.output.destination import Output, plan_output
from augment_core.output.guard import refuse_inputs
from augment_core.output.write import write_job
from augment_core.settings import Settings
from augment_core.splitting.parts import Size, Split, copying_job, make_split
from augment_core.tasks import TASKS
from augment_core.writers import FORMATS, Format, Target

_PARTS = ("train", "dev", "test")
_NAME_THEIR_CLASSES = ("arrow", "parquet", "conll", "spacy")


class _NoProgress:
    def start(self, rows: int) -> None: ...
    def advance(self, rows: int) -> None: ...
    def announce(self, text: str) -> None: ...


def split_to(
    inputs: Iterable[Any],
    settings: Settings,
    held_out: dict[str, Size],
    group: str | None,
    folder: Path,
    format_name: str,
    *,
    overwrite: bool,
) -> tuple[Split, dict[str, Path]]:
    """The split, and the file of each part."""
    file_format = FORMATS[choose("format", format_name, FORMATS)]
    if folder.is_file() or (folder.suffix == file_format.suffix and not folder.is_dir()):
        raise UsageError(f"-o names the folder for the sets, such as data/, not the file {folder}.")
    paths = {part: folder / f"{part}{file_format.suffix}" for part in ("train", *held_out)}
    outputs = {
        part: plan_output(settings.task, str(path), file_format.name, overwrite=overwrite)
        for part, path in paths.items()
    }
    inputs = list(inputs)
    split = make_split(inputs, settings, held_out, group, keep_layout=file_format.keep_layout)
    split = _as_the_format_allows(split, file_format)
    # All is checked before the first file is written, since the parts of two splits overlap.
    refuse_inputs(paths.values(), split.report, [*inputs, *settings.files])
    _refuse_existing(outputs.values())
    for part, output in outputs.items():
        write_job(split.job_of(part), inputs, output, 1, split.report, _NoProgress())
    _note_other_parts(split, folder, paths.values())
    return split, paths


def _as_the_format_allows(split: Split, file_format: Format) -> Split:
    """Without the columns that the format cannot hold, unless the user asked for them."""
    corpus = split.corpus

    def check(kept: Iterable[str]) -> None:
        narrowed = replace(corpus, kept={name: corpus.kept[name] for name in kept})
        if file_format.prepare:
            schema = schema_of(copying_job(narrowed, split.settings))
            most_rows = max(map(len, split.positions.values()))
            file_format.prepare(Target(schema, narrowed, split.settings.lang, most_rows))

    leading_columns = TASKS[split.settings.task].types(corpus)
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
            "The labels are numbers, and these files cannot hold their names. "
            "Give --labels when you read them, or split with --format parquet."
        )
    return split._replace(corpus=replace(corpus, kept=kept))


def _refuse_existing(outputs: Iterable[Output]) -> None:
    for output in outputs:
        if output.path and output.path.is_dir():
            raise RunError(f"{output.path} is a folder. Choose another -o.")
        if output.path and output.path.is_file() and not output.overwrite:
            raise RunError(
                f"{output.path} exists. Add --overwrite to replace it, or choose another -o."
            )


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
