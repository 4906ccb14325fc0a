"""TensorFlow's names are loaded on demand, so each test starts from a fresh process."""

import subprocess
import sys

import pytest

from pipeline_core import run

RUN = "import sys; from pipeline_core import run; r = run(sys.argv[1]); print(r.stdout + r.message)"


@pytest.mark.slow
@pytest.mark.parametrize(
    "line",
    [
        "print(-tf.data.Dataset.from_tensors([3]).map(lambda x: [x[0] * 2]).get_single_element())",
        "print(list(tf.data.Dataset.from_tensors('1').map(lambda x: int(x))))",
        "print(tf.strings.split(['a b', 'c']))",
        "tf.data.TextLineDataset([]).cardinality(); tf.placeholder",
        "tf.data.Dataset.list_file",
    ],
)
def test_a_result_does_not_depend_on_what_was_loaded_before(line):
    program = f"import tensorflow as tf\n{line}"
    run("import tensorflow as tf\ntf.no_such_name")  # Looking for it loads every file.
    expected = run(program)
    assert expected.outcome != "internal_error"
    fresh = subprocess.check_output([sys.executable, "-c", RUN, program], text=True)
    assert fresh == f"{expected.stdout}{expected.message}\n"
