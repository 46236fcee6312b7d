"""Sequence-to-sequence summarization, decoded greedily."""

from typing import Any

from transformers import AutoConfig, AutoModelForSeq2SeqLM

from augment_core.corpus.store import Corpus
from augment_core.rows.example import Example
from augment_core.scoring.gold import Item
from augment_core.text.units import Text, as_string
from augment_core.trial.learner import Learner
from augment_core.trial.padding import IGNORED, Tensors
from augment_core.trial.training import Training


class SummarizationLearner(Learner):
    model_class = AutoModelForSeq2SeqLM
    fits_its_data = False

    def __init__(self, training: Training, corpus: Corpus, lang: str) -> None:
        super().__init__(training, corpus, lang)
        is_t5 = AutoConfig.from_pretrained(training.model).model_type == "t5"
        self._prefix = "summarize: " if is_t5 else ""

    def features(self, rows: list[Example], sample: Corpus) -> Tensors:
        encoded = self._encode([row.text for row in rows], padding=True, return_tensors="pt")
        targets = self.tokenizer(
            text_target=[row.companion for row in rows],
            truncation=True,
            max_length=self.training.longest_output,
            padding=True,
            return_tensors="pt",
        )
        labels = targets["input_ids"].masked_fill(targets["attention_mask"] == 0, IGNORED)
        return {**encoded, "labels": labels, "decoder_attention_mask": targets["attention_mask"]}

    def predict(self, model: Any, items: list[Item]) -> dict[str, Any]:
        predictions: dict[str, Any] = dict.fromkeys(item.id for item in items)
        for indices, batch in self.batches(
            self._encode([item.text for item in items]), model.device
        ):
            made = model.generate(
                **batch,
                max_length=self.training.longest_output,
                num_beams=1,
                do_sample=False,
                use_cache=True,
            )
            texts = self.tokenizer.batch_decode(made, skip_special_tokens=True)
            predictions.update(
                {items[index].id: text for index, text in zip(indices, texts, strict=True)}
            )
        return predictions

    def count_cut(self, texts: list[Text]) -> int:
        return self.count_longer_than_window([self._prefix + as_string(text) for text in texts])

    def _encode(self, documents: list[Any], **options: Any) -> Any:
        texts = [self._prefix + document for document in documents]
        return self.tokenizer(texts, truncation=True, max_length=self.training.window, **options)
