"""The methods of `tf.data.Dataset`."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from pipeline_core.reading.library import Handler, called_name
from pipeline_core.reading.opaque import Opaque, copied, derived, element_of, leaves, transformed
from pipeline_core.reading.state import listed, state
from pipeline_core.reading.structure import StageCall
from pipeline_core.reading.tf.functions import Traced, result_element, trace
from pipeline_core.reading.tf.handlers import method
from pipeline_core.reading.tf.sources import as_dataset, dataset, shuffled

# Arrays, tables and strings have methods of these names too.
_AMBIGUOUS = ("map", "filter", "take", "repeat", "apply", "unique", "concatenate", "enumerate")


def transformation(names: str) -> Callable[[Handler], Handler]:
    """The handler's first argument is the last stage so far."""

    def register(handler: Handler) -> Handler:
        @wraps(handler)
        def transform(owner: Any, /, *args: Any, **kwargs: Any) -> Any:
            if not _may_be_dataset(owner, args):
                return NotImplemented
            stage = as_dataset(owner, doubtful=called_name() in _AMBIGUOUS)
            is_doubtful = called_name() in _AMBIGUOUS and stage.arguments.get("doubtful")
            result = handler(stage, *args, **kwargs)
            if is_doubtful and result.stage:
                result.stage.arguments["doubtful"] = True
            return result

        method(names)(transform)
        return handler

    return register


def _may_be_dataset(owner: Any, args: tuple[Any, ...]) -> bool:
    if not isinstance(owner, Opaque) or (owner.stage and owner.stage.is_queue):
        return False
    # A generator of random numbers shuffles a list, where a dataset is given a size.
    is_generator = "random" in f"{owner.made_by} {owner.path}".lower() or owner.label == "rng"
    lists = any(isinstance(arg, list) for arg in args[:1])
    return bool(owner.stage) or not (owner.origins or owner.shape or is_generator or lists)


def _then(op: str, stage: StageCall, element: Any = None, **arguments: Any) -> Opaque:
    return dataset(op, [stage], stage.element if element is None else element, **arguments)


def _with_function(made: Opaque, traced: Traced) -> Opaque:
    stage = made.stage
    assert stage
    stage.function, stage.random_calls = traced.name, traced.calls.random_calls
    stage.calls_python = traced.calls.calls_python
    if names := listed(traced.calls.skipped):
        stage.assumptions.append(state().assumption("opaque", names=names))
    return made


def _size(value: Any, role: str, default: int = 1) -> int:
    """A size of None or 0 would be an error that a stand-in may have caused."""
    found = state().number(value, role)
    if found is None and value is None and role == "batch_size":
        found = state().number(Opaque(role), role)
    return found if found is not None and found > 0 else default


def _calls(given: Any) -> int | None:
    """It matters only to a timeline, so a number that is not known is taken to be AUTOTUNE."""
    if given is None:
        return None
    return given if isinstance(given, int) and given > 0 else -1


@transformation("map map_with_legacy_function")
def map_(
    stage: StageCall,
    map_func: Any,
    num_parallel_calls: Any = None,
    deterministic: Any = None,
    **_: Any,
) -> Opaque:
    traced = trace(map_func, stage)
    element = result_element(traced, stage)
    if isinstance(map_func, Opaque) and isinstance(stage.element, tuple):
        element = transformed(element_of(stage), lambda leaf: derived(leaf))
    calls = state().number(num_parallel_calls, "threads") if deterministic is False else None
    options = {"num_parallel_calls": _calls(num_parallel_calls), "unordered_calls": calls}
    return _with_function(_then("map", stage, element, **options), traced)


@transformation("scan")
def scan(stage: StageCall, initial_state: Any = None, scan_func: Any = None, **_: Any) -> Opaque:
    traced = trace(scan_func, stage, derived(initial_state))
    result = traced.result[-1] if isinstance(traced.result, tuple) else traced.result
    element = result_element(traced._replace(result=result), stage)
    return _with_function(_then("scan", stage, element), traced)


@transformation("filter take_while")
def filter_(stage: StageCall, predicate: Any, **_: Any) -> Opaque:
    op = called_name()
    return _with_function(_then(op, stage), trace(predicate, stage))


@transformation("interleave")
def interleave(
    stage: StageCall,
    map_func: Any,
    cycle_length: Any = None,
    block_length: Any = None,
    num_parallel_calls: Any = None,
    deterministic: Any = None,
    **_: Any,
) -> Opaque:
    cycle = state().number(cycle_length, "cycle_length")
    sizes = {"cycle_length": cycle, "block_length": _size(block_length, "block_length")}
    sizes["num_parallel_calls"] = _calls(num_parallel_calls)
    unordered = deterministic is False and num_parallel_calls is not None
    return _with_inner("interleave", stage, trace(map_func, stage), unordered=unordered, **sizes)


@transformation("flat_map")
def flat_map(stage: StageCall, map_func: Any, **_: Any) -> Opaque:
    return _with_inner("flat_map", stage, trace(map_func, stage), cycle_length=1, block_length=1)


def _with_inner(op: str, stage: StageCall, traced: Traced, **arguments: Any) -> Opaque:
    with state().inside_function():
        inner = as_dataset(traced.result if isinstance(traced.result, Opaque) else Opaque())
    made = _with_function(_then(op, stage, inner.element, **arguments), traced)
    assert made.stage
    made.stage.inner = inner
    return made


@transformation("shuffle")
def shuffle(
    stage: StageCall,
    buffer_size: Any = None,
    seed: Any = None,
    reshuffle_each_iteration: Any = None,
    **_: Any,
) -> Opaque:
    size = Opaque("buffer_size") if buffer_size is None else buffer_size
    return shuffled(Opaque(stage=stage), size, seed, reshuffle_each_iteration)


def batched(
    stage: StageCall, op: str, batch_size: Any, drop_remainder: Any = False, **more: Any
) -> Opaque:
    size, drop = _size(batch_size, "batch_size"), state().flag(drop_remainder)

    def stacked(leaf: Opaque) -> Opaque:
        rows = size if drop else None
        shape = (rows, *leaf.shape) if leaf.shape is not None and op == "batch" else None
        return copied(leaf, shape=shape, rows=size)

    element = transformed(stage.element, stacked)
    return _then(op, stage, element, batch_size=size, drop_remainder=drop, **more)


@transformation("batch ragged_batch")
def batch(
    stage: StageCall, batch_size: Any = None, drop_remainder: Any = False, *args: Any, **_: Any
) -> Opaque:
    op = "ragged_batch" if "ragged" in called_name() else "batch"
    return batched(stage, op, batch_size, drop_remainder)


@transformation("padded_batch")
def padded_batch(
    stage: StageCall,
    batch_size: Any = None,
    padded_shapes: Any = None,
    padding_values: Any = None,
    drop_remainder: Any = False,
    **_: Any,
) -> Opaque:
    return batched(stage, "padded_batch", batch_size, drop_remainder)


@transformation("bucket_by_sequence_length")
def bucket_by_sequence_length(
    stage: StageCall,
    element_length_func: Any = None,
    bucket_boundaries: Any = None,
    bucket_batch_sizes: Any = None,
    *args: Any,
    drop_remainder: Any = False,
    **_: Any,
) -> Opaque:
    listed = isinstance(bucket_batch_sizes, list | tuple) and bucket_batch_sizes
    made = batched(
        stage, "bucket_by_sequence_length", listed[0] if listed else None, drop_remainder
    )
    assert made.stage
    made.stage.assumptions.append(state().assumption("buckets"))
    return made


@transformation("group_by_window")
def group_by_window(
    stage: StageCall, key_func: Any, reduce_func: Any, window_size: Any = None, **_: Any
) -> Opaque:
    size = _size(window_size, "batch_size")
    with state().inside_function():
        group = dataset("group", [], stage.element, size=size)
    traced = trace(reduce_func, stage, Opaque(), element=group)
    made = _with_inner("group_by_window", stage, traced, window_size=size)
    assert made.stage
    made.stage.assumptions.append(state().assumption("buckets"))
    return made


@transformation("unbatch")
def unbatch(stage: StageCall, **_: Any) -> Opaque:
    def row(leaf: Opaque) -> Opaque:
        return copied(leaf, shape=leaf.shape[1:] if leaf.shape else None, rows=None)

    return _then("unbatch", stage, transformed(stage.element, row))


@transformation("window")
def window(
    stage: StageCall,
    size: Any,
    shift: Any = None,
    stride: Any = 1,
    drop_remainder: Any = False,
    **_: Any,
) -> Opaque:
    length = _size(size, "size")
    positions = iter(range(len(leaves(stage.element))))

    def as_window(leaf: Opaque) -> Opaque:
        with state().inside_function():
            return dataset("group", [], copied(leaf), size=length, position=next(positions))

    return _then(
        "window",
        stage,
        transformed(stage.element, as_window),
        size=length,
        shift=length if shift is None else _size(shift, "shift"),
        stride=_size(stride, "stride"),
        drop_remainder=state().flag(drop_remainder),
    )


@transformation("repeat take skip")
def counted(stage: StageCall, count: Any = None, **_: Any) -> Opaque:
    op = called_name()
    return _then(op, stage, count=state().number(count, "epochs" if op == "repeat" else "count"))


@transformation("shard")
def shard(stage: StageCall, num_shards: Any, index: Any, **_: Any) -> Opaque:
    shards = _size(num_shards, "num_shards")
    own = state().number(index, "index")
    return _then("shard", stage, num_shards=shards, index=0 if own is None else own)


@transformation("concatenate")
def concatenate(stage: StageCall, other: Any = None, **kwargs: Any) -> Opaque:
    second = as_dataset(kwargs.get("dataset", other))
    return dataset("concatenate", [stage, second], stage.element)


@transformation("enumerate")
def enumerate_(stage: StageCall, *args: Any, **_: Any) -> Opaque:
    return _then(
        "enumerate", stage, (Opaque(label="n", shape=(), dtype="int64"), element_of(stage))
    )


@transformation("cache")
def cache(stage: StageCall, filename: Any = "", **_: Any) -> Opaque:
    return _then("cache", stage, on_disk=filename != "")


@transformation("prefetch")
def prefetch(stage: StageCall, buffer_size: Any = None, **_: Any) -> Opaque:
    size = None if isinstance(buffer_size, Opaque) else state().number(buffer_size, "prefetch")
    return _then("prefetch", stage, buffer_size=size if size is not None else -1)


@transformation("with_options ignore_errors unique snapshot rebatch rejection_resample")
def unchanged(stage: StageCall, *args: Any, **_: Any) -> Opaque:
    made = _then(op := called_name(), stage)
    if made.stage and op != "with_options":
        made.stage.assumptions.append(state().assumption("passed_through", name=op))
    return made
