"""Checks of the conclusions of /tfrecord."""

import re

from tests.support.conclusions.queues import widest


def side(p, name):
    pattern = {"dataset": r"dataset: (.*?) *queue: ", "queue": r"queue: (.*)"}[name]
    return re.findall(pattern, p.stdout)


def records(p, name):
    return [record for record in side(p, name) if record != "OutOfRangeError"]


def ended_after(p, name):
    return len(records(p, name)) if "OutOfRangeError" in side(p, name) else None


def restarts_after(p, name):
    different_ones = len(set(records(p, name)))
    return different_ones if different_ones < len(records(p, name)) else None


def agree(p):
    return [x == y for x, y in zip(records(p, "dataset"), records(p, "queue"), strict=False)]


def one_ended(p, f, ended, other):
    return (
        ended_after(p, ended) == f.count and not ended_after(p, other) and restarts_after(p, other)
    )


TFRECORD = {
    "same_order": lambda p, f: agree(p) == [True] * f.count != [],
    "other_order": lambda p, f: agree(p)[: f.fetch] == [True] * (f.fetch - 1) + [False],
    "both_ended": lambda p, f: (
        (ended_after(p, "dataset"), ended_after(p, "queue")) == (f.count, f.queue)
    ),
    "dataset_ended": lambda p, f: one_ended(p, f, "dataset", "queue"),
    "queue_ended": lambda p, f: one_ended(p, f, "queue", "dataset") and p.repeat,
    "picks": lambda p, f: f.count == min(p.buffer_size, p.n) and f.queue == widest(p),
    "both_restarted": lambda p, f: (
        restarts_after(p, "dataset") == restarts_after(p, "queue") == f.count
    ),
    "neither_ended": lambda p, f: (
        not any(ended_after(p, name) or restarts_after(p, name) for name in ("dataset", "queue"))
    ),
}
