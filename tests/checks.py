"""Label checks that share no code with the engine. They compare rows with their sources."""

import unicodedata
from collections import Counter

from augment_core.methods import METHODS
from augment_core.tasks import TASKS

EDITS_ENTITIES = ("mention-replace", "token-replace", "segment-shuffle")


def recipes(task, uses_model=False):
    """Every method that serves the task, at a rate that makes it act. New ones appear here."""
    served = [method for method in METHODS.values() if not method.refusal(TASKS[task])]
    return [
        method.name + (":alpha=0.7" if "alpha" in method.defaults else "")
        for method in served
        if method.uses_model == uses_model
    ]


def assert_uniform(values, choices):
    counts = Counter(values)
    assert set(counts) == set(choices)
    expected = len(values) / len(choices)
    assert all(abs(count - expected) < 4.5 * expected**0.5 for count in counts.values())


def entities(row):
    """Each entity as (type, content)."""
    if "spans" in row:
        assert all(0 <= span["start"] < span["end"] <= len(row["text"]) for span in row["spans"])
        return [(span["label"], row["text"][span["start"] : span["end"]]) for span in row["spans"]]
    found, previous = [], "O"
    for token, tag in zip(row["tokens"], row["ner_tags"], strict=True):
        if tag[0] in "IMEL" and previous[0] in "BIM" and previous[2:] == tag[2:]:
            found[-1] = (tag[2:], (*found[-1][1], token))
        elif tag != "O":
            found.append((tag[2:], (token,)))
        previous = tag
    return found


def check_rows(task, recipe, rows, originals):
    """`originals` maps each id to its input row."""
    assert {row["source_ids"][0] for row in rows} == set(originals)
    assert len({(row["epoch"], row["id"]) for row in rows}) == len(rows)
    for row in rows:
        sources = [originals[name] for name in row["source_ids"]]
        _CHECKS[task](recipe, row, sources)
        if not any(map(edges_inside_words, sources)):
            assert not edges_inside_words(row)


def edges_inside_words(row):
    """The offsets at which a label starts or ends in the middle of a word."""
    if "answers" in row:
        text, answers = row["context"], row["answers"]
        pairs = zip(answers["answer_start"], answers["text"], strict=True)
        edges = [edge for start, answer in pairs for edge in (start, start + len(answer))]
    else:
        text = row.get("text")
        edges = [span[side] for span in row.get("spans", ()) for side in ("start", "end")]

    def is_letter(char):
        unspaced = unicodedata.name(char, "").startswith(("CJK", "THAI", "HIRAGANA", "KATAKANA"))
        return unicodedata.category(char)[0] in "LNM" and not unspaced

    return [at for at in edges if 0 < at < len(text) and all(map(is_letter, text[at - 1 : at + 1]))]


def _qa(recipe, row, sources):
    own, answers = sources[0], row["answers"]
    assert row["question"] == own["question"]
    assert answers["text"][:1] == own["answers"]["text"][:1]
    assert not Counter(answers["text"]) - Counter(own["answers"]["text"])
    for text, start in zip(answers["text"], answers["answer_start"], strict=True):
        assert start >= 0
        assert row["context"][start : start + len(text)] == text


def _ner(recipe, row, sources):
    found, own = entities(row), entities(sources[0])
    steps = [step.partition(":")[0] for step in recipe.split("+")]
    available = [entity for source in sources for entity in entities(source)]
    if steps[0] in EDITS_ENTITIES and len(steps) == 1:
        assert [kind for kind, _ in found] == [kind for kind, _ in own]
        if steps == ["mention-replace"]:
            assert set(found) <= set(available)
        elif steps == ["segment-shuffle"]:
            assert [sorted(content) for _, content in found] == [
                sorted(content) for _, content in own
            ]
        elif "tokens" in row:
            assert [len(content) for _, content in found] == [len(content) for _, content in own]
            pool = {(kind, token) for kind, content in available for token in content}
            assert {(kind, token) for kind, content in found for token in content} <= pool
    elif set(steps) & set(EDITS_ENTITIES):
        assert not Counter(kind for kind, _ in own) - Counter(kind for kind, _ in found)
    elif steps in (["concat"], ["mosaic"]) or len(sources) == 1 == len(steps):
        assert Counter(found) == Counter(available)
    else:
        assert not Counter(own) - Counter(found)
        assert set(found) <= set(available)


def _summarization(recipe, row, sources):
    own = sources[0]
    if recipe.partition(":")[0] in ("concat", "mosaic") and "+" not in recipe:
        for column in ("document", "summary"):
            assert row[column] == "\n".join(source[column] for source in sources)
        return
    assert own["summary"] in row["summary"]
    rest = iter(row["document"])
    assert own["document"] in row["document"] or all(char in rest for char in own["document"])


def _classification(recipe, row, sources):
    assert len(sources) == 1
    assert row["label"] == sources[0]["label"]
    assert row["text"].strip()


_CHECKS = {
    "qa": _qa,
    "ner": _ner,
    "summarization": _summarization,
    "classification": _classification,
}
