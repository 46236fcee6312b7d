"""The rival: a tuned `datasets` script of the kind that textmosaic replaces.

It shuffles with Arrow, maps in batches in memory, and splits each distinct context once.
It checks neither labels nor partners, and writes no hashes.

Usage: rival.py SOURCE FOLDER EPOCHS concat|xrd arrow|jsonl
"""

import random
import sys
from collections.abc import Callable
from typing import Any

import datasets
import numpy as np

Batch = dict[str, list[Any]]


def join_pairs(batch: Batch) -> Batch:
    texts, labels = batch["context"], batch["answers"]
    for second in range(1, len(texts), 2):
        offset = len(texts[second - 1]) + 1
        texts[second - 1] = texts[second] = texts[second - 1] + " " + texts[second]
        labels[second]["answer_start"] = [at + offset for at in labels[second]["answer_start"]]
    return {"context": texts, "answers": labels}


def sentence_dropper(distinct: list[str]) -> Callable[[Batch], Batch]:
    import spacy

    splitter = spacy.blank("en")
    splitter.add_pipe("sentencizer")
    bounds = {
        text: [(part.start_char, part.end_char) for part in doc.sents]
        for text, doc in zip(distinct, splitter.pipe(distinct), strict=True)
    }
    draw = random.Random(0)

    def drop(batch: Batch) -> Batch:
        texts, labels = batch["context"], batch["answers"]
        for index, label in enumerate(labels):
            if draw.random() < 0.5:
                continue
            text, at = texts[index], label["answer_start"][0]
            past = at + len(label["text"][0])
            if spare := [part for part in bounds[text] if part[1] <= at or past <= part[0]]:
                start, end = draw.choice(spare)
                texts[index] = text[:start] + text[end:]
                label["answer_start"] = [at - (end - start) * (end <= at)]
        return {"context": texts, "answers": labels}

    return drop


def main(source: str, folder: str, epochs: str, method: str, file_format: str) -> None:
    datasets.disable_progress_bars()
    loaded = datasets.Dataset.from_json(source, cache_dir=f"{folder}/cache")
    change = join_pairs if method == "concat" else sentence_dropper(loaded.unique("context"))
    rows = loaded.data.table.combine_chunks()
    for number in range(int(epochs)):
        mixed = rows.take(np.random.default_rng(number).permutation(len(rows)))
        epoch = datasets.Dataset(mixed, fingerprint=f"in{number}").map(
            change, batched=True, keep_in_memory=True, new_fingerprint=f"out{number}"
        )
        if file_format == "jsonl":
            epoch.to_json(f"{folder}/epoch-{number}.jsonl", force_ascii=False)
        else:
            epoch.save_to_disk(f"{folder}/epoch-{number}")


if __name__ == "__main__":
    main(*sys.argv[1:])
