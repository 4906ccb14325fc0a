"""What takes elements from a pipeline: iterators, sessions, Keras models and Estimators."""

from typing import Any

from pipeline_core.interpreter.functions import Function, Method
from pipeline_core.reading import containers
from pipeline_core.reading.builtins import Partial, iterator
from pipeline_core.reading.library import called_name
from pipeline_core.reading.opaque import Opaque, as_element, copied, derived, inside, transformed
from pipeline_core.reading.state import state
from pipeline_core.reading.structure import Consumer, Fetch, Origin, Read, StageCall, Statement
from pipeline_core.reading.tf import transformations
from pipeline_core.reading.tf.functions import parameter_names
from pipeline_core.reading.tf.handlers import function, method
from pipeline_core.reading.tf.sources import as_dataset, dataset, shuffled, size_of

_KERAS_BATCH_SIZE = 32


@function("make_one_shot_iterator make_initializable_iterator")
@method("make_one_shot_iterator make_initializable_iterator make_initializer")
def graph_iterator(owner: Any, *args: Any, **kwargs: Any) -> Any:
    name = called_name()
    source = (args[0] if args else kwargs.get("dataset")) if name == "make_initializer" else owner
    return iterator(
        Opaque(stage=as_dataset(source)), in_graph=True, passes=1 if "one_shot" in name else 2
    )


@function("tfds.as_numpy tensorflow_datasets.as_numpy")
@method("as_numpy_iterator __iter__")
def eager_iterator(owner: Any, *args: Any, **_: Any) -> Any:
    return iterator(owner) if isinstance(owner, Opaque) else NotImplemented


@function("tqdm tqdm_notebook")
@method("experimental_distribute_dataset numpy")
def same_value(first: Any = None, *args: Any, **_: Any) -> Any:
    return args[0] if called_name() == "experimental_distribute_dataset" else first


@method("get_next next __next__ get_next_as_optional")
def get_next(owner: Any, *args: Any, **_: Any) -> Any:
    return owner.next_item() if getattr(owner, "next_item", None) else NotImplemented


@function("experimental.cardinality")
@method("cardinality")
def cardinality(owner: Any, **_: Any) -> Any:
    return containers.length(owner)


@method("reduce get_single_element")
def reduce(owner: Any, *args: Any, **_: Any) -> Any:
    return derived(containers.item_of(owner)) if getattr(owner, "stage", None) else NotImplemented


@method("run eval")
def session_run(owner: Any, *args: Any, **kwargs: Any) -> Any:
    now = state()
    fetches = owner if called_name() == "eval" else args[0] if args else kwargs.get("fetches")
    if isinstance(fetches, Function | Method):  # This is a distribution strategy's `run`.
        given = kwargs.get("args", args[1] if len(args) > 1 else ())
        return now.call_any(fetches, *(given if isinstance(given, tuple | list) else [given]))
    if now.call and (origins := derived(fetches).origins):
        now.reading.fetches.append(Fetch(now.call, origins, now.loops, now.next_event()))

    def fetched(value: Any) -> Any:
        """Its result is plain data, and asks nothing more of the pipeline."""
        if isinstance(value, dict):
            return {key: fetched(part) for key, part in value.items()}
        if isinstance(value, list | tuple):
            return [fetched(part) for part in value]
        return Opaque(shape=getattr(value, "shape", None))

    return fetched(fetches)


@function("random.set_seed set_random_seed")
def set_seed(*args: Any, **_: Any) -> None:
    now = state()
    if now.call:
        now.reading.global_seeds.append(Statement(now.call, now.next_event()))


# Keras


@method("fit fit_generator")
def fit(
    model: Any,
    x: Any = None,
    y: Any = None,
    batch_size: Any = None,
    epochs: Any = 1,
    *args: Any,
    steps_per_epoch: Any = None,
    validation_data: Any = None,
    validation_steps: Any = None,
    **kwargs: Any,
) -> Any:
    now = state()
    if "input_fn" in kwargs:
        return estimator(model, **kwargs)
    passes = now.number(epochs, "epochs") or 1
    if stage := _dataset_given(x if x is not None else kwargs.get("generator")):
        read = now.add_read(stage, "fit", passes, steps=now.number(steps_per_epoch, "steps"))
    elif y is not None and (batch_size is not None or "shuffle" in kwargs or passes > 1):
        # Keras documents a new order for each epoch, which not all versions give, so one is drawn.
        read = now.add_read(_batched_arrays(x, y, batch_size, kwargs.get("shuffle", True)), "fit")
    else:
        return NotImplemented
    if stage := _dataset_given(validation_data):
        steps = now.number(validation_steps, "steps")
        read.validation = now.add_read(stage, "validation", passes, steps=steps)
    return Opaque()


def _dataset_given(value: Any) -> StageCall | None:
    if isinstance(value, Opaque) and value.read:
        return value.read.stage
    is_dataset = getattr(value, "stage", None) or containers.looks_like_dataset(value)
    return containers.dataset_in(value) if is_dataset or getattr(value, "given", None) else None


def _batched_arrays(x: Any, y: Any, batch_size: Any, shuffle: Any) -> StageCall:
    def row(leaf: Opaque) -> Opaque:
        return copied(leaf, shape=leaf.shape[1:] if leaf.shape else None, rows=None)

    with state().implying(op := called_name()):
        arrays = as_element(
            tuple(tuple(a) if isinstance(a, list) and any(inside(a)) else a for a in (x, y))
        )
        rows = dataset(op, [], transformed(arrays, row), size=size_of(arrays))
        rows = shuffled(rows, None, None) if state().flag(shuffle) else rows
        size = _KERAS_BATCH_SIZE if batch_size is None else batch_size
        return as_dataset(transformations.batched(as_dataset(rows), "batch", size))


@method("evaluate predict evaluate_generator predict_generator")
def evaluate(model: Any, x: Any = None, *args: Any, steps: Any = None, **kwargs: Any) -> Any:
    by: Consumer = "predict" if called_name().startswith("predict") else "evaluate"
    if "input_fn" in kwargs or isinstance(x, Function | Method | Partial):
        return estimator(model, *[x] * (x is not None), steps=steps, **kwargs)
    if not (stage := _dataset_given(x)):
        return NotImplemented
    read = state().add_read(stage, by, steps=state().number(steps, "steps"))
    return Opaque(origins=(Origin(stage, 0, read),) * (by == "predict"))


# Estimators


@method("train")
def estimator(
    model: Any, input_fn: Any = None, *args: Any, steps: Any = None, **kwargs: Any
) -> Any:
    by: Consumer = {"evaluate": "evaluate", "predict": "predict"}.get(called_name(), "fit")  # type: ignore[assignment]
    return _read_input_fn(input_fn, by, steps or kwargs.get("max_steps"))


@function("TrainSpec EvalSpec")
def estimator_spec(input_fn: Any, *args: Any, **kwargs: Any) -> Any:
    if called_name() == "TrainSpec":
        return _read_input_fn(input_fn, "fit", args[0] if args else kwargs.get("max_steps"))
    return _read_input_fn(input_fn, "evaluate", args[0] if args else kwargs.get("steps", 100))


def _read_input_fn(input_fn: Any, by: Consumer, steps: Any) -> Any:
    """An Estimator calls the function in a new graph, and reads until `steps` or the end."""
    now = state()
    line, reads = now.line, len(now.reading.reads)
    if isinstance(input_fn, Opaque) and input_fn.stage:
        result = input_fn
    elif isinstance(input_fn, Function | Method | Partial):
        wanted = parameter_names(input_fn)
        given = {
            name: Opaque(name, name) for name in ("params", "mode", "config") if name in wanted
        }
        result = now.call_any(input_fn, **given)
    else:
        return NotImplemented
    now.line = line
    found: list[Read] = now.reading.reads[reads:]
    if stage := containers.dataset_in(result):
        found.append(now.add_read(stage, by, in_graph=True))
    for read in found:
        read.by, read.steps = by, now.number(steps, "steps")
    return Opaque()


@function("numpy_input_fn pandas_input_fn")
def numpy_input_fn(
    x: Any,
    y: Any = None,
    batch_size: Any = 128,
    num_epochs: Any = 1,
    shuffle: Any = None,
    **kwargs: Any,
) -> Opaque:
    now = state()
    with now.implying(op := called_name()):
        element = Opaque(label="x") if y is None else (Opaque(label="x"), Opaque(label="y"))
        rows = dataset(op, [], element, size=size_of(x))
        if (epochs := now.number(num_epochs, "epochs")) != 1:
            rows = dataset("repeat", [as_dataset(rows)], element, count=epochs)
        if now.flag(shuffle):
            rows = shuffled(rows, kwargs.get("queue_capacity", 1000), None)
        made = transformations.batched(as_dataset(rows), "batch", batch_size)
    as_dataset(made).assumptions.append(now.assumption("as_dataset", name=op))
    return made
