"""Whether a set's order is the one that a 64-bit Python gives it in every process."""

import struct
import sys
from typing import Any

import numpy as np

_NUMBERS = int | float | np.number | np.bool_
_MODULUS, _WORD = 2**61 - 1, 2**64
# These are from tuple_hash, in CPython's Objects/tupleobject.c.
_PRIME_1, _PRIME_2, _PRIME_5 = 11400714785074694791, 14029467366897019727, 2870177450012600261
_SMALLEST_TABLE, _ENTRY_BYTES = 8, struct.calcsize("Pn")


def has_fixed_order(items: set[Any] | frozenset[Any]) -> bool:
    if len(items) < 2:
        return True
    if not all(map(_hashes_alike, items)):
        return False
    return sys.hash_info.width == 64 or is_in_64_bit_order(items)


def _hashes_alike(item: object) -> bool:
    """Only numbers hash alike in every process."""
    if isinstance(item, tuple | frozenset):
        return all(map(_hashes_alike, item))
    return isinstance(item, _NUMBERS) and bool(item == item)


def is_in_64_bit_order(items: set[Any] | frozenset[Any]) -> bool:
    """Pyodide's hashes have 32 bits. Where two of 64 bits collide, the order cannot be told."""
    if all(isinstance(item, int | np.integer) and abs(int(item)) < 2**31 - 1 for item in items):
        return True
    size = (sys.getsizeof(items) - sys.getsizeof(set())) // _ENTRY_BYTES or _SMALLEST_TABLE
    try:
        slots = [hash_of_64_bits(item) % size for item in items]
    except (TypeError, OverflowError):
        return False
    return slots == sorted(set(slots))


def hash_of_64_bits(item: Any) -> int:
    """Without its sign. Raises TypeError for a frozenset, and OverflowError for an infinity."""
    if isinstance(item, tuple):
        total = _PRIME_5
        for part in item:
            total = (total + hash_of_64_bits(part) * _PRIME_2) % _WORD
            total = (total << 31 | total >> 33) * _PRIME_1 % _WORD
        return (total + (len(item) ^ _PRIME_5 ^ 3527539)) % _WORD
    top, bottom = (int(item) if item == int(item) else float(item)).as_integer_ratio()
    found = abs(top) * pow(bottom, -1, _MODULUS) % _MODULUS * (-1 if top < 0 else 1)
    return (-2 if found == -1 else found) % _WORD
