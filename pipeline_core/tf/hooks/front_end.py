"""TensorFlow's answers to the interpreter. `interpreter.front_end` documents each method.

AutoGraph and the stand-ins are imported on first use, since many programs need neither.
"""

import ast
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from pipeline_core.engine.errors import OpError, OutOfRangeError, Unsupported, failure
from pipeline_core.engine.races import threads_race
from pipeline_core.interpreter.attributes import attribute
from pipeline_core.interpreter.calls import call
from pipeline_core.interpreter.exposed import Exposed, Module, exposed_classes
from pipeline_core.interpreter.front_end import FrontEnd, Use
from pipeline_core.interpreter.iteration import iterate
from pipeline_core.interpreter.outline import Outline
from pipeline_core.interpreter.scope import Converter
from pipeline_core.result import Assumption
from pipeline_core.tf import names
from pipeline_core.tf.base import EXPORTS
from pipeline_core.tf.data.dataset import Dataset
from pipeline_core.tf.hooks.dialect import first_tf1_name
from pipeline_core.tf.runtime import CURRENT, Runtime, disable_v2_behavior
from pipeline_core.tf.tensors.dtypes import STRING
from pipeline_core.tf.tensors.tensor import EagerTensor, Tensor


class TensorFlow(FrontEnd):
    title, package, alias = "TensorFlow", "tensorflow", "tf"
    eager_tensor, dataset = EagerTensor, Dataset

    def __init__(self, runtime: Runtime) -> None:
        self.state = self.runtime = runtime
        self._root = names.TENSORFLOW

    def start(self) -> None:
        CURRENT.set(self.runtime)

    def finish(self, stdout: str) -> None:
        runtime = self.runtime
        runtime.note_output(stdout)
        if runtime.unordered or threads_race(runtime.world, runtime.contended):
            runtime.world.nondeterminism.add("threads")

    def choose_dialect(self, outline: Outline) -> list[Assumption]:
        if not (found := first_tf1_name(outline)):
            return []
        self._root = names.TENSORFLOW_1
        disable_v2_behavior()
        return [Assumption("tf1", {"name": found[0], "line": found[1]})]

    def root_module(self, path: Sequence[str]) -> Module | None:
        if "contrib" in path:
            raise Unsupported("importing tf.contrib; see tf.data.experimental")
        return self._root if path[0] == self.package else None

    def missing_member(self, module: Module, name: str) -> Any:
        if module is names.TENSORFLOW_1 and name == "compat":
            return names.TENSORFLOW.members[name]
        if name == "contrib" and module in (names.TENSORFLOW, names.TENSORFLOW_1):
            text = "TensorFlow 2 has no tf.contrib; see tf.data.experimental"
            raise failure(AttributeError, text, "tf1_name")
        root, _, path = f"{module.name}.{name}".partition(".")
        if root != self.package:
            return None
        if f"compat.v1.{path}" in names.all_exports():
            text = f"TensorFlow 2 has no tf.{path}; it is now tf.compat.v1.{path}"
            raise failure(AttributeError, text, "tf1_name", f"has no attribute '{name}'")
        if any(key.startswith(f"compat.v1.{path}.") for key in names.all_exports()):
            raise Unsupported(f"tf.{path} in TensorFlow 2; use tf.compat.v1.{path}")
        return None

    def class_behind(self, module: Module) -> type[Exposed] | None:
        return Dataset if module.name.endswith("data.Dataset") else None

    def can_construct(self, kind: type) -> bool:
        def is_among(exports: dict[str, Any]) -> bool:
            return any(kind is member for member in list(exports.values()))

        # The names that are already loaded nearly always hold it.
        return is_among(EXPORTS) or is_among(names.all_exports())

    def class_path(self, kind: type) -> str | None:
        if kind is EagerTensor:
            return "tensorflow.python.framework.ops.EagerTensor"
        if issubclass(kind, OpError):
            return f"tensorflow.python.framework.errors_impl.{kind.__name__}"
        return None

    def class_names(self) -> Iterable[str]:
        names.all_exports()  # Otherwise the answer would depend on what earlier runs have loaded.
        return (kind.__name__ for kind in exposed_classes())

    def check_use(self, use: Use, value: Exposed) -> None:
        if use == "next" and isinstance(value, Dataset):
            raise failure(TypeError, "a dataset is not an iterator; use next(iter(dataset))")
        if not isinstance(value, Tensor):
            return
        if use == "assign_item":
            raise failure(TypeError, "a tensor does not support item assignment")
        if use == "range" and not isinstance(value, EagerTensor):
            raise Unsupported("range() of a symbolic tensor")
        if use == "to_numpy" and type(value) is Tensor:
            raise failure(NotImplementedError, "a symbolic tensor has no value yet for NumPy")
        # To open a file, Python takes an eager tensor for a buffer of bytes.
        as_path = use == "edit_path" or (use == "open_path" and type(value) is Tensor)
        if as_path and value.dtype is STRING:
            raise failure(TypeError, "Python needs a file name as text, not as a tensor")

    def cause_of_lack(self, value: Any, name: str) -> str:
        from pipeline_core.tf.hooks.causes import cause_of_lack

        return cause_of_lack(value, name)

    def converter_for(
        self, function: ast.FunctionDef | ast.Lambda, outline: Outline
    ) -> Converter | None:
        from pipeline_core.tf.hooks.autograph import AUTOGRAPH, finds_source

        return AUTOGRAPH if finds_source(function, outline.lambdas) else None

    def is_fragment(self, outline: Outline) -> bool:
        if any(self.package in statement for statement in outline.imports):
            return False
        from pipeline_core.tf.hooks.stand_ins import name_uses

        return name_uses(outline).builds_dataset or bool(name_uses(outline).datasets)

    def is_earlier_dataset(self, name: str, outline: Outline) -> bool:
        from pipeline_core.tf.hooks.stand_ins import name_uses

        return not name_uses(outline).builds_dataset and name in name_uses(outline).datasets

    def usual_imports(self) -> Mapping[str, str]:
        from pipeline_core.tf.hooks.stand_ins import IMPORTS

        return IMPORTS

    def stand_in(self, name: str, outline: Outline) -> str | None:
        from pipeline_core.tf.hooks.stand_ins import name_uses

        return name_uses(outline).stand_in(name)

    def elements(self, dataset: Any) -> Iterable[Any]:
        return iterate(dataset) if self.runtime.eager else _read_in_session(dataset)


def _read_in_session(dataset: Dataset) -> Iterator[Any]:
    v1 = names.TENSORFLOW_1.members
    iterator = call(v1["data"].members["make_one_shot_iterator"], dataset)
    element, session = call(attribute(iterator, "get_next")), call(v1["Session"])
    try:
        while True:
            yield call(session.run, element)
    except OutOfRangeError:
        return
