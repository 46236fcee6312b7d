"""Looking before training: a preview of rows, and checks of an input or an output folder."""
