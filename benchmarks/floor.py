"""The floor: parse a JSONL file once, and write it back unchanged for each epoch.

Usage: floor.py SOURCE FOLDER EPOCHS
"""

import sys
from pathlib import Path

import orjson


def copy(source: Path, folder: Path, epochs: int) -> None:
    with source.open("rb") as file:
        records = list(map(orjson.loads, file))
    folder.mkdir()
    for number in range(epochs):
        with (folder / f"epoch-{number}.jsonl").open("wb") as file:
            for record in records:
                file.write(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))


if __name__ == "__main__":
    copy(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
