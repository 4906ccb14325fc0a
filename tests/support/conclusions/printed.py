"""A run's output, and small tools for reading it."""

import re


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
