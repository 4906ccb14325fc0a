"""`with_options` and `assert_cardinality` pass every element on, and are not drawn."""

from pipeline_core.engine.data.stage import Context, Cursor, Item, OneForOne, Stage
from pipeline_core.engine.errors import FailedPreconditionError


class WithOptions(OneForOne):
    """Options hold for the whole pipeline, and the last ones win."""

    deterministic: bool | None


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
