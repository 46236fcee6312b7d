"""--sample and --per-label."""

from collections import Counter

import pytest

from checks import entities
from support import ner_row, numbered_qa
from textmosaic import TextmosaicWarning, UsageError, augment

TICKETS = [{"text": f"ticket {n}", "label": "common"} for n in range(200)] + [
    {"text": f"odd {n}", "label": label} for n, label in enumerate(["rare", "rare", "single"])
]


def sampled(rows, task, **options):
    return augment(rows, task=task, method="none", shuffle=False, **options)


def test_a_sample_names_the_classes_that_it_lost():
    with pytest.warns(TextmosaicWarning, match="no example of 'rare', 'single'"):
        assert {row["label"] for row in sampled(TICKETS, "classification", sample=3)} == {"common"}


def test_a_sample_names_the_entity_types_that_it_lost():
    rows = [ner_row("Ada/B-PER")] * 200 + [ner_row("Oslo/B-LOC")]
    with pytest.warns(TextmosaicWarning, match="no example of 'LOC'"):
        sampled(rows, "ner", sample=2)


def test_per_label_takes_that_many_or_all_there_are():
    with pytest.warns(TextmosaicWarning, match="fewer than 2 examples of 'single'"):
        rows = sampled(TICKETS, "classification", per_label=2)
    assert Counter(row["label"] for row in rows) == {"common": 2, "rare": 2, "single": 1}
    assert all(row in sampled(TICKETS, "classification", per_label=5) for row in rows)
    assert rows != sampled(TICKETS, "classification", per_label=2, seed=1)


def test_per_label_counts_examples_that_hold_each_type():
    rows = [ner_row("Ada/B-PER Bo/B-PER"), ner_row("nothing"), ner_row("Oslo/B-LOC")] * 30
    found = [{kind for kind, _ in entities(row)} for row in sampled(rows, "ner", per_label=3)]
    assert sorted(map(sorted, found)) == [["LOC"]] * 3 + [["PER"]] * 3


def test_per_label_needs_labels_and_stands_alone():
    with pytest.raises(UsageError, match="classes or entity types"):
        sampled(numbered_qa(3), "qa", per_label=1)
    with pytest.raises(UsageError, match="Give one of them"):
        sampled(TICKETS, "classification", per_label=1, sample=3)
