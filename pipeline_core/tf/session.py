"""`tf.Session`, which runs a graph's nodes in the engine, and its options."""

from contextlib import AbstractContextManager
from types import MethodType
from typing import Any, Self

import numpy as np

from pipeline_core.engine.chance import MAIN
from pipeline_core.engine.errors import (
    DeadlineExceededError,
    Hang,
    OutOfRangeError,
    Unsupported,
    failure,
)
from pipeline_core.engine.graph import (
    Default,
    Evaluation,
    Node,
    ProgramObject,
    operations,
    upstream,
)
from pipeline_core.engine.queue_ops import Enqueue
from pipeline_core.engine.values import Array, Element, Value, cause_of_misfit
from pipeline_core.engine.waits import first_fault
from pipeline_core.interpreter.exposed import Exposed
from pipeline_core.tf.base import export, integer, refuse
from pipeline_core.tf.data.dataset_base import DatasetBase
from pipeline_core.tf.data.iterators import GraphIterator
from pipeline_core.tf.fetch_history import FetchHistory
from pipeline_core.tf.graphs import Block, Graph, get_default_graph
from pipeline_core.tf.runtime import current
from pipeline_core.tf.session_protocol import SupportsRun
from pipeline_core.tf.shared_arrays import SharedArrays
from pipeline_core.tf.tensors import nest
from pipeline_core.tf.tensors.dtypes import STRING, to_array
from pipeline_core.tf.tensors.shapes import compatible
from pipeline_core.tf.tensors.sparse_and_ragged import Rows
from pipeline_core.tf.tensors.tensor import EagerTensor, Operation, Tensor, holds_tensor, to_numpy

_SHORTEST_TIMEOUT = 100  # Milliseconds. A shorter one may also end a request that can be served.


class _ProtoSettings(Exposed):
    """A message of settings. Only timeouts change what a program on one CPU prints."""

    def __init__(self, **settings: Any) -> None:
        for name, value in settings.items():
            if name not in self.SETTABLE:
                raise Unsupported(f"the option {name}; it can be one of {', '.join(self.SETTABLE)}")
            setattr(self, name, value)


@export(v1="GPUOptions")
class GPUOptions(_ProtoSettings):
    NAMES = SETTABLE = ("allow_growth", "per_process_gpu_memory_fraction")
    allow_growth, per_process_gpu_memory_fraction = False, 0.0


@export(v1="ConfigProto")
class ConfigProto(_ProtoSettings):
    NAMES = SETTABLE = (
        *("allow_soft_placement", "log_device_placement", "gpu_options"),
        *("inter_op_parallelism_threads", "intra_op_parallelism_threads"),
        "operation_timeout_in_ms",
    )
    allow_soft_placement = log_device_placement = False
    inter_op_parallelism_threads = intra_op_parallelism_threads = operation_timeout_in_ms = 0

    def __init__(self, **settings: Any) -> None:
        super().__init__(**{"gpu_options": GPUOptions()} | settings)


@export(v1="RunOptions")
class RunOptions(_ProtoSettings):
    NAMES = SETTABLE = ("timeout_in_ms",)
    timeout_in_ms = 0


def _timeout(milliseconds: Any) -> int:
    """0 means that there is none."""
    if 0 < (number := integer("a timeout", milliseconds)) < _SHORTEST_TIMEOUT:
        raise Unsupported(f"a timeout below {_SHORTEST_TIMEOUT} ms")
    return max(number, 0)


@export(v1="Session")
class Session(Exposed):
    NAMES: tuple[str, ...] = ("run", "close", "graph", "as_default")  # type: ignore[misc]

    def __init__(
        self, target: Any = "", graph: Graph | None = None, config: ConfigProto | None = None
    ) -> None:
        refuse(target=target or None)
        config = ConfigProto() if config is None else config
        if config.log_device_placement:
            raise Unsupported("log_device_placement=True, which prints every node")
        if not isinstance(graph, Graph | None):
            raise failure(TypeError, "graph must be a tf.Graph")
        self.graph: Graph = get_default_graph() if graph is None else graph
        self.identity = ProgramObject(current().site(in_graph=False))
        self.closed, self._enqueued = False, SharedArrays(8)
        self._history = FetchHistory()
        self._timeout = _timeout(config.operation_timeout_in_ms)
        if timing := current().world.timing:
            timing.size_pool(integer("a number of threads", config.inter_op_parallelism_threads))
        self._blocks: list[AbstractContextManager[Any]] = []

    def as_default(self) -> Block:
        sessions = current().sessions
        return Block(lambda: sessions.append(self), lambda: sessions.remove(self), self)

    def __enter__(self) -> Self:
        if self._blocks:
            raise failure(RuntimeError, "a session cannot be entered twice")
        # Making its graph the default suspends eager execution.
        self._blocks = [self.graph.as_default(), self.as_default()]
        for block in self._blocks:
            block.__enter__()
        return self

    def __exit__(self, *error: object) -> None:
        while self._blocks:
            self._blocks.pop().__exit__(None, None, None)
        self.close()

    def close(self) -> None:
        runtime, self.closed = current(), True
        runtime.world.inactive_sessions.pop(self.identity, None)
        if runtime.active is self.identity:
            runtime.world.close_session()

    def activate(self) -> None:
        if self.closed:
            raise failure(
                RuntimeError,
                "the session is closed",
                "session_closed",
                phrase="Attempted to use a closed Session",
            )
        current().switch_to(self.identity)
        current().world.runners = self.graph.state.runners

    def run(
        self,
        fetches: Any,
        feed_dict: dict[Any, Any] | None = None,
        options: RunOptions | None = None,
    ) -> Any:
        self.activate()
        wanted = nest.flatten(fetches, lists=True)
        if not self.graph.state.sites:
            raise failure(
                RuntimeError,
                "the session's graph is empty",
                "eager_mode",
                phrase="The Session graph is empty",
            )
        outputs = [leaf.output for leaf in map(_fetchable, wanted) if isinstance(leaf, Tensor)]
        effects = [leaf.node for leaf in wanted if isinstance(leaf, Operation)]
        nodes = [*(output.node for output in outputs), *effects]
        feeds = dict(_feed(tensor, value) for tensor, value in (feed_dict or {}).items())
        self._check_graph(nodes)
        self._enqueued.check()
        if feed_dict and any(type(node) is Enqueue and not node.many for node in effects):
            self._enqueued.watch(feed_dict.values(), (fed.array for (fed,) in feeds.values()))
        plan = operations(nodes, feeds)
        self._history.note((current().line, *outputs, *effects), plan)
        try:
            timeout = _timeout(options.timeout_in_ms if options else 0)
            evaluation = self._evaluate(nodes, feeds, timeout)
        except OutOfRangeError as error:
            if self._history.takes_turns(plan) and not first_fault(current().world):
                error.cause = "fetched_apart"
            raise
        for node in effects:
            evaluation.result(node)
        values = evaluation.values(outputs)
        current().world.observer.fetched(values)
        arrays = (value.array for value in values)
        results = [
            None if isinstance(x, Operation) else _result(x, next(arrays), feeds) for x in wanted
        ]
        return nest.pack(fetches, results, lists=True)

    def _check_graph(self, nodes: list[Node]) -> None:
        own = self.graph.state.sites
        for node in nodes:
            if node.site.number not in own:
                parts = upstream([node])
                queues = [part.queue for part in parts if hasattr(part, "queue")]
                if any(part.site.number in own for part in (*parts, *queues)):
                    raise Unsupported("building on a graph outside its `with graph.as_default()`")
                raise failure(ValueError, "what is fetched belongs to another graph")

    def _evaluate(self, nodes: list[Node], feeds: dict[Node, Element], timeout: int) -> Evaluation:
        world = current().world
        main = world.threads[MAIN]
        main.has_timeout = bool(timeout := timeout or self._timeout)
        if world.timing:
            world.timing.set_timeout(timeout)
        try:
            return current().run(nodes, feeds)
        except Hang:
            if not main.has_timeout:
                raise
            if self._timeout and any(not t.done for t in world.threads[1:]):
                raise Unsupported("a session's timeout with threads; use tf.RunOptions") from None
            error = DeadlineExceededError("the request timed out", "timed_out")
            main.fail(world, error)
            for queue in world.session.queues.values():
                queue.settle(world)
            raise error from None
        finally:
            main.has_timeout = False
            if world.timing:
                world.timing.set_timeout(0)


@export(v1="InteractiveSession")
class InteractiveSession(Session):
    """A session that is the default one as soon as it is made, without a with statement."""

    def __init__(
        self, target: Any = "", graph: Graph | None = None, config: ConfigProto | None = None
    ) -> None:
        super().__init__(target, graph, config)
        self._blocks = [self.as_default(), *([] if graph is None else [graph.as_default()])]
        for block in self._blocks:
            block.__enter__()

    def __enter__(self) -> Self:
        raise failure(TypeError, "an InteractiveSession cannot be used in a with statement")

    def close(self) -> None:
        while self._blocks:
            self._blocks.pop().__exit__(None, None, None)
        super().close()


@export(v1="get_default_session")
def get_default_session() -> SupportsRun | None:
    return current().sessions[-1] if current().sessions else None


def _fetchable(leaf: Any) -> Any:
    if leaf is None or isinstance(leaf, int | float | np.ndarray | np.generic):
        raise failure(TypeError, "only tensors and operations can be fetched", "fetched_value")
    if isinstance(leaf, DatasetBase):
        cause = leaf.cause if leaf.is_element else "graph_mode"
        raise failure(TypeError, "only tensors and operations can be fetched, not a dataset", cause)
    if isinstance(leaf, GraphIterator | MethodType):
        raise failure(TypeError, "only tensors and operations can be fetched; call get_next()")
    if isinstance(leaf, EagerTensor) or not isinstance(leaf, Tensor | Operation):
        raise Unsupported(f"fetching a {type(leaf).__name__}")
    return leaf


def _result(tensor: Tensor, array: Array, feeds: dict[Node, Element]) -> Any:
    if isinstance(tensor, Rows):
        return tensor.fetched(array)
    # What was fed comes back as an array, even a scalar.
    return array.copy() if tensor.output.node in feeds else to_numpy(array)


def _feed(tensor: Any, value: Any) -> tuple[Node, Element]:
    if holds_tensor(value):
        if not isinstance(value, Tensor) or isinstance(value, EagerTensor):
            raise Unsupported("feeding a list of tensors, or an eager tensor")
        raise failure(
            TypeError,
            "a tensor cannot be fed; fetch its value first",
            "fed_tensor",
            phrase="The value of a feed cannot be a tf.Tensor object",
        )
    if type(tensor) is not Tensor or type(tensor.output.node) not in (Node, Default):
        raise Unsupported("feeding other than a placeholder")
    try:
        array = np.array(value, tensor.dtype.numpy)
    except ValueError as error:
        raise failure(ValueError, str(error), "uneven_batch") from None
    except (TypeError, OverflowError):
        raise Unsupported(f"feeding this {type(value).__name__} as {tensor.dtype.name}") from None
    array = to_array(array) if tensor.dtype is STRING else array
    if not compatible(array.shape, tensor.static):
        cause = cause_of_misfit(array.shape, tensor.static)
        raise failure(ValueError, f"cannot feed shape {array.shape} to {tensor.static}", cause)
    return tensor.output.node, (Value(array),)
