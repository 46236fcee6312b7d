"""Finding a run in a folder of format 1, whose keys held neither the data nor the model."""

import hashlib
import math
from collections.abc import Callable, Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import orjson

from augment_core.job.job import Job
from augment_core.trial import store
from augment_core.trial.key import changed_settings
from augment_core.trial.request import Trial

_VARY_BY_RUN = ("method", "seed", "sample", "epochs", "tokenizer")


def settings_match(trial: Trial, input_hashes: list[str]) -> bool:
    """Whether the folder is of format 1, and was made with this trial's data and settings."""
    if not store.holds_format_1(trial.folder):
        return False
    stored = store.load(trial.folder / store.SETTINGS)
    shared = trial.settings.values()
    # A setting that format 1 did not know must be at its default.
    names = {name for name in shared if name in stored} | set(changed_settings(shared))
    wanted = {name: shared[name] for name in names if name not in _VARY_BY_RUN}
    wanted |= {**asdict(trial.training), "inputs": input_hashes}
    del wanted["model"]  # its name proves nothing; `find_run` compares its weights
    del wanted["head_rate_factor"]  # only classifiers have one, and format 1 had no classifiers
    return all(
        stored.get(name) == orjson.loads(orjson.dumps(value)) for name, value in wanted.items()
    )


def find_run(
    folder: Path, recipe: str, job: Job, sets: Iterable[str], weight_sum: Callable[[], float]
) -> Path | None:
    """The run's folder, if it was scored on these sets and started from the same weights."""
    for key in _possible_keys(job.describe()):
        run = store.run_folder(folder, recipe, key, len(job.corpus), job.settings.seed)
        if not (run / store.RESULT).exists():
            continue
        result = store.load(run / store.RESULT)
        ids = [job.corpus.ids.string(position) for position in range(len(job.corpus))]
        if (
            set(sets) <= set(result["scores"])
            and result["trained_on"] == ids
            and math.isclose(result["initial_weight_sum"], weight_sum(), abs_tol=1e-4)
        ):
            return run
    return None


def _possible_keys(described: dict[str, Any]) -> list[str]:
    """A key hashed the steps, then each synonym table's digest. The built-in one's was empty."""
    steps, tables = described["method"].split("+"), described.get("synonyms_sha256", [])
    spellings = [[*steps, *tables], [*steps, *tables, ""], [*steps, "", *tables]]
    return [hashlib.sha256(" ".join(words).encode()).hexdigest()[:6] for words in spellings]
