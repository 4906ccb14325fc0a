"""What a pipeline gives at its real size, as far as the code tells. A small run cannot show it."""

from collections.abc import Iterator
from math import inf

from pipeline_core.reading.counts import BATCHING, count
from pipeline_core.reading.structure import AssumedNumber, Pipeline, StageCall
from pipeline_core.text import Text

_CHANGING_UNSEEN = ("unknown", "ignore_errors", "rebatch", "bucket_by_sequence_length")
_COUNTED = ("size", "num_samples", "num_replicas")
_MIXING = ("shuffle", "sample_from_datasets", "unknown", "from_generator", "rejection_resample")


def real_counts(pipeline: Pipeline, text: Text) -> str:
    """A few sentences, or none."""
    stages = list(pipeline.stage.walk())
    if pipeline.stage.op == "DataLoader":
        return " ".join(_of_loader(pipeline, text))
    if pipeline.stage.is_queue:
        return " ".join(_of_queues(pipeline, stages, text))
    return " ".join([*_length(pipeline, text), *_order(pipeline, stages, text)])


def _stated_count(stage: StageCall) -> float | None:
    sizes = (size for above in stage.walk() for size in above.arguments.values())
    is_assumed = any(isinstance(size, AssumedNumber) for size in sizes)
    is_opaque = any(above.op in _CHANGING_UNSEEN for above in stage.walk())
    return None if is_assumed or is_opaque else count(stage)


def _length(pipeline: Pipeline, text: Text) -> Iterator[str]:
    end, name = pipeline.stage, pipeline.name
    batch = next((stage for stage in reversed(end.main_line) if stage.op in BATCHING), None)
    if count(end) == inf and not any(stage.op == "take_while" for stage in end.walk()):
        yield text("real.endless", name=name)
    elif (total := _stated_count(end)) is None:
        return
    elif not batch or _stated_count(batch) != total:
        yield text("real.elements", name=name, count=int(total))
    else:
        size, rows = batch.arguments["batch_size"], _stated_count(batch.inputs[0]) or 0
        yield text("real.batches", name=name, count=int(total), size=size)
        if rest := int(rows % size):
            yield text(
                "real.dropped" if batch.arguments["drop_remainder"] else "real.short", count=rest
            )


def _order(pipeline: Pipeline, stages: list[StageCall], text: Text) -> Iterator[str]:
    shuffles = [stage for stage in pipeline.stage.main_line if stage.op == "shuffle"]
    if not shuffles:
        inner = [above for stage in stages if stage.inner for above in stage.inner.walk()]
        may_mix = (stage.op in _MIXING or "stand_in" in stage.arguments for stage in stages + inner)
        if not any(may_mix):
            yield text("real.unshuffled", name=pipeline.name)
        return
    size, total = shuffles[-1].arguments["buffer_size"], _stated_count(shuffles[-1].inputs[0])
    if size is None or isinstance(size, AssumedNumber):
        return
    facts = {"line": shuffles[-1].line, "size": size}
    if not total or total == inf:
        yield text("real.buffer", **facts)
    elif size >= total:
        yield text("real.whole_buffer", total=int(total), **facts)
    else:
        yield text("real.part_buffer", total=int(total), **facts)


def _of_queues(pipeline: Pipeline, stages: list[StageCall], text: Text) -> Iterator[str]:
    producers = [stage for stage in stages if "num_epochs" in stage.arguments]
    if producers and all(p.node and p.arguments["num_epochs"] is None for p in producers):
        yield text("real.endless_queue", name=pipeline.name)
    for stage in stages:
        least = stage.arguments.get("min_after_dequeue")
        if least and not isinstance(least, AssumedNumber):
            yield text("real.min_after_dequeue", line=stage.line, size=least)


def _of_loader(pipeline: Pipeline, text: Text) -> Iterator[str]:
    order, own, name = pipeline.stage.inputs[0], pipeline.stage.arguments, pipeline.name
    sizes = [v for stage in order.walk() for key, v in stage.arguments.items() if key in _COUNTED]
    size, rows = own["batch_size"], count(order)
    if size and rows and not any(isinstance(v, AssumedNumber) for v in (size, *sizes)):
        yield text("real.batches", name=name, count=int(count(pipeline.stage) or 0), size=size)
        if rest := int(rows % size):
            yield text("real.dropped_last" if own["drop_last"] else "real.short", count=rest)
    if order.op == "DistributedSampler":
        yield text("real.one_rank")
    elif order.op == "SequentialSampler":
        yield text("real.sequential", name=name)
    elif order.op == "RandomSampler" and not order.arguments.get("replacement"):
        yield text("real.reshuffled", name=name)
