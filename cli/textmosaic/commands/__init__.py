"""One module for each command: its options, and how it shows its result.

A module holds a function of the command's name, and the `EXAMPLES` that end its help.
"""

COMMANDS = ("split", "augment", "preview", "validate", "methods", "score", "ensemble", "trial")
