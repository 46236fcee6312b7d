"""Fine-tuning with and without a recipe. Importing `run` imports torch."""
