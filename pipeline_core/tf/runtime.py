"""TensorFlow's global state, kept per run so that visitors of one server never share it."""

from __future__ import annotations

import random
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from pipeline_core.engine.graph import Node, Site
from pipeline_core.engine.iterators import Traversal
from pipeline_core.engine.philox import MAX_SEED, Seeds, seed_pair
from pipeline_core.engine.queue_ops import Produce
from pipeline_core.engine.threads import Runner
from pipeline_core.engine.world import World
from pipeline_core.tf.base import export, failure, integer

if TYPE_CHECKING:
    from pipeline_core.tf.session import Session


@dataclass
class Runtime:
    world: World
    line: int = 0  # Kept current by the interpreter.
    built: int = 0
    eager: bool = True
    v1: bool = False  # After disable_v2_behavior().
    tracing: bool = False  # Inside a function given to map.
    eager_seed: tuple[int, random.Random] | None = None
    graph_seed: int | None = None
    unseeded_ops: int = 0
    runners: list[Runner] = field(default_factory=list)
    producers: list[Produce] = field(default_factory=list)
    session: Session | None = None
    # Evidence for `certainty`: what the main thread ran beside other threads, and eager loops.
    contended: list[Node] = field(default_factory=list)
    traversals: list[Traversal] = field(default_factory=list)
    runs_ahead: bool = False

    def site(self) -> Site:
        self.built += 1
        return Site(self.built, self.line)

    def seeds(self, seed: object) -> Seeds | None:
        """Combine an operation's seed with the global one. None means not reproducible."""
        outer = (self.eager_seed and self.eager_seed[0]) if self.eager else self.graph_seed
        if seed is not None:
            return seed_pair(outer, integer("seed", seed))
        if outer is None:
            return None
        if self.eager and self.eager_seed:
            return seed_pair(outer, self.eager_seed[1].randint(0, MAX_SEED))
        self.unseeded_ops += 1
        return seed_pair(outer, self.unseeded_ops - 1)

    def require_graph(self, kind: type[Exception]) -> None:
        if self.eager:
            raise failure(kind, "queue pipelines do not work in eager mode", "eager_mode")


CURRENT: ContextVar[Runtime] = ContextVar("runtime")
current = CURRENT.get


@export(v1="disable_eager_execution")
def disable_eager_execution() -> None:
    current().eager = False


@export(v1="disable_v2_behavior")
def disable_v2_behavior() -> None:
    current().eager, current().v1 = False, True


@export("executing_eagerly")
def executing_eagerly() -> bool:
    return current().eager and not current().tracing


@export(v2="random.set_seed", v1="set_random_seed")
def set_seed(seed: object) -> None:
    runtime, number = current(), integer("seed", seed)
    if runtime.eager:
        runtime.eager_seed = number, random.Random(number)
    else:
        runtime.graph_seed = number
