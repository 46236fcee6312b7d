"""nlpaug and augmenty on the same work as ours, and one check of labels for all three.

Usage: peers.py nlpaug|augmenty SOURCE TARGET EPOCHS   (both files are JSONL rows)
"""

import random
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson

Row = dict[str, Any]


def with_nlpaug(rows: list[Row], epochs: int) -> Iterator[Row]:
    """EDA's swap and deletion at 10%. Its synonym operations, which are slower, are left out."""
    from nlpaug.augmenter.word import RandomWordAug

    operations = [RandomWordAug(action, aug_p=0.1, aug_max=None) for action in ("swap", "delete")]
    for row in rows * epochs:
        [context] = random.choice(operations).augment(row["context"])
        answer = row["answers"]["text"][0]
        # It knows no labels, so the best that its user can do is to search for the answer.
        yield {
            **row,
            "context": context,
            "answers": {"text": [answer], "answer_start": [context.find(answer)]},
        }


def with_augmenty(rows: list[Row], epochs: int) -> Iterator[Row]:
    import augmenty
    import spacy
    from spacy.tokens import Doc

    nlp = spacy.blank("en")
    docs = [Doc(nlp.vocab, words=row["tokens"], ents=row["ner_tags"]) for row in rows]
    mentions: dict[str, list[list[str]]] = {}
    for label, words in dict.fromkeys(mention for row in rows for mention in mentions_in(row)):
        mentions.setdefault(label, []).append(list(words))
    augmenter = augmenty.load("ents_replace_v1", level=0.3, ent_dict=mentions)
    for row, doc in zip(rows * epochs, augmenty.docs(docs * epochs, augmenter, nlp), strict=True):
        tags = [f"{token.ent_iob_}-{token.ent_type_}" if token.ent_type_ else "O" for token in doc]
        yield {**row, "tokens": [token.text for token in doc], "ner_tags": tags}


def mentions_in(row: Row) -> list[tuple[str, tuple[str, ...]]]:
    """The entities of an IOB2 row."""
    found: list[tuple[str, tuple[str, ...]]] = []
    for token, tag in zip(row["tokens"], row["ner_tags"], strict=True):
        if tag.startswith("I-") and found:
            found[-1] = (found[-1][0], (*found[-1][1], token))
        elif tag != "O":
            found.append((tag[2:], (token,)))
    return found


def broken_share(source: Path, made: Path) -> float:
    """Rows whose answer is not at its offset, or whose entities are not known, type for type."""
    originals = {row["id"]: row for row in read(source)}
    known = {one for row in originals.values() if "tokens" in row for one in mentions_in(row)}

    def is_broken(row: Row) -> bool:
        own = originals[row["id"]]
        if "tokens" in row:
            found, types = mentions_in(row), [label for label, _ in mentions_in(own)]
            return [label for label, _ in found] != types or not known.issuperset(found)
        start = row["answers"]["answer_start"][0]
        return start < 0 or not row["context"].startswith(own["answers"]["text"][0], start)

    rows = read(made)
    return sum(map(is_broken, rows)) / len(rows)


def read(path: Path) -> list[Row]:
    with path.open("rb") as file:
        return list(map(orjson.loads, file))


if __name__ == "__main__":
    tool, source, target, epochs = sys.argv[1:]
    random.seed(0)
    made = {"nlpaug": with_nlpaug, "augmenty": with_augmenty}[tool](read(Path(source)), int(epochs))
    with Path(target).open("wb") as out:
        out.writelines(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in made)
