"""A simulated function's signature says what it simulates, so other arguments are refused."""

from collections.abc import Callable, Iterable, Mapping
from inspect import Parameter, Signature, signature
from types import UnionType
from typing import Any, Union, get_args, get_origin

from pipeline_core.engine.errors import Unsupported
from pipeline_core.interpreter.execution import execution


def declared(function: Callable[..., Any], dataset: type) -> Signature:
    """Some annotations name the class of datasets in files that cannot import it."""
    return signature(function, eval_str=True, locals={dataset.__name__: dataset})


def check_arguments(
    function: Callable[..., Any], args: tuple[Any, ...], kwargs: Mapping[str, Any], title: str
) -> None:
    """Only a call that has crashed is checked, so one that works pays nothing."""
    wanted = declared(function, execution().front_end.dataset)
    try:
        arguments = wanted.bind(*args, **kwargs).arguments
    except TypeError as error:
        raise Unsupported(f"this call of {title} ({error})") from None
    for name, argument in arguments.items():
        parameter = wanted.parameters[name]
        values: Iterable[object] = [argument]
        if parameter.kind in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD):
            values = argument.values() if isinstance(argument, dict) else argument
        for value in values:
            if not _has_type(value, parameter.annotation):
                raise Unsupported(f"this {type(value).__name__} as {name} of {title}")


def _has_type(value: object, annotation: Any) -> bool:
    kind, parts = get_origin(annotation) or annotation, get_args(annotation)
    if kind in (Union, UnionType):
        return any(_has_type(value, part) for part in parts)
    if kind in (Any, Parameter.empty) or not isinstance(kind, type):
        return True
    if get_origin(annotation) is Callable and isinstance(value, type):
        return False  # A class such as `int` would not know what to do with a simulated tensor.
    if not isinstance(value, (int, float) if kind is float else kind):
        return False
    if parts and isinstance(value, list | tuple | dict | str):
        return all(_has_type(item, parts[0]) for item in value)
    return True
