"""What the names of PyTorch and torchvision mean for the order of examples."""

from pipeline_core.reading.torch import loaders  # noqa: F401
