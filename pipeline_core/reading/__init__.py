"""Reads training code as it stands, for the structure of its pipelines at their real size.

The program runs in the interpreter, but nothing that it computes from data is computed: those
values are opaque. What is left is the calls that decide the order, with their arguments.
Importing `arrays`, `tf` and `torch` registers the handlers of those calls.
"""

import sys
from collections.abc import Mapping
from contextvars import Context
from functools import lru_cache
from typing import Any

from pipeline_core.engine.chance import SCHEDULERS
from pipeline_core.engine.errors import Limit, Unsupported
from pipeline_core.engine.limits import PYTHON_FRAMES
from pipeline_core.engine.world import World
from pipeline_core.interpreter.execution import EXECUTION, Execution
from pipeline_core.interpreter.outline import Outline, outline
from pipeline_core.reading import arrays, tf, torch  # noqa: F401
from pipeline_core.reading.entry_points import call_the_uncalled
from pipeline_core.reading.interpreter import LenientInterpreter
from pipeline_core.reading.pipelines import pipelines_of
from pipeline_core.reading.stand_ins import StandIns
from pipeline_core.reading.state import State, Stop, listed
from pipeline_core.reading.structure import Mode, Reading
from pipeline_core.tf.hooks.front_end import TensorFlow
from pipeline_core.torch.signs import uses_pytorch

_STEPS = 300_000


class _Untraced(TensorFlow):
    """No tensor has a value here, so there is nothing for AutoGraph to convert."""

    def __init__(self, state: State) -> None:
        self.state = state  # type: ignore[assignment]

    def converter_for(self, function: Any, outline: Outline) -> None:
        return None

    def missing_member(self, module: Any, name: str) -> None:
        return None

    def class_names(self) -> list[str]:
        return []

    def can_construct(self, kind: type) -> bool:
        return False


def read(source: str, values: Mapping[str, str] = {}, mode: Mode = "training") -> Reading:
    """`values` replace what would be assumed. Raises SyntaxError, or Limit for a huge text."""
    return _read(source, tuple(values.items()), mode)


@lru_cache(maxsize=16)
def _read(source: str, values: tuple[tuple[str, str], ...], mode: Mode) -> Reading:
    reading = Reading(outline(source), uses_pytorch(outline(source)))
    stand_ins = StandIns(dict(values), mode)
    state = State(World(SCHEDULERS["bursty"](0)), reading=reading, stand_ins=stand_ins)
    interpreter = LenientInterpreter(Execution(_Untraced(state)), state, reading.outline)
    Context().run(_run, interpreter)
    uses_tables = bool(reading.outline.identifiers & {"np", "numpy", "pd", "pandas", "df"})
    reading.pipelines = pipelines_of(reading, reading.outline.tree, uses_tables)
    reading.has_modes = state.stand_ins.has_modes
    reading.assumptions += state.stand_ins.flags
    if state.skipped:
        state.line = min(state.skipped.values())
        state.assume("skipped", names=listed(state.skipped))
    return reading


def _run(interpreter: LenientInterpreter) -> None:
    execution, state = interpreter.execution, interpreter.state
    EXECUTION.set(execution)
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 2 * PYTHON_FRAMES))
    for phase in interpreter.run, lambda: call_the_uncalled(interpreter):
        execution.steps = _STEPS
        try:
            phase()
        except (Limit, Unsupported, RecursionError):
            state.assume("stopped")
        except Stop as stop:
            state.reading.mistake = stop.mistake
            if stop.mistake is None:
                state.assume("stopped")
            return
