"""Training a model, and labelling with it."""
