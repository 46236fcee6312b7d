"""Writing a folder of shards: start or resume, make what is missing, and finish."""

import os
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from augment_core.base import manifest
from augment_core.base.errors import RunError
from augment_core.base.files import write_atomically
from augment_core.base.pool import parallel_map
from augment_core.base.progress import Progress
from augment_core.output.card import card_fault, mended_card
from augment_core.output.claim import Claim
from augment_core.output.cluster import ray_map
from augment_core.output.destination import Outcome, Output
from augment_core.output.earlier import Earlier, difference, find_earlier, has_the_same_rows
from augment_core.output.guard import refuse_inputs
from augment_core.output.shards import Export, Receipt, ShardStore, make_shard
from augment_core.output.signature import extra_files, sign, skipped_lines, whole_manifest
from augment_core.output.single_file import OUTPUT, OVERWRITE, in_the_way
from augment_core.output.source import Shard, cut
from augment_core.readers.model import Report


class _Run(NamedTuple):
    export: Export
    output: Output
    report: Report
    signature: dict[str, Any]
    shards: dict[str, Shard]  # by path
    own_paths: list[str]  # those of this array job

    @property
    def files(self) -> list[str]:
        return [*self.shards, *extra_files(self.report)]


def write_folder(
    export: Export,
    output: Output,
    protected: list[Any],
    report: Report,
    progress: Progress,
) -> Outcome:
    assert output.path
    if output.path.exists() and not output.path.is_dir():
        raise RunError(
            f"{output.path} is a file. Give ", OUTPUT, " a folder, or a name such as train.jsonl."
        )
    shards = {
        export.path_of(shard): shard for shard in cut(export.source.epoch_sizes, output.shard_size)
    }
    own_paths = list(shards)[output.rank :: output.world_size]
    run = _Run(export, output, report, sign(export, report, output.shard_size), shards, own_paths)

    with Claim(output.path, f"job-{output.rank}-of-{output.world_size}") as claim:
        store = claim.store
        with claim.gate():
            earlier = find_earlier(claim.folder, claim.run_file)
            _refuse_to_destroy(claim.folder, run, earlier, protected)
            if earlier and (finished := _take_over(claim, run, earlier)):
                return _outcome(run, finished, reused=len(own_paths), awaited=0)
            claim.begin(run.signature, run.files)

        todo = [shards[path] for path in own_paths if not store.verify(path)]
        _make(run, store, todo, progress)

        with claim.gate():
            receipts = [found for path in shards if (found := store.receipt(path))]
            awaited = len(shards) - len(receipts)
            if not awaited:
                _finish(store, run, receipts)
    return _outcome(run, receipts, reused=len(own_paths) - len(todo), awaited=awaited)


def _make(run: _Run, store: ShardStore, todo: list[Shard], progress: Progress) -> None:
    source = run.export.source
    progress.start(sum(shard.rows for shard in todo))
    workers = 1 if run.output.ray else source.workers()
    shared = run.export._replace(workers_per_shard=workers // max(1, len(todo))), store
    if run.output.ray:
        made = ray_map(make_shard, shared, todo, run.output.ray, can_use_gpu=source.can_use_gpu)
    elif min(workers, len(todo)) > 1:
        made = parallel_map(make_shard, shared, todo, workers)
    else:
        for shard in todo:  # in this process, progress shows within a shard too
            make_shard(shared, shard, progress)
        return
    with closing(made):
        for receipt in made:
            progress.advance(run.shards[receipt["path"]].rows)


def _refuse_to_destroy(
    folder: Path, run: _Run, earlier: Earlier | None, protected: list[Any]
) -> None:
    """Inputs and files that we did not write are never replaced, nor mixed in with the shards."""
    needed = {folder / name for name in (*run.files, manifest.NAME)}
    ours = {folder / name for name in (*earlier.files, manifest.NAME)} if earlier else set()
    refuse_inputs(sorted(needed | ours), run.report, protected)
    taken = set(filter(os.path.lexists, needed))
    taken.update(folder.glob(f"epoch-*/shard-*{run.export.format.suffix}"))
    if strangers := sorted(taken - ours):
        raise RunError(
            f"{strangers[0]} is in the way, and no manifest lists it as textmosaic's, so not even ",
            OVERWRITE,
            " replaces it. Move it, or choose another ",
            OUTPUT,
            ".",
        )


def _take_over(claim: Claim, run: _Run, earlier: Earlier) -> list[Receipt] | None:
    """Clear away or resume an earlier run. Returns its receipts if no shard is left to make."""
    is_this_run = earlier.signature == run.signature
    # Array jobs all carry --overwrite, so one of them must not undo the work of the others.
    afresh = earlier.manifest is not None and run.output.world_size == 1
    if run.output.overwrite and (afresh or not is_this_run):
        claim.remove(earlier.files)
    elif is_this_run:
        return _resume(claim.store, run, earlier.manifest) if earlier.manifest else None
    elif not any((claim.folder / name).exists() for name in earlier.files):
        claim.remove(earlier.files)  # it stopped before it had anything to lose
    elif change := difference(earlier.signature, run.signature):
        raise _needs_overwrite(claim.folder, change)
    else:
        return _adopt(claim, run, earlier)
    return None


def _resume(store: ShardStore, run: _Run, finished: dict[str, Any]) -> list[Receipt] | None:
    """This very run has finished here before, and only what has been damaged since is made."""
    own_paths = set(run.own_paths)
    sound = [
        receipt
        for receipt in finished["shards"]
        if receipt["path"] not in own_paths or manifest.is_intact(store.folder, receipt)
    ]
    if len(sound) == len(run.shards):
        _finish(store, run, sound)
        return sound
    for receipt in sound:
        store.save_receipt(receipt)
    return None


def _adopt(claim: Claim, run: _Run, earlier: Earlier) -> list[Receipt] | None:
    """The same command ran here with other versions, or a damaged manifest cannot say what did.

    Its shards all stay or all go, since two versions may make different rows.
    """
    folder, finished = claim.folder, earlier.manifest
    if finished and manifest.is_whole(folder, finished):
        if card_fault(folder, finished):
            _write_card(claim.store, run, finished)
        versions = ", ".join(f"{name} {number}" for name, number in finished["versions"].items())
        run.report.notify(
            f"{folder} is whole, and stays as it was written with {versions}. ",
            OVERWRITE,
            " makes it anew.",
        )
        return list(finished["shards"])
    # Array jobs of two versions would take the folder from each other in turn.
    contested = bool(earlier.signature) and not finished and run.output.world_size > 1
    if contested or not has_the_same_rows(folder, run.export, run.shards):
        cause = "other versions" if earlier.signature else "a damaged manifest and other rows"
        raise _needs_overwrite(folder, cause)
    claim.remove(earlier.files, but=manifest.CARD)
    return None


def _needs_overwrite(folder: Path, cause: str) -> RunError:
    return in_the_way(f"{folder} holds a run with {cause}")


def _finish(store: ShardStore, run: _Run, receipts: list[Receipt]) -> None:
    whole = whole_manifest(run.signature, run.export, run.report, receipts)
    if manifest.SKIPPED in whole["files"]:
        _write_if_changed(store, manifest.SKIPPED, b"".join(skipped_lines(run.report)))
    _write_card(store, run, whole)
    _write_if_changed(store, manifest.NAME, manifest.dumps(whole))


def _write_card(store: ShardStore, run: _Run, whole: dict[str, Any]) -> None:
    card = mended_card(store.folder, whole, run.export.target.schema)
    _write_if_changed(store, manifest.CARD, card)


def _write_if_changed(store: ShardStore, name: str, content: bytes) -> None:
    path = store.folder / name
    if not path.exists() or path.read_bytes() != content:
        write_atomically(path, [content], store.scratch)


def _outcome(run: _Run, receipts: list[Receipt], *, reused: int, awaited: int) -> Outcome:
    counts: Counter[str] = Counter()
    for receipt in receipts:  # those of an earlier release may lack a key
        counts.update({name: receipt.get(name, 0) for name in run.export.source.counted})
        for notice in receipt.get("notices", ()):
            run.report.notify(notice)
    return Outcome(counts, len(receipts), reused, awaited)
