"""The program's own process and the workers, as a loader's engine uses them.

Workers are forked, as on Linux, and PyTorch then seeds their three global generators anew.
"""

import random
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any

import numpy as np

from pipeline_core.engine.errors import Failure, Unsupported, failure
from pipeline_core.engine.values import Element
from pipeline_core.interpreter.attributes import class_of
from pipeline_core.interpreter.calls import call
from pipeline_core.interpreter.classes import defines
from pipeline_core.interpreter.exposed import Exposed
from pipeline_core.interpreter.fork import ABSENT, Fork, Sent
from pipeline_core.interpreter.formatting import describe
from pipeline_core.interpreter.iteration import iterate
from pipeline_core.interpreter.library.random_numbers import global_generators
from pipeline_core.interpreter.operators import get_item
from pipeline_core.interpreter.program_errors import catchable
from pipeline_core.torch import samples
from pipeline_core.torch.base import export, state
from pipeline_core.torch.random import Generator


class WorkerInfo(Exposed):
    NAMES = ("dataset", "id", "num_workers", "seed")

    def __init__(self, id: int, num_workers: int, dataset: Any, seed: Callable[[], int]) -> None:
        self.id, self.num_workers, self.dataset, self._seed = id, num_workers, dataset, seed

    @property
    def seed(self) -> int:
        return self._seed()


@export("utils.data.get_worker_info utils.data.dataloader.get_worker_info")
def get_worker_info() -> WorkerInfo | None:
    return state().process.get("worker_info")


class MainProcess:
    def __init__(self, dataset: Any, collate_fn: Any) -> None:
        self._dataset, self._collate_fn = dataset, collate_fn

    def running(self) -> AbstractContextManager[None]:
        return nullcontext()

    def start(self) -> None:
        return None

    def stream(self) -> Iterator[Any]:
        return iterate(self._dataset)

    def load(self, index: Any) -> Any:
        return get_item(self._dataset, index)

    def collate(self, samples: Any) -> Any:
        return call(self._collate_fn, samples)

    def arrays(self, value: Any) -> Element:
        return samples.arrays(value)

    def reported(self, error: Exception) -> Exception:
        return error


class _Fork(Fork):
    def other(self, value: Any) -> Any:
        return value.forked() if isinstance(value, Generator) else super().other(value)


class WorkerProcess(MainProcess):
    def __init__(self, number: int, parent: "Parent") -> None:
        self._number, self._fork = number, (fork := _Fork())
        dataset, collate_fn, self._init_fn = fork(parent.objects)
        super().__init__(dataset, collate_fn)
        base = parent.base_seed

        def seed() -> int:
            return parent.told_seed() + number

        generator = Generator().reset(None if base is None else base + number, seed)
        info = WorkerInfo(number, parent.num_workers, dataset, seed)
        fork.keep_own(state().process, "generator", generator)
        fork.keep_own(state().process, "worker_info", info)
        for kind, own in _library_generators(base, number).items():
            fork.keep_own(global_generators(), kind, own)

    def running(self) -> AbstractContextManager[None]:
        return self._fork.running()

    def start(self) -> None:
        if self._init_fn is not None:
            call(self._init_fn, self._number)

    def load(self, index: Any) -> Any:
        return super().load(Sent()(index))

    def collate(self, samples: Any) -> Any:
        return Sent()(super().collate(samples))

    def reported(self, error: Exception) -> Exception:
        """PyTorch raises a new error of the same class, whose text holds the worker's traceback."""
        error = catchable(error)
        kind = class_of(error)
        if defines(kind.__mro__, "__init__") or issubclass(kind, StopIteration | UnicodeError):
            raise Unsupported(f"a {kind.__name__} in a worker")
        phrase = f"Caught {kind.__name__} in DataLoader worker process {self._number}"
        cause = error.cause if isinstance(error, Failure) else ""
        return failure(kind, f"in worker {self._number}: {describe(error)[0]}", cause, phrase)


class Parent:
    """What the workers of one loop start from."""

    def __init__(self, objects: tuple[Any, Any, Any], num_workers: int, base_seed: int | None):
        """`objects` are the dataset, `collate_fn` and `worker_init_fn`."""
        self.objects, self.num_workers, self.base_seed = objects, num_workers, base_seed
        # An unknown seed is made up only if the program asks for it.
        self.told_seed = cache(
            lambda: state().world.pick(2**31) if base_seed is None else base_seed
        )

    def fork(self, number: int) -> WorkerProcess:
        return WorkerProcess(number, self)


def _library_generators(base_seed: int | None, number: int) -> dict[type, Any]:
    if base_seed is None:
        return dict.fromkeys((random.Random, np.random.RandomState), ABSENT)
    words = np.random.SeedSequence([number, base_seed % 2**32, base_seed >> 32, 0])
    return {
        random.Random: random.Random(base_seed + number),
        np.random.RandomState: np.random.RandomState(words.generate_state(4)),
    }
