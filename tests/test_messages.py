import pickle
from pathlib import Path

import pytest

from augment_core.base.errors import DataError, Message, Option, UsageError, choose, require
from textmosaic.keywords import in_keywords


@pytest.mark.parametrize(
    ("option", "as_flag", "as_keyword"),
    [
        (Option("--lang"), "--lang", "`lang`"),
        (Option("--on-error", "skip"), "--on-error skip", 'on_error="skip"'),
        (Option("--never-seen", 3), "--never-seen 3", "never_seen=3"),
        (Option("--overwrite", True), "--overwrite", "overwrite=True"),
        (Option("--shuffle", False), "--no-shuffle", "shuffle=False"),
        (Option("-o", Path("my out")), "-o 'my out'", 'output="my out"'),
        (Option("--plugin", ["a", "b"]), "--plugin a --plugin b", 'plugins=["a", "b"]'),
        (Option("--column", "text=a=b"), "--column text=a=b", 'columns={"text": "a=b"}'),
        (
            Option("--column", {"text": 2, "label": "é"}),
            "--column text=2 --column 'label=é'",
            'columns={"text": 2, "label": "é"}',
        ),
    ],
)
def test_an_option_is_spelt_for_whoever_reads_it(option, as_flag, as_keyword):
    message = Message("Give ", option, ".")
    assert (message, in_keywords(message)) == (f"Give {as_flag}.", f"Give {as_keyword}.")


def test_options_survive_being_passed_on():
    hints = Message(" or ").join([Option("--fast", True), Message("a lower ", Option("--rate"))])
    error = DataError("a.csv: ", UsageError("try " + hints + "."), " ", KeyError(3))
    error = pickle.loads(pickle.dumps(error))  # as from a worker
    assert str(error) == "a.csv: try --fast or a lower --rate. 3"
    assert in_keywords(error.message) == "a.csv: try fast=True or a lower `rate`. 3"


def test_the_helpers_take_options():
    with pytest.raises(UsageError) as unknown:
        choose(Option("--hue"), "rod", ["red"])
    with pytest.raises(UsageError) as missing:
        require("no_such_module", "paint", Option("--hue"))
    assert in_keywords(unknown.value.message).startswith("Unknown `hue` 'rod'.")
    assert in_keywords(missing.value.message).startswith("`hue` needs")
