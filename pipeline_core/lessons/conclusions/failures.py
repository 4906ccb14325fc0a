"""What the learner saw of an error or a hang. The diagnosis beside it gives the cause."""

from collections.abc import Iterator

from pipeline_core.lessons.conclusions.claim import Claim
from pipeline_core.lessons.conclusions.ending import Ending


def failure(end: Ending) -> Iterator[Claim]:
    error = end.run.outcome
    if error == "hang":
        if end.steps("hung_unstarted"):
            yield Claim("failure.unstarted")
        yield Claim("failure.waits")
    elif end.steps("revealed"):
        if end.steps("exhausted", "short"):
            yield Claim("failure.false_end")
        yield Claim("failure.revealed", error=error)
    elif count := len(end.run.stdout.splitlines()):
        yield Claim("failure.after_output", error=error, count=count)
    else:
        yield Claim("failure.before_output", error=error)
