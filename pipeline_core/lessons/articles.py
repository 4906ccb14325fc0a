"""The results that the three articles publish, their main errors, and a link for each."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from pipeline_core.lessons import batch, batch_join, shuffle, stage_order, tfrecord
from pipeline_core.lessons.lesson import Link
from pipeline_core.picture.summary import deliveries, ended
from pipeline_core.picture.trace_index import TraceIndex
from pipeline_core.result import Run
from pipeline_core.text import Text

ARTICLES = "000", "001", "002"
# No article names its author or its own address, and only this one lists its sources.
SOURCES = {
    "001": (
        "https://www.cnblogs.com/marsggbo/p/9603789.html",
        "https://blog.csdn.net/m0_37663944/article/details/103842670",
    )
}


def name_of(article: str, text: Text) -> str:
    return text("examples.article", number=ARTICLES.index(article) + 1)


def numbers_and_brackets(printed: str) -> list[str]:
    """Only these are compared, since spacing and dtype suffixes differ between platforms."""
    return re.findall(r"[\[\]]|\d+", re.sub(r"dtype=\w+", "", printed))


@dataclass(frozen=True)
class ArticleResult:
    article: str
    link: Link
    printed: str = ""
    published: bool = True  # Otherwise the article suggests it, and `printed` is TensorFlow's.
    # For a result that is given in words. It gets the order of the dataset's examples, that of
    # the queue's, and the names of the outputs that ended.
    claim: Callable[[list[int | None], list[int | None], set[str]], bool] | None = None

    def holds(self, run: Run) -> bool:
        if self.claim is None:
            return numbers_and_brackets(run.stdout) == numbers_and_brackets(self.printed)
        assert run.trace is not None
        index = TraceIndex(run.trace)
        dataset, queue = (
            [row.rank for row in deliveries(index) if row.output == name]
            for name in ("dataset", "queue")
        )
        return self.claim(dataset, queue, ended(index))


def _tensors(shape: str, *contents: object) -> str:
    return "\n".join(f"tf.Tensor({value}, shape={shape}, dtype=int32)" for value in contents)


def _copies(*rows: str) -> str:
    arrays = ("array([" + ",\n       ".join([row] * 4) + "])" for row in rows)
    return f"[{', '.join(arrays)}]"


_BATCH, _JOIN, _SHUFFLE = batch.LESSON, batch_join.LESSON, shuffle.LESSON
_RECORDS = tfrecord.LESSON
_ROWS = "[1, 2, 3, 4]", "[5, 6, 7, 8]", "[ 9, 10, 11, 12]", "[13, 14, 15, 16]", "[17, 18, 19, 20]"
_Y2 = _JOIN.preset("enqueue_many")

RESULTS = {
    "x1": ArticleResult("000", _BATCH.preset("copies"), _copies(*_ROWS)),
    "x2": ArticleResult(
        "000", _BATCH.preset("enqueue_many"), f"[{', '.join(f'array({row})' for row in _ROWS)}]"
    ),
    "y1": ArticleResult(
        "000",
        _JOIN.preset("five_rows"),
        "[array([ 1,  9, 17,  9]), array([ 2, 10, 18, 10]), "
        "array([ 3, 11, 19, 11]), array([ 4, 12, 20, 12])]",
    ),
    "y2": ArticleResult("000", _Y2, "[5 6 7 8]"),
    "x2_three": ArticleResult(
        "000",
        _BATCH.link(enqueue_many=True, batch_size=3),
        "[array([1, 2, 3], dtype=int32), array([5, 6, 7], dtype=int32), "
        "array([ 9, 10, 11], dtype=int32), array([13, 14, 15], dtype=int32), "
        "array([17, 18, 19], dtype=int32)]",
        published=False,
    ),
    "y2_three": ArticleResult("000", _Y2.changed(batch_size=3), "[5 6 7]", published=False),
    "batch": ArticleResult(
        "001",
        _SHUFFLE.link(buffer_size=None),
        _tensors("(4,)", "[1 2 3 4]", "[5 6 7 8]", "[ 9 10 11 12]", "[13 14 15 16]"),
    ),
    "shuffle": ArticleResult(
        "001",
        _SHUFFLE.link(batch_size=None, seed=563190614),
        _tensors("()", 1, 4, 3, 5, 7, 2, 8, 6, 12, 9, 14, 15, 11, 13, 10, 16),
    ),
    # No seed gives this order, so the link carries the picks themselves.
    "shuffle_batch": ArticleResult(
        "001",
        _SHUFFLE.link(buffer_size=16, batch_size=2, seed=None, schedule="v1-aokdieh3fdacb2"),
        _tensors(
            "(2,)",
            "[ 1 16]",
            "[13 7]",
            "[ 3 10]",
            "[14 15]",
            "[2 8]",
            "[ 4 12]",
            "[6 5]",
            "[ 9 11]",
        ),
    ),
    "same_order": ArticleResult(
        "002",
        _RECORDS.preset("same_order"),
        claim=lambda dataset, queue, ended: bool(dataset) and dataset == queue,
    ),
    "one_ends": ArticleResult(
        "002",
        _RECORDS.preset("one_ends"),
        claim=lambda dataset, queue, ended: (
            ended == {"dataset"} and queue[len(dataset) :][:1] == dataset[:1]
        ),
    ),
    "mixed": ArticleResult(
        "002",
        _RECORDS.preset("shuffled"),
        claim=lambda dataset, queue, ended: (
            set(queue) == set(dataset) and queue != list(range(1, len(queue) + 1))
        ),
    ),
}

# What an article gets wrong, and a run that shows what happens instead.
ERRATA = {
    "pads_left": ("000", _BATCH.preset("padding")),
    "copies": ("000", _BATCH.link(input="stream")),
    "truncates": ("000", _BATCH.link(enqueue_many=True, batch_size=3, batches=3)),
    "picks_a_row": ("000", _Y2.changed(batch_size=3, batches=3)),
    "join_shuffles": ("000", _JOIN.preset("two_files")),
    "capacity": ("000", _JOIN.preset("full_queue")),
    "random_fill": ("001", _SHUFFLE.preset("small_buffer")),
    "item_is_batch": ("001", stage_order.LESSON.preset("frozen_groups")),
    "refill": ("001", _SHUFFLE.link(buffer_size=2, batch_size=8)),
    "buffer_is_minimum": ("002", _RECORDS.preset("shuffled")),
    "only_queues_repeat": ("002", _RECORDS.preset("swapped")),
}
