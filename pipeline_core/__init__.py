"""Batchscope: a deterministic simulation of TensorFlow's input pipelines."""

from pipeline_core.analysis.orders import shuffle_order
from pipeline_core.program.run import Run, run

__all__ = ["Run", "run", "shuffle_order"]
