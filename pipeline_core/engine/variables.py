"""Variables and random operations: the state of a session other than queues."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from pipeline_core.engine.errors import (
    UNINITIALIZED,
    FailedPreconditionError,
    InvalidArgumentError,
    NotFoundError,
    OutOfRangeError,
)
from pipeline_core.engine.graph import Op, ProgramObject
from pipeline_core.engine.values import Array, Element, Value

if TYPE_CHECKING:
    from pipeline_core.engine.threads import Thread
    from pipeline_core.engine.world import World


class VariableSpec(ProgramObject):
    # TensorFlow 1's variables change in place, even where a queue holds what was read from them.
    reference: bool
    local: bool


class VariableOp(Op):
    variable: VariableSpec

    def _value(self, world: World, writes: bool) -> Value:
        if self.variable not in world.session.variables:
            missing = writes and not self.variable.reference
            phrase = UNINITIALIZED if self.variable.reference else "Could not find variable"
            raise (NotFoundError if missing else FailedPreconditionError)(
                f"the variable of line {self.variable.site.line} is not initialised",
                "local_variables" if self.variable.local else "global_variables",
                "" if missing else phrase,
            )
        return world.session.variables[self.variable]

    def _store(self, world: World, array: Array) -> Value:
        old = world.session.variables.get(self.variable)
        if old is not None and old.array.shape == array.shape and self.variable.reference:
            old.array[...] = array
        else:
            world.session.variables[self.variable] = Value(np.array(array))
        return world.session.variables[self.variable]


class ReadVariable(VariableOp):
    def start(self, world: World, thread: Thread, args: Element) -> Element:
        return (self._value(world, writes=False),)


class Assign(VariableOp):
    update: np.ufunc | None = None  # Combines the old value with the input.

    def start(self, world: World, thread: Thread, args: Element) -> Element:
        array = args[0].array
        if self.update is not None:
            old = self._value(world, writes=True).array
            if old.shape != array.shape:
                raise InvalidArgumentError("an update needs the shape of its variable")
            array = np.asarray(self.update(old, array))
        return (self._store(world, array),)


class CountUpTo(VariableOp):
    limit: int

    def start(self, world: World, thread: Thread, args: Element) -> Element:
        before = self._value(world, writes=True).array.copy()
        if before >= self.limit:
            raise OutOfRangeError(f"reached the limit of {self.limit}", "epochs")
        self._store(world, np.asarray(before + 1))
        return (Value(before),)


class Draw(Op):
    """A random operation. Each run goes on in its stream where the one before stopped."""

    # From the World, the blocks used so far and the inputs, to the result and the blocks it used.
    function: Callable[..., tuple[Array, int]]

    def start(self, world: World, thread: Thread, args: Element) -> Element:
        used = world.session.epochs.get(self, 0)
        array, blocks = self.function(world, used, *(arg.array for arg in args))
        world.session.epochs[self] = used + blocks
        return (Value(array, args[0].marks),)
