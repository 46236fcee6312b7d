"""Train, dev and test sets from one input: what stays together, and which side it goes to."""
