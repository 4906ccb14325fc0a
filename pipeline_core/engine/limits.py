"""Every stated limit of a run. Passing one ends it with the outcome `limit`."""

from collections.abc import Iterable
from math import prod

from pipeline_core.engine.errors import Limit

MAX_SOURCE = 100_000  # Bytes of program text.
MAX_NESTING = 100  # Levels of syntax inside one another.
MAX_DEPTH = 200  # Calls inside one another.
PYTHON_FRAMES = 20 * MAX_DEPTH  # The interpreter needs several for each call of the program.
MAX_STEPS = 3_000_000  # Statements, calls and turns of a loop. A move of the pipeline counts too.
MAX_TICKS = 1_000_000  # Moves of the pipeline.
MAX_OUTPUT = 1_000_000  # Printed characters.
MAX_BITS = 20_000  # Of one whole number.
MAX_MEMORY = 128 * 2**20  # Bytes of strings, containers, arrays and files, in all.
MAX_STAGES = 150  # Of one pipeline.
MAX_GIVEN = 256 * 2**20  # Bytes of the files that a program is given, apart from MAX_MEMORY.
MAX_COST = 86_400  # Seconds, of one sleep or of a cost that is set on a stage.
MAX_CORES = 256
MAX_WORKERS = 64  # Of one DataLoader.
MAX_FILES = 10_000  # Folders count too.


def check_size(size: int | float) -> None:
    """Call before allocating `size` bytes."""
    if size > MAX_MEMORY:
        raise Limit(f"the program needs more than {MAX_MEMORY // 2**20} MB of memory")


def check_array(shape: Iterable[int], itemsize: int = 8) -> None:
    """Call before allocating an array. An empty axis does not excuse the others."""
    check_size(prod(max(int(size), 1) for size in shape) * max(itemsize, 1))
