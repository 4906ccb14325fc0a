"""TensorFlow 1's input producers, readers, queues and `tf.train.batch` with its relatives."""

from typing import Any

from pipeline_core.reading.library import called_name
from pipeline_core.reading.opaque import Opaque, as_tensor, copied, derived, element_of, inside
from pipeline_core.reading.state import state
from pipeline_core.reading.structure import StageCall
from pipeline_core.reading.tf.handlers import function, method, unknown
from pipeline_core.reading.tf.sources import identity, size_of

PRODUCERS = (
    "string_input_producer",
    "slice_input_producer",
    "range_input_producer",
    "input_producer",
)
READERS = ("TFRecordReader", "TextLineReader", "WholeFileReader", "FixedLengthRecordReader")
QUEUES = ("FIFOQueue", "PaddingFIFOQueue", "RandomShuffleQueue")
BATCHERS = ("batch", "batch_join", "shuffle_batch", "shuffle_batch_join")


def _add(op: str, inputs: list[StageCall], element: Any, **arguments: Any) -> StageCall:
    return state().add_stage(op, inputs, element, arguments, is_queue=True)


def _listed(tensors: Any) -> tuple[Any, ...]:
    return tuple(tensors) if isinstance(tensors, list | tuple) and tensors else (tensors,)


def _row(value: Any) -> Opaque:
    leaf = as_tensor(value)
    return Opaque(label=leaf.label, shape=leaf.shape[1:] if leaf.shape else None, dtype=leaf.dtype)


def _producer(
    op: str,
    element: tuple[Opaque, ...],
    size: int | None,
    data: Any,
    num_epochs: Any = None,
    shuffle: Any = True,
    seed: Any = None,
    capacity: Any = 32,
    *args: Any,
    **_: Any,
) -> StageCall:
    now = state()
    return _add(
        op,
        [],
        element,
        size=size,
        data=identity(data),
        num_epochs=now.number(num_epochs, "epochs"),
        shuffle=now.flag(shuffle),
        seed=now.number(seed, "seed"),
        capacity=now.number(capacity, "capacity"),
    )


@function("string_input_producer")
def string_input_producer(string_tensor: Any, *args: Any, **kwargs: Any) -> Opaque:
    element, op = (Opaque(label="file", shape=(), dtype="string"),), "string_input_producer"
    return Opaque(
        stage=_producer(op, element, size_of(string_tensor), string_tensor, *args, **kwargs)
    )


@function("range_input_producer")
def range_input_producer(limit: Any, *args: Any, **kwargs: Any) -> Opaque:
    size, element = state().number(limit, "examples"), (Opaque(shape=(), dtype="int32"),)
    return Opaque(stage=_producer("range_input_producer", element, size, limit, *args, **kwargs))


@function("input_producer")
def input_producer(
    input_tensor: Any, element_shape: Any = None, *args: Any, **kwargs: Any
) -> Opaque:
    element, size = (_row(input_tensor),), size_of(input_tensor)
    return Opaque(stage=_producer("input_producer", element, size, input_tensor, *args, **kwargs))


@function("slice_input_producer")
def slice_input_producer(tensor_list: Any, *args: Any, **kwargs: Any) -> list[Opaque]:
    tensors = _listed(tensor_list)
    element, size = tuple(map(_row, tensors)), size_of(tensors)
    return list(
        element_of(_producer("slice_input_producer", element, size, tensors, *args, **kwargs))
    )


def _stand_in_producer(op: str, element: tuple[Opaque, ...], name: str) -> StageCall:
    stage = _producer(op, element, None, element, shuffle=False)
    stage.node, stage.arguments["stand_in"] = None, True
    stage.assumptions.append(state().assumption(op, name=name))
    return stage


@method("read read_up_to")
def read(reader: Any, queue: Any = None, num_records: Any = None, **_: Any) -> Any:
    kind = getattr(reader, "made_by", "").rpartition(".")[2]
    is_queue = isinstance(queue, Opaque) and (queue.stage or "queue" in queue.label.lower())
    if not isinstance(queue, Opaque) or not (kind in READERS or is_queue):
        return NotImplemented
    if queue.stage is None:
        names = (Opaque(label="file"),)
        queue.stage = _stand_in_producer("string_input_producer", names, queue.label or "queue")
    kind = kind if kind in READERS else READERS[0]
    word = {"TextLineReader": "line", "WholeFileReader": "file"}.get(kind, "record")
    most = state().number(num_records, "batch_size")
    shape = () if most is None else (None,)
    element = tuple(Opaque(label=label, shape=shape, dtype="string") for label in ("key", word))
    return element_of(_add(kind, [queue.stage], element, reader=reader, num_records=most))


@unknown
def _unknown_reader(*arguments: Any) -> Any:
    """A function that is given a queue of file names is taken to read one record."""
    queues = [a for a in arguments if (q := _own_queue(a)) and q.op == "string_input_producer"]
    if not queues or state().callee.in_library:
        return NotImplemented
    name, (_, record) = state().callee.name, read(Opaque(), queues[0])
    record.origins[0].stage.assumptions.append(state().assumption("reader", name=name))
    return derived(record, label="")


def _sources(examples: list[list[Opaque]]) -> list[StageCall]:
    """The queues and readers behind the tensors. Tensors without any get a stand-in."""
    for tensors in examples:
        is_fed = any(origin.stage.is_queue for tensor in tensors for origin in tensor.origins)
        if not is_fed and any(tensor.shape is None or tensor.origins for tensor in tensors):
            name = ", ".join(tensor.label or "?" for tensor in tensors)
            element = tuple(copied(tensor, origins=()) for tensor in tensors)
            tensors[:] = element_of(_stand_in_producer("slice_input_producer", element, name))
    origins = (origin for tensors in examples for tensor in tensors for origin in tensor.origins)
    return list(dict.fromkeys(origin.stage for origin in origins if origin.stage.is_queue))


def _components(tensors: Any) -> list[Opaque]:
    if isinstance(tensors, dict) and tensors:
        return [copied(as_tensor(value), label=str(key)) for key, value in tensors.items()]
    return list(map(as_tensor, _listed(tensors)))


def _batches(
    op: str,
    inputs: list[Any],
    batch_size: Any,
    num_threads: Any = 1,
    capacity: Any = 32,
    enqueue_many: Any = False,
    min_after_dequeue: Any = None,
    seed: Any = None,
    allow_smaller_final_batch: Any = False,
    **_: Any,
) -> Any:
    now, examples = state(), list(map(_components, inputs))
    sources, size = _sources(examples), now.number(batch_size, "batch_size") or 1
    many, smaller = now.flag(enqueue_many), now.flag(allow_smaller_final_batch)

    def stacked(leaf: Opaque) -> Opaque:
        rest = None if leaf.shape is None else leaf.shape[many:]
        return copied(leaf, shape=None if rest is None else (None if smaller else size, *rest))

    stage = _add(
        op,
        sources,
        tuple(map(stacked, examples[0])),
        examples=examples,
        batch_size=size,
        num_threads=now.number(num_threads, "num_threads") or 1,
        capacity=now.number(capacity, "capacity"),
        min_after_dequeue=now.number(min_after_dequeue, "min_after_dequeue"),
        seed=now.number(seed, "seed"),
        enqueue_many=many,
        allow_smaller_final_batch=smaller,
    )
    tensors = list(element_of(stage))
    if isinstance(inputs[0], dict) and inputs[0]:
        return dict(zip(inputs[0], tensors, strict=True))
    return tensors[0] if len(tensors) == 1 else tensors


@function("train.batch")
def batch(tensors: Any, batch_size: Any, *args: Any, **kwargs: Any) -> Any:
    return _batches("batch", [tensors], batch_size, *args[:3], **kwargs)


@function("shuffle_batch")
def shuffle_batch(
    tensors: Any, batch_size: Any, capacity: Any, min_after_dequeue: Any, *args: Any, **kwargs: Any
) -> Any:
    options = dict(zip(("num_threads", "seed", "enqueue_many"), args, strict=False)) | kwargs
    sizes = {"capacity": capacity, "min_after_dequeue": min_after_dequeue}
    return _batches("shuffle_batch", [tensors], batch_size, **sizes, **options)


@function("batch_join shuffle_batch_join")
def batch_join(tensors_list: Any, batch_size: Any, *args: Any, **kwargs: Any) -> Any:
    op = called_name()
    names = ("capacity", "min_after_dequeue", "seed") if "shuffle" in op else ("capacity",)
    options = dict(zip((*names, "enqueue_many"), args, strict=False)) | kwargs
    listed = isinstance(tensors_list, list | tuple) and tensors_list
    inputs = list(listed) if listed else [derived(tensors_list), derived(tensors_list)]
    return _batches(op, inputs, batch_size, **options)


@function("training.bucket_by_sequence_length")
def bucket_by_sequence_length(
    input_length: Any, tensors: Any, batch_size: Any, *args: Any, **kwargs: Any
) -> Any:
    size = batch_size[0] if isinstance(batch_size, list) else batch_size
    batches = _batches("batch", [tensors], size, **kwargs)
    stage = next(inside(batches)).origins[0].stage
    stage.implied_by = "bucket_by_sequence_length"
    stage.assumptions.append(state().assumption("without_buckets"))
    return derived(batches), batches


# Queues that the program makes itself


@function("FIFOQueue PaddingFIFOQueue")
def fifo_queue(capacity: Any, dtypes: Any = None, *args: Any, **kwargs: Any) -> Opaque:
    return _queue(capacity, None, dtypes)


@function("RandomShuffleQueue")
def random_shuffle_queue(
    capacity: Any, min_after_dequeue: Any, dtypes: Any = None, *args: Any, **kwargs: Any
) -> Opaque:
    return _queue(capacity, min_after_dequeue, dtypes, kwargs.get("seed"))


def _queue(capacity: Any, least: Any, dtypes: Any, seed: Any = None) -> Opaque:
    now = state()
    element = tuple(Opaque() for _ in (dtypes if isinstance(dtypes, list | tuple) else [dtypes]))
    stage = _add(
        called_name(),
        [],
        element or (Opaque(),),
        capacity=now.number(capacity, "capacity"),
        min_after_dequeue=now.number(least, "min_after_dequeue"),
        seed=now.number(seed, "seed"),
        examples=[],
        num_threads=1,
        enqueue_many=False,
    )
    return Opaque(stage=stage)


def _own_queue(owner: Any) -> StageCall | None:
    stage = owner.stage if isinstance(owner, Opaque) else None
    return stage if stage and stage.is_queue else None


@method("enqueue enqueue_many")
def enqueue(owner: Any, vals: Any = None, **_: Any) -> Any:
    if not (queue := _own_queue(owner)) or queue.op not in QUEUES:
        return NotImplemented
    tensors = _components(vals)
    # What is put back into the queue that it came from would make the pipeline a circle.
    if not any(queue in origin.stage.walk() for tensor in tensors for origin in tensor.origins):
        examples = [tensors]
        queue.inputs = list(dict.fromkeys([*queue.inputs, *_sources(examples)]))
        queue.arguments["examples"] += examples
        queue.arguments["enqueue_many"] = called_name() == "enqueue_many"
        queue.element = tuple(copied(tensor, shape=None) for tensor in tensors)
    return Opaque(parts={"queue": queue})


@function("QueueRunner")
def queue_runner(queue: Any = None, enqueue_ops: Any = None, **_: Any) -> Any:
    if stage := _own_queue(queue):
        listed = isinstance(enqueue_ops, list | tuple)
        distinct = len(set(inside(enqueue_ops))) or 1
        stage.arguments["num_threads"] = len(enqueue_ops) // distinct if listed else 2
        stage.arguments["has_runner"] = True
    return Opaque()


@method("dequeue dequeue_many dequeue_up_to")
def dequeue(owner: Any, n: Any = None, **_: Any) -> Any:
    if not (queue := _own_queue(owner)):
        return NotImplemented
    op = called_name()
    size = None if op == "dequeue" else state().number(n, "batch_size")
    tensors = list(element_of(_add(op, [queue], queue.element, batch_size=size)))
    return tensors[0] if len(tensors) == 1 else tensors
