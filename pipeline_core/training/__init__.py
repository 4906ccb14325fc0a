"""Why shuffle: a tiny model that trains on the batches that a program printed."""

from pipeline_core.training.batches import program
from pipeline_core.training.scene_builder import scene
from pipeline_core.training.shapes import final_accuracy, row

__all__ = ["final_accuracy", "program", "row", "scene"]
