"""One run: fine-tune on a job's epochs with the transformers Trainer, then predict."""

import gc
import tempfile
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import torch
import transformers
from transformers import PrinterCallback, TrainingArguments

from augment_core.corpus.store import Corpus
from augment_core.epoch.batches import epoch_of
from augment_core.errors import RunError
from augment_core.job import Job
from augment_core.scoring.gold import Gold
from augment_core.trial.learner import Asked, Learner
from augment_core.trial.ner import NerLearner
from augment_core.trial.qa import QaLearner
from augment_core.trial.summarization import SummarizationLearner
from augment_core.trial.trainer import PartwiseTrainer
from augment_core.trial.training import Training

_LEARNERS = {"qa": QaLearner, "ner": NerLearner, "summarization": SummarizationLearner}


class Fitted(NamedTuple):
    predictions: dict[str, dict[str, Any]]  # by the name of the set
    facts: dict[str, Any]


def load_learner(task: str, training: Training, corpus: Corpus, lang: str) -> Learner:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        return _LEARNERS[task](training, corpus, lang)
    except (OSError, ValueError) as error:
        raise _unloadable(training, error) from error


def fit_and_predict(
    learner: Learner, job: Job, sets: Mapping[str, Gold], on_step: Callable[[], None]
) -> Fitted:
    training, seed = learner.training, job.settings.seed % 2**32
    bf16 = training.precision == "bf16" or (training.precision == "auto" and _supports_bf16())
    per_epoch = training.steps_per_epoch(len(job.corpus))
    steps = range(per_epoch * job.settings.epochs)
    seen: list[tuple[int, int]] = []

    def collate(numbers: list[int]) -> dict[str, Any]:
        rows = _rows_of_step(job, *divmod(numbers[0], per_epoch), training.batch_size)
        features = learner.features(rows)
        seen.append((len(rows), len(features["input_ids"])))
        on_step()
        return features

    gc.collect()  # reference cycles keep the last run's model and optimizer alive
    transformers.set_seed(seed)  # before the new head is drawn, so all recipes start alike
    try:
        model = learner.new_model()
    except (OSError, ValueError) as error:
        raise _unloadable(training, error) from error
    start = sum(float(weights.detach().double().sum()) for weights in model.parameters())
    with tempfile.TemporaryDirectory() as unused:
        # The Trainer's data set is the list of steps, so every recipe takes the same number.
        arguments = TrainingArguments(
            unused,
            per_device_train_batch_size=1,
            train_sampling_strategy="sequential",
            num_train_epochs=1,
            learning_rate=training.learning_rate,
            warmup_steps=round(training.warmup * len(steps)),
            seed=seed,
            bf16=bf16,
            use_cpu=not torch.accelerator.is_available(),
            dataloader_pin_memory=False,
            remove_unused_columns=False,
            save_strategy="no",
            logging_strategy="no",
            report_to="none",
            disable_tqdm=True,
        )
        # On several GPUs, it would take as many steps at once.
        arguments._n_gpu = min(arguments.n_gpu, 1)
        trainer = PartwiseTrainer(
            model, arguments, collate, steps, processing_class=learner.tokenizer
        )
        trainer.remove_callback(PrinterCallback)
        loss = trainer.train().training_loss
    model = trainer.accelerator.unwrap_model(trainer.model, keep_fp32_wrapper=False).eval()
    with torch.no_grad(), torch.autocast(model.device.type, torch.bfloat16, enabled=bf16):
        predictions = {name: learner.predict(model, gold.items) for name, gold in sets.items()}
    rows, windows = map(sum, zip(*seen, strict=True))
    facts = {
        "steps": len(seen),
        "rows": rows,
        "windows": windows,
        "loss": loss,
        "initial_weight_sum": start,
        "device": model.device.type,
        "precision": "bf16" if bf16 else "fp32",
    }
    return Fitted(predictions, facts)


def _rows_of_step(job: Job, epoch_number: int, step: int, batch_size: int) -> list[Asked]:
    """A recipe that adds rows, such as double, gets larger batches and not more of them."""
    epoch, examples = epoch_of(job, epoch_number), len(job.corpus)
    start, stop = (
        min(examples, at * batch_size) * len(epoch) // examples for at in (step, step + 1)
    )
    questions = job.corpus.fields.get("question")
    rows = map(epoch.example, range(start, stop))
    return [(row, questions.string(row.sources[0]) if questions else "") for row in rows]


def _supports_bf16() -> bool:
    if torch.cuda.is_available():
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return not torch.accelerator.is_available() and bool(torch.cpu._is_avx512_bf16_supported())


def _unloadable(training: Training, error: Exception) -> RunError:
    return RunError(f"--model {training.model!r} cannot be loaded: {str(error).splitlines()[0]}")
