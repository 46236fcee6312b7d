"""Checking a run against the manifest that it repeats, which knows each file by its hash."""

from collections.abc import Mapping
from typing import Any

import orjson

from augment_core import __version__
from augment_core.base.errors import DataError, Option, excerpt
from augment_core.readers.model import Report

HASH_SUFFIX = "_sha256"


def check_repeat(recorded: Mapping[str, Any], described: Mapping[str, Any], report: Report) -> None:
    """Stop at a file that is not the one which the manifest means, or warn if the user chose it.

    `recorded` is empty unless a manifest is repeated. It holds the manifest's `path`, `version`,
    `settings` and `inputs` (their hashes), and whether the user `chose_files` besides the inputs.
    """
    if not recorded:
        return
    path = recorded["path"]
    if recorded["version"] != __version__:
        report.notify(
            f"{path} is from textmosaic {excerpt(recorded['version'])}, and this is {__version__}. "
            "A row differs only if one of the two has corrected it."
        )
    if [file.sha256 for file in report.files] != recorded["inputs"]:
        names = ", ".join(dict.fromkeys(file.name for file in report.files))
        report.notify(
            f"The input ({names}) is not the one that {path} records, so the rows may differ "
            "from that run's."
        )

    as_stored = orjson.loads(orjson.dumps(described))
    for key, digest in recorded["settings"].items():
        if key.endswith(HASH_SUFFIX) and as_stored.get(key, digest) != digest:
            what = key.removesuffix(HASH_SUFFIX)
            fault = f"{path} records another hash for the {what}"
            if not recorded["chose_files"]:
                flag = f"--{what}" if what in described else "--method"
                raise DataError(
                    f"{fault}. Restore it, or give ", Option(flag), " to choose one yourself."
                )
            report.notify(f"{fault}, so the rows may differ from that run's.")
