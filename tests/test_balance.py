from collections import Counter

import pytest

from checks import entities
from support import ner_row, numbered_qa
from textmosaic import UsageError, augment

INTENTS = [
    {"text": f"a big message about {label} number {n}", "label": label}
    for label, count in (("pay", 20), ("move", 6), ("quit", 1))
    for n in range(count)
]


def test_every_class_grows_to_the_largest_and_its_examples_share_the_copies():
    rows = augment(INTENTS, task="classification", method="balance")
    assert Counter(row["label"] for row in rows) == {"pay": 20, "move": 20, "quit": 20}
    copies = Counter(row["text"] for row in rows if row["label"] == "move")
    assert sorted(copies.values()) == [3, 3, 3, 3, 4, 4]
    assert len({row["id"] for row in rows}) == 60


def test_later_steps_vary_the_copies():
    rows = augment(INTENTS, task="classification", method="balance+rs", keep_original=True)
    assert len({row["text"] for row in rows if row["label"] == "quit"}) > 5
    assert Counter(row["label"] for row in rows) == {"pay": 40, "move": 40, "quit": 40}
    assert len({row["id"] for row in rows}) == 120


def test_rows_that_hold_rare_entity_types_are_repeated():
    given = [ner_row("Ada/B-PER")] * 9 + [ner_row("Oslo/B-LOC UN/B-ORG"), ner_row("nothing")]
    rows = augment(given, task="ner", method="balance")
    assert Counter(kind for row in rows for kind, _ in entities(row)) == {
        "PER": 9,
        "LOC": 9,
        "ORG": 9,
    }
    assert len(rows) == 19


def test_it_needs_labels():
    with pytest.raises(UsageError, match="classes or entity types"):
        augment(numbered_qa(2), task="qa", method="balance")
