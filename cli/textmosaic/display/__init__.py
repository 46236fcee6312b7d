"""What the terminal and a preview page show."""
