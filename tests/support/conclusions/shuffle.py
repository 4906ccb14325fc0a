"""Checks of the conclusions of /shuffle."""

import re

from tests.support.conclusions.printed import counting, different, flat, numbers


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
