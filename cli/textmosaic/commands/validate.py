EXAMPLES = ""


def validate() -> None:
    pass
