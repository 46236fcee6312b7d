"""The dataset card, which lets `load_dataset` open a folder whole or by epoch.

People add to a card, so it is mended rather than replaced: their words and keys stay.
"""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import orjson
import pyarrow as pa
import yaml

from augment_core.base import manifest
from augment_core.output.features import features_of
from augment_core.writers import FORMATS

Manifest = Mapping[str, Any]
Header = dict[str, Any]  # the card's front matter

_FRONT_MATTER = re.compile(r"\s*---\r?\n(.*?)\r?\n---(?:\r?\n){0,2}", re.DOTALL)


def card_fault(folder: Path, written: Manifest) -> str | None:
    """What is wrong with a folder's card, to follow its name in a message. Edits are no fault."""
    if not (folder / manifest.CARD).is_file():
        return "is missing"
    card = _read(folder)
    header, body = _split(card)
    if not card or _is_cut(body, _body(written)):
        return "is empty, cut off or not text"
    if _is_loadable(written) and not _declares(header, _configs(written)):
        return "does not declare the epochs, so load_dataset cannot open them"
    return None


def mended_card(folder: Path, written: Manifest, schema: pa.Schema) -> bytes:
    """The card that the folder should have: ours, with whatever was added to the one there."""
    our_header, our_body = _header(written, schema), _body(written)
    card = _read(folder)
    header, body = _split(card)
    if _is_cut(body, our_body) or _is_cut_header(card):
        body = our_body
    elif card_fault(folder, written) is None and _hashes(header) >= _hashes(our_header):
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
    """The card's text, or "" if it has none. A crash can leave zeros or noise in a file."""
    path = folder / manifest.CARD
    text = path.read_bytes().decode("utf-8-sig", "replace") if path.is_file() else ""
    is_noise = "\0" in text or ("\N{REPLACEMENT CHARACTER}" in text and "textmosaic" not in text)
    return "" if is_noise else text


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


def _is_cut(body: str, our_body: str) -> bool:
    body = body.strip().removesuffix("\N{REPLACEMENT CHARACTER}")  # half of a character
    return body != our_body.strip() and our_body.startswith(body)


def _is_cut_header(card: str) -> bool:
    start = "---\nconfigs:\n"
    opens_as_ours = card.startswith(start) or start.startswith(card)
    return opens_as_ours and not _FRONT_MATTER.match(card) and "\n\n" not in card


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
    features = features_of(schema, written["class_labels"], from_json=not file_format.is_binary)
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


def _body(written: Manifest) -> str:
    settings, counts = written["settings"], written["counts"]
    facts = {
        "inputs": ", ".join(file["name"] for file in written["inputs"]),
        **{key: settings.get(key) for key in ("task", "method", "seed", "epochs")},
        **{key: counts.get(key) for key in ("examples", "rows", "unchanged")},
    }
    # Indented lines are code to Markdown, and escaping keeps each on its line.
    table = "".join(f"    {key + ':':<11}{_one_line(value)}\n" for key, value in facts.items())
    if _is_loadable(written):
        usage = (
            "```python\nfrom datasets import load_dataset\n\n"
            'one_epoch = load_dataset("path/to/this/folder", "epoch-000", split="train")\n'
            'all_epochs = load_dataset("path/to/this/folder", split="train")\n```\n'
        )
    else:
        usage = f"Each epoch's folder holds its shards in the {settings['format']} format.\n"
    return (
        "# Augmented training data\n\nMade with textmosaic. Each epoch is a fresh variant "
        f"of the input, whose licence still applies.\n\n{table}\n{_about_models(written)}{usage}\n"
        "`manifest.json` has the full settings and each shard's hash.\n"
    )


def _about_models(written: Manifest) -> str:
    steps = written["settings"].get("model_steps")
    if not steps:
        return ""
    lines = []
    for step in steps:
        counts = f"{step['accepted']:,} candidates accepted, {sum(step['rejected'].values()):,} not"
        lines.append(f"    {_one_line(step['method'])} by {_one_line(step['model'])}: {counts}\n")
    # Only a format whose columns have no names needs the manifest to list them.
    which = (
        "This format cannot say which rows hold it."
        if written["columns"]
        else "The rows that hold it have `model_written` set to true."
    )
    return (
        f"A language model wrote some of the text. {which} A program checked their offsets and "
        "tags, but no person checked their meaning. The model's licence may apply to them.\n\n"
        f"{''.join(lines)}\n"
    )


def _one_line(value: object) -> str:
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in str(value))


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_str(self, data: str) -> yaml.ScalarNode:
        # Double quotes keep any name on one line, where it cannot end the front matter.
        style = None if re.fullmatch(r"[\w./*-]+", data, re.ASCII) else '"'
        return self.represent_scalar("tag:yaml.org,2002:str", data, style)


_Dumper.add_representer(str, _Dumper.represent_str)
