"""Language models and their cache. Nothing here knows of labels, and nothing here prints."""
