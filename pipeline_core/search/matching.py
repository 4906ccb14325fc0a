"""Compares what a program has printed so far with a wanted text, at three levels of strictness."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

# These differ between versions and platforms, and say nothing about the order.
_DTYPE = re.compile(r"(,dtype=[\w.]+)(?=[),])|((?:np|numpy)\.[a-z]+\d*_?\()[^()]*(\))")
_NO_VALUE = re.compile(
    r"(tf\.Tensor|array|shape=\(.*?\)|dtype=[\w.]+|np\.\w+(?=\()|b(?=')|[^\w.-])"
)
_WORD = re.compile(r"[\w.-]")
# The parentheses of a call or of a shape enclose no batch.
_BRACKET = re.compile(r"(?P<call>(?<=[\w=])\()|(?P<opens>[\[({（【［])|[\])}）】］]")


class Match(NamedTuple):
    wanted: int  # How many characters of the wanted text are matched.
    printed: int  # How many characters of the printed text match them.
    departs: bool  # Whatever is printed next, it cannot match any more.
    covers: bool  # All of the wanted text has been printed.

    @property
    def whole(self) -> bool:
        return self.covers and not self.departs


def common_length(a: Sequence[str], b: Sequence[str]) -> int:
    """The length of the beginning that they share."""
    pairs = enumerate(zip(a, b, strict=False))
    return next((index for index, (x, y) in pairs if x != y), min(len(a), len(b)))


def shortest_first(word: str) -> tuple[int, str]:
    """A sort key that puts 9 before 10."""
    return len(word), word


class ExactText:
    def __init__(self, text: str) -> None:
        self.text = text

    def match(self, stdout: str) -> Match:
        same = len(stdout) if self.text.startswith(stdout) else common_length(self.text, stdout)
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


class LooseText(ExactText):
    """Spacing and dtypes do not count. A line break may be a console's, even inside a number."""

    noise = _DTYPE

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._wanted = _squeeze(text, self.noise)

    def match(self, stdout: str) -> Match:
        return self._match(_squeeze(stdout, self.noise))

    def _match(self, printed: _Squeezed) -> Match:
        wanted = self._wanted
        same = common_length(wanted.letters, printed.letters)
        # Spacing that parts two numbers does count, since 1 23 is not 12 3.
        for number in sorted(wanted.gaps.keys() ^ printed.gaps.keys()):
            if number < same and "\n" not in wanted.gaps.get(number, ""):
                same = number
        departs, ends = same < len(printed.letters), same == len(wanted.letters)
        # A number matches whole or not at all, so 1 is not the beginning of 12.
        if departs and (printed.joined(same) or wanted.joined(same)):
            same, ends = same - 1, False
            while printed.joined(same):
                same -= 1
        return Match(wanted.positions[same], printed.positions[same], departs, ends)


@dataclass
class _Boundary:
    """The brackets between two values."""

    closed: int = 0
    opened: int = 0
    depth: int = 0  # Of the value on either side that lies deeper.

    def levels(self, most: int) -> int:
        return min(max(self.closed, self.opened), most)


def _boundaries(text: str, squeezed: _Squeezed) -> defaultdict[int, _Boundary]:
    """Each boundary under the index of the letter after it, in the order of the text."""
    found, unclosed = defaultdict[int, _Boundary](_Boundary), list[bool]()
    brackets = defaultdict(list)
    for bracket in _BRACKET.finditer(text):
        brackets[bisect_left(squeezed.positions, bracket.start())].append(bracket.lastgroup)
    depth = 0
    for number in sorted({*brackets, *squeezed.gaps, len(squeezed.letters)}):
        boundary, before = found[number], depth
        for kind in brackets[number]:
            if kind:
                unclosed.append(kind == "opens")
                boundary.opened += unclosed[-1]
            elif unclosed:
                boundary.closed += unclosed.pop()
        depth += boundary.opened - boundary.closed
        boundary.depth = max(before, depth)
    return found


class ValuesOnly(LooseText):
    """Only the values count, but any brackets in the wanted text must group them rightly.

    Outer brackets may be left out or added, so only the levels that both texts have are compared.
    """

    noise = _NO_VALUE

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._boundaries = _boundaries(text, self._wanted)

    def match(self, stdout: str) -> Match:
        wanted, printed = self._wanted, _squeeze(stdout, self.noise)
        match, boundaries = self._match(printed), _boundaries(stdout, printed)
        same = bisect_left(wanted.positions, match.wanted)
        for number, ours in self._boundaries.items():
            theirs = boundaries[number]
            if 0 < number < same:
                most = min(ours.depth, max(1, theirs.depth))
                differs = ours.levels(most) != theirs.levels(most)
            else:  # A beginning may stop inside a batch, but cannot close one early.
                early = min(ours.closed, theirs.depth) > theirs.closed
                differs = early and number == same and match.covers
            if differs:
                start, other = wanted.positions[number - 1], printed.positions[number - 1]
                alike = common_length(self.text[start:], stdout[other:])
                return Match(start + alike, other + alike, number < len(printed.letters), False)
        return match
