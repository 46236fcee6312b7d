"""Helpers that many tests share."""

import gzip
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

ROOT = Path(__file__).parents[1]
SAMPLES = ROOT / "sample_data"
COMMAND = [sys.executable, "-m", "textmosaic"]
DATA = Path(os.environ.get("TEXTMOSAIC_DATA", "/nonexistent"))

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="TEXTMOSAIC_DATA names no corpora")
needs_hub = pytest.mark.skipif(
    not os.environ.get("TEXTMOSAIC_HUB"), reason="TEXTMOSAIC_HUB is unset"
)


ORACLE = os.environ.get("TEXTMOSAIC_ORACLE")
needs_oracle = pytest.mark.skipif(not ORACLE, reason="TEXTMOSAIC_ORACLE is unset")


def overriding(defaults, *flags):
    """`defaults` less each flag and value that `flags` also has, and then `flags`."""
    given = {word for word in flags if str(word).startswith("-")}
    places = [at for at, word in enumerate(defaults) if word in given]
    kept = [word for at, word in enumerate(defaults) if at not in places and at - 1 not in places]
    return (*kept, *flags)


class Result(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def rows(self):
        assert self.code == 0, self.err
        return [json.loads(line) for line in self.out.split("\n") if line]

    @property
    def json(self):
        return json.loads(self.out)


def run_process(*arguments, env=None, **options):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        capture_output=True,
        env=os.environ | (env or {}),
        timeout=300,
        **options,
    )
    return Result(done.returncode, done.stdout.decode(), done.stderr.decode())


def ask_oracle(*arguments):
    return json.loads(subprocess.check_output([ORACLE, ROOT / "tests/oracle.py", *arguments]))


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def read_text(path, encoding="utf-8"):
    content = path.read_bytes()
    return (gzip.decompress(content) if path.suffix == ".gz" else content).decode(encoding)


def read_jsonl(path):
    return [json.loads(line) for line in read_text(path).split("\n") if line.strip()]


def files_in(folder):
    """Everything under a folder, hidden or not: a file's bytes, or None for a folder."""
    return {
        str(path.relative_to(folder)): path.read_bytes() if path.is_file() else None
        for path in sorted(folder.rglob("*"))
    }


def qa_row(id_, context, answer=None, question="What?", **more):
    answers = {"text": [answer], "answer_start": [context.index(answer)]} if answer else None
    empty = {"text": [], "answer_start": []}
    return {
        "id": str(id_),
        "question": question,
        "context": context,
        "answers": answers or empty,
        **more,
    }


def numbered_qa(count, sentences=5):
    """Questions whose every word says where it came from: t3s1w0 is text 3, sentence 1, word 0."""
    return [
        qa_row(
            text,
            " ".join(
                " ".join(f"t{text}s{s}w{w}" for w in range(4)) + "." for s in range(sentences)
            ),
            f"t{text}s{sentences // 2}w1",
        )
        for text in range(count)
    ]


def pairs(result):
    return [(row["text"], row["label"]) for row in result.rows]


def ner_row(marked):
    """From "Ada/B-PER wrote"; a bare word is O."""
    pairs = [word.rpartition("/")[::2] if "/" in word else (word, "O") for word in marked.split()]
    return {"tokens": [token for token, _ in pairs], "ner_tags": [tag for _, tag in pairs]}
