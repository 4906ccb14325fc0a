"""Short tf.data programs for tests."""

from pipeline_core import Run, run

_OPENING = (
    "import numpy as np; import tensorflow as tf; D = tf.data.Dataset; R = D.range; "
    "digits = lambda ds: print(''.join(map(str, np.ravel(list(ds.as_numpy_iterator())))))\n"
)


def program(*lines: str, **options) -> Run:
    """Line 1 holds the imports, and `lines` follow."""
    return run(_OPENING + "\n".join(lines), **options)


def printed(*lines: str, **options) -> str:
    result = program(*lines, **options)
    assert (result.outcome, result.message) == ("ok", "")
    return " ".join(result.stdout.split())
