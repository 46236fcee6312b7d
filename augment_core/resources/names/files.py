"""Name lists as files: lines of TYPE<tab>name, or a JSON object of lists."""

import difflib
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

import orjson

from augment_core.base.errors import RunError, UsageError, excerpt
from augment_core.base.files import write_atomically

Lists = dict[str, list[str]]


def read_names(name: str) -> Lists:
    try:
        text = Path(name).expanduser().read_text(encoding="utf-8-sig")
        pairs = list(
            _from_json(text) if text.lstrip().startswith(("{", "[")) else _from_lines(text)
        )
    except UnicodeDecodeError as error:
        raise UsageError(f"names={name} is not UTF-8 text. Save it as UTF-8.") from error
    except (OSError, ValueError) as error:
        raise UsageError(f"names={name} cannot be read: {error}") from error
    lists: dict[str, dict[str, None]] = {}
    for kind, written in pairs:
        if tidy := " ".join(written.split()):
            lists.setdefault(kind.strip(), {})[tidy] = None
    if not lists:
        raise UsageError(f"names={name} holds no names.")
    return {kind: list(names) for kind, names in lists.items()}


def save_names(lists: Mapping[str, Sequence[str]], name: str) -> None:
    """Never replaces other lists, which the user may have edited."""
    path = Path(name).expanduser()
    if path.suffix.lower() == ".json":
        content = orjson.dumps(lists, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)
    else:
        content = "".join(f"{kind}\t{new}\n" for kind in lists for new in lists[kind]).encode()
    try:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, [content], path.parent)
        elif not path.is_file() or path.read_bytes() != content:
            raise UsageError(
                f"save={name} exists, and does not hold these lists. Choose another name, "
                f"or draw from that file with mention-replace:names={name}."
            )
    except OSError as error:
        raise RunError(f"save={name} cannot be written: {error.strerror}.") from error


def match_type(given: str, real: Collection[str], where: str) -> str:
    """The data's entity type that `given` spells, in any letter case."""
    alike = [kind for kind in real if kind.casefold() == given.casefold()]
    if given in real or len(alike) == 1:
        return given if given in real else alike[0]
    if not real:
        raise UsageError(f"{where} has the type {given!r}, but the data holds no entities.")

    def likeness(kind: str) -> tuple[bool, float]:
        ours, theirs = kind.casefold(), given.casefold()
        # Tags are often the first letters of a word: PER for person.
        is_short_form = bool(ours) and (theirs.startswith(ours) or ours.startswith(theirs))
        return is_short_form, difflib.SequenceMatcher(None, ours, theirs).ratio()

    raise UsageError(
        f"{where} has the unknown type {excerpt(given)}. "
        f"Did you mean {max(sorted(real), key=likeness)!r}? "
        f"The data's types are: {', '.join(map(repr, sorted(real)))}."
    )


def _from_json(text: str) -> Iterator[tuple[str, str]]:
    lists = orjson.loads(text)
    if not isinstance(lists, dict):
        raise ValueError('it must be an object of lists, such as {"PER": ["Ada Lovelace"]}')
    # Tools often put the lists under one key, beside facts about how they were made.
    inner = [value for value in lists.values() if isinstance(value, dict) and _are_lists(value)]
    if len(inner) == 1 and not any(isinstance(value, list) for value in lists.values()):
        lists = inner[0]
    for kind, names in lists.items():
        if not _are_lists({kind: names}):
            raise ValueError(f"the value of {excerpt(kind)} is not a list of strings")
        yield from ((kind, name) for name in names)


def _are_lists(values: dict[str, object]) -> bool:
    return bool(values) and all(
        isinstance(names, list) and all(isinstance(name, str) for name in names)
        for names in values.values()
    )


def _from_lines(text: str) -> Iterator[tuple[str, str]]:
    for number, line in enumerate(text.split("\n"), 1):
        cells = line.rstrip().split("\t")
        is_heading = number == 1 and line.casefold().split() in (
            ["type", "name"],
            ["label", "name"],
        )
        if not line.strip() or line.startswith("#") or is_heading:
            continue
        if len(cells) != 2:
            raise ValueError(f"line {number} needs a type, one tab and a name: {excerpt(line)}")
        yield cells[0], _unquoted(cells[1].strip())


def _unquoted(cell: str) -> str:
    """Spreadsheets put quotes around a cell that holds a comma or a quote."""
    if len(cell) > 2 and cell[0] == cell[-1] == '"' and ("," in cell or '""' in cell):
        return cell[1:-1].replace('""', '"')
    return cell
