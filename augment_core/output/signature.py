"""The files that describe a folder's run: the manifest's content and the skipped records."""

import json
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from typing import Any

import orjson

from augment_core import __version__, manifest
from augment_core.epoch.batches import COUNTS
from augment_core.job import Job
from augment_core.output.shards import Receipt, ShardWork
from augment_core.readers.model import HUB_PREFIX, Problem, Report


def sign(work: ShardWork, report: Report, shard_size: int) -> dict[str, Any]:
    """All that decides a folder's bytes. Two runs with one signature are one run."""
    libraries = ["orjson", "pyarrow", "spacy", *["tokenizers"] * bool(work.job.settings.tokenizer)]
    described = {
        "tool": "textmosaic",
        "format_version": manifest.FORMAT_VERSION,
        "versions": {
            "textmosaic": __version__,
            **{name: metadata.version(name) for name in libraries},
        },
        "settings": {**work.job.describe(), "format": work.format.name, "shard_size": shard_size},
        "inputs": [
            {"name": bare_name(file.name), "sha256": file.sha256, "records": file.records}
            for file in report.files
        ],
    }
    as_stored: dict[str, Any] = orjson.loads(orjson.dumps(described))
    return as_stored


def input_counts(job: Job, report: Report) -> dict[str, int]:
    return {
        "examples": len(job.corpus),
        "skipped": len(report.problems),
        "unusable": len(report.unusable),
        "repaired": report.repaired,
        "renamed_ids": report.renamed,
    }


def extra_files(report: Report) -> list[str]:
    return [manifest.CARD, *[manifest.SKIPPED] * bool(report.problems or report.unusable)]


def whole_manifest(
    signed: dict[str, Any], work: ShardWork, report: Report, receipts: list[Receipt]
) -> dict[str, Any]:
    totals = {name: sum(receipt[name] for receipt in receipts) for name in COUNTS}
    return {
        **signed,
        "counts": {**input_counts(work.job, report), **totals},
        "class_labels": work.job.corpus.class_labels,
        "columns": work.format.roles(work.target),
        "files": extra_files(report),
        "shards": receipts,
    }


def skipped_lines(report: Report) -> Iterator[bytes]:
    for problem in (*report.problems, *report.unusable):
        yield f"{_skipped_line(problem)}\n".encode()


def _skipped_line(problem: Problem) -> str:
    entry = {"file": bare_name(problem.file), "place": problem.place, "reason": problem.reason}
    try:
        line = json.dumps({**entry, "record": problem.record}, default=str, ensure_ascii=False)
        orjson.loads(line)
    except ValueError:
        # Strict JSON cannot hold NaN or a lone surrogate, so such a record goes in as its text.
        return json.dumps({**entry, "record": json.dumps(problem.record, default=str)})
    except RecursionError:
        return json.dumps({**entry, "record": "(nested too deeply to save)"})
    return line


def bare_name(name: str) -> str:
    bare = name if name.startswith(HUB_PREFIX) else Path(name).absolute().name
    return bare.encode(errors="replace").decode()
