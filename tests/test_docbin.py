"""DocBins that users correct in spaCy, or that spaCy's training would read otherwise."""

import pytest
import spacy
from spacy.tokens import DocBin, Span
from spacy.training import Corpus

from support import ner_row, pairs, write_jsonl

NLP = spacy.blank("en")


def docs_in(path):
    return list(DocBin().from_disk(path).get_docs(NLP.vocab))


@pytest.fixture
def saved(tmp_path):
    def save(docs):
        DocBin(docs=docs, store_user_data=True).to_disk(tmp_path / "saved.spacy")
        return tmp_path / "saved.spacy"

    return save


@pytest.fixture
def written(convert, tmp_path):
    def write(rows, task, *flags):
        source = write_jsonl(tmp_path / "in.jsonl", rows)
        result = convert(source, task, *flags, "--overwrite", "-o", tmp_path / "out.spacy")
        assert result.code == 0, result.err
        return docs_in(tmp_path / "out.spacy"), result.err

    return write


@pytest.mark.parametrize(
    ("tags", "flags"), [(["O", "S-LOC"], ()), ([0, 1], ("--labels", "O,B-LOC,I-LOC"))]
)
def test_corrected_entities_win_over_stored_tags(tags, flags, written, saved, convert):
    docs, _ = written([{"tokens": ["in", "York"], "ner_tags": tags}] * 2, "ner", *flags)
    assert [row["ner_tags"] for row in convert(saved(docs), "ner", *flags).rows] == [tags] * 2
    docs[1].ents = [Span(docs[1], 1, 2, "CITY")]
    rows = convert(saved(docs), "ner", *flags).rows
    assert [row["ner_tags"] for row in rows] == [["O", "B-LOC"], ["O", "B-CITY"]]


@pytest.mark.parametrize(
    ("labels", "flags", "expected"),
    [
        (["no", "yes"], (), ["yes", "yes"]),
        ([0, 1], ("--labels", "no,yes"), [1, 1]),
        ([[1, 0, 1], [0, 1, 1]], ("--labels", "no,yes,so"), [[1, 2], [1, 2]]),
        (["no;so", "so;yes"], ("--label-separator", ";"), [["so", "yes"], ["so", "yes"]]),
    ],
)
def test_corrected_cats_win_over_a_stored_label(labels, flags, expected, written, saved, convert):
    docs, _ = written([{"text": "a", "label": one} for one in labels], "classification", *flags)
    assert [one for _, one in pairs(convert(saved(docs), "classification", *flags))] == labels
    docs[0].cats.update(no=0.0, yes=1.0)
    assert [one for _, one in pairs(convert(saved(docs), "classification", *flags))] == expected


def test_a_missing_annotation_is_not_outside(saved, convert):
    whole, empty, partial, _ = docs = list(NLP.pipe(["Ada left York"] * 4))
    whole.ents, empty.ents = [whole.char_span(0, 3, "PER")], []
    partial.set_ents([partial.char_span(0, 3, "PER")], default="missing")
    result = convert(saved(docs), "ner")
    assert [(row["id"], len(row["spans"])) for row in result.rows] == [("0", 1), ("1", 0)]
    assert "2 unusable records" in result.err
    assert "some tokens were not annotated" in result.err


@pytest.mark.parametrize(
    ("cats", "labels"),
    [
        ([{"a": 1, "b": 1}, {"a": 0, "b": 0}, {"a": 1}, {}], [["a", "b"], []]),
        ([{"a": 1, "b": 0}, {"b": 1}, {"a": 0}, {}], ["a", "b"]),
        ([{"a": 1, "b": 1}, {"b": 1}, {}], [["a", "b"], ["b"]]),
    ],
)
def test_a_missing_class_is_not_0(cats, labels, saved, convert):
    docs = [NLP("text") for _ in cats]
    for doc, own in zip(docs, cats, strict=True):
        doc.cats = own
    assert [label for _, label in pairs(convert(saved(docs), "classification"))] == labels


@pytest.mark.parametrize(
    "row",
    [
        {"text": "Go to\n York  now", "spans": [[5, 12, "LOC"]]},
        {"tokens": ["to", "\n", "York", " "], "ner_tags": ["O", "B-LOC", "I-LOC", "I-LOC"]},
    ],
)
def test_white_space_is_trimmed_off_an_entity(row, written):
    [doc], told = written([row], "ner")
    assert [entity.text for entity in doc.ents] == ["York"]
    assert "Trimmed white space off the edges of 1 span" in told


def test_spans_that_spacy_will_ignore_are_counted(written, tmp_path):
    row = {"text": "Yorkshire is (Ada's) home", "spans": [[0, 4, "LOC"], [14, 17, "PER"]]}
    _, told = written([row], "ner")
    [example] = Corpus(tmp_path / "out.spacy")(NLP)
    assert [tag for tag in example.get_aligned_ner() if tag not in (None, "O")] == ["U-PER"]
    assert "will ignore 1 span" in told
    assert "ignore" not in written([ner_row("in York/B-LOC")], "ner")[1]


def test_the_bytes_are_those_that_spacy_would_write(written, tmp_path):
    docs, _ = written([{"text": "a b", "label": n % 20} for n in range(40)], "classification")
    assert {len(doc.cats) for doc in docs} == {20}
    content = (tmp_path / "out.spacy").read_bytes()
    assert DocBin(store_user_data=True).from_bytes(content).to_bytes() == content


def test_a_docbin_given_for_another_task_names_the_tasks_that_it_suits(saved, convert):
    result = convert(saved([NLP("Ada left.")]), "qa")
    assert "is for --task ner or classification." in result.err


def test_a_kept_column_named_spans_does_not_make_classes_entities(written):
    rows = [{"text": "Good.", "label": "up", "spans": "none"}]
    [doc], _ = written(rows, "classification", "--keep", "spans")
    assert (doc.cats, doc.user_data["spans"]) == ({"up": 1.0}, "none")
