"""The dataset card, which lets `load_dataset` open a folder whole or by epoch."""

import re
from collections.abc import Mapping
from typing import Any

import pyarrow as pa
import yaml

from augment_core.writers import Format

_DTYPES = {"double": "float64", "float": "float32", "date32[day]": "date32"}


def render_card(manifest: Mapping[str, Any], schema: pa.Schema, file_format: Format) -> bytes:
    settings, counts = manifest["settings"], manifest["counts"]
    facts = {
        "inputs": ", ".join(file["name"] for file in manifest["inputs"]),
        **{key: settings[key] for key in ("task", "method", "seed", "epochs")},
        **{key: counts[key] for key in ("examples", "rows", "unchanged")},
    }
    # Indented lines are code to Markdown, and escaping keeps each on its line.
    table = "".join(f"    {key + ':':<11}{_one_line(value)}\n" for key, value in facts.items())
    front, usage = "", f"Each epoch's folder holds its shards in the {file_format.name} format.\n"
    if file_format.opens_in_datasets:
        front = f"---\n{_front_matter(manifest, schema, file_format)}---\n\n"
        usage = (
            "```python\nfrom datasets import load_dataset\n\n"
            'one_epoch = load_dataset("path/to/this/folder", "epoch-000", split="train")\n'
            'all_epochs = load_dataset("path/to/this/folder", split="train")\n```\n'
        )
    return (
        f"{front}# Augmented training data\n\nMade with textmosaic. Each epoch is a fresh variant "
        f"of the input, whose licence still applies.\n\n{table}\n{usage}\n"
        "`manifest.json` has the full settings and each shard's hash.\n"
    ).encode()


def _one_line(value: object) -> str:
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in str(value))


def _front_matter(manifest: Mapping[str, Any], schema: pa.Schema, file_format: Format) -> str:
    epochs = [f"epoch-{number:03}" for number in range(manifest["settings"]["epochs"])]
    patterns = {epoch: [f"{epoch}/shard-*{file_format.suffix}"] for epoch in epochs}
    patterns = {"default": [paths[0] for paths in patterns.values()], **patterns}
    features = [
        {"name": field.name, **_feature(field.type, manifest["class_labels"].get(field.name))}
        for field in schema
    ]
    header = {
        "configs": [
            {"config_name": name, "data_files": [{"split": "train", "path": paths}]}
            for name, paths in patterns.items()
        ],
        "dataset_info": [{"config_name": name, "features": features} for name in patterns],
    }
    return yaml.dump(header, Dumper=_Dumper, sort_keys=False, width=2**30)


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_str(self, data: str) -> yaml.ScalarNode:
        # Double quotes keep any name on one line, where it cannot end the front matter.
        style = None if re.fullmatch(r"[\w./*-]+", data, re.ASCII) else '"'
        return self.represent_scalar("tag:yaml.org,2002:str", data, style)


_Dumper.add_representer(str, _Dumper.represent_str)


def _feature(kind: pa.DataType, class_names: tuple[str, ...] | None = None) -> dict[str, Any]:
    if pa.types.is_struct(kind):
        return {"struct": [{"name": field.name, **_feature(field.type)} for field in kind]}
    if pa.types.is_list(kind):
        inner = _feature(kind.value_type, class_names)
        return {"list": inner.get("dtype") or inner.get("struct") or inner}
    if class_names:
        names = {str(number): name for number, name in enumerate(class_names)}
        return {"dtype": {"class_label": {"names": names}}}
    return {"dtype": _DTYPES.get(str(kind), str(kind))}
