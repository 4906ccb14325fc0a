from hypothesis import given
from hypothesis import strategies as st

from pipeline_core.interpreter.set_order import hash_of_64_bits, is_in_64_bit_order

NUMBERS = st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.booleans()


@given(st.recursive(NUMBERS, lambda parts: st.lists(parts, max_size=3).map(tuple)))
def test_the_hash_is_that_of_a_64_bit_python(item):
    assert hash_of_64_bits(item) == hash(item) % 2**64


def test_an_order_is_known_unless_two_hashes_collide():
    assert is_in_64_bit_order({(1, 2), (0, 5)})
    assert is_in_64_bit_order({2**40 + n for n in range(100)})
    assert not is_in_64_bit_order({2**40, 2**41})
