"""A saved Jupyter notebook as one program, with a prompt before each of its code cells."""

import re

from pipeline_core.text import BadInput

MAX_NOTEBOOK = 50_000_000  # Characters. Most of a notebook is the pictures that it has shown.

CELL = re.compile(r"\s*In\s?\[[\d\s*]*\]:\s?")


def program_in(text: str) -> str:
    """Text that is not a notebook is unchanged. Raises ValueError for a damaged one."""
    if not re.match(r'\ufeff?\s*\{\s*"(cells|metadata|nbformat)"\s*:', text):
        return text
    if len(text) > MAX_NOTEBOOK:
        raise BadInput("editor.too_large", {"megabytes": MAX_NOTEBOOK // 10**6})
    import json  # Only notebooks need it, and it slows start-up.

    try:
        cells = json.loads(text.removeprefix("\ufeff"))["cells"]
        sources = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise BadInput("problem.damaged_notebook", {}) from None
    if not any(map(str.strip, sources)):
        raise BadInput("problem.empty_notebook", {})
    return "\n".join(
        f"In [{number}]:\n{source.rstrip()}\n" for number, source in enumerate(sources, 1)
    )


def place_in_cell(program: str, line: int) -> tuple[int, int] | None:
    """The number of the code cell that holds this line, and the line's number within it."""
    starts = [n for n, text in enumerate(program.split("\n")[:line], 1) if CELL.fullmatch(text)]
    return (len(starts), line - starts[-1]) if starts else None
