"""Words, tags and languages: what can be said of one text, with no corpus at hand."""
