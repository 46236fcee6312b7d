"""What everything else builds on. Nothing here knows of texts or labels."""
