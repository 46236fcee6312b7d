"""The files that describe a folder's run: the manifest's content and the skipped records."""

import json
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from typing import Any

import orjson

from augment_core import __version__
from augment_core.base import json_text, manifest
from augment_core.output.shards import Export, Receipt
from augment_core.readers.model import HUB_PREFIX, Problem, Report

# The manifest's keys that make up the signature.
SIGNED = ("tool", "format_version", "versions", "settings", "inputs")


def sign(export: Export, report: Report, shard_size: int) -> dict[str, Any]:
    """All that decides a folder's bytes. Two runs with one signature are one run."""
    source, file_format = export.source, export.format
    libraries = ["orjson", "pyarrow", "spacy", *source.libraries]
    signature = {
        "tool": "textmosaic",
        "format_version": manifest.FORMAT_VERSION,
        "versions": {
            "textmosaic": __version__,
            **{name: metadata.version(name) for name in libraries},
        },
        "settings": {**source.describe(), "format": file_format.name, "shard_size": shard_size},
        "inputs": [
            {"name": bare_name(file.name), "sha256": file.sha256, "records": file.records}
            for file in report.files
        ],
    }
    return as_stored(signature)


def as_stored(values: dict[str, Any]) -> dict[str, Any]:
    """As they come back from a manifest, where a tuple has become a list."""
    stored: dict[str, Any] = json_text.as_json_value(values)
    return stored


def input_counts(examples: int, report: Report) -> dict[str, int]:
    return {
        "examples": examples,
        "skipped": len(report.problems),
        "unusable": len(report.unusable),
        "repaired": report.repaired,
        "renamed_ids": report.renamed,
    }


def extra_files(report: Report) -> list[str]:
    if report.problems or report.unusable:
        return [manifest.CARD, manifest.SKIPPED]
    return [manifest.CARD]


def whole_manifest(
    signed: dict[str, Any], export: Export, report: Report, receipts: list[Receipt]
) -> dict[str, Any]:
    source = export.source
    totals = {name: sum(receipt.get(name, 0) for receipt in receipts) for name in source.counted}
    return {
        **signed,
        "counts": {**input_counts(source.examples, report), **totals},
        "class_labels": source.corpus.class_labels,
        "columns": _roles(export),
        "files": extra_files(report),
        "shards": receipts,
    }


def _roles(export: Export) -> dict[str, str]:
    """The columns that a reader of the shards could not find by their names."""
    form = export.source.corpus.class_form
    if form.kind == "columns":
        return {"label": ",".join(form.columns)}
    return export.format.roles(export.target) if export.format.roles else {}


def skipped_lines(report: Report) -> Iterator[bytes]:
    for problem in (*report.problems, *report.unusable):
        yield json_text.escape_line_separators(f"{_skipped_line(problem)}\n".encode())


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
