"""Hints on time and memory."""

from collections.abc import Iterator

from pipeline_core.checking.hints import known
from pipeline_core.checking.hints.program import Program, called
from pipeline_core.checking.remark import Remark

_LARGE_BUFFER = 2 * 10**9  # Bytes.
# These are links to the parts of the guide to /speed.
_PREFETCH = "speed?part=2"
_FILL = "speed?map_ms=100&train_ms=200&num_parallel_calls=2&prefetch=1&buffer_size=16&part=5"
_CACHE = "speed?epochs=2&map_ms=200&train_ms=150&num_parallel_calls=2&prefetch=1&part=6"
_ROLES = ("training", "other", "evaluation")


def no_prefetch(program: Program) -> Iterator[Remark]:
    # An author who prefetches anywhere needs no telling.
    if any(called(call).startswith("prefetch") for call in program.calls):
        return
    for pipeline in program.reading.pipelines:
        last, stages = pipeline.stage, known.with_inner(pipeline.stage)
        if not program.trains_on(pipeline) or known.is_toy(pipeline):
            continue
        # Slices of an array are ready at once, so only files and functions take time.
        works = any(stage.op == "map" or "files" in stage.arguments for stage in stages)
        prefetches = any(stage.op == "prefetch" for stage in stages)
        if works and not prefetches and known.is_visible(last) and known.is_batched(last):
            yield program.hint("no_prefetch", last.line, last, _PREFETCH, name=pipeline.name)


def endless_cache(program: Program) -> Iterator[Remark]:
    for _, stage in program.stages("cache", *_ROLES):
        if (repeat := known.endless_repeat(stage)) and not program.has_guessed_length:
            facts = {"repeat_line": repeat.line}
            yield program.hint("endless_cache", stage.line, stage, _CACHE, **facts)


def large_buffer(program: Program) -> Iterator[Remark]:
    for _, stage in program.stages("shuffle", *_ROLES):
        size, each = stage.arguments["buffer_size"], known.element_bytes(stage)
        earlier = stage.main_line[:-1]
        # After a cache in memory, the buffer shares its tensors with that cache.
        if not known.is_stated(size) or any(above.op == "cache" for above in earlier):
            continue
        size = min(size, known.stated_count(stage) or size)
        grown = next((s for s in earlier if known.element_bytes(s) >= each), stage)
        is_movable = grown.op == "map" and known.is_written(stage) and known.is_visible(stage)
        if is_movable and size * each >= _LARGE_BUFFER:
            facts = {"size": size, "each": each, "gigabytes": size * each // 10**8 / 10}
            yield program.hint(
                "large_buffer", stage.line, stage, _FILL, map_line=grown.line, **facts
            )
