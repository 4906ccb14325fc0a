"""Random expressions of plain Python and NumPy. Many are wrong, and print their error."""

from random import Random

_OPENING = """import itertools, math
import numpy as np
from collections import Counter
def show(f):
    try:
        print(f())
    except Exception as error:
        print(type(error).__name__, error)
"""
_ATOMS = (
    "0|1|3|(-2)|2.5|True|None|'a b'|''|b'xy'|[3, 1, 2]|[]|(1, 'a')|{'k': 1}|{8, 0, 16}|range(4)"
    "|[[1, 2], [3, 4]]|np.arange(4)|np.ones((2, 2))|np.int32(7)|np.float32(0.1)"
)
_FORMS = (
    "(@ + @)|(@ - @)|(@ * @)|(@ / @)|(@ // @)|(@ % @)|(@ == @)|(@ < @ <= @)|(@ in @)|(-@)|(not @)"
    "|(@ and @)|(@ or @)|(@ if @ else @)|[@, @]|(@, @)|{@: @}|(@)[@]|(@)[@:]|(@)[::-1]"
    "|[x for x in @ if x]|{x: @ for x in @}|(lambda a, b=@: [a, b])(@)|'{} {!r:>6}'.format(@, @)"
    "|('%s %5r' % (@, @))|format(@, '.1f')|len(@)|list(@)|tuple(@)|dict(@)|sorted(@)|sum(@)|str(@)"
    "|int(@)|float(@)|abs(@)|max(@)|min(@, @)|any(@)|round(@, 1)|divmod(@, @)|type(@).__name__"
    "|list(zip(@, @))|list(enumerate(@))|list(map(str, @))|list(reversed(@))|'-'.join(@)"
    "|(@).count(@)|(@).split()|(@).shape|(@).tolist()|Counter(@)|math.ceil(@)|np.array(@)"
    "|np.sum(@)|np.concatenate([@, @])|np.maximum(@, @)|list(itertools.chain(@, @))"
)


def _expression(random: Random, depth: int) -> str:
    if not depth or random.random() < 0.25:
        return random.choice(_ATOMS.split("|"))
    first, *rest = random.choice(_FORMS.split("|")).split("@")
    return first + "".join(_expression(random, depth - 1) + part for part in rest)


def program(random: Random) -> str:
    return _OPENING + "".join(f"show(lambda: {_expression(random, 2)})\n" for _ in range(4))
