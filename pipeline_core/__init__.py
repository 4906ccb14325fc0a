"""Batchscope: a deterministic simulation of TensorFlow's input pipelines."""

from pipeline_core.mixing.orders import shuffle_order
from pipeline_core.result import Run
from pipeline_core.simulation import run

__all__ = ["Run", "run", "shuffle_order"]
