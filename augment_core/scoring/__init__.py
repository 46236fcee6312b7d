"""Scoring predictions, and merging those of several models."""
