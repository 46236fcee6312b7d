EXAMPLES = ""


def preview() -> None:
    pass
