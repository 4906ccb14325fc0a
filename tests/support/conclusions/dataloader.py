"""Checks of the conclusions of /dataloader and /sharding."""

import ast
import re
from collections import Counter

from tests.support.conclusions.printed import flat, numbers


def epochs(p):
    """The batches of each epoch of /dataloader."""
    parts = re.split(r"epoch \d:", p.stdout)[-1 if p.api == "threads" else -p.epochs :]
    return [[numbers(batch) for batch in re.findall(r"\[(.*?)]", part)] for part in parts]


def order(p, epoch=0):
    return flat(epochs(p)[epoch])


def lost(p):
    return [number for number in range(p.n) if number not in order(p)]


def without_workers(p):
    return p.link.changed(num_workers=0).run().stdout


LOADER = {
    "alone": lambda p, f: "num_workers=0" in p.link.program,
    "in_order": lambda p, f: (
        f.count == p.num_workers > 0 and (p.persistent_workers or p.stdout == without_workers(p))
    ),
    "unordered": lambda p, f: "in_order=False" in p.link.program and p.num_workers > 1,
    "copied": lambda p, f: set(Counter(order(p)).values()) == {f.count} == {p.num_workers},
    "divided": lambda p, f: sorted(order(p)) == list(range(p.n)),
    "dropped": lambda p, f: lost(p) == f.examples and p.drop_last,
    "dropped_each": lambda p, f: lost(p) == f.examples and p.num_workers > 1,
    "nothing": lambda p, f: "tensor" not in p.stdout and p.drop_last,
    "counted_here": lambda p, f: p.stdout.endswith(f": {len(order(p)) * p.epochs}\n"),
    "counted_in_copies": lambda p, f: p.stdout.endswith(": 0\n") and order(p),
    "copies_new": lambda p, f: sorted(order(p, 1)) == sorted(order(p)) or not p.in_order,
    "copies_kept": lambda p, f: 1 not in order(p, 1) or not p.in_order,
    "buffer": lambda p, f: max(epochs(p)[0][0]) < f.count < p.n,
    "big_buffer": lambda p, f: p.buffer_size + p.batch_size > p.n,
    "one_thread": lambda p, f: p.num_threads == 1 and order(p) == list(range(p.n)),
    "threads_kept": lambda p, f: p.num_threads > 1 and order(p) == list(range(p.n)),
    "threads_swapped": lambda p, f: order(p) == f.order != sorted(f.order),
}


def shards(p, epoch=-1):
    """The batches of each GPU in one epoch of /sharding."""
    lines = [ast.literal_eval(batches) for batches in re.findall(r"gpu\d: (.*)", p.stdout)]
    return [lines[start : start + p.gpus] for start in range(0, len(lines), p.gpus)][epoch]


def times(p, epoch=-1):
    return Counter(example for shard in shards(p, epoch) for example in flat(shard))


def once(p, epoch):
    return set(times(p, epoch).values()) == {1} and len(times(p, epoch)) == p.n


def twice(p):
    return [str(number) for number in range(p.n) if times(p)[number] > 1]


def never(p):
    return [str(number) for number in range(p.n) if not times(p)[number]]


def are_equal(p):
    return len({len(flat(shard)) for shard in shards(p)}) == 1


SHARDING = {
    "once": lambda p, f: once(p, 0) and once(p, -1),
    "lucky": lambda p, f: once(p, -1) and "seed=" not in p.link.program,
    "overlap": lambda p, f: (twice(p), never(p)) == (f.twice, f.never),
    "padded": lambda p, f: twice(p) == f.examples and are_equal(p) and not never(p),
    "cut": lambda p, f: never(p) == f.examples and are_equal(p) and not twice(p),
    "same_epochs": lambda p, f: shards(p, 0) == shards(p, 1) and "set_epoch" not in p.link.program,
    "unequal": lambda p, f: [len(shard) for shard in shards(p)] == f.counts,
}
