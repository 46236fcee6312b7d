"""The same seed gives the same rows in every release."""

import json

import pytest

from pinned import CASES, DIGESTS, digests, save_tokenizer

PINNED = json.loads(DIGESTS.read_text())


@pytest.fixture(scope="module")
def tokenizer(tmp_path_factory):
    return save_tokenizer(tmp_path_factory.mktemp("tokenizer"))


@pytest.mark.parametrize(("kind", "recipe"), CASES)
def test_pinned_rows(kind, recipe, tokenizer):
    assert digests(kind, recipe, tokenizer) == PINNED[f"{kind}: {recipe}"]
