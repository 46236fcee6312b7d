"""The checked input, in mapped files that workers share."""
