"""Takes the place of google_crc32c, which has no wheel for Pyodide."""

from functools import reduce

_POLYNOMIAL, _ALL_ONES = 0x82F63B78, 0xFFFFFFFF
_TABLE = [
    reduce(lambda crc, _: crc >> 1 ^ _POLYNOMIAL * (crc & 1), range(8), byte) for byte in range(256)
]


def value(data: bytes) -> int:
    crc = _ALL_ONES
    for byte in data:
        crc = _TABLE[crc & 255 ^ byte] ^ crc >> 8
    return crc ^ _ALL_ONES
