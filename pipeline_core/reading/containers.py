"""An opaque value as an object, a container or something to loop over."""

import ast
import operator
import re
from typing import Any

from pipeline_core.engine.long_len import long_len
from pipeline_core.interpreter.iteration import is_iterable
from pipeline_core.interpreter.typos import intended_name
from pipeline_core.reading.counts import count
from pipeline_core.reading.opaque import Formula, Opaque, copied, derived, element_of, inside
from pipeline_core.reading.stand_ins import mode_named
from pipeline_core.reading.state import Stop, state
from pipeline_core.reading.structure import Mistake, StageCall
from pipeline_core.tf.data.dataset import Dataset

_DATASET_NAME = re.compile(r"dataset|(^|_)d?ds($|_|\d)|(^|_)ds[A-Z]", re.I)
_OPTIONS = re.compile(r"flags|parse_(known_)?args", re.I)
_CONSTANTS = {"AUTOTUNE": -1, "UNKNOWN_CARDINALITY": -2, "maxsize": 2**63 - 1}
_SAME_ROWS = ("values", "iloc", "loc", "data", "target")


def key_of(key: Any) -> Any:
    """Items and attributes share `parts`, as `config["n"]` and `config.n` mean the same."""
    return key if isinstance(key, str | int) else None


def attribute_of(owner: Opaque, name: str) -> Any:
    if name in owner.parts:
        return owner.parts[name]
    now = state()
    if name in now.defaults and _OPTIONS.search(f"{owner.path} {owner.made_by}"):
        return now.defaults[name]
    if name in _CONSTANTS:
        return _CONSTANTS[name]
    if name == "shape" and not owner.in_library:
        return shape_of(owner)
    path = f"{owner.path or owner.label}.{name}".lstrip(".")
    found = derived(owner, path=path, owner=owner, in_library=owner.in_library)
    if name in _SAME_ROWS:
        found.rows = owner.rows or (owner.shape or [None])[0]
    elif not (owner.origins or owner.stage):
        found.label = name
    if owner.stage:
        _check_spelling(owner.stage, name)
        now.reading.attributes.append((owner.stage, name, now.line))
    owner.parts[name] = found
    return found


def _check_spelling(stage: StageCall, name: str) -> None:
    is_dataset = not (
        stage.is_queue or stage.arguments.get("doubtful") or state().reading.is_pytorch
    )
    if not is_dataset or not Dataset.lacks(name):
        return
    # A short name, such as `max`, is near a method by chance, and `x.batches` is no typo.
    may_be_typo = len(name) > 3 and not name.endswith(("s", "ed"))
    if may_be_typo and (other := intended_name(name, Dataset.NAMES)):
        text = f"TensorFlow's Dataset has no attribute '{name}'. Did you mean: '{other}'?"
        raise Stop(Mistake("AttributeError", state().line, text))


def shape_of(value: Opaque) -> Any:
    if value.shape is not None and None not in value.shape:
        return value.shape
    return derived(value, parts={} if value.origins else {0: length(value)})


def length(value: Any) -> Any:
    """A number, or an opaque one that is assumed if a pipeline needs it."""
    if not isinstance(value, Opaque):
        return long_len(value) if value else _examples()
    if value.stage:
        return _dataset_length(value.stage)
    if value.shape and value.shape[0] is not None:
        return value.shape[0]
    if value.rows is not None:
        return value.rows
    return derived(value) if value.origins else _examples()


def _examples() -> Opaque:
    return Opaque("examples", made_by="len")


def _dataset_length(stage: StageCall) -> Any:
    if (known := count(stage)) is not None:
        return known if isinstance(known, int) else -1
    return Opaque(formula=Formula(lambda n: count(stage, lambda _: n), (_examples(),)))


def subscript(owner: Opaque, key: Any) -> Any:
    if key_of(key) is not None and key in owner.parts:
        return owner.parts[key]
    first = key[0] if isinstance(key, tuple) and key else key
    if isinstance(first, slice) or first is ...:
        part = derived(owner, rows=_sliced_length(owner, first), all_equal=owner.all_equal)
        return _selecting(part, first)
    found = _selecting(derived(owner, key), first)
    if owner.item_maker:
        found = owner.item_maker(key)
    elif isinstance(key, str):
        found.path, found.label, found.rows = (
            f"{owner.path or owner.label}[{key!r}]",
            key,
            owner.rows,
        )
    elif isinstance(key, int):
        found.shape = owner.shape[1:] if owner.shape else None
    if key_of(key) is not None:
        owner.parts[key] = found
    return found


def _selecting(part: Opaque, index: Any) -> Opaque:
    bounds = (index.start, index.stop, index.step) if isinstance(index, slice) else (index,)
    is_plain = all(isinstance(bound, int | None) for bound in bounds)
    if part.selection is None and is_plain and index not in (None, slice(None)):
        part.selection = index
    return part


def _sliced_length(owner: Opaque, part: Any) -> Any:
    whole = owner.shape[0] if owner.shape else owner.rows
    if part is ... or part == slice(None) or owner.origins:
        return whole if part is ... or part == slice(None) else None
    bounds = (part.start or 0, 2**62 if part.stop is None else part.stop) if whole else ()
    if not bounds or part.step is not None:
        return None
    return Opaque(
        formula=Formula(lambda n, a, b: long_len(range(int(n))[int(a) : int(b)]), (whole, *bounds))
    )


def any_item(owner: Any, key: Any) -> Any:
    """The item of a real container for an opaque key, or one that the container lacks."""
    if isinstance(key, slice) or not isinstance(owner, list | tuple | dict):
        return derived(owner)
    if isinstance(key, Opaque) and owner and not key.origins:
        if not isinstance(owner, dict):
            return owner[0] if any(value.stage for value in inside(owner)) else derived(owner)
        wanted = [k for k in owner if mode_named(str(k)) == state().stand_ins.mode]
        return owner[(wanted or list(owner))[0]]
    return derived(owner, key, **({"path": key, "label": key} if isinstance(key, str) else {}))


def unpacked(value: Any, size: int) -> list[Any]:
    if not isinstance(value, Opaque):
        return [derived(value) for _ in range(size)]
    parts = [subscript(value, index) for index in range(size)]
    for part in parts:
        part.selection = None  # It is a component of the element, and no row of it.
    return parts


def is_unknown(items: Any) -> bool:
    return isinstance(items, Opaque) or not is_iterable(items)


def looks_like_dataset(value: Any) -> bool:
    return isinstance(value, Opaque) and bool(_DATASET_NAME.search(value.name or value.label))


def dataset_in(value: Any) -> StageCall | None:
    """The dataset that a value is, or that an unknown function has most likely handed back."""
    if not isinstance(value, Opaque):
        return None
    if state().reading.is_pytorch:  # A wrapper around a loader is taken for the loader.
        return value.stage or value.given
    if not value.stage and value.given and not value.given.is_queue:
        name = value.made_by or value.label
        value.stage = state().add_stage("unknown", [value.given], value.given.element)
        value.stage.function, value.stage.node = name, None
        value.stage.variables = [value.label] * value.has_variable
        value.stage.assumptions.append(state().assumption("passed_through", name=name))
    return value.stage if value.stage and not value.stage.is_queue else None


def item_of(items: Any, node: ast.AST | None = None) -> Any:
    """What one turn of a loop gets. A loop over a dataset is a read of it."""
    if not isinstance(items, Opaque):
        return next(iter(items), Opaque()) if isinstance(items, list | tuple) else derived(items)
    if items.next_item:
        if items.read and items.read.by == "next":
            items.read.by = "loop"
        return items.next_item()
    may_wrap = looks_like_dataset(items) or state().reading.is_pytorch
    if stage := items.stage or (may_wrap and dataset_in(items)):
        read = state().add_read(stage, "loop")
        read.node = node or read.node
        return element_of(stage, read)
    return derived(items, shape=items.shape[1:] if items.shape else None)


def turns(items: Any) -> int:
    """How often a loop over an unknown runs at real size, as far as that tells epochs apart."""
    rows = items.rows if isinstance(items, Opaque) else None
    return rows if isinstance(rows, int) else 2


def widened(made: Any) -> Any:
    """A list that was made in a loop of unknown length. Datasets and queues stay listed."""
    values = list(inside(made))
    for origin in (origin for value in values for origin in value.origins):
        if origin.read and origin not in origin.read.kept:
            origin.read.kept.append(origin)
    in_queue = any(origin.stage.is_queue for value in values for origin in value.origins)
    if in_queue or any(value.stage for value in values):
        return made * 2 if isinstance(made, list) and len(made) == 1 else made
    result = derived(made, label="")
    if isinstance(made, list) and made:
        first = made[0]
        result.next_item = lambda: copied(first) if isinstance(first, Opaque) else _blurred(first)
    return result


def _blurred(item: Any) -> Any:
    return tuple(map(derived, item)) if isinstance(item, tuple) else derived(item)


def share(fraction: Any, whole: Any) -> Opaque:
    """A part of a length, given as a fraction or as a count."""
    part = Formula(lambda f, n: round(f * n) if f < 1 else f, (fraction, whole))
    return Opaque(formula=part)


def rest(whole: Any, part: Any) -> Opaque:
    return Opaque(formula=Formula(operator.sub, (whole, part)))
