"""Print a Markdown table, a row at a time."""


def header(first: str, *others: str) -> None:
    row(first, *others)
    print("|---|" + "--:|" * len(others))


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)
