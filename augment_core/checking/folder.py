"""Checking an output folder against its manifest."""

from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from augment_core.base import manifest
from augment_core.base.errors import DataError, plural
from augment_core.checking.findings import bad_records, fault
from augment_core.output.card import card_fault
from augment_core.readers import read_records
from augment_core.readers.model import Report
from augment_core.readers.sources import shard_input
from augment_core.tasks import read_options


def is_output_folder(path: Path) -> bool:
    try:
        return (path / manifest.STATE_FOLDER).exists() or bool(manifest.read(path))
    except manifest.DamagedManifestError:
        return True
    except OSError:
        return False  # the readers will say why it cannot be opened


def check_folder(folder: Path) -> dict[str, Any]:
    try:
        written = manifest.read(folder)
    except manifest.DamagedManifestError as error:
        return {"folder": str(folder), "problems": [fault(str(error))]}
    if not written:
        unfinished = f"{folder} has no manifest: its run is unfinished. Run its command again."
        return {"folder": str(folder), "problems": [fault(unfinished)]}
    listed, present = manifest.files_of(written), set(manifest.shards_present(folder))
    problems = [
        fault(f"{folder / name} is missing.")
        for name in listed
        if name != manifest.CARD and not (folder / name).exists()
    ]
    problems += [
        fault(f"{folder / name} is not in the manifest.") for name in sorted(present - set(listed))
    ]
    if wrong := card_fault(folder, written):
        problems.append(fault(f"{folder / manifest.CARD} {wrong}. The same command mends it."))
    for _, shards in groupby(written["shards"], itemgetter("epoch")):
        problems += _check_epoch(folder, written, [one for one in shards if one["path"] in present])
    return {
        "folder": str(folder),
        **{key: written["settings"].get(key) for key in ("task", "method", "format", "epochs")},
        "shards": len(written["shards"]),
        "rows": written["counts"]["rows"],
        "problems": problems,
    }


def _check_epoch(folder: Path, written: dict[str, Any], shards: list[Any]) -> list[dict[str, str]]:
    """Hashes, and what the ordinary readers make of the rows: counts, labels and ids."""
    problems, report = [], Report()
    for shard in shards:
        if not manifest.is_intact(folder, shard):
            problems.append(
                fault(f"{folder / shard['path']} does not have the manifest's SHA-256.")
            )
    inputs = [shard_input(folder, shard, written) for shard in shards]
    try:
        for _ in read_records(inputs, read_options(written["settings"]["task"]), report):
            pass
    except DataError as error:
        problems.append(fault(str(error)))
        report.files.pop()
    for shard, file in zip(shards, report.files, strict=False):
        if file.records != shard["rows"]:
            problems.append(fault(f"{file.name} has {file.records:,} rows, not {shard['rows']:,}."))
    if report.renamed:
        problems.append(
            fault(f"Epoch {shards[0]['epoch']} repeats {plural(report.renamed, 'id')}.")
        )
    return [*problems, *bad_records(report)]
