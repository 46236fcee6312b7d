"""The table of tasks."""

from augment_core.tasks import classification, ner, qa, summarization
from augment_core.tasks.spec import Task

__all__ = ["TASKS", "Task"]

TASKS = {task.name: task for task in (qa.TASK, ner.TASK, summarization.TASK, classification.TASK)}
