"""Each task's metric, by the task's name."""

from augment_core.tasks.metrics import answers, classes, entities, summaries

METRICS = {
    "qa": answers.METRIC,
    "ner": entities.METRIC,
    "summarization": summaries.METRIC,
    "classification": classes.METRIC,
}
