"""The tour: ten minutes from nothing. Each part runs a small program of another lesson."""

from pipeline_core import training
from pipeline_core.lessons import batch, batch_join, shuffle
from pipeline_core.lessons.lesson import Comparison, Control, Lesson, Link
from pipeline_core.lessons.settings import Number, OneOf, Values, chance

_TRAINING, _THREADS, _RACE = 4, 6, 7  # The numbers of these parts.
_CHANCE = "schedule_seed", "scheduler"
_SETTINGS_OF_PART = {
    1: ("n",),
    2: ("n", "batch_size"),
    3: ("n", "batch_size", "epochs"),
    _TRAINING: ("buffer_size",),
    5: ("n", "buffer_size", "batch_size"),
    _THREADS: ("num_threads", "batch_size", *_CHANCE),
    _RACE: ("inputs", "batch_size", *_CHANCE),
}


def trains(link: Link) -> bool:
    return link.lesson is LESSON and link.values["part"] == _TRAINING


def in_its_lesson(values: Values) -> Link:
    """The same run as a link to the lesson that it is taken from."""
    own = {name: values[name] for name in (*_SETTINGS_OF_PART[values["part"]], "schedule")}
    if values["part"] == _THREADS:
        return batch.LESSON.link(input="stream", **own)
    if values["part"] == _RACE:
        return batch_join.LESSON.preset("two_files").changed(**own)
    return shuffle.LESSON.link(**{"buffer_size": None, "batch_size": None} | own)


def program(values: Values) -> str:
    if values["part"] == _TRAINING:
        return training.program(values["buffer_size"])
    return in_its_lesson(values).program


def unused(values: Values) -> list[str]:
    used = {*_SETTINGS_OF_PART[values["part"]], "schedule"}
    return [setting.name for setting in LESSON.settings if setting.name not in used]


def _buffer_sizes(values: Values) -> list[int]:
    return [1, 16, 64, 128, 400] if values["part"] == _TRAINING else [1, 2, 4, values["n"]]


_seed, _scheduler, _schedule = chance(schedule_seed=1)

LESSON = Lesson(
    "tour",
    (
        Number("part", 1, 1, len(_SETTINGS_OF_PART)),
        Number("n", 8, 1, 16),
        Number("batch_size", 4, 1, 8),
        Number("epochs", 1, 1, 3),
        Number("buffer_size", 1, 1, 400),
        Number("num_threads", 1, 1, 4),
        Number("inputs", 2, 1, 3),
        _seed,
        OneOf(_scheduler.name, "uniform", ("bursty", "uniform")),
        _schedule,
    ),
    program,
    unused,
    {},
    (
        Comparison("inputs", lambda values: [1, 2], races=4, timed=True),
        Comparison("num_threads", lambda values: [1, 2, 3], races=2, timed=True),
        Comparison("buffer_size", _buffer_sizes),
        Comparison("epochs", lambda values: [1, 2, 3]),
        Comparison("batch_size", lambda values: [1, 2, 3, 4, 8]),
        Comparison("n", lambda values: [4, 8, 12]),
    ),
    (
        Control("n", "input"),
        Control("buffer_size", "buffer"),
        Control("num_threads", "worker"),
        Control("inputs", "thread"),
        Control("batch_size", "output"),
        Control("epochs", "output"),
    ),
)
