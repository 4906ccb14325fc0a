"""NumPy's files, on the run's own file system."""

import io
import os
import re
from typing import Any

import numpy as np

from pipeline_core.engine.errors import Unsupported
from pipeline_core.interpreter.execution import execution
from pipeline_core.interpreter.library.operating_system import open_file
from pipeline_core.interpreter.operators import check_data
from pipeline_core.interpreter.program_errors import call_real


def _numbers(value: Any) -> Any:
    check_data(value)
    if (array := call_real(np.asarray, value)).dtype.kind not in "biuf":
        raise Unsupported("saving an array of other than numbers")
    return array


def _saved() -> set[bytes]:
    return set()


def save(file: str | os.PathLike[str], arr: Any) -> None:
    np.save(buffer := io.BytesIO(), _numbers(arr))
    execution().per_run(_saved).add(data := execution().track(buffer.getvalue()))
    with open_file(os.fspath(file).removesuffix(".npy") + ".npy", "wb") as target:
        target.write(data)


def load(file: Any) -> Any:
    """Only saved files are read, since a program's own header could ask for any memory."""
    if (data := execution().track(open_file(file, "rb").read())) not in execution().per_run(_saved):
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
    execution().spend(4 * (array.size + max(array.shape, default=0)) + len(header))
    text = io.StringIO()
    call_real(np.savetxt, text, array, fmt, delimiter, header=header, comments=comments)
    with open_file(fname, "w") as target:
        target.write(execution().track(text.getvalue()))
