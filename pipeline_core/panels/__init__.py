"""What a page asks for beside its screen: questions, searches, charts, files and exports.

Each is a job: a generator of updates, which the app and the live site both run.
"""

import traceback
from collections.abc import Callable, Iterator

from pipeline_core.panels import charts, exports, files, mixing, quiz, searches
from pipeline_core.panels.job import Job, Update
from pipeline_core.text import BadInput

_JOBS: dict[str, Callable[[Job], Iterator[Update]]] = {
    "quiz": quiz.quiz,
    "outcomes": searches.outcomes,
    "explain": searches.explain,
    "count": searches.count,
    "positions": charts.of_run,
    "activity": charts.of_run,
    "files": files.files,
    "mixing": mixing.results,
    "advice": mixing.advice,
    "export": exports.export,
    "qr": exports.qr,
    "vega": charts.vega,
    "templates": charts.templates,
}


def updates(job: Job) -> Iterator[Update]:
    """If it fails, its last update has an `error` in words."""
    try:
        yield from _JOBS[job.name](job)
    except BadInput as error:
        yield {"error": error.describe(job.text)}
    except ValueError as error:
        yield {"error": str(error)}
    except MemoryError:
        yield {"error": job.text("problem.exhausted")}
    except Exception:
        traceback.print_exc()
        yield {"error": job.text("problem.crashed")}
