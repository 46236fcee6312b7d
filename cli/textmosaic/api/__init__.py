"""The public Python functions and classes, which the package exports."""
