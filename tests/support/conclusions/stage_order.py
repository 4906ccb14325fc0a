"""Checks of the conclusions of /stage_order."""

from ast import literal_eval
from collections import Counter
from itertools import pairwise

from tests.support.conclusions.printed import Printed, chunks, counting, different, flat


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
