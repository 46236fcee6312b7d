"""Name lists as files: lines of TYPE<tab>name, a JSON object of lists, or labelled data."""

import difflib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path

import orjson

from augment_core.base.errors import RunError, TextmosaicError, UsageError, excerpt, first_few
from augment_core.base.files import write_atomically
from augment_core.corpus.mixed import store_as_one_kind
from augment_core.corpus.store import Corpus
from augment_core.readers import read_records
from augment_core.readers.model import Report
from augment_core.resources.spec import Supplies
from augment_core.resources.spelling import is_shouted, spelling_of, unshouted
from augment_core.tasks import read_options

Lists = dict[str, list[str]]
_HEADINGS = (["type", "name"], ["label", "name"])


def read_names(name: str, supplies: Supplies) -> Lists:
    """The file's names, under the data's own types.

    Two columns of CoNLL look like a list, so a file is a list only if its types are the data's.
    """
    types = supplies.corpus.labels
    try:
        lists: Lists = {}
        for written, names in _read_list(name).items():
            # Some registers put every name in capitals. A list of acronyms has no spaces.
            all_shouted = all(map(str.isupper, names)) and any(" " in one for one in names)
            kind = match_type(written, types, f"names={name}")
            lists.setdefault(kind, []).extend(map(unshouted, names) if all_shouted else names)
        return lists
    except UsageError as as_list:
        try:
            return _read_labelled(name, supplies)
        except TextmosaicError as as_data:
            if isinstance(as_list.__cause__, FileNotFoundError):
                raise as_list from None
            raise UsageError(as_list, "\nNor does it serve as labelled data: ", as_data) from None


def save_names(lists: Lists, name: str) -> None:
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
        # The same names in another order, or another case, are the same lists.
        elif not path.is_file() or _lines(path.read_bytes()) != _lines(content):
            raise UsageError(
                f"save={name} exists, and does not hold these lists. Choose another name, "
                f"or draw from that file with mention-replace:names={name}."
            )
    except OSError as error:
        raise RunError(f"save={name} cannot be written: {error.strerror}.") from error


def _lines(content: bytes) -> set[str]:
    return {line.rstrip(",") for line in content.decode(errors="replace").lower().splitlines()}


def match_type(given: str, real: Collection[str], where: str) -> str:
    """The data's entity type that `given` spells, in any letter case."""
    if (kind := _same_type(given, real)) is not None:
        return kind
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


def _same_type(given: str, real: Collection[str]) -> str | None:
    if given in real:
        return given
    alike = [kind for kind in real if kind.casefold() == given.casefold()]
    return alike[0] if len(alike) == 1 else None


def _read_labelled(name: str, supplies: Supplies) -> Lists:
    report, options = Report(), read_options(supplies.task.name)
    records = read_records([Path(name).expanduser()], options, report)
    labelled = store_as_one_kind(records, supplies.task.fields, report)
    if report.problems:
        raise UsageError(str(report.problems[0]))
    lists: Lists = {}
    unknown = []
    for written, names in sorted(_mentions_in(labelled).items()):
        if (kind := _same_type(written, supplies.corpus.labels)) is None:
            unknown.append(written)
        else:
            lists.setdefault(kind, []).extend(names)
    lacked = f"has types that the data lacks: {first_few(list(map(repr, unknown)))}"
    if not lists:
        raise UsageError(f"it {lacked}." if unknown else "it holds no entities.")
    if unknown:
        supplies.notify(f"names={name} {lacked}. Their names are not used.")
    return lists


def _mentions_in(labelled: Corpus) -> Lists:
    """Each mention once, under the type that most of its occurrences have. A model's labels err."""
    if not len(labelled):
        return {}
    spelling = spelling_of(labelled)
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    forms: dict[str, Counter[str]] = defaultdict(Counter)
    for example in labelled:
        text = spelling.plain(example.text)
        for start, end, kind in example.spans:
            name = " ".join(spelling.plain(example.text[start:end]).split())
            name = unshouted(name) if is_shouted(name, text) else name
            votes[name.casefold()][kind] += 1
            # A capital that opens a text says nothing about how the name is written.
            forms[name.casefold()][name] += 1 if start else 0
    lists: Lists = {}
    for key, kinds in votes.items():
        ((kind, count),) = kinds.most_common(1)
        if 2 * count > kinds.total() and any(map(str.isalnum, key)):
            lists.setdefault(kind, []).append(forms[key].most_common(1)[0][0])
    return lists


def _read_list(name: str) -> Lists:
    try:
        text = Path(name).expanduser().read_text(encoding="utf-8-sig")
        parse = _from_json if text.lstrip().startswith(("{", "[")) else _from_lines
        pairs = list(parse(text))
    except UnicodeDecodeError as error:
        raise UsageError(f"names={name} is not a list in UTF-8.") from error
    except (OSError, ValueError) as error:
        raise UsageError(f"names={name} cannot be read as a list: {error}") from error
    lists: dict[str, dict[str, None]] = {}
    for kind, written in pairs:
        if tidy := " ".join(written.split()):
            lists.setdefault(kind.strip(), {})[tidy] = None
    if not lists:
        raise UsageError(f"names={name} holds no names.")
    return {kind: list(names) for kind, names in lists.items()}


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
        is_heading = number == 1 and line.casefold().split() in _HEADINGS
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
