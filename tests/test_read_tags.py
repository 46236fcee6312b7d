"""Tags that are spelt in unusual ways, in CoNLL files and in rows."""

import pytest

from support import ner_row, write_jsonl


@pytest.fixture(params=["conll", "jsonl"])
def tagged(request, tmp_path):
    """Writes sentences such as "Ada/B-PER ran/O", with _ for a space in a tag."""

    def write(*sentences):
        rows = [ner_row(sentence) for sentence in sentences]
        for row in rows:
            row["ner_tags"] = [tag.replace("_", " ") for tag in row["ner_tags"]]
        if request.param == "jsonl":
            return write_jsonl(tmp_path / "in.jsonl", rows)
        blocks = ("\n".join(map("\t".join, zip(*row.values(), strict=True))) for row in rows)
        (tmp_path / "in.conll").write_text("\n\n".join(blocks))
        return tmp_path / "in.conll"

    return write


def tags(result):
    return [" | ".join(row["ner_tags"]) for row in result.rows]


@pytest.mark.parametrize("joined", ["B-city,B-club", "I-club|B-city", "B-city+O"])
def test_joined_tags_make_a_bad_record(joined, tagged, convert):
    source = tagged(f"Leeds/{joined} won again", "see York/B-R+D now")
    assert f"{joined!r} is several tags joined" in convert(source, "ner").err
    assert tags(convert(source, "ner", "--on-error", "skip")) == ["O | B-R+D | O"]


def test_io_types_may_hold_spaces(tagged, convert):
    source = tagged("low blood/Vital_Sign pressure/Vital_Sign today", "rest now")
    assert tags(convert(source, "ner")) == ["O | Vital Sign | Vital Sign | O", "O | O"]


@pytest.mark.parametrize("outside", ["0", "OTHER"])
@pytest.mark.parametrize("city", ["LOC", "B-LOC"])
def test_another_outside_tag_is_read_as_o(outside, city, tagged, convert):
    result = convert(tagged(f"in/{outside} York/{city}", f"it/{outside} snows/{outside}"), "ner")
    assert tags(result) == [f"O | {city}", "O | O"]
    assert f"{outside} was read as O" in result.err


def test_other_is_a_type_where_there_is_an_o(tagged, convert):
    assert tags(convert(tagged("in York/LOC at Yule/OTHER"), "ner")) == ["O | LOC | O | OTHER"]


@pytest.mark.parametrize(
    "row", [ner_row("Ada/B-PER -DOCSTART-"), {"text": "Ada -DOCSTART-", "spans": [[0, 3, "PER"]]}]
)
def test_conll_refuses_a_token_that_would_read_as_a_documents_start(row, convert, tmp_path):
    result = convert(write_jsonl(tmp_path / "in.jsonl", [row]), "ner", "--format", "conll")
    assert (result.code, result.out) == (1, "")
    assert "-DOCSTART- would be read as" in result.err
