"""PyTorch's datasets. Each is a source, since a loader sees only its length and its indices."""

from typing import Any

from pipeline_core.reading import containers
from pipeline_core.reading.classes import base_names, method_of, reachable_names
from pipeline_core.reading.library import PYTORCH, called_name
from pipeline_core.reading.opaque import Formula, Opaque, as_element, as_tensor, copied, derived
from pipeline_core.reading.state import state
from pipeline_core.reading.structure import StageCall
from pipeline_core.torch.splits import split_sizes

# The sizes of the training set and of the test set.
_TORCHVISION = {
    **dict.fromkeys(("MNIST", "FashionMNIST", "KMNIST"), (60_000, 10_000)),
    **dict.fromkeys(("CIFAR10", "CIFAR100"), (50_000, 10_000)),
}


def _images() -> tuple[Opaque, Opaque]:
    return Opaque(label="image"), Opaque(label="label")


def _source(op: str, element: Any, size: Any, *inputs: StageCall, **arguments: Any) -> Opaque:
    """The size of missing data stays unknown, unless the program has computed with it."""
    now = state()
    is_unknown = size is None or getattr(size, "path", "") == "examples"
    arguments["size"] = None if is_unknown else now.number(size, "examples")
    return Opaque(stage=now.add_stage(op, inputs, element, arguments))


def dataset_stage(value: Any) -> StageCall:
    """The source for whatever was given as a dataset."""
    now = state()
    if isinstance(value, Opaque) and value.stage:
        return value.stage
    if id(value) not in now.datasets:
        made = _of_class(value) if type(value) in now.reading.classes else _stand_in(value)
        assert made.stage
        now.datasets[id(value)] = value, made.stage
    return now.datasets[id(value)][1]


def _stand_in(value: Any) -> Opaque:
    tensor = as_tensor(value)
    size = containers.length(value) if isinstance(value, Opaque | list | tuple | range) else None
    if not isinstance(value, Opaque) or tensor.shape:
        return _source("list", Opaque(label=tensor.label), size)
    name = value.made_by.rpartition(".")[2] or value.label or "dataset"
    has_images = "torchvision" in value.made_by or name.endswith("Folder")
    made = _source("stand_in", _images() if has_images else Opaque(label="x"), size)
    assert made.stage
    made.stage.function = name
    made.stage.assumptions.append(state().assumption("torch_dataset", name=name))
    return made


def _of_class(instance: Any) -> Opaque:
    now, kind = state(), type(instance)
    classes = now.reading.classes
    read, count = (method_of(classes, kind, name) for name in ("__getitem__", "__len__"))
    is_iterable = "IterableDataset" in base_names(classes, kind)
    with now.inside_function():
        sample = now.call_any(read, instance, Opaque()) if read and not is_iterable else Opaque()
    size = now.call_any(count, instance) if count and not is_iterable else None
    asks = "get_worker_info" in reachable_names(now.reading, kind)
    element = as_element(tuple(sample) if isinstance(sample, list) else sample)
    return _source(
        kind.__name__, element, size, instance=instance, is_iterable=is_iterable, is_divided=asks
    )


@PYTORCH.function(" ".join(f"datasets.{name} {name}" for name in _TORCHVISION))
def torchvision_dataset(root: Any = None, train: Any = True, *args: Any, **_: Any) -> Opaque:
    name = called_name()
    return _source(name, _images(), _TORCHVISION[name][not state().flag(train)])


@PYTORCH.function("TensorDataset")
def tensor_dataset(first: Any, *others: Any) -> Opaque:
    tensors = [as_tensor(tensor) for tensor in (first, *others)]
    element = tuple(Opaque(label=tensor.label) for tensor in tensors)
    return _source("TensorDataset", element, containers.length(tensors[0]))


@PYTORCH.function("Subset data.Subset")
def subset(dataset: Any, indices: Any) -> Opaque:
    whole = dataset_stage(dataset)
    return _source("Subset", whole.element, containers.length(indices), whole)


@PYTORCH.function("ConcatDataset")
def concat_dataset(datasets: Any) -> Opaque:
    parts = [dataset_stage(part) for part in datasets]
    sizes = [part.arguments["size"] for part in parts]
    total = None if None in sizes else Opaque(formula=Formula(lambda *n: sum(n), tuple(sizes)))
    return _source("ConcatDataset", parts[0].element, total, *parts)


@PYTORCH.function("random_split data.random_split")
def random_split(dataset: Any, lengths: Any, *args: Any, **_: Any) -> list[Opaque]:
    whole = dataset_stage(dataset)
    sizes: list[Any] = list(lengths) if isinstance(lengths, list | tuple) else [None, None]
    if all(isinstance(share, float) for share in sizes):
        total = whole.arguments["size"]
        sizes = split_sizes(total, sizes) if type(total) is int else [None] * len(sizes)
    return [_source("random_split", whole.element, size, whole) for size in sizes]


@PYTORCH.function("torch.tensor as_tensor from_numpy torch.Tensor FloatTensor LongTensor")
@PYTORCH.method("float long to cuda")
def same_shape(data: Any = None, *args: Any, **_: Any) -> Any:
    if not (tensor := as_tensor(data)).shape and tensor.rows is None:
        return NotImplemented
    return copied(tensor, has_variable=False)


@PYTORCH.function("torch.rand torch.randn torch.randint torch.randperm")
def random_tensor(*args: Any, **kwargs: Any) -> Opaque:
    size = kwargs.get("size", args[-1] if called_name() == "randint" else args[0])
    return derived(rows=size[0] if isinstance(size, list | tuple) and size else size)
