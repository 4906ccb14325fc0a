"""Checks of the conclusions of /batch, /batch_join and /queue_runners."""

import re
from collections import Counter
from itertools import groupby, pairwise

from tests.support.conclusions.printed import chunks, counting, flat, numbers
from tests.support.replay import snapshots
from tests.support.settings import printed_names


def names(p):
    return printed_names(p.link)


def order(p):
    return [int(name) for name in names(p)]


def first_batch(p):
    return order(p)[: p.batch_size]


def all_names(p):
    """Every example of a finite input, as often as it is read."""
    if p.link.lesson.route == "batch_join":
        return re.findall(r'"([A-C]\d+)"', p.link.program)
    every = range(1, p.n + 1)
    if p.link.lesson.route == "queue_runners":
        return [str(n) for n in every] * p.num_epochs
    return [str(n) for n in every for _ in range(n * 3 % 4 + 1 if p.enqueue_many else 1)]


def left(p, f):
    undelivered = Counter(all_names(p)) - Counter(names(p))
    return undelivered == Counter(f.examples) and 0 < f.count < f.size == p.batch_size


def pools(p, *kinds):
    """How many examples the place held before each pick."""
    history = snapshots(p.link.trace)
    return [
        len(before.of(before.where[step.tokens[0]]))
        for before, step in zip(history, p.link.trace.steps[1:], strict=False)
        if step.kind in kinds
    ]


def widest(p):
    return max(pools(p, "filled_random", "took_random", "received_random"))


def carrier(p, example):
    trace = p.link.trace
    [step] = [s for s in p.steps("took") if trace.tokens[s.tokens[0]].origins[0][1] == example - 1]
    return trace.places[step.actor].number


def overtook(p, f):
    ahead = f.late not in order(p)[: order(p).index(f.early)] and f.early > f.late
    return ahead and carrier(p, f.early) == f.fast != f.slow == carrier(p, f.late)


def padded(p, f):
    batches = [re.findall(r"\[([\d ]+)\]", x) for x in re.findall(r"\[\[.*?\]\]", p.stdout, re.S)]
    rows = [[numbers(row) for row in batch] for batch in batches]
    longest = [max(len(row) - row.count(0) for row in batch) for batch in rows]
    return 0 in flat(rows) and longest == f.widths == [len(batch[0]) for batch in rows]


def copies(p, f):
    rows = [numbers(row) for row in re.findall(r"\[([\d, ]+)\]", p.stdout)]
    return rows == [row for row in chunks([*range(1, 21)], 4) for _ in range(f.count)] * p.batches


def winners(p):
    """The row that a number is from has the number of its thread."""
    return [(n + 3) // 4 for n in first_batch(p) if n % 4 == 1]


def by_file(p):
    return {file: [int(n[1:]) for n in names(p) if n[0] == file] for file in "ABC"}


def stretches(p):
    return [file for file, _ in groupby(name[0] for name in names(p))]


def files_in_order(p):
    return all(map(counting, by_file(p).values()))


def waits(p):
    threads = [name for name, place in p.link.trace.places.items() if place.kind == "thread"]
    return sum(
        before.state(thread) != "waits_room" == after.state(thread)
        for before, after in pairwise(snapshots(p.link.trace))
        for thread in threads
    )


def closes_downstream(p, f):
    queues = [p.link.trace.places[step.event.queue].storage for step in p.steps("closed")]
    return queues == ["names", "shuffle" if p.shuffle else "fifo", "padding"] and f.queues == 3


QUEUE = {
    "picked": lambda p, f: p.shuffle and widest(p) == f.count <= p.capacity,
    "order": lambda p, f: names(p) == [str(name) for name in f.order],
    "left": left,
    "left_count": left,
    "smaller": lambda p, f: len(names(p)) % f.size == f.count > 0 and p.allow_smaller_final_batch,
}
BATCH = {
    "copies": copies,
    "arrays": lambda p, f: p.stdout.count("array") == f.count * p.batches,
    "same_copies": lambda p, f: (
        p.link.changed(num_threads=1).run().stdout == p.stdout and (f.threads == p.num_threads)
    ),
    "columns": lambda p, f: p.enqueue_many and max(order(p)) <= f.count == 4,
    "first_columns": lambda p, f: first_batch(p) == f.array,
    "pieces": lambda p, f: (p.n, len(all_names(p))) == (f.count, f.examples),
    "padded": padded,
    "overtook": overtook,
    "race": lambda p, f: "shuffle_batch" not in p.link.program and not counting(order(p)),
    "in_order": lambda p, f: (
        order(p) == f.order and counting(f.order) and 1 in (p.num_threads, p.n)
    ),
    "in_order_by_luck": lambda p, f: counting(order(p)) and f.threads == p.num_threads > 1 < p.n,
}
BATCH_JOIN = {
    "arrived": lambda p, f: winners(p) == f.threads and not p.shuffle,
    "one_winner": lambda p, f: winners(p) == [f.thread] * f.count and not p.shuffle,
    "no_race": lambda p, f: p.inputs == 1 and max(order(p)) <= 4,
    "first_array": lambda p, f: first_batch(p) == f.array and {n % 4 for n in f.array} == {1},
    "first_batch": lambda p, f: first_batch(p) == f.array and p.enqueue_many and f.count == 4,
    "interleaved": lambda p, f: names(p) == f.order and max(Counter(stretches(p)).values()) > 1,
    "no_shuffle": lambda p, f: files_in_order(p),
    "file_by_file": lambda p, f: (
        names(p) == f.order
        and files_in_order(p)
        and len(stretches(p)) == len(set(stretches(p))) == f.count
    ),
    "file_reordered": lambda p, f: (
        f.early[0] == f.late[0]
        and int(f.early[1:]) > int(f.late[1:])
        and names(p).index(f.early) < names(p).index(f.late)
    ),
}
QUEUE_RUNNERS = {
    "ended": lambda p, f: p.lines[-1] == "OutOfRangeError" and closes_downstream(p, f),
    "all_delivered": lambda p, f: (
        sorted(names(p)) == sorted(all_names(p)) and (f.count == len(names(p)))
    ),
    "endless": lambda p, f: p.num_epochs is None and p.stdout.count("ids") == f.count,
    "waits": lambda p, f: waits(p) == f.count,
}
