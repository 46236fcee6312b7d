"""Containers: each turns one kind of file into rows, and knows little of tasks."""
