"""For each conclusion, what must be so in the program's output when it is shown.

A check gets the run as a `Printed`, and the claim's facts. It reads the Trace only for what no
program prints, such as which thread carried an example.
"""

import re
from ast import literal_eval
from collections import Counter
from itertools import groupby, pairwise

from tests.support.replay import snapshots
from tests.support.settings import printed_names


class Printed:
    def __init__(self, link):
        self.link, self.run, self.stdout = link, link.run(), link.run().stdout
        self.lines = self.stdout.splitlines()

    def __getattr__(self, setting):
        return self.link.values[setting]

    def steps(self, *kinds):
        return [step for step in self.link.trace.steps if step.kind in kinds]


def numbers(text):
    return [int(number) for number in re.findall(r"\d+", text.replace("int32", ""))]


def flat(items):
    return [n for item in items for n in (flat(item) if isinstance(item, list) else [item])]


def chunks(items, size):
    return [items[start : start + size] for start in range(0, len(items), size)]


def counting(order):
    return order == list(range(1, len(order) + 1))


def different(orders):
    return len({tuple(order) for order in orders})


# /shuffle


def epochs(p):
    """The batches of each epoch."""
    parts = re.split(r"epoch \d:", p.stdout)[-p.epochs :]
    return [[numbers(b) for b in re.findall(r"Tensor\((.*?), shape", x, re.S)] for x in parts]


def orders(p):
    return [flat(epoch) for epoch in epochs(p)]


def missing(p, order):
    return [number for number in range(1, p.n + 1) if number not in order]


def jumps(p):
    [order] = orders(p)
    return {number: number - 1 - order.index(number) for number in order}


def sizes(p):
    [found] = {tuple(map(len, epoch)) for epoch in epochs(p)}
    return list(found)


def kept_order(p, f):
    return counting(f.order) and all(order == f.order for order in orders(p))


SHUFFLE = {
    "early": lambda p, f: 0 < f.count == jumps(p)[f.example] == max(jumps(p).values()),
    "unmoved": lambda p, f: counting(*orders(p)) and p.buffer_size > 1,
    "reach": lambda p, f: max(jumps(p).values()) <= f.count == f.size - 1 == p.buffer_size - 1,
    "whole": lambda p, f: p.buffer_size >= f.total == p.n > 1,
    "one_slot": lambda p, f: p.buffer_size == 1 and kept_order(p, f),
    "unshuffled": lambda p, f: ".shuffle" not in p.link.program and kept_order(p, f),
    "one_example": lambda p, f: p.n == 1 and orders(p)[0] == [1],
    "epochs_alike": lambda p, f: orders(p) == [[*range(1, f.count + 1)]] * f.epochs,
    "full_batches": lambda p, f: sizes(p) == [f.size] * f.count and f.size * f.count == p.n,
    "short_batch": lambda p, f: sizes(p)[-1] == f.count < f.size == p.batch_size,
    "dropped": lambda p, f: missing(p, *orders(p)) == f.examples and f.count < f.size,
    "dropped_each_epoch": lambda p, f: {len(missing(p, o)) for o in orders(p)} == {f.count},
    "nothing": lambda p, f: "Tensor" not in p.stdout,
    "new_orders": lambda p, f: (
        different(orders(p)) == f.count == f.epochs == p.epochs and p.reshuffle_each_iteration
    ),
    "orders_by_chance": lambda p, f: (
        different(orders(p)) == f.count < f.epochs == p.epochs and p.reshuffle_each_iteration
    ),
    "one_order": lambda p, f: orders(p) == [f.order] * f.epochs and not p.reshuffle_each_iteration,
    "seeded": lambda p, f: (
        p.link.changed(schedule_seed=999).run().stdout == p.stdout and (p.seed is not None)
    ),
    "unseeded": lambda p, f: "seed=" not in p.link.program,
}

# /stage_order


def loops(p, name):
    """What each epoch printed under this name."""
    return [literal_eval(x.partition(": ")[2]) for x in p.lines if x.startswith(f"{name}:")]


def sets(p, f):
    return [set(flat(loops(p, f"{f.name}_{part}"))) for part in ("train", "val")]


def shared(p, f):
    train, val = sets(p, f)
    return sorted(train & val)


def before(p, f, first, second):
    stages = getattr(p, f.name[0])
    return stages.index(first) < stages.index(second)


def passes(p, f):
    return [chunk for loop in map(flat, loops(p, f.name)) for chunk in chunks(loop, len(set(loop)))]


def whole(p, f):
    return all(len(set(chunk)) == len(chunk) for chunk in passes(p, f))


def unshuffled_groups(p, f):
    stages = tuple(stage for stage in getattr(p, f.name[0]) if stage != "shuffle")
    plain = Printed(p.link.changed(**{f.name[0]: stages}))
    return [sorted(batch) for batch in loops(plain, f.name)[0]]


def has_batch(p, f):
    return f.batch in loops(p, f.name)[0]


def overtakes_a_pass(p, f):
    """At some point one example has come out two times more than the other."""
    for loop in map(flat, loops(p, f.name)):
        for counts in (Counter(loop[:end]) for end in range(len(loop))):
            if counts[f.again] > counts[f.waiting] + 1:
                return True
    return False


def of_pipeline(p, name):
    return [line[1:] for line in p.lines if line[0] == name]


def in_each_epoch(p, f, kind):
    found = loops(p, f.name)
    return all(len(x) == f.count and all(isinstance(e, kind) for e in x) for x in found) and found


def begins(p, f):
    return flat(loops(p, f.name)[0])[: len(f.order)] == f.order


def repeats_one_order(p, f):
    return len(passes(p, f)) == f.passes > 1 == different(passes(p, f))


STAGE_ORDER = {
    "same": lambda p, f: of_pipeline(p, "a") == of_pipeline(p, "b"),
    "leak": lambda p, f: shared(p, f) == f.examples != [],
    "leak_too": lambda p, f: len(shared(p, f)) == f.count > 0,
    "apart": lambda p, f: all(sets(p, f)) and not shared(p, f),
    "apart_by_luck": lambda p, f: (
        not shared(p, f) and any(shared(Printed(p.link.changed(seed=s)), f) for s in range(60))
    ),
    "no_training": lambda p, f: not sets(p, f)[0] and sets(p, f)[1],
    "no_validation": lambda p, f: sets(p, f)[0] and not sets(p, f)[1],
    "groups_new": lambda p, f: has_batch(p, f) and sorted(f.batch) not in unshuffled_groups(p, f),
    "groups_kept": lambda p, f: (
        has_batch(p, f)
        and sorted(map(sorted, loops(p, f.name)[0])) == sorted(unshuffled_groups(p, f))
    ),
    "short_batches": lambda p, f: (
        has_batch(p, f)
        and len(f.batch) < p.batch_size
        and sum(len(batch) == len(f.batch) for batch in loops(p, f.name)[0]) == p.count > 1
    ),
    "across_passes": lambda p, f: (
        has_batch(p, f)
        and before(p, f, "repeat", "batch")
        and ("shuffle" in getattr(p, f.name[0]) or any(x >= y for x, y in pairwise(f.batch)))
    ),
    "passes_apart": lambda p, f: whole(p, f) and {len(x) for x in passes(p, f)} == {f.count},
    "passes_mixed": overtakes_a_pass,
    "new_orders": lambda p, f: (
        whole(p, f) and (len(passes(p, f)), different(passes(p, f))) == (f.passes, f.count)
    ),
    "one_order": repeats_one_order,
    "cached_order": lambda p, f: repeats_one_order(p, f) and before(p, f, "shuffle", "cache"),
    "in_order": lambda p, f: begins(p, f) and counting(f.order),
    "reordered": lambda p, f: begins(p, f) and not counting(f.order),
    "batches": lambda p, f: in_each_epoch(p, f, list),
    "singles": lambda p, f: in_each_epoch(p, f, int),
}

# /batch, /batch_join and /queue_runners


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

# /tfrecord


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


FAILURE = {
    "unstarted": lambda p, f: not p.start_queue_runners and not p.stdout,
    "stuck": lambda p, f: p.run.outcome == "hang" and p.steps("started"),
    "waits": lambda p, f: p.run.outcome == "hang",
    "false_end": lambda p, f: p.lines[-1].endswith("OutOfRangeError") and p.run.crashed,
    "revealed": lambda p, f: p.run.outcome == f.error and p.steps("crashed"),
    "after_output": lambda p, f: (p.run.outcome, len(p.lines)) == (f.error, f.count),
    "before_output": lambda p, f: (p.run.outcome, p.stdout) == (f.error, ""),
}

CHECKS = {
    f"{table}.{key}": check
    for table, checks in {
        "shuffle": SHUFFLE,
        "stage_order": STAGE_ORDER,
        "queue": QUEUE,
        "batch": BATCH,
        "batch_join": BATCH_JOIN,
        "queue_runners": QUEUE_RUNNERS,
        "tfrecord": TFRECORD,
        "failure": FAILURE,
    }.items()
    for key, check in checks.items()
}
