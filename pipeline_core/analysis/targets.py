"""Compares what a program prints with a text that somebody pasted."""

import re
from typing import NamedTuple

# These differ between versions and platforms, and say nothing about the order.
_DTYPE = re.compile(r"(,dtype=[\w.]+)(?=[),])|((?:np|numpy)\.[a-z]+\d*_?\()[^()]*(\))")
_NO_VALUE = re.compile(
    r"(tf\.Tensor|array|shape=\(.*?\)|dtype=[\w.]+|np\.\w+(?=\()|b(?=')|[^\w.-])"
)
_WORD = re.compile(r"[\w.-]")


class Match(NamedTuple):
    wanted: int  # How many characters of the pasted text are matched,
    printed: int  # and by how many of the printed one.
    departs: bool  # Whatever is printed next, it cannot match any more.
    covers: bool  # All of the pasted text has been printed.

    @property
    def whole(self) -> bool:
        return self.covers and not self.departs


def _shared(a: str, b: str) -> int:
    pairs = enumerate(zip(a, b, strict=False))
    return next((index for index, (x, y) in pairs if x != y), min(len(a), len(b)))


class Exact:
    def __init__(self, text: str) -> None:
        self.text = text

    def match(self, stdout: str) -> Match:
        same = len(stdout) if self.text.startswith(stdout) else _shared(self.text, stdout)
        departs = same < len(stdout)
        while departs and same and _WORD.match(stdout[same - 1]):  # Half a number is no progress.
            same -= 1
        return Match(same, same, departs, same == len(self.text))


class _Squeezed(NamedTuple):
    """A text without its spacing."""

    letters: str
    positions: list[int]  # Of each letter in the text, and then of its end.
    gaps: dict[int, str]  # The spacing that parts two words, by the letter after it.

    def joined(self, number: int) -> bool:
        """Does this letter continue a word?"""
        pair = self.letters[number - 1 : number + 1]
        return len(pair) == 2 and number not in self.gaps and all(map(_WORD.match, pair))


def _squeeze(text: str, noise: re.Pattern[str]) -> _Squeezed:
    positions = [
        index for index, letter in enumerate(text) if not letter.isspace() and letter != "\ufeff"
    ]
    dropped = {
        index
        for found in noise.finditer("".join(text[position] for position in positions))
        for group in range(1, noise.groups + 1)
        for index in range(*found.span(group))
    }
    kept = [index for index in range(len(positions)) if index not in dropped]
    letters = "".join(text[positions[index]] for index in kept)
    gaps = {}
    for number in range(1, len(kept)):
        between = text[positions[kept[number - 1]] + 1 : positions[kept[number]]]
        if between and _WORD.match(letters[number - 1]) and _WORD.match(letters[number]):
            gaps[number] = between
    return _Squeezed(letters, [*(positions[index] for index in kept), len(text)], gaps)


class Loose(Exact):
    """Spacing and dtypes do not count. A line break may be a console's, even inside a number."""

    noise = _DTYPE

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._wanted = _squeeze(text, self.noise)

    def match(self, stdout: str) -> Match:
        wanted, printed = self._wanted, _squeeze(stdout, self.noise)
        same = _shared(wanted.letters, printed.letters)
        # 1 23 is not 12 3.
        for number in sorted(wanted.gaps.keys() ^ printed.gaps.keys()):
            if number < same and "\n" not in wanted.gaps.get(number, ""):
                same = number
        departs, ends = same < len(printed.letters), same == len(wanted.letters)
        # Nor is 1 the beginning of 12: a number matches whole or not at all.
        if departs and (printed.joined(same) or wanted.joined(same)):
            same, ends = same - 1, False
            while printed.joined(same):
                same -= 1
        return Match(wanted.positions[same], printed.positions[same], departs, ends)


class Values(Loose):
    """Nor do brackets and commas, for those who type just the numbers."""

    noise = _NO_VALUE
