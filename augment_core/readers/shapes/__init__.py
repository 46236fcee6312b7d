"""Shapes: each checks the rows of one task, in one arrangement, into records."""
