"""What the heads make of a model's output, and where their training starts from."""

from dataclasses import replace

import numpy as np
import pytest

from augment_core.models.heads.decoding import TagScores, best_entities, tags_for
from support import ROOT

STORED = ROOT / "tests/stored_trials"


def test_only_valid_tags_are_decoded():
    tags = tuple(tags_for(["LOC", "PER"]))  # O, B-LOC, I-LOC, B-PER, I-PER
    scores = TagScores(np.array([[0, 5, 0, 4, 0], [0, 0, 1, 0, 5], [5, 0, 0, 0, 0]], float), None)
    assert best_entities(scores, tags, 1, only_valid=False).spans == [(0, 1, "LOC"), (1, 2, "PER")]
    assert best_entities(scores, tags, 1, only_valid=True).spans == [(0, 2, "PER")]


def test_a_temperature_lowers_the_confidence_and_changes_no_label():
    scores = TagScores(np.array([[0, 3, 0], [2, 0, 1]], float), [(0, 4), (5, 9)])
    cold, warm = (best_entities(scores, ("O", "B-X", "I-X"), t, only_valid=True) for t in (1, 3))
    assert cold.spans == warm.spans == [(0, 4, "X")]
    assert cold.confidence > warm.confidence


def started(folder, head, labels):
    pytest.importorskip("transformers")
    from augment_core.models.checkpoint import inspect
    from augment_core.models.heads import head_class
    from augment_core.models.heads.spec import HeadSpec

    return head_class(head).start(HeadSpec(head, 32, labels=labels), inspect(str(folder)))


@pytest.mark.parametrize("types", [("PER", "ZOO"), ("PER",)])
def test_a_checkpoint_s_rows_stay_under_their_own_names(types):
    model = started(STORED / "saved-1/ner", "tagging", types).model
    earlier = type(model).from_pretrained(STORED / "saved-1/ner")
    for tag, row in model.config.label2id.items():
        same = (earlier.classifier.weight == model.classifier.weight[row]).all(1).nonzero()
        assert [earlier.config.id2label[int(at)] for at in same] == ([] if "ZOO" in tag else [tag])


def test_words_keep_their_boundaries_with_a_generic_byte_level_tokenizer(tmp_path):
    transformers = pytest.importorskip("transformers")
    from tokenizers import Tokenizer, models, pre_tokenizers

    letters = Tokenizer(models.BPE({"Ġ": 0, "a": 1, "b": 2}, []))
    letters.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    transformers.AutoModel.from_pretrained(STORED / "bert").save_pretrained(tmp_path)
    transformers.PreTrainedTokenizerFast(tokenizer_object=letters).save_pretrained(tmp_path)
    [window] = started(tmp_path, "tagging", ("X",)).windows([["ab", "b"]])
    assert window.pieces == [0, 1, 2, 0, 2]


def test_a_long_text_is_tagged_in_parts_that_end_with_its_sentences():
    head = started(STORED / "bert", "tagging", ("X",))
    head.spec = replace(head.spec, usual_words=6)
    parts = ["Dr. Bo left Rome.", "Ada saw Oslo. Bo left", "Rome is big, and Ada saw Bo."]
    [whole] = head.scores([f"{parts[0]} {parts[1]}\n\n{parts[2]}"])
    apart = np.concatenate([own.by_word for own in head.scores(parts)])
    np.testing.assert_allclose(whole.by_word, apart, atol=1e-6)
