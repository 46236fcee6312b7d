"""The dataset card, which lets `load_dataset` open a folder whole or by epoch.

People add to a card, so it is mended rather than replaced: their words and keys stay.
"""

import hashlib
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import orjson
import pyarrow as pa
import yaml

from augment_core.base import manifest
from augment_core.base.errors import one_line
from augment_core.writers import FORMATS

Manifest = Mapping[str, Any]
Header = dict[str, Any]  # the card's front matter

_FRONT_MATTER = re.compile(r"\s*---\r?\n(.*?)\r?\n---(?:\r?\n){0,2}", re.DOTALL)
_DTYPES = {"double": "float64", "float": "float32", "halffloat": "float16", "date32[day]": "date32"}
_AUGMENTED = (
    "# Augmented training data\n\nMade with textmosaic. Each epoch is a fresh variant of the "
    "input, whose licence still applies."
)
_LABELLED = (
    "# Model-labelled data\n\nMade with textmosaic. A model gave these labels, and no person "
    "checked them. The input's licence still applies, and the model's may too."
)


def card_fault(folder: Path, written: Manifest) -> str | None:
    """What is wrong with a folder's card, to follow its name in a message. Edits are no fault."""
    if not (card := _read(folder)):
        return "is missing or empty"
    if _is_loadable(written) and not _declares(_split(card)[0], _configs(written)):
        return "does not declare the epochs, so load_dataset cannot open them"
    return None


def mended_card(folder: Path, written: Manifest, schema: pa.Schema) -> bytes:
    """The card that the folder should have: our configs, and the rest of the one that is there."""
    our_header = _header(written, schema)
    header, body = _split(_read(folder) or _body(written))
    if card_fault(folder, written) is None and _hashes(header) >= _hashes(our_header):
        return (folder / manifest.CARD).read_bytes()
    for key, ours in our_header.items():
        names = [entry["config_name"] for entry in ours]
        added = [entry for entry in _entries(header, key) if entry.get("config_name") not in names]
        header[key] = [*ours, *added]
    if not header:
        return body.encode()
    front_matter = yaml.dump(header, Dumper=_Dumper, sort_keys=False, width=2**30)
    return f"---\n{front_matter}---\n\n{body}".encode()


def _read(folder: Path) -> str:
    """The card's text, or "" if it has none. A power cut can leave only zeros in a file."""
    path = folder / manifest.CARD
    return path.read_bytes().strip(b"\0").decode("utf-8-sig", "replace") if path.is_file() else ""


def _split(card: str) -> tuple[Header, str]:
    """Front matter that cannot be parsed counts as part of the body."""
    if found := _FRONT_MATTER.match(card):
        try:
            header = yaml.load(found.group(1), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        except (yaml.YAMLError, ValueError):
            header = None
        if isinstance(header, dict):
            return header, card[found.end() :]
    return {}, card


def _entries(header: Header, key: str) -> list[dict[str, Any]]:
    entries = header.get(key)
    return [one for one in entries if isinstance(one, dict)] if isinstance(entries, list) else []


def _declares(header: Header, configs: Mapping[str, Any]) -> bool:
    def names_with(key: str, part: str) -> set[str]:
        return {str(one.get("config_name")) for one in _entries(header, key) if one.get(part)}

    declared = names_with("configs", "data_files") & names_with("dataset_info", "features")
    return declared >= configs.keys()


def _hashes(header: Header) -> set[str]:
    return {str(config.get("description")) for config in _entries(header, "configs")}


def _is_loadable(written: Manifest) -> bool:
    file_format = FORMATS.get(written["settings"]["format"])
    return file_format is not None and file_format.opens_in_datasets


def _configs(written: Manifest) -> dict[str, list[dict[str, Any]]]:
    """The shards of each config."""
    configs = {"default": written["shards"]}
    for shard in written["shards"]:
        configs.setdefault(shard["path"].partition("/")[0], []).append(shard)
    return configs


def _header(written: Manifest, schema: pa.Schema) -> Header:
    if not _is_loadable(written):
        return {}
    file_format = FORMATS[written["settings"]["format"]]
    features = _features(schema, written["class_labels"], from_json=not file_format.is_binary)
    configs = []
    for name, shards in _configs(written).items():
        epochs = dict.fromkeys(shard["path"].partition("/")[0] for shard in shards)
        paths = [f"{epoch}/shard-*{file_format.suffix}" for epoch in epochs]
        # `datasets` keys its cache by the card's configs and not by the files, so without this
        # hash it would go on serving the rows of a run that has been replaced.
        content = orjson.dumps([features, [shard["sha256"] for shard in shards]])
        configs.append(
            {
                "config_name": name,
                "description": f"sha256-{hashlib.sha256(content).hexdigest()}",
                "data_files": [{"split": "train", "path": paths}],
            }
        )
    infos = [{"config_name": config["config_name"], "features": features} for config in configs]
    return {"configs": configs, "dataset_info": infos}


def _features(
    schema: pa.Schema, class_labels: Mapping[str, Sequence[str]], *, from_json: bool
) -> list[dict[str, Any]]:
    """Arrow's types as a card declares them."""
    return [
        {"name": field.name, **_feature(field.type, class_labels.get(field.name, ()), from_json)}
        for field in schema
    ]


def _feature(kind: pa.DataType, class_names: Sequence[str], from_json: bool) -> dict[str, Any]:
    if pa.types.is_struct(kind):
        return {"struct": _features(pa.schema(kind), {}, from_json=from_json)}
    if pa.types.is_list(kind):
        inner = _feature(kind.value_type, class_names, from_json)
        return {"list": inner.get("dtype") or inner.get("struct") or inner}
    if class_names:
        names = {str(number): name for number, name in enumerate(class_names)}
        return {"dtype": {"class_label": {"names": names}}}
    # `datasets` parses dates and decimals from JSON's strings, but these it must take as text.
    if from_json and (pa.types.is_time(kind) or pa.types.is_duration(kind)):
        return {"dtype": "string"}
    if isinstance(kind, pa.BaseExtensionType):  # a UUID, which `datasets` has no type for
        return {"dtype": "string" if from_json else "binary"}
    return {"dtype": _DTYPES.get(str(kind), str(kind))}


def _body(written: Manifest) -> str:
    settings, counts = written["settings"], written["counts"]
    facts = {
        "inputs": ", ".join(file["name"] for file in written["inputs"]),
        **{key: settings.get(key) for key in ("task", "method", "model", "seed", "epochs")},
        **{key: counts.get(key) for key in ("examples", "rows", "unchanged")},
    }
    # Indented lines are code to Markdown, and escaping keeps each on its line.
    table = "".join(
        f"    {key + ':':<11}{one_line(value)}\n"
        for key, value in facts.items()
        if value is not None
    )
    if _is_loadable(written):
        usage = (
            "```python\nfrom datasets import load_dataset\n\n"
            'one_epoch = load_dataset("path/to/this/folder", "epoch-000", split="train")\n'
            'all_epochs = load_dataset("path/to/this/folder", split="train")\n```\n'
        )
    else:
        usage = f"Each epoch's folder holds its shards in the {settings['format']} format.\n"
    return (
        f"{_LABELLED if settings.get('model') else _AUGMENTED}\n\n{table}\n{_about_models(written)}"
        f"{usage}\n`manifest.json` has the full settings and each shard's hash.\n"
    )


def _about_models(written: Manifest) -> str:
    steps = written["settings"].get("model_steps")
    if not steps:
        return ""
    lines = []
    for step in steps:
        counts = f"{step['accepted']:,} candidates accepted, {sum(step['rejected'].values()):,} not"
        lines.append(f"    {one_line(step['method'])} by {one_line(step['model'])}: {counts}\n")
    which = "The rows that hold it have `model_written` set to true."
    if FORMATS[written["settings"]["format"]].roles:  # its columns have no names
        which = "This format cannot say which rows hold it."
    return (
        f"A language model wrote some of the text. {which} A program checked their offsets and "
        "tags, but no person checked their meaning. The model's licence may apply to them.\n\n"
        f"{''.join(lines)}\n"
    )


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_str(self, data: str) -> yaml.ScalarNode:
        # Double quotes keep any name on one line, where it cannot end the front matter.
        style = None if re.fullmatch(r"[\w./*-]+", data, re.ASCII) else '"'
        return self.represent_scalar("tag:yaml.org,2002:str", data, style)


_Dumper.add_representer(str, _Dumper.represent_str)
