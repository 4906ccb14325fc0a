"""`tf.Session`: where a graph meets the scheduler."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np

from pipeline_core.engine.errors import Unsupported
from pipeline_core.engine.graph import Evaluation, Node, operations
from pipeline_core.engine.values import Element, Value, fits
from pipeline_core.tf import nest
from pipeline_core.tf.base import Exposed, export, failure, refuse
from pipeline_core.tf.dtypes import STRING, to_array
from pipeline_core.tf.runtime import current
from pipeline_core.tf.tensor import EagerTensor, Operation, Tensor, to_numpy


def run_on_main(nodes: Sequence[Node], feeds: Mapping[Node, Element] = {}) -> Evaluation:
    runtime = current()
    if not all(thread.done for thread in runtime.world.threads[1:]):
        runtime.contended += operations(nodes)
    runtime.world.observer.fetching(runtime.runners, nodes)
    return runtime.world.run(nodes, feeds)


@export(v1="Session")
class Session(Exposed):
    NAMES = ("run", "close")

    def __init__(self, target: Any = "", graph: Any = None, config: Any = None) -> None:
        refuse(target=target or None, graph=graph, config=config)
        if current().session is not None:
            raise Unsupported("two sessions open at once")
        current().session = self
        self.is_default = False
        self._was_eager = current().eager

    def __enter__(self) -> Self:
        # The block makes the session's graph the default, which suspends eager execution.
        self.is_default, current().eager = True, False
        return self

    def __exit__(self, *error: object) -> None:
        self.is_default, current().eager = False, self._was_eager
        self.close()

    def close(self) -> None:
        if current().session is self:
            current().session = None
            current().world.close_session()

    def run(self, fetches: Any, feed_dict: Any = None) -> Any:
        if current().session is not self:
            raise failure(RuntimeError, "the session is closed")
        leaves = nest.flatten(fetches, lists=True)
        for leaf in leaves:
            if isinstance(leaf, EagerTensor) or not isinstance(leaf, Tensor | Operation):
                raise Unsupported(f"fetching a {type(leaf).__name__}")
        nodes = [leaf.output.node if isinstance(leaf, Tensor) else leaf.node for leaf in leaves]
        feeds = dict(_feed(tensor, value) for tensor, value in (feed_dict or {}).items())
        wanted = [leaf.output for leaf in leaves if isinstance(leaf, Tensor)]
        values = run_on_main(nodes, feeds).values(wanted)
        current().world.observer.fetched(values)
        arrays = (to_numpy(value.array) for value in values)
        results = [next(arrays) if isinstance(leaf, Tensor) else None for leaf in leaves]
        return nest.pack(fetches, results, lists=True)


def _feed(tensor: Tensor, value: Any) -> tuple[Node, Element]:
    node = tensor.output.node
    if type(node) is not Node:
        raise Unsupported("feeding a tensor that is not a placeholder")
    if tensor.dtype is STRING:
        array = to_array(value, STRING)
    else:
        array = np.array(value, tensor.dtype.numpy)
    if tensor.static is not None and not fits(array.shape, tensor.static):
        raise failure(ValueError, f"cannot feed shape {array.shape} to {tensor.static}")
    return node, (Value(array),)
