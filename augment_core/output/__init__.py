"""Writing a run: where its rows go, the shards they become, and who makes them."""
