"""The decorators that register TensorFlow's handlers."""

from pipeline_core.reading.library import TENSORFLOW

function, method, unknown = TENSORFLOW.function, TENSORFLOW.method, TENSORFLOW.unknown.append
