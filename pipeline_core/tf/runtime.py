"""TensorFlow's global state, kept per run so that visitors of one server never share it."""

from __future__ import annotations

import random
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from pipeline_core.engine.data.function import Notes
from pipeline_core.engine.errors import OpError, Unsupported, failure
from pipeline_core.engine.graph import (
    Evaluation,
    Node,
    ProgramObject,
    Site,
    one_at_a_time,
    operations,
)
from pipeline_core.engine.philox import MAX_SEED, Seeds, seed_pair
from pipeline_core.engine.queue_ops import Dequeue, Produce
from pipeline_core.engine.races import unordered
from pipeline_core.engine.readers import Read
from pipeline_core.engine.threads import Runner
from pipeline_core.engine.values import Element
from pipeline_core.engine.world import SessionState
from pipeline_core.interpreter.exposed import Exposed
from pipeline_core.interpreter.front_end import SharedState
from pipeline_core.tf.base import export, integer

if TYPE_CHECKING:
    from pipeline_core.tf.session_protocol import SupportsRun


QUEUES_NEED_A_GRAPH = "Input pipelines based on Queues are not supported when eager execution"
_VALID_NAME = re.compile(r"[A-Za-z0-9.][\w.\\/>-]*", re.ASCII)


@dataclass(eq=False)
class GraphState:
    """What one `tf.Graph` has collected."""

    seed: int | None = None
    unseeded_ops: int = 0
    runners: list[Runner] = field(default_factory=list)
    producers: list[Produce] = field(default_factory=list)
    variables: dict[str, list[Any]] = field(default_factory=dict)  # By collection.
    controls: tuple[Node, ...] = ()
    scope: str = ""
    names: Counter[str] = field(default_factory=Counter)
    in_named: bool = False  # Nodes are being made inside an operation's own name scope.
    stray_constants: bool = False  # TensorFlow may have made nodes called Const that we lack.
    pinned: bool = False  # Nodes are being made inside tf.device.
    finalized: bool = False
    initializers: list[Any] = field(default_factory=list)  # Made just before it was finalized.
    handle: Any = None  # The `Graph` that programs hold.
    sites: set[int] = field(default_factory=set)

    def unique(self, name: str) -> str:
        """Number a name as in `add`, `add_1`. Letter case does not tell names apart."""
        candidate = name = self.scope + name
        number = self.names[name.lower()]
        self.names[name.lower()] += 1
        while number and self.names[(candidate := f"{name}_{number}").lower()]:
            number += 1
        self.names[candidate.lower()] += bool(number)
        return candidate


@dataclass
class Runtime(SharedState):
    eager: bool = True
    v1: bool = False  # The program has called disable_v2_behavior().
    notes: Notes = field(default_factory=Notes)  # On the function that is being traced.
    eager_seed: tuple[int, random.Random] | None = None
    drawn: Counter[object] = field(default_factory=Counter)  # Blocks used by eager random kernels.
    graphs: list[GraphState] = field(default_factory=lambda: [GraphState()])  # The last is default.
    sessions: list[SupportsRun] = field(default_factory=list)  # The last is the default.
    active: ProgramObject | None = (
        None  # The session whose state the World holds. None is eager mode.
    )
    # What the main thread ran beside other threads, and so may have raced with them.
    contended: list[Node] = field(default_factory=list)
    loose_keys: set[str] = field(default_factory=set)  # Message keys that have no fixed order.
    unordered: bool = False  # One request had operations that race with each other.

    @property
    def graph(self) -> GraphState:
        return self.graphs[-1]

    @property
    def global_seed(self) -> int | None:
        return (self.eager_seed and self.eager_seed[0]) if self.eager else self.graph.seed

    def site(self, in_graph: bool = True) -> Site:
        self.built += 1
        if in_graph and not self.eager:
            if self.graph.finalized:
                raise failure(
                    RuntimeError,
                    "the graph is finalized",
                    "finalized",
                    phrase="Graph is finalized and cannot be modified",
                )
            self.graph.sites.add(self.built)
            self.graph.stray_constants |= not self.graph.in_named
        return Site(self.built, self.line)

    def check_name(self, name: object) -> None:
        """Eager execution ignores an operation's name, but a graph does not."""
        valid = name is None or (isinstance(name, str) and _VALID_NAME.fullmatch(name))
        if not valid and (self.tracing or not self.eager or not isinstance(name, str)):
            raise Unsupported("a name other than of letters, digits, _ and /")

    @contextmanager
    def naming(self, name: object, default: str) -> Iterator[str | None]:
        """Open an operation's name scope. Gives its name, where TensorFlow's is certain."""
        self.check_name(name)
        if self.eager or self.tracing:
            yield None
            return
        graph = self.graph
        unique, before = graph.unique(str(name or default)), (graph.scope, graph.in_named)
        graph.scope, graph.in_named = f"{unique}/", True
        try:
            yield None if graph.pinned else unique
        finally:
            graph.scope, graph.in_named = before

    def session_for(self, session: Any) -> Any:
        if session is None and not self.sessions:
            raise failure(
                ValueError,
                "there is no default session; pass one",
                "no_session",
                phrase="No default session is registered",
            )
        return self.sessions[-1] if session is None else session

    def switch_to(self, session: ProgramObject | None) -> None:
        world = self.world
        if session is not self.active:
            if any(not (thread.done or thread.session_closed) for thread in world.threads[1:]):
                raise Unsupported("a second session while the first has threads; close that one")
            world.inactive_sessions[self.active], self.active = world.session, session
            world.session = world.inactive_sessions.pop(session, SessionState())

    def run(self, nodes: Sequence[Node], feeds: Mapping[Node, Element] = {}) -> Evaluation:
        """Run one request of the main thread."""
        plan = operations(nodes, feeds)
        self.unordered = self.unordered or unordered(plan)
        if not all(thread.done for thread in self.world.threads[1:]):
            self.contended += plan
        self.world.observer.fetching(self.world.runners, nodes)
        try:
            evaluation = self.world.run(nodes, feeds)
        except OpError:
            # A failure cancels the other operations, unless they have already run.
            self.unordered = self.unordered or not one_at_a_time(plan)
            raise
        self.delivered.update(op.site.line for op in plan if isinstance(op, Dequeue | Read))
        return evaluation

    def seeds(self, seed: object) -> Seeds | None:
        """Combine an operation's seed with the global one. None means not reproducible."""
        outer = self.global_seed
        if seed is not None:
            return seed_pair(outer, integer("seed", seed, bits=128))
        if outer is None:
            return None
        if self.eager and self.eager_seed and not self.tracing:
            return seed_pair(outer, self.eager_seed[1].randint(0, MAX_SEED))
        self.graph.unseeded_ops += 1
        return seed_pair(outer, self.graph.unseeded_ops - 1)

    def note_output(self, stdout: str) -> None:
        """Bytes that show where a key of a message begins depend on the order of its keys."""
        keys = (key.encode() for key in self.loose_keys)
        heads = [b"\n%c%s" % (len(key) % 256, (key + b"\x12")[:3]) for key in keys]
        if any(repr(head)[2:-1] in stdout or head.hex() in stdout for head in heads):
            self.world.nondeterminism.add("order")

    def require_graph(self, kind: type[Exception], phrase: str = "") -> None:
        if self.eager:
            raise failure(kind, "queue pipelines do not work in eager mode", "eager_mode", phrase)


CURRENT: ContextVar[Runtime] = ContextVar("runtime")
current = CURRENT.get


@export(v1="disable_eager_execution")
def disable_eager_execution() -> None:
    current().eager = False


@export(v1="disable_v2_behavior")
def disable_v2_behavior() -> None:
    current().eager, current().v1 = False, True


@export(v1="enable_eager_execution")
def enable_eager_execution() -> None:
    if not current().eager and current().graph.sites:
        raise failure(ValueError, "eager execution must be enabled before a graph is built")
    current().eager = True


@export("executing_eagerly")
def executing_eagerly() -> bool:
    return current().eager and not current().tracing


@export(v2="random.set_seed", v1="set_random_seed random.set_random_seed")
def set_seed(seed: object) -> None:
    if isinstance(seed, Exposed):
        raise Unsupported("a tensor as the global seed; use a number")
    runtime, number = current(), integer("seed", seed, bits=128)
    if runtime.eager:
        runtime.eager_seed = number, random.Random(number)
        runtime.drawn.clear()
    else:
        runtime.graph.seed = number
