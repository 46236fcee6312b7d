"""Making an epoch's rows: a chain of stages, one for each step of the recipe."""
