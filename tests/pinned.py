"""The cases whose seeded rows are pinned in pinned.json.

A changed digest means that users get other rows for the same seed, which only the correction of
a wrong row may cause. `python tests/pinned.py` adds the digests of new cases, and changes none.
"""

import hashlib
import json
import random
import string
import tempfile
import warnings
from functools import cache
from pathlib import Path

from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

import textmosaic
from generated import PIECES
from support import SAMPLES

DIGESTS = Path(__file__).with_suffix(".json")
WORDS = [
    *("the", "big", "car", "and", "a", "quick", "movie", "of", "Rome", "Ada", "with", "small"),
    *("house", "near", "old", "river", "12"),
]

ALTERING = ["crop", "masking", "xrd", "xrs", "sr", "ri", "rs", "rd", "eda", "rd:alpha=0.5,p=0.5"]
BORROWING = [
    *("concat", "mosaic", "xri", "simple-xri", "mosaic:tiles=4", "concat:tiles=3,partners=any"),
    *("mosaic:p=0.5", "xri:n=5,partners=any", "double:p=0.5+concat", "concat+concat+xri"),
]
ALTERING_CHAINS = ["eda+masking:alpha=0.5+xrd", "crop+xrs+xrd:alpha=1", "double+rs+ri+xrs"]
MIXED_CHAINS = ["xrd+mosaic", "mosaic+xrd+masking", "xri+xrs+crop", "eda+simple-xri+mosaic+double"]
ENTITIES = [
    *("mention-replace", "token-replace", "segment-shuffle", "mention-replace:alpha=1+mosaic"),
    *("concat+token-replace+xrd", "segment-shuffle+mention-replace+xrs"),
]
NOISE = ["typo:alpha=0.3", "typo:alpha=0.3,kind=ocr+typo:kind=case", "eda:synonyms=strict,until=1"]
RECIPES = {
    "qa": [*ALTERING, *BORROWING, *ALTERING_CHAINS, *MIXED_CHAINS, *NOISE],
    "ner": [
        *ALTERING,
        *BORROWING,
        *ALTERING_CHAINS,
        *MIXED_CHAINS,
        *ENTITIES,
        *NOISE,
        "balance+mention-replace:same=yes",
    ],
    "summarization": BORROWING,
    "classification": [*ALTERING, *ALTERING_CHAINS, *NOISE, "balance+rd"],
}
FILES = {
    "qa": "qa_squad.json",
    "ner spans": "ner_doccano.jsonl",
    "ner tokens": "ner.conll",
    "summarization": "summarization.jsonl",
    "classification": "classification.csv",
}
CASES = [
    (kind, recipe) for kind in FILES for recipe in ["none", "double", *RECIPES[kind.split()[0]]]
]


@cache
def made_up(kind):
    """More rows than one block of partners holds, of plain words and awkward characters."""
    draw = random.Random(kind).random  # the one method whose numbers Python keeps stable

    def pick(items):
        return items[int(draw() * len(items))]

    def text():
        parts = [
            f"{pick(WORDS)}{pick('   .')} " if draw() < 0.7 else pick(PIECES) for _ in "." * 40
        ]
        return "".join(parts[: pick(range(2, 40))]).replace("  ", " ") + pick(WORDS)

    def ranges(within):
        starts = [pick(range(len(within))) for _ in range(pick(range(4)))]
        return [(start, min(len(within), start + pick(range(1, 9)))) for start in starts]

    def row(context):
        if kind == "qa":
            found = ranges(context)
            answers = [{"text": context[a:b], "answer_start": a} for a, b in found]
            return {
                "question": text()[:20] + "?",
                "context": context,
                "answers": answers,
                "title": pick("abc"),
            }
        if kind == "ner spans":
            return {"text": context, "spans": [[a, b, pick("XY")] for a, b in ranges(context)]}
        if kind == "ner tokens":
            tokens = context.replace(".", " .").split()
            tags = [pick(["O"] * 9 + ["B-X", "I-X", "B-Y"]) for _ in tokens]
            chunks = [pick(["O", "B-NP", "I-NP"]) for _ in tokens]
            return {"tokens": tokens, "ner_tags": tags, "chunks": chunks}
        if kind == "summarization":
            return {"document": context, "summary": text()}
        return {"text": context, "label": pick("abc")}

    contexts = [text() for _ in range(100)]
    return [row(pick(contexts)) for _ in range(140)]


def save_tokenizer(folder):
    """Like BERT's, with a vocabulary of a few words and single letters."""
    pieces = ["[UNK]", "[CLS]", "[MASK]", *(word.lower() for word in WORDS[:9] if word != "a")]
    pieces += [*string.ascii_lowercase, *(f"##{letter}" for letter in string.ascii_lowercase)]
    tokenizer = Tokenizer(models.WordPiece({piece: at for at, piece in enumerate(pieces)}))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.add_special_tokens(pieces[:3])
    tokenizer.post_processor = processors.BertProcessing(("[CLS]", 1), ("[CLS]", 1))
    tokenizer.save(str(folder / "tokenizer.json"))
    return str(folder)


def digests(kind, recipe, tokenizer):
    carried = {"keep": ["chunks"]} if kind == "ner tokens" else {}
    runs = {
        "sample file": (SAMPLES / FILES[kind], {"epochs": 3}),
        "made up": (made_up(kind), {"seed": 7, **carried}),
        "originals": (made_up(kind), {"keep_original": True, "sample": 30, "shuffle": False}),
        "words": (made_up(kind), {"max_length": 24, "sample": 60}),
        "tokens": (made_up(kind), {"max_length": 70, "tokenizer": tokenizer, "sample": 60}),
    }
    found = {}
    for name, (data, options) in runs.items():
        rows = textmosaic.augment(data, task=kind.split()[0], method=recipe, **options)
        found[name] = hashlib.sha256(json.dumps(rows).encode()).hexdigest()[:10]
    return found


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    pinned = json.loads(DIGESTS.read_text()) if DIGESTS.exists() else {}
    with tempfile.TemporaryDirectory() as folder:
        for kind, recipe in CASES:
            if f"{kind}: {recipe}" not in pinned:
                pinned[f"{kind}: {recipe}"] = digests(kind, recipe, save_tokenizer(Path(folder)))
    lines = (f" {json.dumps(case)}: {json.dumps(found)}" for case, found in pinned.items())
    DIGESTS.write_text("{\n" + ",\n".join(lines) + "\n}\n")
