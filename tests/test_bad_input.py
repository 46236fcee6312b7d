"""Bad input gets a clear error before any output, and never a traceback."""

import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import textmosaic
from support import SAMPLES, qa_row, read_jsonl, write_jsonl

GOOD = qa_row("good", "The cat sat.", "cat")
TASKS = {
    path.name: path.name.replace(".", "_").split("_")[0]
    for path in sorted(SAMPLES.glob("*.*"))
    if path.suffix != ".md"
}


def bad(**changes):
    return json.dumps(GOOD | {"id": "bad"} | changes)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (bad(answers={"text": ["cat"], "answer_start": [5]}), "wrong offset"),
        (bad(answers={"text": ["dog"], "answer_start": [4]}), "'dog' does not occur"),
        (bad(answers={"text": ["cat"], "answer_start": []}), "1 answer texts but 0"),
        (bad(answers={"text": ["cat"], "answer_start": [float("nan")]}), "NaN"),
        (bad(context=None), "'context' is null"),
        (bad(context=float("nan")), "'context' is NaN"),
        (bad(question="cut \ud83d"), "lone surrogate"),
        (bad(question=["a"]), "should be text"),
        (json.dumps({"id": "bad", "context": "a", "question": "b"}), "'answers' is missing"),
        (bad()[:-20], "cut off"),
        ("[" * 100_000, "nests past the limit"),
        ("42", "expected an object"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_record_stops_the_run_or_is_saved_whole(line, cause, convert, tmp_path):
    path, out = tmp_path / "in.jsonl", tmp_path / "out"
    path.write_text("\n".join([json.dumps(GOOD), *[line] * 5]) + "\n")
    result = convert(path, "qa", "-o", out)
    assert result.code == 1
    assert all(
        part in result.err for part in ("in.jsonl, line 2", cause, "2 more", "--on-error skip")
    )
    assert not out.exists()

    assert convert(path, "qa", "-o", out, "--on-error", "skip", "--json").json["skipped"] == 5
    saved = read_jsonl(out / "skipped.jsonl")[0]
    assert cause in saved["reason"]
    assert line in (saved["record"], json.dumps(saved["record"]))


def test_one_bad_question_does_not_sink_a_nested_file(convert, tmp_path):
    document = json.loads((SAMPLES / "qa_squad.json").read_text())
    document["data"][1]["paragraphs"][0]["qas"][0]["question"] = "\ud800"
    (tmp_path / "in").write_text(json.dumps(document, indent=1))
    assert "item 2, paragraph 1, question 1 (id 'q06')" in convert(tmp_path / "in", "qa").err
    assert len(convert(tmp_path / "in", "qa", "--on-error", "skip").rows) == 17


@pytest.mark.parametrize(("claimed", "repaired"), [(1, 0), (9, 8), (7, 8), (14, 16), (99, 16)])
def test_repair_takes_the_nearest_occurrence(claimed, repaired, convert, tmp_path):
    row = qa_row(0, "cat and cat and cat") | {
        "answers": {"text": ["cat"], "answer_start": [claimed]}
    }
    path = write_jsonl(tmp_path / "in", [row])
    assert "--repair-offsets" in convert(path, "qa").err
    result = convert(path, "qa", "--repair-offsets")
    assert result.rows[0]["answers"]["answer_start"] == [repaired]
    assert "Repaired 1 offset" in result.err


@pytest.mark.parametrize("name", TASKS)
def test_a_file_of_the_wrong_task_is_refused(name, convert):
    for task in set(TASKS.values()) - {TASKS[name]}:
        result = convert(SAMPLES / name, task)
        assert (result.code, result.out) == (1, "")
        assert "--task" in result.err


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "No usable records"),
        (gzip.compress((SAMPLES / "qa_flat.jsonl").read_bytes())[:-30], "cut off"),
        ((SAMPLES / "qa_squad.json").read_bytes()[:-30], "cut off"),
        (b"PAR1\x15broken", "damaged"),
    ],
    ids=["empty", "gzip", "json", "parquet"],
)
def test_a_broken_file_is_not_skippable(content, cause, convert, tmp_path):
    (tmp_path / "in").write_bytes(content)
    result = convert(tmp_path / "in", "qa", "--on-error", "skip")
    assert (result.code, result.out) == (1, "")
    assert cause in result.err


def test_uneven_table_rows_and_mixed_labels(convert, tmp_path):
    (tmp_path / "in.csv").write_text('text,label\n"two\nlines",a\nstray, comma,b\n')
    assert "line 4: uneven row" in convert(tmp_path / "in.csv", "classification").err
    mixed = write_jsonl(tmp_path / "in", [{"text": "a", "label": 1}, {"text": "b", "label": "x"}])
    assert "mixes kinds" in convert(mixed, "classification").err


def test_millions_of_characters_work_and_past_the_limit_is_refused():
    context = "A line of words. " * 180_000 + "The needle."
    row = textmosaic.augment([qa_row(0, context, "needle")], task="qa", method="xrd:alpha=1+crop")[
        0
    ]
    assert row["context"][row["answers"]["answer_start"][0] :].startswith("needle")
    with pytest.raises(textmosaic.DataError, match="limit of 20,000,000"):
        textmosaic.augment([qa_row(0, "a" * 20_000_001)], task="qa", method="none")


def assert_clean(result):
    assert result.code in (0, 1)
    assert result.code == 0 or (result.err.startswith("Error: ") and not result.out)


@pytest.mark.parametrize("name", TASKS)
@given(data=st.data())
def test_damaged_bytes(name, data, cli, tmp_path):
    content = bytearray((SAMPLES / name).read_bytes())
    junk = st.binary(max_size=3) | st.sampled_from(
        [b'"', b"\n", b"\t", b",", b"null", b"[", b"}", b"-1", b"#", b" "]
    )
    for _ in range(data.draw(st.integers(1, 4))):
        at = data.draw(st.integers(0, len(content)))
        content[at : at + data.draw(st.sampled_from([0, 1, 9, 10**6]))] = data.draw(junk)
    (tmp_path / name).write_bytes(content)
    policy = data.draw(st.sampled_from(["fail", "skip"]))
    assert_clean(
        cli(
            "augment",
            tmp_path / name,
            "--task",
            TASKS[name],
            "--method",
            "double",
            "--on-error",
            policy,
        )
    )


JUNK = st.recursive(
    st.sampled_from([None, True, -1, 0, 3, 1.5, 10**30, float("nan"), "", "O", "7", "x", "\ud800"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["text", "start", "qas"]), inner)
    ),
    max_leaves=4,
)
SEEDS = [
    ("qa", GOOD),
    ("qa", read_jsonl(SAMPLES / "qa_mrqa.jsonl")[3] | {"context_tokens": []}),
    (
        "qa",
        {
            "data": [
                {
                    "title": "t",
                    "paragraphs": [
                        {
                            "context": "a",
                            "qas": [
                                {"question": "q", "answers": [{"text": "a", "answer_start": 0}]}
                            ],
                        }
                    ],
                }
            ]
        },
    ),
    (
        "qa",
        {
            "question": "q",
            "answer": "a",
            "context": [["t", ["a"]]],
            "supporting_facts": {"title": ["t"], "sent_id": [0]},
        },
    ),
    ("ner", {"tokens": ["a", "b"], "ner_tags": ["B-X", "O"]}),
    ("ner", {"text": "a b", "label": [[0, 1, "X"]]}),
    (
        "ner",
        {
            "data": {"text": "a"},
            "annotations": [
                {"result": [{"value": {"start": 0, "end": 1, "text": "a", "labels": ["X"]}}]}
            ],
        },
    ),
    ("ner", {"tokenized_text": ["a", "b"], "ner": [[0, 0, "X"]]}),
    (
        "classification",
        {
            "data": {"text": "a"},
            "annotations": [{"result": [{"type": "choices", "value": {"choices": ["X"]}}]}],
        },
    ),
    ("classification", {"text": "t", "cats": {"a": 1.0}}),
    ("summarization", {"id": 1, "document": "d", "summary": "s"}),
    ("classification", {"text": "t", "label": [1]}),
]


def damaged(data, value):
    """The value with one of its parts, at any depth, replaced."""
    if isinstance(value, dict) and value and data.draw(st.integers(0, 7)):
        key = data.draw(st.sampled_from(list(value)))
        return value | {key: damaged(data, value[key])}
    if isinstance(value, list) and value and data.draw(st.integers(0, 3)):
        at = data.draw(st.integers(0, len(value) - 1))
        return [*value[:at], damaged(data, value[at]), *value[at + 1 :]]
    return data.draw(JUNK)


@pytest.mark.parametrize(("task", "row"), SEEDS)
@given(data=st.data())
@settings(max_examples=2 * settings().max_examples)
def test_damaged_values(task, row, data, cli, tmp_path):
    row = row | {"note": "n"}
    path = write_jsonl(tmp_path / "in", data.draw(st.permutations([row, damaged(data, row)])))
    flags = data.draw(
        st.sampled_from([[], ["--repair-offsets"], ["--keep", "note"], ["--on-error", "skip"]])
    )
    assert_clean(cli("augment", path, "--task", task, "--method", "none", *flags))
