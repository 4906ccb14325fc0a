"""`logging`. The log goes to standard error, which is not kept."""

import logging
from typing import Any

from pipeline_core.engine.errors import Unsupported
from pipeline_core.interpreter.calls import natives
from pipeline_core.interpreter.exposed import Exposed, Module

LEVELS = logging.getLevelNamesMapping()


def log(msg: Any, *args: Any) -> None:
    return None


def set_verbosity(level: Any) -> None:
    if not isinstance(level, int | str) or (isinstance(level, str) and level not in LEVELS):
        raise Unsupported("a level of logging other than a number or a name such as ERROR")


def _configure(*, level: Any = None, format: Any = None, datefmt: Any = None) -> None:
    """A stream or a file would keep the log, so those arguments are refused."""


class Logger(Exposed):
    NAMES = ("setLevel", "debug", "info", "warning", "error")
    setLevel = staticmethod(set_verbosity)
    debug = info = warning = error = staticmethod(log)


LOGGING = Module(
    "logging",
    {name: level for name, level in LEVELS.items() if level}
    | natives(debug=log, info=log, warning=log, error=log)
    | natives(basicConfig=_configure, getLogger=lambda name=None: Logger()),
)
