"""The base of a framework's classes that programs may extend."""

from pipeline_core.interpreter.program_errors import Unprintable


class Extensible(Unprintable):
    """Programs reach the attributes that `allow` lists. A subscript such as `[int]` is ignored."""
