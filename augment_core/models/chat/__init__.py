"""Models that write text, in this process or on a server."""
