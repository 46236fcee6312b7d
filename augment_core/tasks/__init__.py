"""The table of tasks."""

from typing import Any

from augment_core.readers.options import ReadOptions
from augment_core.tasks import classification, ner, qa, summarization
from augment_core.tasks.spec import Task

__all__ = ["TASKS", "Task", "read_options"]

TASKS = {task.name: task for task in (qa.TASK, ner.TASK, summarization.TASK, classification.TASK)}


def read_options(task: str, **options: Any) -> ReadOptions:
    schemas = {name: one.schema for name, one in TASKS.items()}
    return ReadOptions(task=task, schema=schemas[task], schemas=schemas, **options)
