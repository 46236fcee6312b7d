"""Everything that decides which rows a run makes."""

import codecs
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import orjson

from augment_core.errors import UsageError, choose
from augment_core.readers.columns import ROLES
from augment_core.readers.model import INPUT_FORMATS, ReadOptions
from augment_core.tasks import TASKS

MOST_EPOCHS = 10_000


@dataclass(frozen=True)
class Settings:
    task: str
    method: str = "none"
    epochs: int = 1
    seed: int = 42
    shuffle: bool = True
    sample: int | str | None = None
    keep_original: bool = False
    max_length: int | None = None
    tokenizer: str | None = None
    lang: str = "en"
    spacy_model: str | None = None
    input_format: str | None = None
    encoding: str | None = None
    split: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    labels: str | Sequence[str] = ()
    keep: Sequence[str] = ()
    on_error: str = "fail"
    repair_offsets: bool = False

    def __post_init__(self) -> None:
        """Check each setting, and spell it the one way that manifests record."""
        task = choose("task", self.task, TASKS)
        plain = {
            "task": task,
            "seed": int(self.seed),
            "lang": self.lang.strip().lower(),
            "on_error": choose("--on-error choice", self.on_error, ("fail", "skip")),
            "input_format": self.input_format
            and choose("input format", self.input_format, INPUT_FORMATS),
            "encoding": self.encoding and _encoding(self.encoding),
            "sample": None if self.sample is None else _sample(str(self.sample).strip()),
            "labels": _labels(self.labels) if isinstance(self.labels, str) else tuple(self.labels),
            "keep": tuple(dict.fromkeys([self.keep] if isinstance(self.keep, str) else self.keep)),
            "columns": {
                choose(f"{task} column role", role, ROLES[task]): str(name)
                for role, name in sorted(self.columns.items())
            },
        }
        for name, value in plain.items():
            object.__setattr__(self, name, value)
        if not 1 <= self.epochs <= MOST_EPOCHS:
            raise UsageError(f"--epochs must be from 1 to {MOST_EPOCHS:,}, not {self.epochs}.")
        if not -(2**63) <= self.seed < 2**63:
            raise UsageError("--seed must fit in 64 bits.")
        if self.max_length is not None and not 1 <= self.max_length < 2**31:
            raise UsageError(f"--max-length must be a positive length, not {self.max_length}.")
        if len(set(self.labels)) != len(self.labels):
            raise UsageError("--labels names a label twice.")
        if self.input_format == "conll" and task != "ner":
            raise UsageError("--input-format conll is for --task ner.")

    def sample_size(self, available: int) -> int:
        if isinstance(self.sample, str):
            return max(1, int(available * float(self.sample[:-1]) / 100 + 0.5))
        return available if self.sample is None else self.sample

    @property
    def reading(self) -> ReadOptions:
        return ReadOptions(
            self.task,
            self.input_format,
            self.encoding,
            self.columns,
            tuple(self.labels),
            tuple(self.keep),
            self.repair_offsets,
            self.split,
        )


def _encoding(name: str) -> str:
    try:
        b"\0\0\0\0".decode(name)
    except (LookupError, ValueError):
        raise UsageError(f"Unknown --encoding {name!r}. Try latin-1, cp1252 or utf-16.") from None
    return codecs.lookup(name).name


def _sample(text: str) -> int | str:
    if re.fullmatch(r"[0-9]{1,12}", text) and int(text):
        return int(text)
    if re.fullmatch(r"[0-9]*\.?[0-9]+%", text) and 0 < float(text[:-1]) <= 100:
        return text
    raise UsageError(f"--sample takes a count such as 64, or a share such as 40%, not {text!r}.")


def _labels(given: str) -> tuple[str, ...]:
    """Names parted by commas, or a file of them: one a line, a JSON list, or a JSON mapping."""
    if "," in given and (len(given) > 200 or not Path(given).is_file()):
        return tuple(name.strip() for name in given.split(",") if name.strip())
    try:
        text = Path(given).read_text(encoding="utf-8-sig").strip()
        names = orjson.loads(text) if text[:1] in "[{" else re.split(r"\s*[,\n]\s*", text)
        if isinstance(names, dict):
            names = names.get("id2label", names)
            pairs = names.items() if "0" in names else ((at, name) for name, at in names.items())
            by_number = {int(number): name for number, name in pairs}
            names = [by_number[number] for number in range(len(names))]
        return tuple(map(str, names))
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise UsageError(
            f"--labels takes names parted by commas, or a file that lists them from 0 with no gap. "
            f"{given!r} is neither ({error})."
        ) from error
