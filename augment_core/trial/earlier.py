"""Finding a run that an earlier release stored, under the key that it had then."""

import hashlib
import math
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import orjson

from augment_core.learning.fit import weight_sum
from augment_core.models.hardware import Hardware
from augment_core.models.heads.decoding import tags_for
from augment_core.models.heads.spec import are_longer
from augment_core.models.heads.tagging import TaggingHead
from augment_core.readers.model import Report
from augment_core.text.units import as_string
from augment_core.trial import store
from augment_core.trial.key import changed_settings, key_of
from augment_core.trial.request import Trial
from augment_core.trial.worker import Run

_VARY_BY_RUN = ("method", "seed", "sample", "epochs", "tokenizer")
_OF_BOTH_FORMATS = ("batch_size", "learning_rate", "warmup", "window", "longest_output")


def find_run(trial: Trial, run: Run, report: Report) -> Path | None:
    version, training = store.version_of(trial.folder), run.learner.training
    if version not in (1, 2) or run.unlabelled or training.valid_tags or training.other_windows:
        return None
    keys = _keys_of_format_2(run)
    if version == 1 and _settings_match(trial, run, report):
        keys += _keys_of_format_1(run.job.describe())
    for key in keys:
        folder = store.run_folder(trial.folder, run.spec.recipe, key, run.job)
        if (folder / store.RESULT).exists() and _is_same_run(
            store.load(folder / store.RESULT), run
        ):
            return folder
    return None


def _keys_of_format_2(run: Run) -> list[str]:
    """They held no device, and the precision as it was asked for."""
    content, spec = run.content, run.learner.spec
    outputs = {
        "tagging": tags_for(spec.labels),
        "answering": ["span", "no answer"] if spec.may_be_empty else ["span"],
    }.get(spec.head, list(spec.labels))
    names = (*_OF_BOTH_FORMATS, "head_rate_factor", "model")
    training = {name: content["training"][name] for name in names}
    same = {name: content[name] for name in ("job", "trained_on", "scored_on")}
    return [
        key_of({**same, "outputs": outputs, "training": {**training, "precision": precision}})
        for precision in ("auto", run.learner.hardware.precision)
    ]


def _keys_of_format_1(described: dict[str, Any]) -> list[str]:
    """They hashed the steps, then each synonym table's digest. The built-in one's was empty."""
    steps, tables = described["method"].split("+"), described.get("synonyms_sha256", [])
    spellings = [[*steps, *tables], [*steps, *tables, ""], [*steps, "", *tables]]
    return [hashlib.sha256(" ".join(words).encode()).hexdigest()[:6] for words in spellings]


def _settings_match(trial: Trial, run: Run, report: Report) -> bool:
    """Format 1 had the data and the settings once for the folder, and not in its keys."""
    stored = store.load(trial.folder / store.SETTINGS)
    shared, training = trial.settings.values(), asdict(run.learner.training)
    # A setting that format 1 did not know must be at its default.
    names = {name for name in shared if name in stored} | set(changed_settings(shared))
    wanted = {name: shared[name] for name in names if name not in _VARY_BY_RUN}
    wanted |= {name: training[name] for name in (*_OF_BOTH_FORMATS, "epochs", "min_steps")}
    wanted["inputs"] = [file.sha256 for file in report.files]
    return all(
        stored.get(name) == orjson.loads(orjson.dumps(value)) for name, value in wanted.items()
    )


def _is_same_run(result: dict[str, Any], run: Run) -> bool:
    if Hardware(result["device"], result["precision"]) != run.learner.hardware:
        return False
    if "content" in result:
        return True
    # Format 1 knew its model only by the sum of its weights.
    corpus = run.job.corpus
    head = replace(run.learner, hardware=Hardware()).start(run.spec.seed)
    if isinstance(head, TaggingHead):  # it missed the entities past the first window
        scored = (item for gold in run.sets.values() for item in gold.items)
        texts = [as_string(one.text) for one in (*corpus, *scored)]
        if any(are_longer(head.tokenizer, texts, head.spec.window)):
            return False
    return (
        set(run.sets) <= set(result["scores"])
        and result["trained_on"] == list(map(corpus.ids.string, range(len(corpus))))
        and math.isclose(result["initial_weight_sum"], weight_sum(head.model), abs_tol=1e-4)
    )
