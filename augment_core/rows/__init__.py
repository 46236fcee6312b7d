"""Examples and batches of them, the plans that methods make, and the one renderer."""
