"""How a dataset is made: at once in eager mode, and otherwise as a value of the graph."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING, Any

from pipeline_core.engine.data.function import Body, Function
from pipeline_core.engine.data.stage import Stage, boxed, require
from pipeline_core.engine.errors import Limit, Unsupported
from pipeline_core.engine.graph import Built, Node, Output, Pure
from pipeline_core.engine.limits import MAX_STAGES
from pipeline_core.engine.values import Array, Value
from pipeline_core.tf.base import Exposed, failure, integer
from pipeline_core.tf.runtime import current, executing_eagerly
from pipeline_core.tf.tensors import nest
from pipeline_core.tf.tensors.dtypes import INT64, DType, RowsType
from pipeline_core.tf.tensors.shapes import TensorShape, TensorSpec
from pipeline_core.tf.tensors.tensor import EagerTensor, Spec, Tensor, convert, known, outputs

if TYPE_CHECKING:
    from pipeline_core.tf.data.dataset import Dataset


@dataclass(frozen=True)
class Form:
    """What is known of every element before anything runs."""

    structure: Any  # With None for each component.
    parts: tuple[Spec | Form, ...]  # A Form stands for a component that is a dataset.

    @classmethod
    def of(cls, structure: Any, parts: Sequence[Spec | Form]) -> Form:
        return cls(nest.transform(lambda leaf: None, structure), tuple(parts))

    @property
    def specs(self) -> list[Spec]:
        specs = [part for part in self.parts if not isinstance(part, Form)]
        if len(specs) < len(self.parts):
            raise Unsupported("this on elements that are datasets; use flat_map first")
        return specs

    def pack(self, leaves: Sequence[Any]) -> Any:
        return nest.pack(self.structure, leaves)

    def element_spec(self) -> Any:
        return self.pack(
            [DatasetSpec(p) if isinstance(p, Form) else TensorSpec(p[1], p[0]) for p in self.parts]
        )

    def symbolic(self, node: Node, first: int = 0) -> list[Any]:
        """The components, as outputs of `node` from position `first` on."""
        specs: list[Spec] = [(INT64, ()) if isinstance(p, Form) else p for p in self.parts]
        tensors = outputs(node, [(INT64, ())] * first + specs)[first:]
        return [
            _nested(part, tensor.output) if isinstance(part, Form) else tensor
            for part, tensor in zip(self.parts, tensors, strict=True)
        ]

    def eager(self, values: Sequence[Value], wrap: Callable[[Array], Any] = EagerTensor) -> Any:
        pairs = zip(self.parts, values, strict=True)
        return self.pack(
            [_nested(p, v.array.item()) if isinstance(p, Form) else wrap(v.array) for p, v in pairs]
        )

    def wire(self) -> str:
        keys = [f"{key}: " if key else "" for key in nest.keys(self.structure)]
        return "\n".join(key + _words(part) for key, part in zip(keys, self.parts, strict=True))


def _words(part: Spec | Form) -> str:
    if isinstance(part, Form):
        return f"Dataset[{', '.join(map(_words, part.parts))}]"
    dtype, shape = part
    layout = f"{dtype.layout} " if isinstance(dtype, RowsType) else ""
    sizes = "<unknown>" if shape is None else (*shape, None) if layout else shape
    return f"{layout}{dtype.name} {sizes}"


class DatasetSpec(Exposed):
    NAMES = ("element_spec",)

    def __init__(self, form: Form) -> None:
        self.element_spec = form.element_spec()

    def __repr__(self) -> str:
        return f"DatasetSpec({self.element_spec!r}, {TensorShape(())!r})"


class Recipe(Exposed):
    """A dataset, without its methods."""

    def __init__(self, title: str, form: Form, source: Stage | Output, size: int = 1) -> None:
        self.title, self.form, self.size = title, form, size
        self.eager = isinstance(source, Stage)
        self._source = source
        self.built = Built(source.site if isinstance(source, Stage) else source.node.site)

    @property
    def stage(self) -> Stage:
        if not isinstance(self._source, Stage):
            raise Unsupported("a dataset of a graph in eager mode")
        return self._source

    @property
    def variant(self) -> Tensor:
        """The dataset as a value of the graph."""
        source = self._source
        if isinstance(source, Stage):
            if not current().eager:
                raise Unsupported("one dataset in both eager and graph mode")
            box = boxed(source)
            current().notes.borrowed.append(source)
            source = Output(Pure(current().site(), (), lambda: [box]))
        return Tensor(source, (INT64, ()))


def _nested(form: Form, source: Stage | Output) -> Dataset:
    from pipeline_core.tf.data.dataset import Dataset

    dataset = Dataset("_VariantDataset", form, source)
    dataset.built = None
    return dataset


def components(value: Any) -> tuple[Form, list[Tensor]]:
    leaves = nest.flatten(value)
    listed = [item for leaf in leaves for item in (leaf if isinstance(leaf, list) else [leaf])]
    if not leaves or any(item is None for item in listed):
        raise Unsupported("an element that is empty or holds None; does the function return?")
    if executing_eagerly() and any(isinstance(leaf, Recipe) for leaf in leaves):
        raise Unsupported("a dataset as a value; use concatenate or zip")
    tensors = [leaf.variant if isinstance(leaf, Recipe) else convert(leaf) for leaf in leaves]
    pairs = zip(leaves, tensors, strict=True)
    return Form.of(value, [x.form if isinstance(x, Recipe) else t.spec for x, t in pairs]), tensors


def scalar(value: Any, dtype: DType) -> Tensor:
    """Each stage rejects other shapes with an error of its own."""
    if isinstance(value, list | tuple | dict) or (tensor := convert(value, dtype)).static:
        raise Unsupported("several values where a dataset takes one")
    return tensor


def int64(value: Any) -> Tensor:
    return scalar(value, INT64)


def amount(value: Any) -> Tensor:
    """A number that TensorFlow cuts to 32 bits, or for which it sets memory aside."""
    integer("this size", static(tensor := int64(value)) or 0)
    return tensor


def static(tensor: Tensor) -> Any:
    """Its value, if that is a scalar known before anything runs."""
    array = tensor.constant
    return None if array is None or array.ndim else array.item()


def check_name(name: Any) -> None:
    """A name shows only in TensorFlow's profiler."""
    if name is not None and not isinstance(name, str):
        raise Unsupported(f"a {type(name).__name__} as the name of a dataset")
    if name and not name.isidentifier():
        raise failure(ValueError, "the name of a dataset must be a valid identifier")


def make(
    kind: type[Dataset],
    title: str,
    form: Form,
    stage: Callable[..., Stage],
    inputs: Sequence[Recipe],
    *arguments: Any,
    name: Any = None,
) -> Dataset:
    """A dataset of `stage(site, inputs, *arguments)`, with each argument as it is when run: a
    tensor as a scalar, a list of tensors as an element, and a body as a function."""
    check_name(name)
    if (size := 1 + sum(source.size for source in inputs)) > MAX_STAGES:
        raise Limit(f"a pipeline has more than {MAX_STAGES} stages")
    groups = list(map(_tensors, arguments))
    tensors = [tensor for group in groups for tensor in group]
    # Made before the site, so that whatever a dataset is built from has a lower number.
    variants = [] if executing_eagerly() else [source.variant.output for source in inputs]
    wires = [] if executing_eagerly() else [tensor.output for tensor in tensors]
    site, wire = current().site(), form.wire()

    def build(sources: Sequence[Stage], arrays: Iterator[Array]) -> Stage:
        pairs = zip(arguments, groups, strict=True)
        values = [_value(argument, tuple(islice(arrays, len(group)))) for argument, group in pairs]
        return replace(stage(site, tuple(sources), *values), wire=wire)

    def compute(*arrays: Array) -> list[Array]:
        sources = [array.item() for array in arrays[: len(inputs)]]
        return [boxed(build(sources, iter(arrays[len(inputs) :])))]

    if executing_eagerly():
        arrays = (known("an argument of a dataset", tensor) for tensor in tensors)
        return kind(title, form, build([source.stage for source in inputs], arrays), size)
    return kind(title, form, Output(Pure(site, (*variants, *wires), compute)), size)


def _tensors(argument: Any) -> list[Tensor]:
    if isinstance(argument, Body):
        return [Tensor(output, (INT64, ())) for output in argument.captures]
    if isinstance(argument, Tensor):
        return [argument]
    return argument if isinstance(argument, list) else []


def _value(argument: Any, arrays: tuple[Array, ...]) -> Any:
    if isinstance(argument, Body):
        return Function(argument, tuple(map(Value, arrays)))
    if isinstance(argument, Tensor):
        require(not arrays[0].ndim, "an argument of a dataset must be a scalar")
        return arrays[0].item()
    return tuple(map(Value, arrays)) if isinstance(argument, list) else argument
