"""What each task's predictions are, and how they are scored."""
