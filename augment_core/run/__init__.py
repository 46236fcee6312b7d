"""Running a recipe: the corpus, its epochs, and the shards they become."""
