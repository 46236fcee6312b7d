"""Everything that decides which rows a run makes. The reading settings are inherited."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import MISSING, dataclass, field
from pathlib import Path
from typing import Any

from augment_core.base.declare import (
    COMMON,
    LENGTH,
    MODELS,
    ROWS,
    declaration_of,
    declared,
    setting,
)
from augment_core.base.errors import Option, UsageError, choose
from augment_core.readers.options import ReadOptions, ReadSettings
from augment_core.tasks import TASKS, read_options

MOST_EPOCHS = 10_000
_LIST_SUFFIXES = (".txt", ".csv", ".tsv", ".list")  # a missing file must not pass for a word


def _count(flag: str, most: int = 2**31 - 1) -> Callable[[int], int]:
    def tidy(count: int) -> int:
        if not 1 <= count <= most:
            raise UsageError(Option(flag), f" must be from 1 to {most:,}, not {count}.")
        return int(count)

    return tidy


def _seed(seed: int) -> int:
    if not -(2**63) <= int(seed) < 2**63:
        raise UsageError(Option("--seed"), " must fit in 64 bits.")
    return int(seed)  # draws hash the seed's repr, which differs for a NumPy integer


def _sample(given: object) -> int | str:
    text = str(given).strip()
    if re.fullmatch(r"[0-9]{1,12}", text) and int(text):
        return int(text)
    if re.fullmatch(r"[0-9]*\.?[0-9]+%", text) and 0 < float(text[:-1]) <= 100:
        return text
    raise UsageError(
        Option("--sample"), f" takes a count such as 64, or a share such as 40%, not {text!r}."
    )


def _protected_words(given: list[str] | tuple[str, ...]) -> tuple[str, ...]:
    """A list holds phrases and files of them. A tuple is the result, so it names no file."""
    if isinstance(given, list):
        given = [phrase for entry in given for phrase in _phrases_of(entry)]
    return tuple(dict.fromkeys(" ".join(words.split()) for words in given if words.strip()))


def _phrases_of(entry: str) -> list[str]:
    if not (os.path.isfile(entry) or entry.lower().endswith(_LIST_SUFFIXES)):
        return [entry]
    try:
        return re.split("[,\n]", Path(entry).read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise UsageError(Option("--protect", entry), " cannot be read as UTF-8: ", error) from error


@dataclass(frozen=True, kw_only=True)
class Settings(ReadSettings):
    task: str = setting(
        MISSING,
        f"One of {', '.join(TASKS)}.",
        COMMON,
        metavar="TASK",
        tidy=lambda name: choose("task", name, TASKS),
    )
    method: str = setting(
        "none",
        "How to augment: a method such as mosaic, or a chain such as masking+xrd:alpha=0.3. "
        "`textmosaic methods` lists them.",
        COMMON,
        metavar="RECIPE",
    )
    epochs: int = setting(
        1, "How many augmented copies to write.", COMMON, tidy=_count("--epochs", MOST_EPOCHS)
    )
    seed: int = setting(42, "The same seed gives the same result.", COMMON, tidy=_seed)
    sample: int | str | None = setting(
        None,
        "Use only a random subset, such as 64 examples or 40%.",
        ROWS,
        metavar="SIZE",
        tidy=_sample,
    )
    per_label: int | None = setting(
        None,
        "Use only K random examples of each class or entity type.",
        ROWS,
        metavar="K",
        tidy=_count("--per-label"),
    )
    keep_original: bool = setting(False, "Also put the original examples in each epoch.", ROWS)
    shuffle: bool = setting(True, "Shuffle each epoch, or keep the order of the input.", ROWS)
    protect: tuple[str, ...] = setting(
        (),
        "Never edit these words. Give them with commas between, or a file of them, or negations. "
        "For qa, answer-sentence keeps the sentence around the answer.",
        ROWS,
        metavar="WORDS",
        repeats=True,
        is_comma_list=True,
        may_name_file=True,
        tidy=_protected_words,
    )
    match: str | None = setting(
        None,
        "Mix text only between rows that have the same value in this column.",
        ROWS,
        metavar="COLUMN",
    )
    plugins: tuple[str, ...] = setting(
        (),
        "A Python file or module with methods of your own.",
        ROWS,
        metavar="FILE",
        flag="--plugin",
        repeats=True,
        may_name_file=True,
        tidy=lambda names: (names,) if isinstance(names, str) else tuple(names),
    )
    max_length: int | None = setting(
        None,
        "Keep augmented rows within N words, or N tokens with --tokenizer.",
        LENGTH,
        tidy=_count("--max-length"),
    )
    chunk: int | None = setting(
        None,
        "For ner, first cut long texts into examples of at most N words or tokens.",
        LENGTH,
        metavar="N",
        tidy=_count("--chunk"),
    )
    tokenizer: str | None = setting(
        None,
        "Count lengths in this tokenizer's tokens, and use its mask token. "
        "A Hub name or a tokenizer.json.",
        LENGTH,
        metavar="NAME",
        may_name_file=True,
    )
    lang: str = setting(
        "en",
        "The language of the text, such as de. It decides how words and sentences are found.",
        LENGTH,
        metavar="CODE",
        tidy=lambda code: code.strip().lower(),
    )
    spacy_model: str | None = setting(
        None,
        "A trained spaCy pipeline to split sentences with.",
        LENGTH,
        metavar="NAME",
        may_name_file=True,
    )
    llm: str | None = setting(
        None,
        "The model that writes new text: a Hub name or a folder, or its name at --llm-url.",
        MODELS,
        metavar="NAME",
        may_name_file=True,
    )
    llm_url: str | None = setting(
        None,
        "An OpenAI-compatible server that runs --llm. Its key comes from OPENAI_API_KEY.",
        MODELS,
        metavar="URL",
    )
    # What the manifest of a run that is being repeated says.
    recorded: Mapping[str, Any] = field(default_factory=dict, compare=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        # Making the options also checks that the roles and the input format suit the task.
        columns = self.reading.schema.with_known_roles(self.task, self.columns)
        object.__setattr__(self, "columns", columns)
        if self.per_label and self.sample:
            raise UsageError(
                Option("--sample"),
                " and ",
                Option("--per-label"),
                " both choose a subset. Give one of them.",
            )
        if self.per_label and TASKS[self.task].label_noun is None:
            raise UsageError(
                Option("--per-label"), f" needs classes or entity types, which {self.task} lacks."
            )
        if self.chunk and not TASKS[self.task].can_be_chunked:
            raise UsageError(
                Option("--chunk"),
                f" is for ner: in {self.task}, a label belongs to the whole text. ",
                Option("--max-length"),
                " limits the length of rows.",
            )

    def sample_size(self, available: int) -> int:
        if isinstance(self.sample, str):
            return max(1, int(available * float(self.sample[:-1]) / 100 + 0.5))
        return available if self.sample is None else self.sample

    def values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in declared(self)}

    def recorded_values(self) -> dict[str, Any]:
        """The values as a manifest has them, which names no path."""
        values = self.values()
        for name, one in declared(self).items():
            value = values[name]
            if (
                declaration_of(one).may_name_file
                and isinstance(value, str)
                and Path(value).exists()
            ):
                values[name] = Path(value).resolve().name
        values["plugins"] = tuple(Path(name).name for name in self.plugins)
        del values["llm_url"]  # it may hold a password, and the stored replies decide the rows
        return values

    @property
    def reading(self) -> ReadOptions:
        return read_options(**{name: getattr(self, name) for name in declared(ReadSettings)})
