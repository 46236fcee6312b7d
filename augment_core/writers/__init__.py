"""The table of output formats."""

from augment_core.writers import arrow, conll, jsonl, mrqa, squad
from augment_core.writers.spec import Format, Target

__all__ = ["FORMATS", "Format", "Target"]

FORMATS = {
    file_format.name: file_format
    for file_format in (
        arrow.ARROW,
        jsonl.JSONL,
        arrow.PARQUET,
        squad.SQUAD,
        mrqa.MRQA,
        conll.CONLL,
    )
}
