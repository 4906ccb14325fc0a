"""Why shuffle: a tiny model that trains on the batches that a program printed."""

from pipeline_core.training.batches import program
from pipeline_core.training.scene_builder import scene
from pipeline_core.training.shapes import row

__all__ = ["program", "row", "scene"]
