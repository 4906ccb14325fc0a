"""`with_options` and `assert_cardinality` pass every element on, and are not drawn."""

from typing import NamedTuple

from pipeline_core.engine.data.stage import Context, Cursor, Item, OneForOne, Stage, walk
from pipeline_core.engine.errors import FailedPreconditionError


class Options(NamedTuple):
    """Those of `tf.data.Options` that bear on order or on time. None leaves one unset."""

    deterministic: bool | None = None
    autotune: bool | None = None
    private_threadpool_size: int | None = None
    apply_default_optimizations: bool | None = None
    inject_prefetch: bool | None = None
    map_and_batch_fusion: bool | None = None
    map_parallelization: bool | None = None
    noop_elimination: bool | None = None
    shuffle_and_repeat_fusion: bool | None = None

    @property
    def autotunes(self) -> bool:
        return self.autotune is not False

    def applies(self, optimization: str) -> bool:
        own: bool | None = getattr(self, optimization)
        return self.apply_default_optimizations is not False if own is None else own


class WithOptions(OneForOne):
    options: Options


def options_of(dataset: Stage) -> Options:
    """Options hold for the whole pipeline, and the last ones win."""
    given = [stage.options._asdict() for stage in walk(dataset) if isinstance(stage, WithOptions)]
    return Options(**{name: v for each in given for name, v in each.items() if v is not None})


class AssertCardinality(Stage):
    count: int

    def next(self, cursor: Cursor, context: Context) -> Item | None:
        item = cursor.pull(context)
        cursor.count += item is not None
        if cursor.count != self.count if item is None else 0 <= self.count < cursor.count:
            raise FailedPreconditionError(f"the dataset does not hold {self.count} elements")
        return item

    def cardinality(self) -> int:
        return self.count
