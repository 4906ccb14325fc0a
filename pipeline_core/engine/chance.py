"""Everything that the frameworks leave open: who runs next, and what an unseeded shuffle picks."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from itertools import chain, groupby, repeat
from math import ceil
from string import ascii_letters

from pipeline_core.engine.errors import ScheduleMismatch
from pipeline_core.engine.long_len import long_len
from pipeline_core.engine.philox import Stream

MAIN = 0
PREFETCHER = 51  # The thread of any prefetch. It is Z in a schedule.
UNTIMED, TIMED = "v1-", "t1-"  # The prefix of a schedule says whether its run has a clock.
_ANSWER = re.compile(r"(?:([a-zA-Z])|_([0-9]{1,10})_)([1-9][0-9]{0,6})?")
_MAX_ANSWERS = 2_000_000
# Bursty's chances in percent: that the running thread goes on, that it does so in the middle of
# an element or while a new thread has not yet run, and that the first ready thread is next.
_STAYS, _STAYS_MID_ELEMENT, _STAYS_IF_NEW, _FIRST_RUNS = 60, 95, 10, 70


def encode(answers: Sequence[int], prefix: str = UNTIMED) -> str:
    """One letter an answer (`_52_` past the letters), then a count if it repeats."""
    parts = [prefix]
    for answer, run in groupby(answers):
        count = len(list(run))
        parts.append(ascii_letters[answer] if answer < len(ascii_letters) else f"_{answer}_")
        parts.append(str(count) if count > 1 else "")
    return "".join(parts)


def decode(schedule: str) -> list[int]:
    prefix, body = schedule[: len(UNTIMED)], schedule[len(UNTIMED) :]
    if prefix not in (UNTIMED, TIMED) or _ANSWER.sub("", body):
        raise ValueError(f"a schedule looks like {UNTIMED}bc3ad")
    answers: list[int] = []
    for letter, number, count in _ANSWER.findall(body):
        if len(answers) + int(count or 1) > _MAX_ANSWERS:
            raise ValueError(f"a schedule holds at most {_MAX_ANSWERS:,} choices")
        answers += [ascii_letters.index(letter) if letter else int(number)] * int(count or 1)
    return answers


class Chance(ABC):
    """Chooses which thread runs next, and what an unseeded pick takes.

    The schedule is its answers to the questions that had more than one option.
    """

    def __init__(self) -> None:
        self.answers: list[int] = []
        self.schedule_prefix = UNTIMED

    @property
    def schedule(self) -> str:
        return encode(self.answers, self.schedule_prefix)

    def thread(self, ready: Sequence[int], mid_element: Collection[int]) -> int:
        """One of the `ready` threads. Those in `mid_element` are midway through an element."""
        return self._answer(ready)

    def worker(self, ready: Sequence[int], distinct: Sequence[int]) -> int:
        """One of a DataLoader's `ready` workers. Those in `distinct` lead to every output."""
        return self._answer(ready)

    def pick(self, n: int) -> int:
        return self._answer(range(n))

    def weighted_pick(self, weights: Sequence[float]) -> int:
        """A replay or a search needs only what is possible, so it ignores the weights."""
        return self.pick(len(weights))

    def finish(self) -> None:  # noqa: B027
        """Called when the run has ended."""

    def _answer(self, options: Sequence[int]) -> int:
        if long_len(options) == 1:
            return options[0]
        self.answers.append(self._choose(options))
        return self.answers[-1]

    @abstractmethod
    def _choose(self, options: Sequence[int]) -> int: ...


class Uniform(Chance):
    """Every option is equally likely, which shows rare orders sooner."""

    def __init__(self, seed: int) -> None:
        super().__init__()
        self._stream = Stream((seed, 0))

    def weighted_pick(self, weights: Sequence[float]) -> int:
        # An option is listed once for each thousandth of the whole weight that it has.
        counts = [ceil(1000 * weight / sum(weights)) for weight in weights]
        return self._answer([*chain(*map(repeat, range(len(weights)), counts))])

    def _choose(self, options: Sequence[int]) -> int:
        return options[self._stream.below(long_len(options))]


class Bursty(Uniform):
    """Like real threads: they start roughly in order, then run in bursts.

    The percentages are a rough fit to TensorFlow on two cores. None is 0 or 100,
    so every order stays possible.
    """

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self._run_order: list[int] = []
        self._current: int | None = None
        self._seen: set[int] = set()

    def thread(self, ready: Sequence[int], mid_element: Collection[int]) -> int:
        current = self._current
        self._run_order = [number for number in self._run_order if number in ready]
        woken = [number for number in ready if number not in self._run_order and number != current]
        self._run_order += sorted(woken, key=lambda number: number == MAIN)
        if current is None or current not in ready:
            current = self._next_to_run()
        elif self._run_order and not self._stays(current in mid_element):
            displaced, current = current, self._next_to_run()
            self._run_order.append(displaced)
        # The main thread does work of its own between requests, so it lines up afresh.
        self._current = None if current == MAIN else current
        self._seen.add(current)
        if len(ready) > 1:
            self.answers.append(current)
        return current

    def _stays(self, mid_element: bool) -> bool:
        newcomers = any(number not in self._seen for number in self._run_order)
        percent = _STAYS_MID_ELEMENT if mid_element else _STAYS_IF_NEW if newcomers else _STAYS
        return self._stream.below(100) < percent

    def _next_to_run(self) -> int:
        place = 0
        while place < len(self._run_order) - 1 and self._stream.below(100) >= _FIRST_RUNS:
            place += 1
        return self._run_order.pop(place)


class Replay(Chance):
    """Gives the answers of an earlier run, and refuses a program that they do not fit."""

    def __init__(self, schedule: str) -> None:
        super().__init__()
        self._script = decode(schedule)

    def _choose(self, options: Sequence[int]) -> int:
        position = len(self.answers)
        if position == len(self._script):
            raise ScheduleMismatch("short", {"choices": position})
        answer = self._script[position]
        if answer not in options:
            possible = ", ".join(map(str, options[:12])) + (", ..." if options[12:] else "")
            facts = {"choice": position + 1, "answer": answer, "possible": possible}
            raise ScheduleMismatch("wrong", facts)
        return answer

    def finish(self) -> None:
        if len(self.answers) < len(self._script):
            raise ScheduleMismatch(
                "long", {"choices": len(self._script), "used": len(self.answers)}
            )


SCHEDULERS: dict[str, type[Uniform]] = {"bursty": Bursty, "uniform": Uniform}
