"""The labels of classification, spelt alike whether they come as numbers or as names."""

from augment_core.tasks.metrics.classes import class_names_of as class_names_of
