"""Any input ends in an outcome, or in a ValueError for a link or a schedule."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from checks import fuzz
from pipeline_core import run

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)
OUTCOMES = ("ok", "error", "unsupported", "hang", "limit")


@seeded
@given(st.text() | st.text("ab1 \n\t:=()[],.'\">`#\u00a0"))
def test_any_text_ends_in_an_outcome(text):
    assert fuzz.check_program(text) in OUTCOMES


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("target", fuzz.TARGETS)
@seeded
@given(st.integers(0, 2**32))
def test_mangled_input_finds_no_fault(target, seed):
    make, check = fuzz.TARGETS[target]
    assert check(make(Random(seed))) in (*OUTCOMES, "accepted", "rejected")


@seeded
@given(st.lists(st.integers(-99, 300), min_size=1, max_size=24))
def test_a_set_of_numbers_has_cpythons_order(numbers):
    display = f"{{{str(numbers)[1:-1]}}}"
    for text in (display, f"[n for n in {display}]", f"set({numbers}) - {{1}}"):
        assert run(f"print({text})").stdout == f"{eval(text)}\n"


@seeded
@given(st.text(st.characters(exclude_categories=["Cs"])), st.sampled_from(["  ", "\u00a0", ">>> "]))
def test_tidying_never_alters_a_string(text, margin):
    assert run(f"{margin}print({text!r})").stdout == f"{text}\n"
