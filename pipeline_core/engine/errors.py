"""The ways in which a run can go wrong."""

from functools import cache


class Halt(BaseException):
    """Ends the run. It is no Exception, so that the program cannot catch it."""

    outcome: str


class Hang(Halt):
    outcome = "hang"


class Limit(Halt):
    outcome = "limit"


class Unsupported(Halt):
    outcome = "unsupported"


class InternalError(Halt):
    """The simulator itself has crashed."""

    outcome = "internal_error"


# After these outcomes, nothing is known about the rest of the program.
UNFINISHED = (Limit.outcome, Unsupported.outcome, InternalError.outcome)


class ScheduleMismatch(Halt):
    """The schedule was not recorded from this program. Its arguments: a key, and facts."""


class NeedsClock(Halt):
    """The program has slept for the first time, so its run begins again as a timed one."""


class Failure(Exception):
    """An error that the framework raises too. `cause` names the mistake behind it.

    `text` is in our words. `phrase` is a part of the real message, to search the web for.
    """

    def __init__(self, text: str, cause: str = "", phrase: str = "") -> None:
        BaseException.__init__(self)  # Some built-in errors would insist on arguments.
        self.text = text
        self.cause = cause
        self.phrase = phrase

    def __repr__(self) -> str:
        # The real wording holds node names and source paths; ours would be a plausible lie.
        raise Unsupported("printing the text of the framework's error; print type(error).__name__")

    __str__ = __repr__


UNINITIALIZED = "Attempting to use uninitialized value"


def check_quotable(data: bytes) -> None:
    """TensorFlow quotes the data in its error, which Python then fails to decode."""
    if data.decode(errors="replace").encode() != data:
        raise Unsupported("an error about bytes that are not UTF-8")


class OpError(Failure):
    line = 0  # Where the program built the operation that failed, if that is known.


class AbortedError(OpError):
    pass


class AlreadyExistsError(OpError):
    pass


class CancelledError(OpError):
    pass


class DataLossError(OpError):
    pass


class DeadlineExceededError(OpError):
    pass


class FailedPreconditionError(OpError):
    pass


class InvalidArgumentError(OpError):
    pass


class NotFoundError(OpError):
    pass


class OutOfRangeError(OpError):
    pass


class UnimplementedError(OpError):
    pass


class UnknownError(OpError):
    pass


class Explained(Failure):
    """One of Python's own errors, with a cause. Its text is the real one, so it can be printed."""

    NAMES = ("args",)

    def __repr__(self) -> str:
        return BaseException.__repr__(self)

    def __str__(self) -> str:
        return self.text


@cache
def _failure_class(kind: type, base: type[Failure] = Failure) -> type[Failure]:
    return type(kind.__name__, (base, kind), {})


def explained(error: Exception, cause: str) -> Exception:
    """The error with this cause, unless it has one already."""
    if isinstance(error, Failure):
        error.cause = error.cause or cause
    elif cause:
        kind: type = type(error)
        twin = _failure_class(kind, Explained)(str(error), cause)
        twin.args = error.args
        for note in getattr(error, "__notes__", ()):
            twin.add_note(note)
        return twin
    return error


def failure(kind: type, text: str, cause: str = "", phrase: str = "") -> Failure:
    """A built-in error, such as ValueError, that the real program raises too, in other words."""
    return _failure_class(kind)(text, cause, phrase)
