"""Labelling texts with a trained model, as a source of rows for `output`."""

import multiprocessing
import os
import sys
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from augment_core.base.declare import declared
from augment_core.base.errors import Message, Option, UsageError, excerpt, plural
from augment_core.base.pool import parallel_map
from augment_core.base.progress import Progress
from augment_core.epoch.batches import Batch
from augment_core.learning.label_input import Texts, set_aside
from augment_core.learning.label_rows import Labelled, RowMaker, rounded
from augment_core.learning.least_sure import least_sure
from augment_core.models.saved import SavedModel
from augment_core.output.source import Shard
from augment_core.readers.model import Report
from augment_core.readers.options import ReadSettings
from augment_core.settings import Settings
from augment_core.text.sameness import short_hash

MIN_CONFIDENCE, LEAST_SURE = Option("--min-confidence"), Option("--least-sure")


@dataclass(frozen=True)
class Request:
    model: SavedModel
    settings: Settings  # only those of reading count
    min_confidence: float = 0.0
    least_sure: int | None = None
    workers: int = 1

    def __post_init__(self) -> None:
        share: Any = self.min_confidence
        count: Any = self.least_sure
        if not isinstance(share, Real) or not 0 <= float(share) <= 1:
            raise UsageError(MIN_CONFIDENCE, f" takes a number from 0 to 1, not {excerpt(share)}.")
        if count is not None and (not isinstance(count, Integral) or int(count) < 1):
            raise UsageError(LEAST_SURE, f" takes a whole number from 1, not {excerpt(count)}.")


class Labelling:
    """A row for each text. The model loads when the first row is asked for."""

    # Of the texts: those that were not sure enough, and those that the model read only in part.
    counted: tuple[str, ...] = ("rows", "left_out", "cut")
    libraries: tuple[str, ...] = ("torch", "transformers", "tokenizers")
    can_use_gpu = True

    def __init__(self, texts: Texts, request: Request) -> None:
        self._texts, self._request, model = texts, request, request.model
        self._model = model
        if is_folder := os.path.isdir(model.name):
            self._model = model._replace(name=str(Path(model.name).resolve()))  # for Ray's workers
        self._model_name = Path(self._model.name).name if is_folder else model.name
        self._maker = RowMaker(model, texts)
        self.corpus, self.schema, self.lang = self._maker.outline, self._maker.schema, model.lang
        self.examples = texts.bounds[-1]
        self.epoch_sizes = [self.examples]
        self.files_read: Sequence[Path] = list(map(Path, (model.name, *request.settings.files)))

    def batches(self, epoch: int, start: int, stop: int) -> Iterator[Batch]:
        bounds = self._texts.bounds
        for number in range(bisect_right(bounds, start) - 1, bisect_left(bounds, stop)):
            first = bounds[number]
            labelled = _predicted(self, number)[max(0, start - first) : stop - first]
            sure = list(filter(self._is_sure, labelled))
            yield self._batch(sure, left_out=len(labelled) - len(sure))

    def describe(self) -> dict[str, Any]:
        request = self._request
        recorded = request.settings.recorded_values()
        return {
            **{name: recorded[name] for name in declared(ReadSettings) if name in recorded},
            "method": "model-labelled",  # which tells its folder from any that `augment` writes
            "model": self._model_name,
            "model_version": self._model.identity,
            "lang": self.lang,
            "min_confidence": float(request.min_confidence),
            "least_sure": request.least_sure,
        }

    def parts(self, *, shares_text: bool) -> list[Shard]:
        ranges = enumerate(pairwise(self._texts.bounds))
        return [Shard(0, number, start, stop) for number, (start, stop) in ranges]

    def pieces(self, shard: Shard) -> list[Shard]:
        inner = [bound for bound in self._texts.bounds if shard.start < bound < shard.stop]
        ranges = pairwise([shard.start, *inner, shard.stop])
        return [shard._replace(start=start, stop=stop) for start, stop in ranges]

    def workers(self) -> int:
        # Once a process has run a model, a fork of it can use neither its threads nor the GPU.
        return 1 if "transformers.modeling_utils" in sys.modules else self._request.workers

    def notices(self, counts: Counter[str]) -> list[str]:
        found: list[str] = []
        if counts["cut"]:
            found.append(
                f"The model read only the first {self._model.window:,} tokens of "
                f"{plural(counts['cut'], 'longer text')}. The rows hold the whole texts."
            )
        wanted, left_out = self._request.least_sure, counts["left_out"]
        if left_out and not wanted:
            below = Option(MIN_CONFIDENCE.flag, self._request.min_confidence)
            found.append(Message(f"Left out {plural(left_out, 'text')} below ", below, "."))
        if counts["trained_on"]:
            skipped = plural(counts["trained_on"], "text")
            found.append(f"Skipped {skipped} that the model was trained on.")
        if wanted and counts["rows"] < wanted:
            why = "There are no others"
            if left_out > counts["trained_on"]:
                why = "The others are near-copies of these"
                why += " or not sure enough" if self._request.min_confidence else ""
            found.append(f"Chose only {plural(counts['rows'], 'text')}, not {wanted:,}. {why}.")
        return found

    def predict(self, number: int) -> list[Labelled]:
        """One block of the texts, each with its prediction."""
        if multiprocessing.parent_process():
            _share_cores(self._request.workers)
        records = self._texts.block(number)
        questions = [record.fields[0] for record in records if record.fields]
        found = self._model.load().predict([record.text for record in records], questions)
        return list(zip(records, found, strict=True))

    def _is_sure(self, labelled: Labelled) -> bool:
        return rounded(labelled[1].confidence) >= self._request.min_confidence

    def _batch(self, labelled: list[Labelled], left_out: int) -> Batch:
        cut = sum(found.is_cut for _, found in labelled)
        counts = Counter(rows=len(labelled), left_out=left_out, cut=cut)
        return Batch(self._maker.columns(labelled) if labelled else {}, counts)


class LeastSure(Labelling):
    """Only the rows that a person should label next. The first of them waits for all texts."""

    counted = (*Labelling.counted, "trained_on")  # which are among those left out

    def __init__(self, texts: Texts, request: Request, progress: Progress) -> None:
        super().__init__(texts, request)
        self._progress = progress
        self._trained_on = 0
        self.epoch_sizes = [min(request.least_sure or 0, self.examples)]

    def batches(self, epoch: int, start: int, stop: int) -> Iterator[Batch]:
        left_out = self.examples - len(self._chosen) if start == 0 else 0
        batch = self._batch(self._chosen[start:stop], left_out)
        batch.counts["trained_on"] = self._trained_on if start == 0 else 0
        yield batch

    def parts(self, *, shares_text: bool) -> list[Shard]:
        return [Shard(0, 0, 0, self.epoch_sizes[0])]

    def workers(self) -> int:
        return 1  # the workers predict, and this process chooses and writes

    @cached_property
    def _chosen(self) -> list[Labelled]:
        return least_sure(filter(self._is_sure, self._new()), self.epoch_sizes[0])

    def _new(self) -> Iterator[Labelled]:
        """A model can stay unsure of a text that a person has corrected already."""
        known = self._model.text_hashes()
        for record, found in self._all():
            if known and short_hash(record.text, *record.fields[:1]) in known:
                self._trained_on += 1
            else:
                yield record, found

    def _all(self) -> Iterator[Labelled]:
        self._progress.start(self.examples)
        shared, numbers = Labelling(self._texts, self._request), range(len(self._texts.blocks))
        with closing(parallel_map(Labelling.predict, shared, numbers, shared.workers())) as blocks:
            for block in blocks:
                yield from block
                self._progress.advance(len(block))
        self._progress.start(self.epoch_sizes[0])  # from here on, it counts the rows written


def prepare_labelling(
    inputs: Iterable[Any], request: Request, report: Report, progress: Progress
) -> Labelling:
    texts = set_aside(inputs, request.settings.reading, report)
    return LeastSure(texts, request, progress) if request.least_sure else Labelling(texts, request)


@lru_cache(maxsize=1)
def _predicted(labelling: Labelling, number: int) -> list[Labelled]:
    """A block that runs over the end of one shard is needed again for the next."""
    return labelling.predict(number)


def _share_cores(workers: int) -> None:
    """Left alone, torch would start a thread for every core in every worker."""
    import joblib
    import torch

    torch.set_num_threads(max(1, joblib.cpu_count() // workers))
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
