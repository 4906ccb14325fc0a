"""Reads and checks the costs that a timed run is given."""

import re
from collections.abc import Mapping
from math import nan

from pipeline_core.engine.limits import MAX_COST
from pipeline_core.text import BadInput
from pipeline_core.trace.timeline import MILLISECOND

MAX_MILLISECONDS = 1000 * MAX_COST


def milliseconds(name: str, given: object) -> float:
    """Text may have the unit, and a decimal comma unless that could separate thousands."""
    typed = re.sub(r",(?!\d{3}\b)", ".", str(given).strip().removesuffix("ms"))
    try:
        cost = float(typed)
    except ValueError:
        cost = nan
    if not 0 <= cost <= MAX_MILLISECONDS:
        facts = {"name": name[:40], "given": str(given)[:40], "most": f"{MAX_MILLISECONDS:,}"}
        raise BadInput("problem.cost", facts)
    return abs(round(cost, 6))  # The clock counts nanoseconds, and -0 is 0.


def in_nanoseconds(costs: Mapping[str, float]) -> dict[str, int]:
    return {name: round(milliseconds(name, cost) * MILLISECOND) for name, cost in costs.items()}
