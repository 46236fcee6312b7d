"""What is prepared once, before any row is made."""
