"""A request, resolved into a corpus and into steps with their resources."""
