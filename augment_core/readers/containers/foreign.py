"""Formats that we know but do not read. Each refusal names the format, and what to export."""

import re
from collections.abc import Collection, Sequence

from augment_core.text.tags import parse_tag

SAVE_AS = "Save it as an Excel workbook (.xlsx) or as CSV UTF-8."
_BINARY = {
    rb"\xd0\xcf\x11\xe0": f"it is an old Excel file (.xls), or one with a password. {SAVE_AS}",
    rb"%PDF-": "it is a PDF, which holds no labels. Export them from your annotation tool.",
    rb"SQLite format 3": "it is an SQLite database. Export JSONL, as `prodigy db-out` does.",
    rb"\x80[\x02-\x05]": "it is a Python pickle, which is unsafe to open. Save it as JSONL.",
    rb"7z\xbc\xaf|Rar!\x1a": "it is an archive. Unpack it, and name the files in it.",
}
# By the file's first line.
_TEXT = {
    r"#FORMAT=WebAnno": "it is WebAnno TSV. In INCEpTION or WebAnno, export CoNLL 2002.",
    r"<\?xml|<xmi:XMI": "it is XML, such as XMI or BioC. Export CoNLL 2002, brat or JSONL.",
    r"(?i:<!doctype html|<html)": "it is a web page. Download the raw file that it shows.",
    r"version https://git-lfs": "it is a Git LFS pointer, not the data. Run `git lfs pull`.",
    r"(?i:@relation\s+[^\t]+$)": "it is Weka's ARFF. Save it as CSV.",
    r"\d+\|t\|": "it is PubTator. Convert it to brat or CoNLL.",
    r"""version: ?["']?\d\.\d|nlu:$|## intent:""": (
        "it is Rasa's YAML or Markdown. Convert it with `rasa data convert nlu --format json`."
    ),
    r"T\d+\t\S+ \d+ \d+[\d ;]*\t": "it holds brat's annotations. Name the folder with the texts.",
    r"(?=.*[/|]O\b)\S+[/|][A-Z][\w-]*( \S+[/|][A-Z][\w-]*)+$": (
        "its tags stand inside its words, as in word/TAG or spaCy's .iob. Put one token and its "
        "tag on each line, or make a DocBin with `spacy convert`."
    ),
    r"[A-Za-z_]+ = \[": "it is Python code. Save its list with json.dump.",
    r"(?s:.{257}ustar[\0 ])": "it is a tar archive. Unpack it, and name the files in it.",
}


def binary_refusal(start: bytes) -> str | None:
    return next((refusal for opening, refusal in _BINARY.items() if re.match(opening, start)), None)


def text_refusal(lines: Sequence[str]) -> str | None:
    first = lines[0][:1000].strip().lstrip('"')
    if parse_tag(_last_of_several(first)):
        return None  # a token and its tag, however the token is spelt
    return next((refusal for opening, refusal in _TEXT.items() if re.match(opening, first)), None)


def zip_refusal(members: Collection[str]) -> str:
    """For a zip file that is no Excel workbook."""
    if "content.xml" in members:
        return f"it is an OpenDocument file. {SAVE_AS}"
    if any(name == "xl/workbook.bin" or name.endswith(".iwa") for name in members):
        return f"it is a binary workbook (.xlsb or Numbers). {SAVE_AS}"
    if "word/document.xml" in members:
        return "it is a Word document, which holds no labels. Put the texts and labels in a table."
    return "it is a zip archive. Unpack it, and name the files or the folder in it."


def suffix_refusal(lines: Sequence[str]) -> str | None:
    """For token lines in which no column holds tags that we know."""
    if any(re.fullmatch(r"[A-Z]+[-_]B", _last_of_several(line)) for line in lines):
        return "its tags end with their prefix, as PER-B does. Spell them as B-PER."
    return None


def conllu_refusal(lines: Sequence[str]) -> str | None:
    """For token lines in which no column holds tags and nothing else."""
    if sum(bool(re.match(r"\d[\d.-]*(\t[^\t]*){9}$", line)) for line in lines) <= len(lines) / 2:
        return None
    return (
        "it is CoNLL-U, and entities inside its last column (MISC) are not read. "
        "Export CoNLL 2002, or the IOB2 files of the corpus."
    )


def _last_of_several(line: str) -> str:
    """The word that would be the tag, if the line has a token before it."""
    words = line.split()
    return words[-1] if len(words) > 1 else ""
