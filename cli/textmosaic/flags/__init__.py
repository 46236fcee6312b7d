"""The flags that commands share, and the same settings as keywords or in a config."""
