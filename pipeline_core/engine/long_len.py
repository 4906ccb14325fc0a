"""The length of a range, where `len` fails: from 2**31 on in Pyodide, and 2**63 elsewhere."""

from collections.abc import Sized


def long_len(items: Sized) -> int:
    if isinstance(items, range):
        return max(0, -((items.start - items.stop) // items.step))
    return len(items)
