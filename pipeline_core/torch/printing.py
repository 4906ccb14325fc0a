"""A tensor as PyTorch prints it, with the default options."""

from collections.abc import Callable
from typing import Any

import numpy as np

from pipeline_core.engine.values import Array
from pipeline_core.torch.dtypes import BOOL, FLOAT32, INT64

_OPENING = "tensor("
_LINE_WIDTH, _MOST_IN_FULL, _EDGE = 80, 1000, 3


def tensor_text(array: Array) -> str:
    notes, usual = [], (FLOAT32, INT64, BOOL) if array.size else (FLOAT32,)
    if not array.size and array.ndim != 1:
        notes.append(f"size={array.shape}")
    if array.dtype not in usual:
        notes.append(f"dtype=torch.{array.dtype}")
    text = _OPENING + (_Printer(array).text(array, len(_OPENING)) if array.size else "[]")
    used = len(text.rpartition("\n")[2]) + 2
    for note in notes:
        fits = used + len(note) + 2 <= _LINE_WIDTH
        text += f", {note}" if fits else f",\n{' ' * len(_OPENING)}{note}"
        used = used + len(note) + 2 if fits else len(_OPENING) + len(note)
    return text + ")"


def _edges(length: int) -> list[int]:
    if length <= 2 * _EDGE:
        return list(range(length))
    return [*range(_EDGE), *range(length - _EDGE, length)]


def _notation(values: Array) -> Callable[[float], str]:
    """It is chosen by the floats that are finite and not zero."""
    sizes = np.abs(values).astype(np.float64)
    if sizes.size and (sizes.max() / sizes.min() > 1e3 or sizes.max() > 1e8 or sizes.min() < 1e-4):
        return "{:.4e}".format
    if np.all(values == np.ceil(values)):
        return lambda value: f"{value:.0f}" + "." * bool(np.isfinite(value))
    return "{:.4f}".format


class _Printer:
    def __init__(self, array: Array) -> None:
        self._is_abridged = array.size > _MOST_IN_FULL
        shown = array[np.ix_(*map(_edges, array.shape))] if self._is_abridged else array
        self._write: Callable[[Any], str] = str
        if array.dtype.kind == "f":
            shown = shown[np.isfinite(shown) & (shown != 0)]
            self._write = _notation(shown)
        self._width = max(map(len, map(self._write, shown.ravel().tolist())), default=1)

    def text(self, array: Array, indent: int) -> str:
        if not array.ndim:
            return self._write(array.item()).rjust(self._width)
        places = _edges(len(array)) if self._is_abridged else range(len(array))
        parts = [self.text(array[place, ...], indent + 1) for place in places]
        if len(parts) < len(array):
            parts.insert(_EDGE, " ..." if array.ndim == 1 else "...")
        if array.ndim == 1:
            count = max(1, (_LINE_WIDTH - indent) // (self._width + 2))
            parts = [
                ", ".join(parts[start : start + count]) for start in range(0, len(parts), count)
            ]
        joint = "," + "\n" * max(1, array.ndim - 1) + " " * (indent + 1)
        return f"[{joint.join(parts)}]"
