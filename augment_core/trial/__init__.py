"""Comparing recipes by training with each. Importing `grid` imports torch."""
