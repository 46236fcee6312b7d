"""The page on the architecture agrees with the code."""

import re
from pathlib import Path
from typing import Any

import textmosaic
from augment_core import methods
from augment_core.methods import entities, typo, xeda
from augment_core.models.cache import key_of
from augment_core.resources import spec
from support import ROOT
from test_layers import LAYERS

PAGE = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")


def test_the_table_lists_the_layers_in_order():
    cells = re.findall(r"^\| (`.*?`) \|", PAGE.partition("\n## ")[0], re.MULTILINE)
    listed = [set(re.findall(r"(\w+)(?:/|\.py)`", cell)) for cell in cells]
    assert [*listed, {"augment_core"}] == LAYERS


def test_its_method_and_its_resource_work(tmp_path, monkeypatch):
    names = {"Any": Any, "Path": Path, "key_of": key_of}
    for module in (spec, entities, typo, xeda):  # they import what the examples use
        names |= vars(module)
    for code in re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL):
        exec(code, names)
        [method] = names["METHODS"]
        monkeypatch.setitem(methods.METHODS, method.name, method)

    monkeypatch.chdir(tmp_path)
    Path("hello.txt").write_text("Hello.")
    data = [{"text": "Ada left", "spans": [[0, 3, "PER"]]}]
    [row] = textmosaic.augment(data, task="ner", method="echo:alpha=1+greet")
    assert row["text"] == "Hello. Ada left left"
    assert row["spans"] == [{"start": 7, "end": 10, "label": "PER"}]
