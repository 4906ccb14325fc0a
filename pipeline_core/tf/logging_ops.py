"""Logging and `tf.print`. Both write to standard error, which is not kept."""

from typing import Any

from pipeline_core.engine.errors import Unsupported
from pipeline_core.interpreter.library.log import LEVELS, Logger, log, set_verbosity
from pipeline_core.tf.base import export, integer
from pipeline_core.tf.graphs import control_dependencies, group
from pipeline_core.tf.runtime import current
from pipeline_core.tf.tensors import nest
from pipeline_core.tf.tensors.creation import identity
from pipeline_core.tf.tensors.tensor import Operation, Tensor

for _name in ("DEBUG", "INFO", "WARN", "ERROR", "FATAL"):
    export(v1=f"logging.{_name}")(LEVELS[_name])
export(v1="logging.debug logging.info logging.warn logging.warning logging.error")(log)
export("autograph.set_verbosity", v1="logging.set_verbosity")(set_verbosity)
export("get_logger")(Logger)


def _tensors(values: Any) -> list[Tensor]:
    return [leaf for leaf in nest.flatten(values, lists=True) if isinstance(leaf, Tensor)]


@export("print")
def print_(*inputs: Any, summarize: Any = 3, sep: Any = " ", end: Any = "\n") -> Operation | None:
    if not isinstance(sep, str) or not isinstance(end, str) or integer("summarize", summarize) < -1:
        raise Unsupported("tf.print with this sep, end or summarize")
    return None if current().eager else group(_tensors(inputs))


@export(v1="Print")
def print_v1(
    input_: Any, data: Any, message: Any = None, first_n: Any = None, summarize: Any = None
) -> Tensor:
    if (
        not isinstance(data, list | tuple)
        or any(x is None for x in data)
        or not isinstance(message, str | None)
    ):
        raise Unsupported("data that is not a list of values, or a message that is not text")
    for name, count in ("first_n", first_n), ("summarize", summarize):
        integer(name, 0 if count is None else count)
    with control_dependencies(_tensors(data)), current().naming(None, "Print"):
        result: Tensor = identity(input_)
    result.label = None
    return result
