"""Checking an input, or an output folder against its manifest."""
