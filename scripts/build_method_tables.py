"""Rewrite the two generated tables of docs/methods.md from the code and the sample data.

Usage: python scripts/build_method_tables.py [--check]
"""

import re
import sys
from pathlib import Path
from typing import Any

import textmosaic
from augment_core.methods import METHODS
from augment_core.tasks import TASKS
from augment_core.text.tags import decode

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs/methods.md"
# The file and the id of the example that shows a task, and the methods that it shows.
SHOWN = {
    "qa": ("qa_flat.jsonl", "q04", "crop mosaic masking"),
    "classification": ("classification.csv", "0", "sr rs typo"),
    "ner": ("ner.conll", "0", "mention-replace token-replace segment-shuffle"),
}
Row = dict[str, Any]


def table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def overview() -> str:
    rows = []
    for name, method in METHODS.items():
        options = [
            f"`{key}={'...' if value == '' else value}`"
            for key, value in method.defaults.items()
            if key != "p"
        ]
        served = [task.name for task in TASKS.values() if not method.refusal(task)]
        tasks = "all" if len(served) == len(TASKS) else ", ".join(served)
        rows.append([f"`{name}`", method.summary, " ".join(options), tasks])
    return table(["Method", "What it does", "Options", "Tasks"], rows)


def examples() -> str:
    rows = []
    for task, (_, _, methods) in SHOWN.items():
        original = marked(variants(task, "none")[0])
        rows.append([f"Input for {task}", original])
        for method in methods.split():
            changed = (text for text in map(marked, variants(task, method)) if text != original)
            rows.append([f"`{method}`", next(changed)])
    return table(["Method", "Text"], rows)


def variants(task: str, recipe: str) -> list[Row]:
    name, wanted, _ = SHOWN[task]
    rows = textmosaic.augment(ROOT / "sample_data" / name, task=task, method=recipe, epochs=10)
    return [row for row in rows if row["id"] == wanted]


def marked(row: Row) -> str:
    """The row's text, with its first answer or its entities in bold."""
    if "tokens" in row:
        tokens = list(row["tokens"])
        for start, end, _ in decode(row["ner_tags"]):
            tokens[start] = f"**{tokens[start]}"
            tokens[end - 1] += "**"
        return " ".join(tokens)
    if "text" in row:
        return str(row["text"])
    text, start = row["context"], row["answers"]["answer_start"][0]
    end = start + len(row["answers"]["text"][0])
    return f"{text[:start]}**{text[start:end]}**{text[end:]}"


def main() -> None:
    page = current = PAGE.read_text(encoding="utf-8")
    for part in (overview, examples):
        place = re.search(rf"(?s)(?<=<!-- {part.__name__} -->\n).*?(?=<!-- end -->)", page)
        assert place
        page = f"{page[: place.start()]}{part()}\n{page[place.end() :]}"
    if "--check" not in sys.argv:
        PAGE.write_text(page, encoding="utf-8")
    elif page != current:
        sys.exit("docs/methods.md is out of date. Run: python scripts/build_method_tables.py")


if __name__ == "__main__":
    main()
