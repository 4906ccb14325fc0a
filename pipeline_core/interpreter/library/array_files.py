"""NumPy's files, on the run's own file system."""

import io
import os
import re
from typing import Any

import numpy as np

from pipeline_core.engine.errors import Unsupported
from pipeline_core.interpreter.faults import real
from pipeline_core.interpreter.library.system import open_file
from pipeline_core.interpreter.machine import machine
from pipeline_core.interpreter.operators import check_data


def _numbers(value: Any) -> Any:
    check_data(value)
    if (array := real(np.asarray, value)).dtype.kind not in "biuf":
        raise Unsupported("saving an array of other than numbers")
    return array


def _saved() -> set[bytes]:
    return set()


def save(file: str | os.PathLike[str], arr: Any) -> None:
    np.save(buffer := io.BytesIO(), _numbers(arr))
    machine().private(_saved).add(data := machine().admit(buffer.getvalue()))
    with open_file(os.fspath(file).removesuffix(".npy") + ".npy", "wb") as target:
        target.write(data)


def load(file: Any) -> Any:
    """A header that the program wrote itself could ask for any amount of memory."""
    if (data := machine().admit(open_file(file, "rb").read())) not in machine().private(_saved):
        raise Unsupported("loading a file that np.save did not write")
    return np.load(io.BytesIO(data))


def savetxt(
    fname: str | os.PathLike[str],
    X: Any,
    fmt: str = "%.18e",
    delimiter: str = " ",
    *,
    header: str = "",
    comments: str = "# ",
) -> None:
    if not re.fullmatch(r"%\d?(\.\d\d?)?[defgis]", fmt) or len(delimiter + comments) > 8:
        raise Unsupported("this format for np.savetxt")
    if os.fspath(fname).endswith((".gz", ".bz2", ".xz", ".lzma")):
        raise Unsupported("a compressed file from np.savetxt")
    array = _numbers(X)
    machine().spend(4 * (array.size + max(array.shape, default=0)) + len(header))
    text = io.StringIO()
    real(np.savetxt, text, array, fmt, delimiter, header=header, comments=comments)
    with open_file(fname, "w") as target:
        target.write(machine().admit(text.getvalue()))
