"""The table of output formats."""

from augment_core.writers import (
    arrow,
    conll,
    csv,
    docbin,
    flat_json,
    jsonl,
    label_studio,
    mrqa,
    squad,
    xlsx,
)
from augment_core.writers.spec import Format, Target

__all__ = ["FORMATS", "Format", "Target"]

# Where formats share a suffix, a file's name means the first that suits the task.
FORMATS = {
    file_format.name: file_format
    for file_format in (
        arrow.ARROW,
        arrow.PARQUET,
        squad.SQUAD,
        jsonl.JSONL,
        flat_json.JSON,
        mrqa.MRQA,
        conll.CONLL,
        csv.CSV,
        xlsx.XLSX,
        docbin.SPACY,
        label_studio.LABEL_STUDIO,
    )
}
