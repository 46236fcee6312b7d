"""Fine-tuning with and without a recipe. Only `fit` and the task modules import torch."""
