"""Text that a chat model writes: what it is asked, and the checks that decide what is kept."""
