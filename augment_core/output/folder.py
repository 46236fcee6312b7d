"""Writing a folder of shards: start or resume, make what is missing, and finish."""

from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import Any

import orjson

from augment_core import manifest
from augment_core.epoch.batches import COUNTS
from augment_core.errors import RunError
from augment_core.files import write_atomically
from augment_core.output.card import render_card
from augment_core.output.claim import Claim
from augment_core.output.cluster import ray_map
from augment_core.output.destination import Outcome, Output, Progress, refuse_inputs
from augment_core.output.shards import (
    Receipt,
    ShardWork,
    list_shards,
    make_shard,
    receipt_path,
    save_receipt,
)
from augment_core.output.signature import extra_files, sign, skipped_lines, whole_manifest
from augment_core.pool import parallel_map
from augment_core.readers.model import Report


def write_folder(
    work: ShardWork, report: Report, output: Output, workers: int, progress: Progress
) -> Outcome:
    assert output.path
    if output.path.exists() and not output.path.is_dir():
        raise RunError(f"{output.path} is a file. Give -o a folder, or a name such as train.jsonl.")
    shards = list_shards(work.job, output.shard_size)
    paths = [shard.path(work.format) for shard in shards]
    mine = dict(list(zip(paths, shards, strict=True))[output.rank :: output.world_size])
    signature = sign(work, report, output.shard_size)

    with Claim(output.path, f"job-{output.rank}-of-{output.world_size}") as claim:
        folder = output.path.absolute()
        work = work._replace(
            folder=folder, scratch=claim.scratch.absolute(), receipts=claim.receipts.absolute()
        )
        with claim.gate():
            if whole := _start(claim, work, report, output, signature, paths, set(mine)):
                return _outcome(whole["shards"], len(mine), len(paths))
        todo = [shard for path, shard in mine.items() if not _is_done(work, path)]
        progress.start(sum(shard.stop - shard.start for shard in todo))
        made = (
            ray_map(make_shard, work, todo, output.ray)
            if output.ray
            else parallel_map(make_shard, work, todo, workers)
        )
        with closing(made):
            for receipt in made:
                progress.advance(receipt["rows"])
        with claim.gate():
            receipts = [found for path in paths if (found := _receipt(work, path))]
            if len(receipts) == len(paths):
                _finish(work, report, signature, receipts)
    return _outcome(receipts, len(mine) - len(todo), len(paths))


def _start(
    claim: Claim,
    work: ShardWork,
    report: Report,
    output: Output,
    signature: dict[str, Any],
    paths: list[str],
    mine: set[str],
) -> dict[str, Any] | None:
    """Make the folder this run's. Returns the manifest if there is nothing left to do."""
    folder, files = claim.folder, [*paths, *extra_files(report)]
    whole = manifest.read(folder)
    earlier, earlier_files = claim.earlier_run()
    if whole:
        earlier, earlier_files = (
            {key: whole.get(key) for key in signature},
            manifest.files_of(whole),
        )
    refuse_inputs([folder / name for name in (*files, *earlier_files)], report)
    _refuse_strangers(folder, work, files, [*earlier_files, *[manifest.NAME] * bool(whole)])

    # Array jobs all carry --overwrite, so one of them must not undo the work of the others.
    afresh = output.overwrite and bool(whole) and output.world_size == 1
    if earlier is not None and (earlier != signature or afresh):
        if not output.overwrite:
            raise RunError(
                f"{folder} holds a run with {_difference(earlier, signature)}. "
                "Add --overwrite to replace it, or choose another -o."
            )
        claim.remove(earlier_files)
    elif whole:
        sound = [
            shard
            for shard in whole["shards"]
            if shard["path"] not in mine or manifest.is_intact(folder, shard)
        ]
        if len(sound) == len(paths) and all((folder / name).exists() for name in whole["files"]):
            return whole
        for shard in sound:
            save_receipt(work, shard)
    claim.begin(signature, files)
    return None


def _refuse_strangers(folder: Path, work: ShardWork, files: list[str], ours: list[str]) -> None:
    """Files that we did not write are never replaced, nor mixed in with the shards."""
    in_the_way = {folder / name for name in (*files, manifest.NAME) if (folder / name).exists()}
    in_the_way.update(folder.glob(f"epoch-*/shard-*{work.format.suffix}"))
    if strangers := sorted(in_the_way - {folder / name for name in ours}):
        raise RunError(
            f"{strangers[0]} is in the way, and no manifest lists it as textmosaic's, so not even "
            "--overwrite replaces it. Move it, or choose another -o."
        )


def _difference(earlier: dict[str, Any], now: dict[str, Any]) -> str:
    for key, value in now["settings"].items():
        if (before := earlier.get("settings", {}).get(key, value)) != value:
            return f"other settings ({key} was {before!r}, and is now {value!r})"
    if earlier.get("inputs", now["inputs"]) != now["inputs"]:
        return "other input"
    return "other settings or library versions"


def _receipt(work: ShardWork, path: str) -> Receipt | None:
    try:
        receipt: Receipt = orjson.loads(receipt_path(work, path).read_bytes())
        return receipt if (work.folder / path).stat().st_size == receipt["bytes"] else None
    except (FileNotFoundError, ValueError):
        return None


def _is_done(work: ShardWork, path: str) -> bool:
    receipt = _receipt(work, path)
    if receipt and manifest.is_intact(work.folder, receipt):
        return True
    receipt_path(work, path).unlink(missing_ok=True)
    return False


def _finish(
    work: ShardWork, report: Report, signature: dict[str, Any], receipts: list[Receipt]
) -> None:
    whole = whole_manifest(signature, work, report, receipts)
    card = render_card(whole, work.target.schema, work.format)
    if manifest.SKIPPED in whole["files"]:
        write_atomically(work.folder / manifest.SKIPPED, skipped_lines(report), work.scratch)
    write_atomically(work.folder / manifest.CARD, [card], work.scratch)
    write_atomically(work.folder / manifest.NAME, [manifest.dumps(whole)], work.scratch)


def _outcome(receipts: list[Receipt], reused: int, total: int) -> Outcome:
    counts = Counter({name: sum(receipt[name] for receipt in receipts) for name in COUNTS})
    dates = {column for receipt in receipts for column in receipt["date_columns"]}
    return Outcome(counts, dates, len(receipts), reused, total - len(receipts))
