"""Hypothesis data for every task, full of awkward characters."""

from hypothesis import strategies as st

PIECES = [
    *("quick", "car", "The", "Paris", "3.5", "don't", "U.S.", "[PAR]", "[MASK]"),
    *("e\u0301", "İß", "👩‍🔬", "𝒳", "北京", "。", "น้ำ", "हिन्दी", "।", "مرحبا"),
    *("\ufeff", "\u200b", "\x00", "(", ")", '"', "\\", "“", ",", "?!", "."),
    *(" ", " ", " ", " ", ". ", ". ", "  ", "\n", "\r\n", "\t"),
    *("\u00a0", "\u2028", "\u3000", "\x1c"),
]
texts = st.lists(st.sampled_from(PIECES), min_size=1, max_size=30).map("".join).filter(str.strip)


@st.composite
def ranges_in(draw, text, most):
    edges = st.tuples(st.integers(0, len(text) - 1), st.integers(1, 12))
    return [
        (start, min(len(text), start + size))
        for start, size in draw(st.lists(edges, max_size=most))
    ]


@st.composite
def qa_rows(draw):
    text = draw(texts)
    spans = draw(ranges_in(text, 3))
    answers = {"text": [text[a:b] for a, b in spans], "answer_start": [a for a, _ in spans]}
    return {
        "question": "Why ?",
        "context": text,
        "answers": answers,
        "title": draw(st.sampled_from("ab")),
    }


@st.composite
def span_rows(draw):
    text = draw(texts)
    spans = sorted((*span, draw(st.sampled_from("XY"))) for span in draw(ranges_in(text, 4)))
    return {
        "text": text,
        "spans": [{"start": a, "end": b, "label": label} for a, b, label in spans],
    }


@st.composite
def token_rows(draw, scheme):
    single, first, inner, last = scheme
    tokens, tags = [], []
    for label in draw(st.lists(st.sampled_from(["", "", "X", "a-b.c"]), min_size=1, max_size=8)):
        run = draw(st.lists(st.sampled_from([*PIECES, "", "New York"]), min_size=1, max_size=3))
        prefixes = [single] if len(run) == 1 else [first, *inner * (len(run) - 2), last]
        if first == "I" and tags and tags[-1][2:] == label:
            prefixes[0] = "B"
        tokens += run
        tags += [f"{prefix}-{label}" if label else "O" for prefix in prefixes]
    return {"tokens": tokens, "ner_tags": tags}


def several(rows):
    return st.lists(rows, min_size=1, max_size=5)


SCHEMES = ["IIII", "BBII", "SBIE", "UBIL", "SBME"]
DATA = {
    "qa": several(qa_rows()),
    "ner spans": several(span_rows()),
    "ner tokens": st.sampled_from(SCHEMES).flatmap(lambda scheme: several(token_rows(scheme))),
    "summarization": several(st.fixed_dictionaries({"document": texts, "summary": texts})),
    "classification": several(st.fixed_dictionaries({"text": texts, "label": st.integers(0, 2)})),
}
