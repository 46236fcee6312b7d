"""Lists of names by entity type: the user's own, or grown from the data's mentions."""
